// Finds the recurrences that a few threads each run along a line, and what those can fetch ahead.

#ifndef CUPORT_PLAN_PREFETCHES_H
#define CUPORT_PLAN_PREFETCHES_H

#include "Plan/Plan.h"

namespace cuport {

/// Follows the planning of teams.
void planPrefetches(const Program &Prog, PortPlan &Plan);

} // namespace cuport

#endif
