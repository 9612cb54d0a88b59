// Finds the unsigned 64-bit values from outside that may be 2^63 or more, as `npos` or SIZE_MAX is.
// Formulas are computed in longs, where such a value is negative and so compares otherwise.
//
// A value is suspect if the nest compares or divides it, unless it also counts something or is made
// of sizes.

#include "Analysis/Executor.h"

#include "IR/Walk.h"

namespace cuport {
namespace {

/// Follows a value back to constants, the sizes of containers and the counters of loops.
class Origins {
public:
  bool isSmall(const Expr &E) {
    const auto IsSmall = [&](const Expr *Operand) { return isSmall(*Operand); };
    if (!E.Ty->isIntegral() || (!E.Ty->Signed && E.Ty->Size < 8))
      return true;
    switch (E.Is) {
    case Expr::Integer:
      return E.Value >= 0;
    case Expr::Size:
      return true;
    case Expr::Var:
      return isSmall(*E.Named);
    case Expr::Min:
      return !E.Ty->Signed && llvm::any_of(E.Operands, IsSmall);
    case Expr::Select:
      return isSmall(E[1]) && isSmall(E[2]);
    case Expr::Binary:
      if (E.Operator != Op::Add && E.Operator != Op::Multiply && E.Operator != Op::Divide &&
          E.Operator != Op::Remainder)
        return false;
      [[fallthrough]];
    case Expr::Load:
    case Expr::Cast:
    case Expr::Temporary:
    case Expr::Max:
      return llvm::all_of(E.Operands, IsSmall);
    default:
      return false;
    }
  }

  bool isSmall(const Variable &V) {
    constexpr size_t MostVariables = 32;
    if (const auto Found = Known.find(&V); Found != Known.end())
      return Found->second;
    Known[&V] = false;
    const bool Small = Known.size() <= MostVariables && (V.Assigned ? counts(V) : startsSmall(V));
    return Known[&V] = Small;
  }

private:
  static bool counts(const Variable &V) {
    return V.Owner && V.Declaration && holds(*V.Owner->Body, [&](const Stmt &S) {
             if (S.Init != V.Declaration || !S.IsLoop)
               return false;
             const auto Match = matchHeader(S);
             return Match.index() == 0 && std::get<LoopHeader>(Match).Counter == &V;
           });
  }

  bool startsSmall(const Variable &V) {
    if (V.IsReference)
      return false;
    if (V.Is != Variable::Parameter)
      return V.Declaration && V.Declaration->Value && isSmall(*V.Declaration->Value);
    return !V.Owner->Calls.empty() && llvm::all_of(V.Owner->Calls, [&](const Expr *Call) {
      return V.position() < Call->Operands.size() && isSmall((*Call)[V.position()]);
    });
  }

  llvm::DenseMap<const Variable *, bool> Known;
};

} // namespace

Value Executor::given(const Symbol &S, const Expr *Text) {
  if (!S.Ty->Signed && S.Ty->Size == 8)
    Unsigned.insert({&S, Text});
  return Value::of(S);
}

void Executor::noteCompared(const Poly &A, const Poly &B, bool InOrder) {
  if (!A.isOpaque() && !B.isOpaque())
    for (const Poly *Side : {&A, &B})
      Side->involves([&](const Symbol &S) { return Compared[&S] |= InOrder, false; });
}

bool Executor::isSuspect(const Symbol &S) const {
  if (!Unsigned.contains(&S) || Counts.contains(&S))
    return false;
  if (const Expr *Text = Unsigned.lookup(&S))
    return !Origins().isSmall(*Text);
  const bool IsVariable =
      S.Is == Symbol::Parameter && S.Source && S.Name.empty() && S.Source->Var && !S.Source->Parent;
  return !IsVariable || !Origins().isSmall(*S.Source->Var);
}

void Executor::noteDivided(Number &N) {
  for (const auto &[Factors, Unused] : N.Value.terms())
    for (const Symbol *S : Factors)
      if (!N.Value.isOpaque() && isSuspect(*S)) {
        Compared.try_emplace(S, false);
        append(N.Assumes, {{*S, {}}});
      }
}

void Executor::noteCount(const Poly &Count) {
  for (const auto &[Factors, Unused] : Count.terms())
    for (const Symbol *S : Factors) {
      Counts.insert(S);
      if (S->Is == Symbol::Quotient)
        noteCount(S->A);
    }
}

void Executor::guardSentinels() {
  // The calls of a tree are proved to divide a range of an array.
  if (!Result.Forks.empty())
    return;
  for (const Poly &Pitch : Result.Factors)
    noteCount(Pitch);
  for (const Symbol *S : llvm::make_first_range(Unsigned)) {
    if (!Compared.contains(S) || !isSuspect(*S))
      continue;
    Symbols.edit(*S).Meaning = {};
    // Equal values are equal as longs too.
    if (Compared[S])
      append(Result.Assumes, {{*S, {}}});
  }
}

} // namespace cuport
