#include "Analysis/Reductions.h"

#include "Analysis/LoopHeader.h"
#include "IR/Walk.h"

#include "llvm/ADT/STLExtras.h"

namespace cuport {
namespace {

class Matcher {
public:
  explicit Matcher(const Variable &V) : V(V) {}

  /// Whether every mention of V in S accumulates.
  bool scan(const Stmt &S) {
    if (!mentions(S, V))
      return true;
    if (const std::optional<Reduction> Step = match(S)) {
      const bool Agrees = !Found || Found->Is == Step->Is;
      Found = {Step->Is, Step->RestartsOnNaN || (Found && Found->RestartsOnNaN)};
      return Agrees;
    }
    return !(S.Value && mentions(*S.Value, V)) && !(S.Step && mentions(*S.Step, V)) &&
           (!S.Init || scan(*S.Init)) &&
           llvm::all_of(S.Children, [&](const Stmt *Child) { return scan(*Child); });
  }

  std::optional<Reduction> Found;

private:
  bool isSelf(const Expr &E) const { return loadedVariable(withoutWidening(E)) == &V; }
  bool assignsSelf(const Expr &E) const {
    return E.Is == Expr::Assign && E[0].Is == Expr::Var && E[0].Named == &V;
  }
  /// Whether arithmetic in T and then a conversion to V's type can be regrouped.
  bool sameKind(const Type &T) const { return T.isIntegral() == V.Ty->isIntegral(); }

  /// E without conversions that keep every value.
  static const Expr &withoutWidening(const Expr &E) {
    const bool Keeps = E.Is == Expr::Cast && E.Ty->Is == E[0].Ty->Is &&
                       (E.Ty->Bare == E[0].Ty->Bare ||
                        (E.Ty->Size > E[0].Ty->Size && (E.Ty->Signed || !E[0].Ty->Signed)));
    return Keeps ? withoutWidening(E[0]) : E;
  }

  /// Whether E is V combined by Operator with values that do not involve V.
  bool folds(const Expr &E, Op Operator) const {
    if (!sameKind(*E.Ty) || E.Ty->Size < V.Ty->Size)
      return false;
    if (E.Is == Expr::Cast)
      return folds(E[0], Operator);
    if (E.Is != Expr::Binary)
      return loadedVariable(E) == &V;
    const bool Subtracts = Operator == Op::Add && E.Operator == Op::Subtract;
    if (E.Operator != Operator && !Subtracts)
      return false;
    return (folds(E[0], Operator) && !mentions(E[1], V)) ||
           (!Subtracts && folds(E[1], Operator) && !mentions(E[0], V));
  }

  /// `if (Test) V = Taken`, or with KeptIfTrue, `if (!Test) V = Taken`.
  std::optional<Reduction> matchChoice(const Expr &Test, const Expr &Taken, bool KeptIfTrue) const {
    if (Test.Is != Expr::Binary || Test.Operator < Op::Less || Test.Operator > Op::GreaterEqual ||
        mayHaveEffects(Test) || mentions(Taken, V) || isSelf(Test[0]) == isSelf(Test[1]))
      return std::nullopt;
    const size_t Other = isSelf(Test[0]) ? 1 : 0;
    const Expr &Candidate = withoutWidening(Test[Other]);
    const bool SameType = Test[Other].Ty->Bare == V.Ty->Bare;
    if (!(SameType && sameExpr(Test[Other], Taken)) &&
        !(Candidate.Ty->Bare == V.Ty->Bare && sameExpr(Candidate, withoutCasts(Taken))))
      return std::nullopt;
    const Op Compare = Other == 0 ? Test.Operator : mirrored(Test.Operator);
    const bool Greater = Compare == Op::Greater || Compare == Op::GreaterEqual;
    return Reduction{Greater != KeptIfTrue ? Reduction::Maximum : Reduction::Minimum,
                     KeptIfTrue && V.Ty->Is == Type::Floating};
  }

  /// A nest of std::max or fmax calls, or of their opposites, with V among the operands.
  std::optional<Reduction> matchExtreme(const Expr &E) const {
    const bool Skips = E.Is == Expr::Math; // fmax ignores a NaN on either side.
    const bool Least = E.Is == Expr::Min || (Skips && E.Name.starts_with("fmin"));
    if (!Least && E.Is != Expr::Max && !(Skips && E.Name.starts_with("fmax")))
      return std::nullopt;
    const auto Mentions = [&](const Expr *Operand) { return mentions(*Operand, V); };
    if (llvm::count_if(E.Operands, Mentions) != 1 || !sameKind(*E.Ty) || E.Ty->Size < V.Ty->Size)
      return std::nullopt;
    const Expr &Inner = **llvm::find_if(E.Operands, Mentions);
    Reduction Result{Least ? Reduction::Minimum : Reduction::Maximum,
                     !Skips && &Inner != &E[0] && V.Ty->Is == Type::Floating};
    if (isSelf(Inner))
      return Result;
    const std::optional<Reduction> Nested = matchExtreme(Inner);
    if (!Nested || Nested->Is != Result.Is)
      return std::nullopt;
    Result.RestartsOnNaN |= Nested->RestartsOnNaN;
    return Result;
  }

  std::optional<Reduction> matchUpdate(const Expr &E) const {
    if (!assignsSelf(E))
      return std::nullopt;
    const Expr &Value = E[1];
    if (E.Operator != Op::None) {
      // An integer that takes a fraction is truncated at every step.
      if (mentions(Value, V) || (V.Ty->isIntegral() && !Value.Ty->isIntegral()))
        return std::nullopt;
      if (E.Operator == Op::Multiply)
        return Reduction{Reduction::Product};
      if (E.Operator == Op::Add || E.Operator == Op::Subtract)
        return Reduction{Reduction::Sum};
      return std::nullopt;
    }
    if (folds(Value, Op::Add))
      return Reduction{Reduction::Sum};
    if (folds(Value, Op::Multiply))
      return Reduction{Reduction::Product};
    if (Value.Is == Expr::Select && isSelf(Value[1]) != isSelf(Value[2]))
      return matchChoice(Value[0], Value[isSelf(Value[1]) ? 2 : 1], isSelf(Value[1]));
    const bool Rounds = Value.Is == Expr::Cast && V.Ty->Is == Type::Floating;
    return matchExtreme(Rounds ? Value[0] : Value);
  }

  std::optional<Reduction> match(const Stmt &S) const {
    if (S.Is == Stmt::Evaluate)
      return matchUpdate(*S.Value);
    if (S.Is != Stmt::If || S.Init || S.Children.size() != 1)
      return std::nullopt;
    const std::vector<const Stmt *> Then = statementsOf(S.body());
    if (Then.size() != 1 || Then[0]->Is != Stmt::Evaluate || !assignsSelf(*Then[0]->Value) ||
        Then[0]->Value->Operator != Op::None)
      return std::nullopt;
    return matchChoice(*S.Value, (*Then[0]->Value)[1], /*KeptIfTrue=*/false);
  }

  const Variable &V;
};

} // namespace

std::optional<Reduction> findReduction(const Stmt &Loop, const Variable &V) {
  if ((V.Ty->Is != Type::Integer && V.Ty->Is != Type::Floating) || V.Ty->IsEnum)
    return std::nullopt;
  Matcher Match(V);
  const bool InHeader = (Loop.Init && mentions(*Loop.Init, V));
  return !InHeader && Match.scan(Loop) ? Match.Found : std::nullopt;
}

} // namespace cuport
