#include "Plan/Forks.h"

#include "Analysis/Variables.h"
#include "IR/Walk.h"

namespace cuport {
namespace {

constexpr size_t MaxForks = 16;

class GroupChecker {
public:
  explicit GroupChecker(const DeviceCode &Code) : Code(Code) {}

  size_t forksIn(const Stmt &S) const {
    size_t Count = 0;
    forEachExpr(S, [&](const Expr &E) { Count += Code.Forks.contains(&E); });
    return Count;
  }

  bool check(const Stmt &S, bool MayReturn) {
    const auto Inside = [&](const Stmt *Child) { return check(*Child, /*MayReturn=*/false); };
    if (S.Is == Stmt::Block || S.Is == Stmt::Group)
      return llvm::all_of(S.Children, Inside);
    if (S.Is == Stmt::If)
      return !S.Init && isPlain(*S.Value) && !needsResult(*S.Value) &&
             llvm::all_of(S.Children, Inside);
    if (S.Is != Stmt::Declare && S.Is != Stmt::Evaluate && (S.Is != Stmt::Return || !MayReturn))
      return false;
    if (!S.Value)
      return true;
    const bool Plain = isPlain(*S.Value) && (!S.Declared || !S.Declared->IsReference);
    if (needsResult(*S.Value)) {
      Results.insert_range(assignedVariables(S));
      if (S.Declared)
        Results.insert(S.Declared);
    }
    return Plain;
  }

private:
  bool needsResult(const Expr &Whole) const {
    bool Needs = false;
    forEachExpr(Whole, [&](const Expr &E) {
      Needs |= Code.Forks.contains(&E) || Results.contains(E.Named);
    });
    return Needs;
  }

  bool isPlainFork(const Expr &E) const {
    return !E.FixedArguments && E.Defaults.empty() && E.Where.editable() &&
           llvm::all_of(llvm::zip(E.Callee->Parameters, E.Operands), [&](const auto &Each) {
             const auto &[Parameter, Argument] = Each;
             return Argument->Where.editable() && isPure(*Argument) && !needsResult(*Argument) &&
                    (!Parameter->IsReference || passesOn(*Argument, *Parameter));
           });
  }

  /// Whether E only computes with variables and results, and is safe with any results.
  bool isPlain(const Expr &E) const {
    if (Code.Forks.contains(&E))
      return isPlainFork(E);
    if (!needsResult(E))
      return isPure(E);
    const bool Divides =
        (E.Operator == Op::Divide || E.Operator == Op::Remainder) && E.Ty->isIntegral();
    const bool Chooses = E.Is == Expr::Select || E.Operator == Op::And || E.Operator == Op::Or ||
                         E.Operator == Op::Comma;
    return llvm::is_contained({Expr::Var, Expr::Load, Expr::Temporary, Expr::Cast, Expr::Unary,
                               Expr::Binary, Expr::Assign, Expr::Min, Expr::Max, Expr::Math},
                              E.Is) &&
           !Chooses && !(Divides && needsResult(E[1])) &&
           (E.Is != Expr::Var || E.Named->isUnaliased()) &&
           (E.Is != Expr::Assign || (E[0].Is == Expr::Var && E[0].Named->isUnaliased())) &&
           llvm::all_of(E.Operands, [&](const Expr *Each) { return isPlain(*Each); });
  }

  const DeviceCode &Code;
  /// The variables that depend on what a fork returns.
  VariableSet Results;
};

} // namespace

std::vector<const Stmt *> findForkGroup(const NestPlan &Plan) {
  GroupChecker Checker(Plan.Code);
  const size_t All = Plan.Code.Forks.size();
  const Stmt *Block = nullptr;
  bool Repeats = false;
  forEachStmt(Plan.Source->body(), [&](const Stmt &S) {
    if (S.Is == Stmt::Block && Checker.forksIn(S) == All)
      Block = &S;
    Repeats |= (S.IsLoop || S.Is == Stmt::Switch) &&
               (Checker.forksIn(S) != 0 || findJump(S, Stmt::Return));
  });
  if (All < 2 || All > MaxForks || Repeats)
    return {};
  const auto HasNone = [&](const Stmt *S) { return Checker.forksIn(*S) == 0; };
  llvm::ArrayRef<const Stmt *> Group = llvm::ArrayRef(Block->Children).drop_while(HasNone);
  while (HasNone(Group.back()))
    Group = Group.drop_back();
  const bool Fits = llvm::all_of(Group, [&](const Stmt *S) {
    return S->Where.editable() && Checker.check(*S, /*MayReturn=*/S == Group.back());
  });
  return Fits ? Group.vec() : std::vector<const Stmt *>();
}

bool endsFunction(const Stmt &Body, const Stmt &Last) {
  if (&Body == &Last)
    return true;
  if (Body.Is == Stmt::Block)
    return !Body.Children.empty() && endsFunction(*Body.Children.back(), Last);
  return Body.Is == Stmt::If && llvm::any_of(Body.Children, [&](const Stmt *Branch) {
           return endsFunction(*Branch, Last);
         });
}

} // namespace cuport
