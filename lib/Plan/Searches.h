// Plans a loop that does nothing until an iteration leaves it. Threads look for the first such
// iteration, and the host runs the original loop from there.

#ifndef CUPORT_PLAN_SEARCHES_H
#define CUPORT_PLAN_SEARCHES_H

#include "Plan/Schedule.h"

namespace cuport {

/// Makes the nest, which has exits, one searching kernel. Returns what prevents that.
std::optional<Diagnostic> planSearch(const Scheduler &S, NestPlan &Plan);

} // namespace cuport

#endif
