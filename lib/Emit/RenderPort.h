// Turns a plan into the text of the ported file.

#ifndef CUPORT_EMIT_RENDERPORT_H
#define CUPORT_EMIT_RENDERPORT_H

#include "Plan/Plan.h"
#include "Support/Options.h"

namespace cuport {

std::string renderPort(const Program &Prog, const PortPlan &Plan, const PortOptions &Options);

} // namespace cuport

#endif
