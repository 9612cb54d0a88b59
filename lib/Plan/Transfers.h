// Keeps arrays on the device between launches.
//
// Each function that launches declares a region, and host code in its scope announces what it
// touches: one element, everything for reading, or everything. A *resident* function does so from
// its first statement, so its caller's region can keep data across the call. Around any other code
// the region is released, and a ported function that is reached from there cleans up after itself.

#ifndef CUPORT_PLAN_TRANSFERS_H
#define CUPORT_PLAN_TRANSFERS_H

#include "Plan/Plan.h"

namespace cuport {

void planTransfers(const Program &Prog, PortPlan &Plan);

/// The functions that launch kernels, themselves or through their callees.
llvm::SetVector<const Function *> findLaunchers(const Program &Prog, const PortPlan &Plan);

} // namespace cuport

#endif
