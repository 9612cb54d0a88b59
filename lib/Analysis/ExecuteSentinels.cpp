// Follows the unsigned 64-bit values that may be 2^63 or more, as `npos` or SIZE_MAX is. Formulas
// are computed in longs, where such a value is negative and so compares otherwise.
//
// A value from the data, or a constant, is followed as that long. One from outside is suspect,
// unless it counts something or is made of sizes, and gets a guard if the nest compares or divides
// it.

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

/// Whether the data decides which element A touches.
bool isIndirect(const Access &A) {
  for (const Loop *L = A.In; L; L = L->Parent)
    if (!L->Regular)
      return true;
  return llvm::any_of(A.Path, [](const PathStep &Step) { return Step.Index.isOpaque(); });
}

} // namespace

/// A sum of two values from the data, or a multiple of one, may be a hash that overflows.
bool isLongView(const Value &V, const Type &T) {
  int64_t Weight = 0;
  for (const auto &[Factors, Coefficient] : V.Exact.Value.terms())
    if (Poly(Factors, 1).isOpaque())
      Weight += std::abs(Coefficient) * static_cast<int64_t>(Factors.size());
  return V.Wraps && T.isWideUnsigned() && Weight <= 1;
}

bool mayBeHuge(const Value &V, const Type &T) {
  return V.Wraps && T.isWideUnsigned() &&
         (V.Exact.Value.isOpaque() || knownValue(V.Exact.Value).value_or(0) < 0);
}

bool isInspected(const Poly &P) {
  return !P.involves([](const Symbol &S) {
    return S.Is == Symbol::Unknown &&
           !S.Meaning.involves([](const Symbol &Bound) { return Bound.Inspects; });
  });
}

Cond below(const Value &A, const Value &B) {
  const auto IsHuge = [](const Value &V) {
    return V.Wraps ? less(V.Exact.Value, 0) : Cond::never();
  };
  const Cond AsLongs = less(A.Exact.Value, B.Exact.Value);
  return (!IsHuge(A) && (IsHuge(B) || AsLongs)) || (IsHuge(A) && IsHuge(B) && AsLongs);
}

Number Executor::unwrapped(const Number &View) {
  Symbol &True = Symbols.edit(Symbols.unknown(0));
  True.Meaning = True.Meaning && (less(View.Value, 0) || equal(True, View.Value));
  return {True, View.Assumes};
}

Value Executor::comparable(const Value &V, const Type &T) {
  return isLongView(V, T) ? V : Value{Value::Integer, exact(V, T)};
}

Value Executor::extreme(const Expr &E, llvm::ArrayRef<Value> Operands) {
  const auto View = [&](const Value &V) {
    if (!mayBeHuge(V, *E.Ty))
      return Value{Value::Integer, exact(V, *E.Ty)};
    return isLongView(V, *E.Ty) ? V : anyValue(*E.Ty);
  };
  Value Best = View(Operands[0]);
  for (const Value &Next : llvm::map_range(Operands.drop_front(), View)) {
    noteCompared(Best.Exact.Value, Next.Exact.Value);
    const bool Least = E.Is == Expr::Min;
    const bool Wraps = Least ? Best.Wraps && Next.Wraps : Best.Wraps || Next.Wraps;
    Best = join(Least ? below(Next, Best) : below(Best, Next), Next, Best);
    Best.Wraps = Wraps;
  }
  return Best;
}

Value Executor::given(const Symbol &S, const Expr *Text) {
  if (S.Ty->isWideUnsigned())
    Unsigned.insert({&S, Text});
  return Value::of(S);
}

void Executor::noteCompared(const Poly &A, const Poly &B, bool InOrder) {
  const bool WithData = A.isOpaque() || B.isOpaque();
  for (const Poly *Side : {&A, &B})
    Side->involves([&](const Symbol &S) {
      if (!WithData)
        Compared[&S] |= InOrder;
      else if (InOrder)
        Thresholds.insert(&S);
      return false;
    });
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
  for (const Symbol *S : llvm::make_first_range(Unsigned)) {
    const auto IsThis = [&](const Symbol &Each) { return &Each == S; };
    const bool Clips =
        Thresholds.contains(S) && llvm::any_of(Result.Accesses, [&](const Access &A) {
          return A.Under.involves(IsThis) && isIndirect(A);
        });
    // A pitch that the nest also compares or divides by is the length of a row.
    const bool IsWidth =
        (Clips || Compared.contains(S)) &&
        llvm::any_of(Result.Factors, [&](const Poly &Pitch) { return Pitch.involves(IsThis); });
    if (IsWidth || !isSuspect(*S))
      continue;
    Symbols.edit(*S).Meaning = {};
    // Equal values are equal as longs too.
    if (Clips || Compared.lookup(S))
      append(Result.Assumes, {{*S, {}}});
  }
}

} // namespace cuport
