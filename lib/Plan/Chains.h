// Describes the order of a program's launches and copies, for `cuport explain`. It tells arrays
// apart by their names, where the runtime uses their addresses, and no decision rests on it.
#ifndef CUPORT_PLAN_CHAINS_H
#define CUPORT_PLAN_CHAINS_H

#include "Plan/Plan.h"
#include "Support/Report.h"

namespace cuport {

std::vector<ChainReport> reportChains(const Program &Prog, const PortPlan &Plan);

} // namespace cuport

#endif
