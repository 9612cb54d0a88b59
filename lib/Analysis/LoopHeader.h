// Recognises a loop that counts, with an integer or a pointer:
//
//   for (i = First; i + Offset < Bound; i += Step)        while (p != Bound) { ...; ++p; }

#ifndef CUPORT_ANALYSIS_LOOPHEADER_H
#define CUPORT_ANALYSIS_LOOPHEADER_H

#include "IR/Program.h"

#include <variant>

namespace cuport {

/// One comparison of a loop's test.
struct Limit {
  /// The side with the counter, and what is added to the counter there, if anything.
  const Expr *Tested = nullptr, *Offset = nullptr;
  /// Null for zero.
  const Expr *Bound = nullptr;
  /// With the counter on the left.
  Op Compare = Op::None;

  bool isInclusive() const { return Compare == Op::LessEqual || Compare == Op::GreaterEqual; }
};

struct LoopHeader {
  const Variable *Counter = nullptr;
  /// What the header assigns to the counter; null if the counter starts as it is.
  const Expr *First = nullptr;
  /// The loop runs while all hold.
  std::vector<Limit> Limits;
  /// The other operands of `&&` in the test, which may end the loop before its limits do.
  std::vector<const Expr *> MoreTests;
  /// With a Stride, only its sign: the counter moves by that, which is known at run time.
  int64_t Step = 0;
  const Expr *Stride = nullptr;
  /// The step as the user named it, with its sign; empty for a plain number.
  std::string StepName;
  /// The parts of the header's third clause that do not advance the counter.
  std::vector<const Expr *> OtherSteps;
  /// The statement of the body that advances the counter, if the header does not.
  const Stmt *StepStatement = nullptr;

  /// Whether the test is `i-- > Bound`.
  bool StepsInTest = false;

  bool walks() const { return Counter->Ty->Is == Type::Pointer; }
};

/// The header of Loop, or the reason why it does not count.
std::variant<LoopHeader, std::string> matchHeader(const Stmt &Loop);

/// The comparison that holds with its operands exchanged.
Op mirrored(Op Compare);

} // namespace cuport

#endif
