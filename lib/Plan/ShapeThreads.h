// Decides how much of a kernel's grid one thread takes, and which of its loops are unrolled. The
// kernel is right whatever is chosen here.

#ifndef CUPORT_PLAN_SHAPETHREADS_H
#define CUPORT_PLAN_SHAPETHREADS_H

#include "Plan/Plan.h"

namespace cuport {

void shapeThreads(const Program &Prog, const NestPlan &Plan, Kernel &K);

} // namespace cuport

#endif
