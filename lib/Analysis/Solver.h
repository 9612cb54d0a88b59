// Answers questions about conditions with isl. No other file sees isl. Every question has a budget
// of operations, and one that exceeds it gets the cautious answer.

#ifndef CUPORT_ANALYSIS_SOLVER_H
#define CUPORT_ANALYSIS_SOLVER_H

#include "Analysis/Symbols.h"

#include <memory>

namespace cuport {

/// The values that Value takes where Under holds.
struct Sample {
  Poly Value;
  Cond Under;
};

class Solver {
public:
  /// Facts hold throughout.
  Solver(SymbolTable &Symbols, const Cond &Facts);
  ~Solver();

  /// False only if no values satisfy C.
  bool possible(const Cond &C);
  bool implies(const Cond &Given, const Cond &C) { return !possible(Given && !C); }

  /// Stands for a conjunction that is asked about many times.
  using Pair = unsigned;
  /// First in one iteration and Second in another, whose counters are the twins. Empty if the two
  /// cannot both hold.
  std::optional<Pair> pair(const Cond &First, const Cond &Second);
  bool possible(Pair Both, const Cond &C);

  /// A bound on all the samples, in terms of what does not vary; empty if they have none.
  std::optional<Poly> highest(const std::vector<Sample> &Samples);
  std::optional<Poly> lowest(std::vector<Sample> Samples);

  /// Whether Whole implies that some iteration satisfies one of Parts.
  bool covers(const std::vector<Cond> &Parts, const Cond &Whole);

  /// Whether, wherever Later holds, one of Earlier does in some other iteration. Each is a
  /// condition on that iteration, and one that relates the twins of its counters to Later's.
  bool follows(const Cond &Later, const std::vector<std::pair<Cond, Cond>> &Earlier);

  /// Whether some question ran out of budget.
  bool exhausted() const;

private:
  struct Implementation;
  std::unique_ptr<Implementation> Impl;
};

} // namespace cuport

#endif
