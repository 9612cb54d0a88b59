// Recognises the header of a loop that counts: `for (i = First; i < Bound; i += Step)`.

#ifndef CUPORT_ANALYSIS_LOOPHEADER_H
#define CUPORT_ANALYSIS_LOOPHEADER_H

#include "IR/Program.h"

#include <variant>

namespace cuport {

struct LoopHeader {
  const Variable *Counter = nullptr;
  /// What the header assigns to the counter; null if the counter starts as it is.
  const Expr *First = nullptr;
  /// The two sides of the test: the counter, perhaps converted, and the bound.
  const Expr *Tested = nullptr, *Bound = nullptr;
  /// The comparison, with the counter on the left.
  Op Compare = Op::None;
  int64_t Step = 0;
  /// The step as the user named it, with its sign; empty for a plain number.
  std::string StepName;
  /// The parts of the header's third clause that do not advance the counter.
  std::vector<const Expr *> OtherSteps;
  /// Whether the test is `i-- > Bound`.
  bool StepsInTest = false;

  bool isInclusive() const { return Compare == Op::LessEqual || Compare == Op::GreaterEqual; }
};

/// The header of Loop, or the reason why it does not count.
std::variant<LoopHeader, std::string> matchHeader(const Stmt &Loop);

/// The comparison that holds with its operands exchanged.
Op mirrored(Op Compare);

} // namespace cuport

#endif
