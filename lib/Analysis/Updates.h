// Recognises the statements that fold a value into a place, in a way whose order does not matter:
//
//   s += x;    m = std::max(m, x);    if (x < best) { best = x; where = i; }

#ifndef CUPORT_ANALYSIS_UPDATES_H
#define CUPORT_ANALYSIS_UPDATES_H

#include "IR/Program.h"

namespace cuport {

struct Update {
  enum Kind {
    Sum,
    Product,
    Minimum,
    Maximum,
    And,
    Or,
    Xor,
    Constant, ///< Sets a flag to the one value Amount.
    Last,     ///< Only sets its companions, under some condition.
  };
  Kind Is = Sum;
  const Stmt *Source = nullptr;
  /// Null where there are only companions.
  const Expr *Target = nullptr, *Assignment = nullptr;
  /// All else that it evaluates, apart from its companions.
  std::vector<const Expr *> Inputs;
  /// The operand of Assignment that is folded in, if there is just one, and whether it is taken
  /// away.
  const Expr *Amount = nullptr;
  bool Subtracts = false;
  /// The other assignments that are made when a new value wins.
  std::vector<const Expr *> Companions;
  /// In `if (a[i] > a[best]) best = i`, the two sides of the test.
  const Expr *Key = nullptr, *Incumbent = nullptr;
  /// Whether a value that equals the best so far wins.
  bool TakesTies = false;
  /// Whether a NaN among the values replaces the result so far, as in `m = m > x ? m : x`.
  bool RestartsOnNaN = false;
  /// Whether it is `&&` or `||` on an integer, which must therefore start as 0 or 1.
  bool Logical = false;

  /// Whether the result depends on which iteration comes first.
  bool isChoice() const { return !Companions.empty(); }
};

/// The readings of S, best first.
std::vector<Update> matchUpdates(const Stmt &S);

/// How Value combines the lvalue Self with others, if it does. Target is Self.
std::optional<Update> matchFold(const Expr &Value, const Expr &Self);

} // namespace cuport

#endif
