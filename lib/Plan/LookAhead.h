// Where a host loop walks through an array and launches a nest for each piece, lists the pieces
// that are still to come as well. They then cross the bus in one copy, not one each.
//
//   for (int i = 0; i < m; ++i)
//     ... cuport::read(a, i, i + 1)   ->   cuport::read(a, i, m)

#ifndef CUPORT_PLAN_LOOKAHEAD_H
#define CUPORT_PLAN_LOOKAHEAD_H

#include "Plan/Plan.h"

namespace cuport {

/// Follows the planning of transfers.
void widenRanges(const Program &Prog, PortPlan &Plan);

} // namespace cuport

#endif
