// Finds formulas and bounds for the variables that move with a loop.

#include "Analysis/Executor.h"

#include "IR/Walk.h"

#include "llvm/Support/SaveAndRestore.h"

namespace cuport {
namespace {

/// Whether a loop in S starts V afresh, as it does its counter.
bool isResetIn(const Stmt &S, const Variable &V) {
  bool Found = false;
  forEachStmt(S, [&](const Stmt &Inner) {
    Found |= Inner.Declared == &V ||
             (Inner.IsLoop && Inner.Init && assignedVariables(*Inner.Init).contains(&V));
  });
  return Found;
}

/// False if S assigns V, but never by adding to it. That saves a trial run, and those multiply with
/// the depth of a nest.
bool mayAdvance(const Stmt &S, const Variable &V) {
  bool Assigns = false, Adds = false;
  forEachExpr(S, [&](const Expr &E) {
    if (E.Is != Expr::Assign || E[0].Named != &V)
      return;
    const Expr &Value = withoutCasts(E[1]);
    const auto IsSum = [](const Expr &Each) {
      return Each.Operator == Op::Add || Each.Operator == Op::Subtract;
    };
    Assigns = true;
    Adds |= IsSum(E) || (IsSum(Value) && llvm::any_of(Value.Operands, [&](const Expr *Term) {
                           return loadedVariable(withoutCasts(*Term)) == &V ||
                                  IsSum(withoutCasts(*Term));
                         }));
  });
  return Adds || !Assigns;
}

/// Whether all that S does to V is read it, and assign it Counter or its own value.
bool onlyNotesCounter(const Stmt &S, const Variable &V, const Variable &Counter) {
  const auto IsEither = [&](const Expr *E) {
    const Variable *Read =
        loadedVariable(E->Is == Expr::Cast && E->Ty->Bare == V.Ty->Bare ? (*E)[0] : *E);
    return Read == &V || Read == &Counter;
  };
  int Others = 0;
  forEachExpr(S, [&](const Expr &E) {
    const bool Notes =
        E.Is == Expr::Assign && E.Operator == Op::None && E[0].Is == Expr::Var &&
        E[0].Named == &V &&
        (IsEither(&E[1]) ||
         (E[1].Is == Expr::Select && llvm::all_of(llvm::drop_begin(E[1].Operands), IsEither)));
    Others += (E.Is == Expr::Var && E.Named == &V) - (loadedVariable(E) == &V || Notes);
  });
  return Others == 0;
}

/// Whether all that S does to V is read it, and add positive constants to it.
bool onlyRises(const Stmt &S, const Variable &V) {
  int Others = 0;
  forEachExpr(S, [&](const Expr &E) {
    const bool Rises = E.Is == Expr::Assign && E.Operator == Op::Add && E[0].Is == Expr::Var &&
                       E[0].Named == &V && E[1].Is == Expr::Integer && E[1].Value > 0 &&
                       E[1].Ty->Signed && E[1].Ty->Size <= V.Ty->Size;
    Others += (E.Is == Expr::Var && E.Named == &V) - (loadedVariable(E) == &V || Rises);
  });
  return Others == 0 && !isResetIn(S, V);
}

/// Whether two pointers differ only in their last subscripts.
bool staysInArray(const Value &A, const Value &B) {
  const Place &From = A.Target, &To = B.Target;
  return B.Is == Value::Pointer && !B.Wraps && From.Is == To.Is && From.Outer == To.Outer &&
         From.Var == To.Var && From.Path.size() == To.Path.size() &&
         std::equal(From.Path.begin(), From.Path.end() - 1, To.Path.begin());
}

} // namespace

Number numberOf(const Value &V) {
  if (V.Is != Value::Pointer || V.Target.Path.empty())
    return V.Exact;
  return {V.Target.Path.back().Index, V.Target.Assumes, V.Target.Outer};
}

bool hasFormula(const Value &V) {
  return V.Is == Value::Integer ||
         (V.Is == Value::Pointer && !V.Wraps && V.Target.Is == Place::Element &&
          V.Target.Path.size() == 1 && V.Target.Scale == 1);
}

Value advanced(Value V, const Type &T, const Number &By) {
  if (V.Is == Value::Pointer) {
    V.Target.Path.back().Index = V.Target.Path.back().Index + By.Value;
    V.Target.Path.back().Loose = true;
    append(V.Target.Assumes, By.Assumes);
    return V;
  }
  V.Exact.Value = V.Exact.Value + By.Value;
  append(V.Exact.Assumes, By.Assumes);
  V.Wraps |= !T.Signed && T.Size < 8;
  return V;
}

/// A variable like `best` in `if (a[k] > a[best]) best = k` stays within the counter's range.
void Executor::boundPositions(const Loop &L, const State &Before, const VariableSet &Changed) {
  if (!L.Header || L.Header->walks() || L.Source == &Nest ||
      L.End.involves([&](const Symbol &S) { return S.Varies && S.Id >= L.Counter->Id; }))
    return;
  const Variable &Counter = *L.Header->Counter;
  for (const Variable *V : Changed) {
    const Value Held = Before.Cells.lookup(V).Held;
    if (V == &Counter || V->Ty->Is != Type::Integer || V->Ty->Size < 4 ||
        Held.Is != Value::Integer || V->Captured || !V->isAutomatic() || Addressed.contains(V) ||
        llvm::any_of(
            Bindings, [&](const auto &Each) { return Each.second.Var == V; }) ||
        !onlyNotesCounter(*L.Source, *V, Counter))
      continue;
    const bool Wraps = mayBeHuge(Held, *V->Ty);
    const Number Start = Wraps ? Held.Exact : exact(Held, *V->Ty);
    const Poly Low = L.step() > 0 ? L.First : L.End + 1, High = L.step() > 0 ? L.End - 1 : L.First;
    Assumptions Fits = Start.Assumes;
    if (Counter.Ty->Signed && !V->Ty->Signed)
      append(Fits, {{Low, L.Outside}});
    if (V->Ty->Size == 4 && (Counter.Ty->Size > 4 || Counter.Ty->Signed != V->Ty->Signed))
      append(Fits, {{INT32_MAX - High, L.Outside}, {Low - INT32_MIN, L.Outside}});
    Now.Cells[V].Held = Value::of(
        Symbols.between(Symbols.min(Start.Value, Low), Symbols.max(Start.Value, High)), Fits);
    Now.Cells[V].Held.Wraps = Wraps;
  }
}

/// A signed count of what an inner loop has found stays at or above its start.
void Executor::boundCounts(const Loop &L, const State &Before, const VariableSet &Changed) {
  for (const Variable *V : L.Source == &Nest ? VariableSet() : Changed) {
    const Value Start = Before.Cells.lookup(V).Held;
    Value &Held = Now.Cells[V].Held;
    if (V->Ty->Is == Type::Integer && V->Ty->Signed && V->Ty->Size >= 4 &&
        !(L.Header && V == L.Header->Counter) && Start.Is == Value::Integer &&
        Start.Exact.Value.constant() && Start.Exact.Assumes.empty() &&
        Held.Exact.Value.isOpaque() && Nest.Where.contains(V->DeclaredAt) && !V->Captured &&
        !Addressed.contains(V) &&
        llvm::none_of(Bindings, [&](const auto &Each) { return Each.second.Var == V; }) &&
        onlyRises(*L.Source, *V))
      Held = Value::of(Symbols.unknown(Start.Exact.Value.constant()));
  }
}

/// Runs the body once from arbitrary values, to see which variables grow by a fixed stride.
void Executor::findClosedForms(Loop &L, const State &Before, const VariableSet &Changed,
                               llvm::MapVector<const Variable *, Number> &Strides) {
  std::vector<const Variable *> Candidates;
  for (const Variable *V : Changed) {
    const Value Held = Before.Cells.lookup(V).Held;
    const bool Walks = Held.Is == Value::Pointer && !Held.Target.Path.empty() &&
                       !Held.Target.Path.back().Selected && Held.Target.Scale == 1;
    if ((L.Header && V == L.Header->Counter) || isResetIn(L.Source->body(), *V) ||
        !mayAdvance(*L.Source, *V) ||
        !(Walks || (V->Ty->Is == Type::Integer && Held.Is == Value::Integer)))
      continue;
    Candidates.push_back(V);
    if (Walks)
      Now.Cells[V].Held = Value::pointerTo(shifted(Held.Target, {Symbols.unknown(), {}}));
  }
  if (Candidates.empty())
    return;

  State Start = Now;
  {
    const llvm::SaveAndRestore Quiet(Recording, false);
    const llvm::SaveAndRestore<Exits *> NoReturns(Returns, nullptr);
    iterate(L, /*AsNodes=*/false);
  }
  std::swap(Start, Now);
  const State &End = Start;
  const auto Moves = [&](const Poly &P) {
    return P.involves([&](const Symbol &S) {
      return S.Opaque || (S.Is == Symbol::Counter && S.Id >= L.Counter->Id);
    });
  };
  const Poly Gone = L.step() > 0 ? *L.Counter - L.First : L.First - *L.Counter;
  for (const Variable *V : Candidates) {
    const Value After = End.Cells.lookup(V).Held;
    Value &Held = Now.Cells[V].Held;
    if (Held.Is == Value::Pointer && !staysInArray(Held, After)) {
      Held = {};
      continue;
    }
    const Number Reached = numberOf(After);
    Number Stride{Reached.Value - numberOf(Held).Value, {}};
    for (const Assumption &A : Reached.Assumes)
      append(Stride.Assumes, {{A.NonNegative, {}}});
    if (!End.Reachable || After.Is != Held.Is || L.Stride || Moves(Stride.Value) ||
        llvm::any_of(Stride.Assumes, [&](const Assumption &A) { return Moves(A.NonNegative); }))
      continue;
    Held = advanced(Before.Cells.lookup(V).Held, *V->Ty,
                    {Symbols.product(Stride.Value, Symbols.quotient(Gone, std::abs(L.step()))),
                     Stride.Assumes});
    Result.Factors.push_back(Stride.Value);
    Strides[V] = Stride;
    if (hasFormula(Held) && !V->Ty->Reversed)
      L.ClosedForms[V] = numberOf(Held);
  }
}

} // namespace cuport
