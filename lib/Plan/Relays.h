// Finds the recurrences that a team can run as a relay:
//
//   for i: x[i] -= lower[i] * x[i - 1];
//
// A relay is exact for any recurrence. It is quick only for one that forgets how it began.

#ifndef CUPORT_PLAN_RELAYS_H
#define CUPORT_PLAN_RELAYS_H

#include "Plan/InnerLoops.h"

namespace cuport {

/// V is a loop of F.
std::optional<Relay> planRelay(const Scheduler &S, const NestPlan &Plan, const InnerLoops &Inner,
                               const Visit &V, const Function &F);

} // namespace cuport

#endif
