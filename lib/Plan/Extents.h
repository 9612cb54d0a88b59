// Finds how much of an array a nest may touch where its subscripts come from data: from what an
// index array holds, or from the size that the pointer had where it was made.

#ifndef CUPORT_PLAN_EXTENTS_H
#define CUPORT_PLAN_EXTENTS_H

#include "Plan/Plan.h"

namespace cuport {

/// Lists the index arrays to look at before the launch, and gives every pointer an extent. With
/// FromCallers, a pointer that has no range takes the size that its callers know.
std::optional<Diagnostic> planExtents(const Program &Prog, NestPlan &Plan, bool FromCallers);

} // namespace cuport

#endif
