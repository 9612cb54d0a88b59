// Finds the counted loops around launches. Told how many steps are left, the runtime can move to
// the device after a step or two, or know that it will never pay.

#ifndef CUPORT_PLAN_TIMELOOPS_H
#define CUPORT_PLAN_TIMELOOPS_H

#include "Plan/Plan.h"

namespace cuport {

/// Follows `planTransfers`.
void findTimeLoops(const Program &Prog, PortPlan &Plan);

} // namespace cuport

#endif
