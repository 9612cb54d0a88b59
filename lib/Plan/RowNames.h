// Finds the names that code before a nest gives to a part of an array:
//
//   const auto &above = table[k - 1];          const double *pivot = &a[k * n];
//
// If the nest also uses the array itself, the two overlap, and it could never run on the device. A
// kernel that repeats the declaration has one array.

#ifndef CUPORT_PLAN_ROWNAMES_H
#define CUPORT_PLAN_ROWNAMES_H

#include "Plan/Plan.h"

namespace cuport {

/// The declarations of such names for the arrays of Plan, which would mean the same in its kernels.
std::vector<const Stmt *> findRowNames(const NestPlan &Plan);

} // namespace cuport

#endif
