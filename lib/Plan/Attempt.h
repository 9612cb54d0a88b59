// Plans a nest in one way: from its trace, through its dependences, to kernels and what they take.

#ifndef CUPORT_PLAN_ATTEMPT_H
#define CUPORT_PLAN_ATTEMPT_H

#include "Plan/PlanNest.h"

namespace cuport {

/// The loops that may become axes. Those of fused loops stay in place, or are merged around all
/// bodies. Inner ones may be short, and are still taken over atomic operations in the root.
enum class Axes { Any, Root, None, InPlace, Merged, Inner };

struct Attempt {
  NestOutcome Outcome;
  bool UsesNamedConstants = true;
};

/// Unless it is to KeepNames, named constants stand for their values.
Attempt attempt(const Program &Prog, const Function &F, const Stmt &Loop, const DeviceCode &Code,
                const PortOptions &Options, bool KeepNames, Axes Wanted = Axes::Any);

} // namespace cuport

#endif
