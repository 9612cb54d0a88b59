// Says, for every loop of a file, where the plan runs it and why.

#ifndef CUPORT_PLAN_VERDICTS_H
#define CUPORT_PLAN_VERDICTS_H

#include "Plan/Plan.h"
#include "Support/Report.h"

namespace cuport {

/// In source order.
std::vector<LoopReport> reportLoops(const Program &Prog, const PortPlan &Plan);

/// Where an offset lies in the user's file.
Position positionOf(const Program &Prog, unsigned Offset);

} // namespace cuport

#endif
