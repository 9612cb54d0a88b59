#include "Plan/Passing.h"

#include "Analysis/DeviceCode.h"
#include "IR/Walk.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Regex.h"

namespace cuport {
namespace {

/// Whether evaluating E is sure to evaluate Call, and to assign nothing before it.
bool leadsTo(const Expr &E, const Expr &Call, bool IsRoot) {
  // A call's arguments may run in any order, which shows only if they have effects.
  const bool Orders =
      E.Is == Expr::Select || (E.Is == Expr::Call && !isPure(E)) || E.Is == Expr::Closure ||
      (E.Is == Expr::Assign && !IsRoot) ||
      (E.Is == Expr::Binary &&
       llvm::is_contained({Op::And, Op::Or, Op::Comma, Op::ShiftLeft, Op::ShiftRight}, E.Operator));
  return &E == &Call ||
         (!Orders && llvm::any_of(llvm::drop_begin(E.Operands, E.Is == Expr::Assign ? 1 : 0),
                                  [&](const Expr *Part) { return leadsTo(*Part, Call, false); }));
}

} // namespace

bool canHoist(const Stmt &S, const Expr &Call) {
  bool Plain = S.Children.empty() && S.Value && S.Where.editable() && leadsTo(*S.Value, Call, true);
  if (Plain)
    forEachExpr(*S.Value, [&](const Expr &E) {
      Plain &= (E.Is != Expr::Assign || &E == S.Value) && E.Is != Expr::Swap && E.Is != Expr::Fill;
    });
  return Plain && Call.Where.editable();
}

bool canPassOn(const Program &Prog, const Stmt &S, const Expr &Call) {
  const Function &F = *Call.Callee;
  return canHoist(S, Call) && !Call.FixedArguments && Prog.Text[Call.Where.End - 1] == ')' &&
         F.Body->Where.editable() && F.Body->Is == Stmt::Block && !F.RunsOnDevice &&
         !F.ReturnsReference && !F.IsConstructor && !F.Unstructured && canTakeParameters(Prog, F) &&
         llvm::none_of(F.ParameterEnds, [&](unsigned End) {
           return llvm::StringRef(Prog.text(0, End)).rtrim().ends_with("void");
         });
}

bool canReturnEarly(const Program &Prog, const Expr &Call) {
  static const llvm::Regex Deduces("(^|[^[:alnum:]_])auto([^[:alnum:]_]|$)");
  const Function &F = *Call.Callee;
  return (Call.Ty->isNumber() || Call.Ty->Is == Type::Void) &&
         !Deduces.match(Prog.text(*std::ranges::max_element(F.Declarations), F.Body->Where.Begin));
}

} // namespace cuport
