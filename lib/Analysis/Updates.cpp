#include "Analysis/Updates.h"

#include "Analysis/LoopHeader.h"
#include "IR/Walk.h"

#include "llvm/ADT/STLExtras.h"

namespace cuport {
namespace {

/// E without conversions that keep every value.
const Expr &withoutWidening(const Expr &E) {
  const bool Keeps =
      E.Is == Expr::Cast &&
      (E.Ty->Is == E[0].Ty->Is || (E[0].Ty->Is == Type::Bool && E.Ty->isIntegral())) &&
      (E.Ty->Bare == E[0].Ty->Bare ||
       (E.Ty->Size > E[0].Ty->Size && (E.Ty->Signed || !E[0].Ty->Signed)));
  return Keeps ? withoutWidening(E[0]) : E;
}

bool isOrdering(const Expr &E) {
  return E.Is == Expr::Binary && E.Operator >= Op::Less && E.Operator <= Op::GreaterEqual &&
         isPure(E);
}

/// What `if (Test) ...` looks for, where operand Other of Test is the new value.
Update directionOf(const Expr &Test, size_t Other) {
  const Op Compare = Other == 0 ? Test.Operator : mirrored(Test.Operator);
  return {.Is = Compare == Op::Greater || Compare == Op::GreaterEqual ? Update::Maximum
                                                                      : Update::Minimum,
          .TakesTies = Compare == Op::GreaterEqual || Compare == Op::LessEqual};
}

std::optional<Update::Kind> kindOf(Op Operator, const Type &T) {
  switch (Operator) {
  case Op::Add:
  case Op::Subtract:
    return T.Is == Type::Bool ? std::nullopt : std::optional(Update::Sum);
  case Op::Multiply:
    return T.Is == Type::Bool || T.Is == Type::Complex ? std::nullopt
                                                       : std::optional(Update::Product);
  case Op::And:
  case Op::Or:
    if (T.Is != Type::Bool)
      return std::nullopt;
    return Operator == Op::And ? Update::And : Update::Or;
  case Op::BitAnd:
    return Update::And;
  case Op::BitOr:
    return Update::Or;
  case Op::BitXor:
    return T.Is == Type::Bool ? std::nullopt : std::optional(Update::Xor);
  default:
    return std::nullopt;
  }
}

class Matcher {
public:
  explicit Matcher(const Expr &Self) : Self(Self), T(*Self.Ty) {}

  std::optional<Update> matchValue(const Expr &Value) const {
    const Expr &Bare = withoutCasts(Value);
    if (T.Is == Type::Integer && Bare.Is == Expr::Binary &&
        (Bare.Operator == Op::And || Bare.Operator == Op::Or))
      return matchLogical(Bare);
    if (const auto Kind = Bare.Is == Expr::Binary ? kindOf(Bare.Operator, T) : std::nullopt) {
      Update U{.Is = *Kind};
      if (!folds(Value, U))
        return std::nullopt;
      if (U.Inputs.size() == 1 && (isSelf(Bare[0]) || isSelf(Bare[1])))
        U.Amount = U.Inputs[0];
      U.Subtracts = Bare.Operator == Op::Subtract;
      return U;
    }
    if (kindOf(Op::Multiply, T) && negates(Value))
      return Update{.Is = Update::Product};
    if (Value.Is == Expr::Select && isSelf(Value[1]) != isSelf(Value[2]))
      return matchChoice(Value[0], Value[isSelf(Value[1]) ? 2 : 1], isSelf(Value[1]));
    const bool Rounds = Value.Is == Expr::Cast && T.Is == Type::Floating;
    return matchExtreme(Rounds ? Value[0] : Value);
  }

