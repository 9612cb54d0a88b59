// Keeps what can be kept of a pointer whose exact value is lost, as in a loop that picks the
// nearest of some objects: that it is null, or leads into one array.

#include "Analysis/Executor.h"

#include "IR/Walk.h"

namespace cuport {

bool sameShape(const Place &A, const Place &B) {
  return A.Is == B.Is && A.Scale == B.Scale && A.Outer == B.Outer && A.Var == B.Var &&
         std::ranges::equal(A.Path, B.Path, [](const PathStep &X, const PathStep &Y) {
           return X.Selected == Y.Selected;
         });
}

bool inOneArray(const Place &A, const Place &B) {
  if (A.Is == Place::Lost || A.Outer != B.Outer || A.Var != B.Var)
    return false;
  const auto Row = [](const Place &P) {
    llvm::ArrayRef<PathStep> Path = P.Path;
    while (!Path.empty() && !Path.back().Row)
      Path = Path.drop_back();
    return Path.drop_back(Path.empty() ? 0 : 1);
  };
  return Row(A) == Row(B);
}

std::vector<Place> &Executor::targetsOf(const Variable &V) {
  const auto Owner = llvm::find_if(llvm::reverse(Calls),
                                   [&](const Expr *Call) { return Call->Callee == V.Owner; });
  return Learnt.Targets[{&V, Owner == Calls.rend() ? nullptr : *Owner}];
}

void Executor::notePointer(const Variable &V, const Value &Held) {
  if (V.Ty->Is != Type::Pointer || Held.Is == Value::Null)
    return;
  const Place Target = Held.Is == Value::Pointer ? Held.Target : Place();
  std::vector<Place> &Seen = targetsOf(V);
  if (Seen.size() < 2 && (Seen.empty() || !sameShape(Seen[0], Target))) {
    Seen.push_back({Target.Is, Target.Outer, Target.Var, Target.Path});
    Seen.back().Scale = Target.Scale;
    for (PathStep &Step : Seen.back().Path)
      Step.Index = {};
  }
}

Value Executor::anyValueOf(const Variable &V) {
  if (V.Ty->Is != Type::Pointer || V.IsReference)
    return anyValue(*V.Ty);
  if (!V.Escapes.empty() || V.Captured || !V.isAutomatic())
    return {};
  const std::vector<Place> &Seen = targetsOf(V);
  if (Seen.size() != 1)
    return Seen.empty() ? Value::null() : Value();
  Place Target = Seen[0];
  for (PathStep &Step : Target.Path)
    if (!Step.Selected)
      Step.Index = Symbols.unknown();
  return Target.Is == Place::Lost
             ? Value()
             : Value{.Is = Value::Pointer, .Wraps = true, .Target = std::move(Target)};
}

void Executor::keepRows(const Loop &L, const State &Before, const VariableSet &Changed) {
  for (const Variable *V : Changed) {
    Value Held = Before.Cells.lookup(V).Held;
    std::vector<PathStep> &Path = Held.Target.Path;
    if (Held.Is != Value::Pointer || Now.Cells[V].Held.Is != Value::Other || Path.size() < 2 ||
        !Path.back().Row || !V->Escapes.empty() || V->Captured || Addressed.contains(V) ||
        V->Owner != (Calls.empty() ? &In : Calls.back()->Callee))
      continue;
    int OtherUses = 0;
    forEachExpr(*L.Source, [&](const Expr &E) {
      OtherUses += E.Named == V;
      OtherUses -= (E.Is == Expr::Load || (E.Is == Expr::Assign && E.Operator != Op::None)) &&
                   E[0].Named == V;
    });
    Path.back().Index = Symbols.unknown();
    if (OtherUses == 0 &&
        llvm::none_of(Bindings, [&](const auto &Each) { return Each.second.Var == V; }))
      Now.Cells[V].Held = Held;
  }
}

/// V without what only holds in one iteration of L.
Value Executor::outside(const Loop &L, Value V) {
  const auto IsInner = [&](const Poly &P) {
    return P.involves([&](const Symbol &S) { return S.Varies && S.Id >= L.Counter->Id; });
  };
  if (IsInner(V.Exact.Value) || V.Is == Value::Window || !V.Exact.Assumes.empty())
    return {};
  for (PathStep &Step : V.Target.Path)
    if (IsInner(Step.Index))
      Step.Index = Symbols.unknown();
  V.Target.Held.reset();
  V.Target.Window.reset();
  return V;
}

Value Executor::within(const Expr &E) {
  const Place First = evaluate(E[0]).Target, Last = evaluate(E[1]).Target;
  if (First.Path.empty() || !sameShape(First, Last) || !inOneArray(First, Last) || First.Scale != 1)
    return {};
  Place Each = First;
  const Poly &Start = First.Path.back().Index;
  Each.Path.back().Index = Start + Symbols.between(0, Last.Path.back().Index - Start - 1 + E.Value);
  Each.Path.back().Loose = true;
  append(Each.Assumes, Last.Assumes);
  return Value::pointerTo(std::move(Each));
}

} // namespace cuport
