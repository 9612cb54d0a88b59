// Gives neighbouring loops one kernel, where they have the same range and an array in common, and
// an iteration needs only the same iteration of the loops before it:
//
//   for i: t[i] = a[i] - b[i]           double sum = 0;
//   double sum = 0;               ->    for i in stride_x
//   for i: sum += t[i] * t[i]             t[i] = a[i] - b[i]; sum += t[i] * t[i]
//
// If nothing else uses `t`, it stays off the device.

#ifndef CUPORT_PLAN_FUSION_H
#define CUPORT_PLAN_FUSION_H

#include "Plan/Plan.h"
#include "Support/Options.h"

namespace cuport {

void fuseNests(Program &Prog, const PortOptions &Options, PortPlan &Plan);

} // namespace cuport

#endif