  /// `if (Test) Self = Taken`, or with KeptIfTrue, `if (!Test) Self = Taken`.
  std::optional<Update> matchChoice(const Expr &Test, const Expr &Taken, bool KeptIfTrue) const {
    if (!isOrdering(Test) || holdsSelf(Taken) || isSelf(Test[0]) == isSelf(Test[1]))
      return std::nullopt;
    const size_t Other = isSelf(Test[0]) ? 1 : 0;
    const Expr &Candidate = withoutWidening(Test[Other]);
    if (!(Test[Other].Ty->Bare == T.Bare && sameExpr(Test[Other], Taken)) &&
        !(Candidate.Ty->Bare == T.Bare && sameExpr(Candidate, withoutCasts(Taken))))
      return std::nullopt;
    Update U = directionOf(Test, Other);
    if (KeptIfTrue)
      U.Is = U.Is == Update::Maximum ? Update::Minimum : Update::Maximum;
    U.RestartsOnNaN = KeptIfTrue && T.Is == Type::Floating;
    U.Inputs = {&Test[Other], &Taken};
    U.Amount = &Taken;
    return U;
  }

private:
  bool isSelf(const Expr &E) const {
    const Expr &Bare = withoutWidening(E);
    return Bare.Is == Expr::Load && sameExpr(Bare[0], Self);
  }
  bool holdsSelf(const Expr &Whole) const {
    bool Found = false;
    forEachExpr(Whole, [&](const Expr &E) { Found |= sameExpr(E, Self); });
    return Found;
  }
  std::optional<Update> matchLogical(const Expr &E) const {
    const size_t Side = holdsSelf(E[0]) ? 0 : 1;
    const Expr &Other = E[1 - Side];
    if (E[Side].Is != Expr::Cast || !isSelf(E[Side][0]) || holdsSelf(Other) ||
        (Side == 0 && !isPure(Other)))
      return std::nullopt;
    Update U{.Is = E.Operator == Op::And ? Update::And : Update::Or, .Inputs = {&Other}};
    U.Logical = true;
    return U;
  }

  /// Whether arithmetic in Other and then a conversion to Self's type can be regrouped.
  bool canRegroup(const Type &Other) const {
    return (Other.Is == T.Is || (Other.isIntegral() && T.isIntegral())) && Other.Size >= T.Size;
  }

  /// `sign = -sign` multiplies by -1.
  bool negates(const Expr &E) const {
    return canRegroup(*E.Ty) &&
           (E.Is == Expr::Cast ? negates(E[0]) : E.Operator == Op::Negate && isSelf(E[0]));
  }

  /// Whether E is Self combined in U's way with other values, which it adds to U's inputs.
  bool folds(const Expr &E, Update &U) const {
    if (!canRegroup(*E.Ty))
      return false;
    if (E.Is == Expr::Cast)
      return folds(E[0], U);
    if (E.Is != Expr::Binary)
      return E.Is == Expr::Load && sameExpr(E[0], Self);
    const size_t Side = holdsSelf(E[0]) ? 0 : 1;
    const Expr &Other = E[1 - Side];
    U.Inputs.push_back(&Other);
    // A thread may evaluate what `ok && ...` would have skipped.
    const bool Skips = Side == 0 && (E.Operator == Op::And || E.Operator == Op::Or);
    return kindOf(E.Operator, T) == U.Is && (Side == 0 || E.Operator != Op::Subtract) &&
           !holdsSelf(Other) && (!Skips || isPure(Other)) &&
           (T.Is != Type::Bool || withoutWidening(Other).Ty->Is == Type::Bool) && folds(E[Side], U);
  }

  /// A nest of std::max or fmax calls, or of their opposites, with Self among the operands.
  std::optional<Update> matchExtreme(const Expr &E) const {
    const bool Skips = E.Is == Expr::Math; // fmax ignores a NaN on either side.
    const bool Least = E.Is == Expr::Min || (Skips && E.Name.starts_with("fmin"));
    if (!Least && E.Is != Expr::Max && !(Skips && E.Name.starts_with("fmax")))
      return std::nullopt;
    const auto Holds = [&](const Expr *Operand) { return holdsSelf(*Operand); };
    if (llvm::count_if(E.Operands, Holds) != 1 || !canRegroup(*E.Ty))
      return std::nullopt;
    const Expr &Inner = **llvm::find_if(E.Operands, Holds);
    std::optional<Update> U = isSelf(Inner)
                                  ? Update{.Is = Least ? Update::Minimum : Update::Maximum}
                                  : matchExtreme(Inner);
    if (!U || (U->Is == Update::Minimum) != Least)
      return std::nullopt;
    U->RestartsOnNaN |= !Skips && &Inner != &E[0] && T.Is == Type::Floating;
    llvm::copy_if(E.Operands, std::back_inserter(U->Inputs), std::not_fn(Holds));
    U->Amount = U->Inputs.size() == 1 && !Skips ? U->Inputs[0] : nullptr;
    return U;
  }

