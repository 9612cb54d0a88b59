// Looks up a plan's nests without going through them all, since a file may have thousands.

#ifndef CUPORT_PLAN_NESTINDEX_H
#define CUPORT_PLAN_NESTINDEX_H

#include "IR/SpanIndex.h"
#include "Plan/Plan.h"

namespace cuport {

/// Valid while the plan keeps the same nests. Each answer is in the plan's order.
class NestIndex {
public:
  explicit NestIndex(const PortPlan &Plan);

  /// The nest whose root is S, or null.
  const NestPlan *at(const Stmt &S) const { return BySource.lookup(&S); }
  std::vector<const NestPlan *> in(const Function &F) const { return ByFunction.lookup(&F); }
  llvm::SmallVector<const NestPlan *> around(unsigned Offset) const {
    return ByText.around(Offset);
  }
  /// Whether S is or holds a nest, or calls one of Launchers.
  bool launches(const Stmt &S, const FunctionSet &Launchers) const;
  /// Whether a kernel calls F.
  bool calls(const Function &F) const { return Callees.contains(&F); }

private:
  llvm::DenseMap<const Stmt *, const NestPlan *> BySource;
  llvm::DenseMap<const Function *, std::vector<const NestPlan *>> ByFunction;
  SpanIndex<const NestPlan *> ByText;
  llvm::DenseSet<const Function *> Callees;
};

} // namespace cuport

#endif
