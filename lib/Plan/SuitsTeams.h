// Says which kernels may have teams, before any of their statements is looked at.

#ifndef CUPORT_PLAN_SUITSTEAMS_H
#define CUPORT_PLAN_SUITSTEAMS_H

#include "Plan/Plan.h"

namespace cuport {

/// Whether the kernel has its axes around all else, and keeps nothing for each thread.
bool suitsTeams(const NestPlan &Plan, const Kernel &K, bool Children);

/// Whether the inner loops of a kernel with several axes walk along rows, where neighbouring
/// threads would each have another.
bool pointsOwnRows(const NestPlan &Plan);

} // namespace cuport

#endif
