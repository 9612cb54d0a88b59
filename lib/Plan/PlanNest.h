// Plans one loop, with all that is inside it, as kernels.

#ifndef CUPORT_PLAN_PLANNEST_H
#define CUPORT_PLAN_PLANNEST_H

#include "Plan/Plan.h"
#include "Support/Options.h"

namespace cuport {

struct NestOutcome {
  /// Null if the loop cannot be ported.
  std::unique_ptr<NestPlan> Plan;
  /// Why not; or, beside a plan, why the loop's own iterations are not independent.
  std::optional<Diagnostic> Obstacle;
};

NestOutcome planNest(const Program &Prog, const Function &F, const Stmt &Loop,
                     const PortOptions &Options);

/// A kernel of one thread for Loop; null if there can be none.
std::unique_ptr<NestPlan> planSequential(const Program &Prog, const Function &F, const Stmt &Loop,
                                         const PortOptions &Options);

/// One kernel whose axes are those of all the loops that Loops encloses; null if there can be none.
/// If it Merges them, one header goes around all their bodies.
std::unique_ptr<NestPlan> planFused(const Program &Prog, const Function &F, const Stmt &Loops,
                                    const PortOptions &Options, bool Merges);

/// Plans Nest again, with its kernels making the Declarations that stand before it. Null if that
/// fails.
std::unique_ptr<NestPlan> planWithPrelude(const Program &Prog, const NestPlan &Nest,
                                          llvm::ArrayRef<const Stmt *> Declarations,
                                          const PortOptions &Options);

} // namespace cuport

#endif