  const Expr &Self;
  const Type &T;
};

bool canFold(const Type &T) { return (T.isNumber() && !T.IsEnum) || T.Is == Type::Complex; }

std::optional<Update> matchAssignment(const Expr &E) {
  if (E.Is != Expr::Assign || !canFold(*E[0].Ty))
    return std::nullopt;
  const Type &T = *E[0].Ty;
  std::optional<Update> U;
  if (E.Operator != Op::None) {
    // An integer that takes a fraction is truncated at every step.
    const auto Kind = kindOf(E.Operator, T);
    if (Kind && (!T.isIntegral() || E[1].Ty->isIntegral()) &&
        (T.Is != Type::Bool || withoutWidening(E[1]).Ty->Is == Type::Bool))
      U = {
          .Is = *Kind, .Inputs = {&E[1]}, .Amount = &E[1], .Subtracts = E.Operator == Op::Subtract};
  } else if (withoutCasts(E[1]).Is == Expr::Integer && T.isIntegral()) {
    U = {.Is = Update::Constant, .Amount = &withoutCasts(E[1])};
  } else {
    U = matchFold(E[1], E[0]);
  }
  if (U) {
    U->Target = &E[0];
    U->Assignment = &E;
  }
  return U;
}

/// Whether B is A with a read of From in place of each To.
bool isRenaming(const Expr &A, const Expr &B, const Expr &To, const Expr &From) {
  if (const Expr &Bare = withoutCasts(B); Bare.Is == Expr::Load && sameExpr(Bare[0], From))
    return sameExpr(withoutCasts(A), To);
  Expr Left = A, Right = B;
  Left.Operands = Right.Operands = {};
  return sameExpr(Left, Right) &&
         std::ranges::equal(A.Operands, B.Operands, [&](const Expr *X, const Expr *Y) {
           return isRenaming(*X, *Y, To, From);
         });
}

/// `if (a[i] > a[best]) best = i`.
std::optional<Update> matchByKey(const Expr &Test, const Expr &Assignment) {
  if (!isOrdering(Test))
    return std::nullopt;
  const Expr &Taken = withoutCasts(Assignment[1]);
  // A position keeps its value as another integer; a value that is itself compared may not.
  const bool Keeps =
      Taken.Ty->Bare == Assignment[0].Ty->Bare ||
      (Taken.Ty->isIntegral() && Assignment[0].Ty->isIntegral() && Assignment[0].Ty->Size >= 4 &&
       !loadedVariable(withoutCasts(Test[0])) && !loadedVariable(withoutCasts(Test[1])));
  if (!Keeps || !loadedVariable(Taken) || !Test[0].Ty->isNumber() || sameExpr(Test[0], Test[1]))
    return std::nullopt;
  for (const size_t Other : {0, 1}) {
    if (!isRenaming(Test[Other], Test[1 - Other], Taken, Assignment[0]) ||
        mentions(Test[1 - Other], *loadedVariable(Taken)))
      continue;
    Update U = directionOf(Test, Other);
    U.Key = &Test[Other];
    U.Incumbent = &Test[1 - Other];
    U.Inputs = {U.Key};
    return U;
  }
  return std::nullopt;
}

/// `if (x > best.value) best = {i, x}`.
std::optional<Update> matchByField(const Expr &Test, const Expr &Assignment) {
  const Expr *Parts = &Assignment[1];
  // A pair is assigned from one that is made of the parts.
  while (Parts->Is == Expr::Load || Parts->Is == Expr::Temporary ||
         (Parts->Is == Expr::Aggregate && Parts->Operands.size() == 1 &&
          (*Parts)[0].Ty->Bare == Parts->Ty->Bare))
    Parts = &(*Parts)[0];
  const std::vector<const Field *> &Fields = Assignment[0].Ty->Fields;
  if (!isOrdering(Test) || Parts->Is != Expr::Aggregate || Parts->Operands.size() != Fields.size())
    return std::nullopt;
  for (const size_t Other : {0, 1}) {
    const Expr &Best = Test[1 - Other];
    for (const auto &[Member, Value] : llvm::zip(Fields, Parts->Operands)) {
      if (Best.Is != Expr::Load || Best[0].Selected != Member ||
          !sameExpr(Best[0][0], Assignment[0]) || !Best.Ty->isNumber() ||
          Value->Ty->Bare != Best.Ty->Bare || !sameExpr(*Value, Test[Other]))
        continue;
      Update U = directionOf(Test, Other);
      U.Key = &Test[Other];
      U.Incumbent = &Best;
      U.Inputs = {U.Key};
      return U;
    }
  }
  return std::nullopt;
}

std::vector<Update> matchIf(const Stmt &S) {
  std::vector<const Expr *> Assignments;
  for (const Stmt *Child : statementsOf(S.body())) {
    if (Child->Is != Stmt::Evaluate)
      return {};
    splitCommas(Child->Value, Assignments);
  }
  if (Assignments.empty() || llvm::any_of(Assignments, [](const Expr *E) {
        return E->Is != Expr::Assign || E->Operator != Op::None || !isPure((*E)[0]);
      }))
    return {};
  // `if (wanted && x < best)` is a choice too, but `if (x < best && costly())` may do less.
  std::vector<const Expr *> Others;
  const Expr *Test = S.Value;
  if (Test->Is == Expr::Binary && Test->Operator == Op::And && isPure(*Test)) {
    Others = {&(*Test)[0]};
    Test = &(*Test)[1];
  }
  std::vector<Update> Found;
  for (const Expr *Each : Assignments) {
    std::optional<Update> U = canFold(*(*Each)[0].Ty)
                                  ? Matcher((*Each)[0]).matchChoice(*Test, (*Each)[1], false)
                                  : std::nullopt;
    if (U) {
      U->Target = &(*Each)[0];
      U->Assignment = Each;
    } else {
      U = matchByKey(*Test, *Each);
      U = U ? U : matchByField(*Test, *Each);
    }
    if (!U)
      continue;
    llvm::copy_if(Assignments, std::back_inserter(U->Companions),
                  [&](const Expr *E) { return E != U->Assignment; });
    U->Amount = Others.empty() ? U->Amount : nullptr;
    U->Inputs.insert(U->Inputs.begin(), Others.begin(), Others.end());
    Found.push_back(std::move(*U));
  }
  if (llvm::any_of(Assignments, [](const Expr *E) { return !matchAssignment(*E); }))
    Found.push_back({.Is = Update::Last, .Inputs = {S.Value}, .Companions = Assignments});
  return Found;
}

} // namespace

std::optional<Update> matchFold(const Expr &Value, const Expr &Self) {
  std::optional<Update> U =
      isPure(Self) && canFold(*Self.Ty) ? Matcher(Self).matchValue(Value) : std::nullopt;
  if (U)
    U->Target = &Self;
  return U;
}

std::vector<Update> matchUpdates(const Stmt &S) {
  std::vector<Update> Found;
  if (S.Is == Stmt::If && !S.Init && S.Children.size() == 1)
    Found = matchIf(S);
  else if (std::optional<Update> U =
               S.Is == Stmt::Evaluate ? matchAssignment(*S.Value) : std::nullopt)
    Found = {*U};
  for (Update &U : Found)
    U.Source = &S;
  return Found;
}

} // namespace cuport
