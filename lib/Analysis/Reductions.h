// Recognises the scalars that a loop uses only to accumulate a sum, product, minimum or maximum.

#ifndef CUPORT_ANALYSIS_REDUCTIONS_H
#define CUPORT_ANALYSIS_REDUCTIONS_H

#include "IR/Program.h"

namespace cuport {

struct Reduction {
  enum Kind { Sum, Product, Minimum, Maximum };
  Kind Is = Sum;
  /// Whether a NaN among the values replaces the result so far, as in `m = m > x ? m : x`.
  bool RestartsOnNaN = false;
};

/// How Loop accumulates into V, if every mention of V in it does so in the same way.
std::optional<Reduction> findReduction(const Stmt &Loop, const Variable &V);

} // namespace cuport

#endif
