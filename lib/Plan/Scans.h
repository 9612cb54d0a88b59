// Finds loops whose iterations share only a running total, or the end of a vector:
//
//   starts[i] = total; total += length[i];      a[i] += a[i - 1];      if (x > 0)
//   hits.push_back(x);
//
// A first pass runs only the statements that decide each iteration's contribution. Those are added
// up across the grid, and a second pass runs the whole body from the true total.

#ifndef CUPORT_PLAN_SCANS_H
#define CUPORT_PLAN_SCANS_H

#include "Plan/Schedule.h"
#include "Support/Options.h"

namespace cuport {

/// Makes the nest one scanning kernel, if it can. Otherwise Plan is unchanged.
bool planScan(const Scheduler &S, NestPlan &Plan, const PortOptions &Options);

} // namespace cuport

#endif
