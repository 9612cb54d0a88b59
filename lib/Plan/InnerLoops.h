// Decides whether the threads that run one iteration of a nest can share a loop inside it.

#ifndef CUPORT_PLAN_INNERLOOPS_H
#define CUPORT_PLAN_INNERLOOPS_H

#include "Plan/Schedule.h"
#include "Support/Options.h"

namespace cuport {

class InnerLoops {
public:
  InnerLoops(const Scheduler &S, const NestPlan &Plan, const Kernel &K, const PortOptions &Options);

  /// What V, a loop of F, accumulates into; or else why it cannot be shared.
  std::variant<std::vector<Fold>, std::string> share(const Visit &V, const Function &F) const;
  /// The `i` of a shared loop that begins with `if (j == i) continue;`, or null.
  const Expr *skippedValue(const Visit &V) const;
  /// Whether V could write its own bound where arrays overlap, as they may on the host.
  bool boundMayChange(const Visit &V) const;
  /// The most iterations that L makes, if the host can tell.
  std::optional<Poly> trips(const Loop &L) const;
  bool isShort(const Loop &L) const;
  /// Whether L goes as far to either side of the root's element, as a filter's does.
  bool isWindow(const Loop &L) const;
  /// The variables from before V that it assigns.
  VariableSet outputs(const Visit &V) const;

private:
  bool hasPlainHeader(const Visit &V, const Function &F) const;
  bool arraysAreIndependent(const Visit &V, std::vector<Fold> &Folds) const;
  Cond inOneRun(const Loop &L) const;
  bool missesWrites(const Visit &V, const Access &Read) const;
  bool foldsElement(const Visit &V, const Access &Sum, std::vector<Fold> &Folds) const;
  bool findFolds(const Visit &V, const Variable &Sum, std::vector<Fold> &Folds) const;

  const Scheduler &S;
  const PortOptions &Options;
  /// The axis, if it has moved out of the root.
  const Loop *Hoisted;
  /// With those that the nest's own ways of sharing arrays make harmless.
  std::vector<Conflict> Conflicts;
};

} // namespace cuport

#endif
