// Recovers the dimensions of flattened arrays, and from them the range that a nest touches.
//
//   a[(i + 1) * n + j]   ->   strides (n, 1), subscripts (i + 1, j)
//
// Two such elements differ whenever a subscript does, provided that the inner subscripts together
// span less than the outer stride. What cannot be proved of that becomes a run-time guard.

#ifndef CUPORT_ANALYSIS_LAYOUT_H
#define CUPORT_ANALYSIS_LAYOUT_H

#include "Analysis/Solver.h"
#include "Analysis/Trace.h"

namespace cuport {

/// Values that a run-time guard must find to be not negative.
using Guards = std::vector<Poly>;

struct Layout {
  /// Outermost first; the last is 1.
  std::vector<Poly> Strides;
  /// For each sample, one subscript for each stride.
  std::vector<std::vector<Poly>> Subscripts;
  /// Bounds on each subscript over all samples, where there are any.
  std::vector<std::optional<Poly>> Lowest, Highest;

  /// Bounds on the flat value, provided that no stride is negative.
  std::optional<Poly> low() const;
  std::optional<Poly> high() const;
};

class LayoutFinder {
public:
  LayoutFinder(Trace &Nest, Solver &Isl);

  /// A layout whose bounds hold under the guards added to Needed.
  Layout bounded(const std::vector<Sample> &Samples, Guards &Needed);
  /// The same, and distinct subscripts also mean distinct values. Empty if there is none.
  std::optional<Layout> injective(const std::vector<Sample> &Samples, Guards &Needed);
  /// A sample that takes all the values of S. A part that isl cannot follow, such as `y * stride +
  /// dy`, is replaced by what the tests around it allow.
  Sample withinTests(Sample S, Guards &Needed);
  /// How many values lie between the ranges of One and Other; negative if they meet.
  std::optional<Poly> gap(const std::vector<Sample> &One, const std::vector<Sample> &Other,
                          Guards &Needed);
  /// Adds the guards under which each of Assumes holds where Under does. False if it cannot.
  bool guarantee(const Assumptions &Assumes, const Cond &Under, Guards &Needed);

private:
  enum Outcome { Refuted, Guarded, Proved };
  Outcome require(const Poly &NonNegative, const Cond &Under, Guards &Needed);
  Outcome separate(const Layout &L, const Cond &Under, Guards &Needed);
  std::vector<Poly> varyingStrides(const std::vector<Sample> &Samples) const;
  std::vector<std::vector<Poly>> candidates(const std::vector<Sample> &Samples) const;
  Layout split(const std::vector<Sample> &Samples, std::vector<Poly> Strides);

  Trace &Nest;
  Solver &Isl;
  /// That the nest's loops have several iterations each, with the values of named constants.
  Cond Typical;
};

/// The conditions that C joins with "and".
llvm::ArrayRef<Cond> partsOf(const Cond &C);
/// What holds where any of the samples is taken.
Cond anyOf(const std::vector<Sample> &Samples);

} // namespace cuport

#endif
