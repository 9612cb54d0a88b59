// Removes conflicts by changing how threads share an array: a guard on the index array, a copy for
// each thread, or atomic updates.

#ifndef CUPORT_PLAN_SHARE_H
#define CUPORT_PLAN_SHARE_H

#include "Plan/Schedule.h"
#include "Support/Options.h"

namespace cuport {

/// Deals with every array that keeps the root's iterations in order. False if there is one that it
/// cannot deal with.
bool shareArrays(const Scheduler &S, NestPlan &Plan, const PortOptions &Options,
                 bool MayAccumulate);

/// Whether nothing can see what the nest leaves in the array that Holder is.
bool diesWithNest(const Object &Holder, const NestPlan &Plan);

bool canBeAtomic(const Update &U);

} // namespace cuport

#endif
