// One kernel template serves all instantiations of a template, so their ports must read the same.

#ifndef CUPORT_EMIT_INSTANCES_H
#define CUPORT_EMIT_INSTANCES_H

#include "Plan/Plan.h"
#include "Support/Options.h"

namespace cuport {

/// Takes out of Plan each nest of a template whose instantiations need different ports.
void dropDivergentNests(const Program &Prog, PortPlan &Plan, const PortOptions &Options);

} // namespace cuport

#endif
