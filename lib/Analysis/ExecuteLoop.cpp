// Runs loops.

#include "Analysis/Executor.h"

#include "IR/Walk.h"

#include "llvm/Support/SaveAndRestore.h"

namespace cuport {
namespace {

constexpr unsigned MaxDepth = 24;

VariableSet assignedInIterations(const Stmt &S) {
  VariableSet Assigned = assignedVariables(S.body());
  if (S.Element)
    Assigned.insert_range(assignedVariables(*S.Element));
  for (const Expr *E : {S.Value, S.Step})
    if (E)
      Assigned.insert_range(assignedVariables(*E));
  return Assigned;
}

/// Whether E itself touches an array, or is a call that does more than `rows()` would.
bool doesMore(const Expr &E, unsigned Depth = 0) {
  if (E.Is != Expr::Call)
    return E.Is == Expr::Index || (E.Is == Expr::Deref && E[0].Is != Expr::Address);
  if (E.Callee->Changes || !E.Callee->Body || Depth == MaxDepth)
    return true;
  bool Found = holds(*E.Callee->Body, [](const Stmt &S) { return S.IsLoop; });
  forEachExpr(*E.Callee->Body,
              [&](const Expr &Inner) { Found = Found || doesMore(Inner, Depth + 1); });
  return Found;
}

/// Whether the header does more than to start the counter and to work out numbers.
bool headerDoesMore(const Loop &L) {
  int Count = 0;
  const auto Weigh = [&](int Weight) {
    return [&Count, Weight](const Expr &E) { Count += doesMore(E) ? Weight : 0; };
  };
  if (L.Source->Init)
    forEachExpr(*L.Source->Init, Weigh(1));
  if (L.Header->First)
    forEachExpr(*L.Header->First, Weigh(-1));
  for (const Expr *Step : L.Header->OtherSteps)
    forEachExpr(*Step, Weigh(1));
  return Count > 0;
}

/// What the statement just before Loop declares Counter with, as before a `while`, if that is made
/// of plain numbers.
const Expr *declaredStart(const Function &F, const Stmt &Loop, const Variable &Counter) {
  const Expr *Start = nullptr;
  forEachStmt(*F.Body, [&](const Stmt &Block) {
    const auto At = llvm::find(Block.Children, &Loop);
    if (Block.Is == Stmt::Block && At != Block.Children.begin() && At != Block.Children.end() &&
        (*std::prev(At))->Declared == &Counter)
      Start = (*std::prev(At))->Value;
  });
  bool IsPlain = Start != nullptr;
  if (Start)
    forEachExpr(*Start, [&](const Expr &E) {
      IsPlain &= E.Name.empty() &&
                 llvm::is_contained({Expr::Integer, Expr::Cast, Expr::Unary, Expr::Binary}, E.Is);
    });
  return IsPlain ? Start : nullptr;
}

unsigned depthOf(const Loop *L) { return L ? 1 + depthOf(L->Parent) : 0; }

} // namespace

VariableSet Executor::changedBy(const VariableSet &Assigned) const {
  VariableSet Changed;
  for (const Variable *V : Assigned) {
    const auto Bound = Bindings.find(V);
    if (Bound != Bindings.end() && Bound->second.Is == Place::Cell)
      V = Bound->second.Var;
    if (Now.Cells.contains(V))
      Changed.insert(V);
  }
  for (const Variable *V : Addressed)
    if (Now.Cells.contains(V))
      Changed.insert(V);
  return Changed;
}

void Executor::forget(const VariableSet &Changed) {
  for (const Variable *V : Changed)
    Now.Cells[V].Held = anyValue(*V->Ty);
}

void Executor::executeNode(const Stmt &S) {
  Node &N = Result.Nodes.emplace_back();
  N.Source = &S;
  N.Parent = CurrentNode;
  N.Order = Result.Nodes.size();
  N.Depth = depthOf(CurrentLoop);
  if (CurrentNode)
    CurrentNode->Children.push_back(&N);
  const llvm::SaveAndRestore Inside(CurrentNode, &N);
  execute(S);
}

/// Runs the test (unless a range stands for it), the body and the step.
void Executor::iterate(const Loop &L, bool AsNodes) {
  const Stmt &S = *L.Source;
  if (!L.Header && S.Is != Stmt::Do && S.Value)
    assume(condition(*S.Value));
  if (L.Header)
    for (const Expr *Test : L.Header->MoreTests)
      assume(condition(*Test));
  Exits Skipped{.Around = CurrentLoop};
  const size_t Base = Now.Path.size();
  {
    const llvm::SaveAndRestore Inside(Continues, &Skipped);
    const llvm::SaveAndRestore Conditional(Conditions, Conditions + !AsNodes);
    std::vector<const Stmt *> Body = statementsOf(S.body());
    if (S.Element)
      Body.insert(Body.begin(), S.Element);
    if (L.Header)
      llvm::erase(Body, L.Header->StepStatement);
    for (const Stmt *Child : Body) {
      AsNodes ? executeNode(*Child) : execute(*Child);
      Conditions += !Skipped.Taken.empty();
    }
  }
  rejoin(Skipped, Base, {});
  if (L.Header)
    for (const Expr *Step : L.Header->OtherSteps)
      evaluate(*Step);
  else if (const Expr *Last = S.Is == Stmt::Do ? S.Value : S.Step)
    evaluate(*Last);
}

void Executor::executeLoop(const Stmt &S) {
  Loop Unrecorded;
  Loop &L = Recording ? Result.Loops.emplace_back() : Unrecorded;
  L.Source = &S;
  L.Parent = CurrentLoop;
  L.At = CurrentNode;
  L.Outside = path();
  if (Recording)
    CurrentVisit->Runs = &L;
  if (depthOf(&L) > MaxDepth)
    return fail({Diag::TooComplex, {"the depth of loops"}}, S.Where);
  if (S.Range && S.Range->Is == Expr::Var && !inOwnText() && peek(*S.Range).isOuterScalar() &&
      S.Range->Named->Is == Variable::Global)
    needWhole(Result.whole(*S.Range->Named));

  const VariableSet Changed = changedBy(assignedInIterations(S));
  auto Match = matchHeader(S);
  if (const auto *Header = std::get_if<LoopHeader>(&Match);
      Header && Now.Cells.contains(Header->Counter) && !Addressed.contains(Header->Counter))
    L.Header = *Header;
  const Variable *Counter = L.Header ? L.Header->Counter : nullptr;
  const bool Walks = Counter && L.Header->walks();
  std::string Name = Counter ? Counter->Name : "";
  while (Walks && Prog.Facts.Identifiers.contains(Name))
    Name += "_index";
  L.Counter = &Symbols.counter(Name, Counter && !Walks ? Counter->Ty : nullptr);

  if (&S == &Nest && Counter && !Walks && !S.Init && Counter->isAutomatic())
    if (const Expr *Start = declaredStart(In, S, *Counter))
      if (const Number First = exact(evaluate(*Start), *Counter->Ty);
          First.Value.constant() && First.Assumes.empty())
        Now.Cells[Counter].Held = Value::of(First.Value);

  // The bound is tested in every iteration, so it is evaluated with all that changes forgotten.
  if (Counter)
    noteRead(*Counter, S.Header);
  State Before = Now;
  forget(Changed);
  keepRows(L, Before, Changed);
  std::optional<Cond> Range;
  Assumptions Assumes;
  if (Counter) {
    if (!Walks)
      Now.Cells[Counter].Held = Value::of(*L.Counter);
    Range = findRange(L, Before.Cells[Counter].Held, Assumes);
    if (Recording)
      append(Result.Assumes, Assumes);
  }
  if (!Range) {
    L.Header.reset();
    L.Stride.reset();
    L.First = 0;
    forget(Changed);
    keepRows(L, Before, Changed);
  }
  if (L.Stride && L.Regular && std::abs(L.step()) == 1) {
    Symbols.edit(*L.Counter).Stride = L.Stride;
    Symbols.edit(*L.Counter).A = L.First;
  }
  assume(Range.value_or(atMost(0, *L.Counter) && Cond::unknown()));

  L.Inside = path();

  const Stmt *Exit =
      &S == &Nest && (!Code.Exits.empty() || !Code.Forks.empty()) ? nullptr : findExit(S);
  const bool IsNode = Recording && CurrentNode->Source == &S && L.Regular && !Exit &&
                      L.Header->MoreTests.empty() && !headerDoesMore(L);
  if (&S == &Nest && !IsNode) {
    const auto *Why = std::get_if<std::string>(&Match);
    if (Exit)
      return fail({Diag::EarlyExit, {Exit->Is == Stmt::Break ? "break" : "return"}}, Exit->Where);
    if (L.Header && !L.Header->MoreTests.empty())
      return fail({Diag::NotCounted,
                   {"it also ends when '" + Prog.quote(L.Header->MoreTests[0]->Where) +
                    "' fails; test that in the body, with a 'break'"}},
                  {});
    return fail({Diag::NotCounted,
                 {Why ? *Why : "its bounds come from an array, change or may wrap around"}},
                {});
  }
  if (IsNode) {
    CurrentNode->Counted = &L;
    for (const Variable *V : Changed)
      Now.Cells[V].From.push_back({CurrentNode, /*Carried=*/true});
  } else if (Recording) {
    CurrentNode->HoldsLoop = true;
    CurrentNode->Depth = std::max(CurrentNode->Depth, depthOf(&L));
  }
  if (L.Header)
    define(*Counter,
           Walks ? advanced(Before.Cells[Counter].Held, *Counter->Ty, {*L.Counter, {}})
                 : Value::of(*L.Counter),
           /*Whole=*/true);

  llvm::MapVector<const Variable *, Number> Strides;
  {
    const llvm::SaveAndRestore Inside(CurrentLoop, &L);

    findClosedForms(L, Before, Changed, Strides);
    boundCounts(L, Before, Changed);
    boundPositions(L, Before, Changed);
    if (IsNode && S.Init) {
      L.HeaderVariables = assignedVariables(*S.Init);
      forEachStmt(*S.Init, [&](const Stmt &Part) {
        Part.Declared &&L.HeaderVariables.insert(Part.Declared);
      });
    }
    if (IsNode)
      for (const Expr *Step : L.Header->OtherSteps)
        L.HeaderVariables.insert_range(assignedVariables(*Step));
    L.HeaderVariables.remove_if(
        [&](const Variable *V) { return V == Counter || !Now.Cells.contains(V); });
    if (IsNode && Walks)
      L.HeaderVariables.insert(Counter);
    for (const Variable *V : L.HeaderVariables)
      if (const Value Held = Now.Cells.lookup(V).Held;
          hasFormula(Held) && !V->Ty->Reversed && (V == Counter || !Changed.contains(V)))
        L.ClosedForms[V] = numberOf(Held);
    iterate(L, IsNode);
  }

  for (const Variable *V : Changed)
    if (IsNode && !llvm::is_contained(Now.Cells[V].From, Definition{CurrentNode, true}))
      L.AlwaysAssigned.insert(V);
  Now = Before;
  forget(Changed);
  boundCounts(L, Before, Changed);
  boundPositions(L, Before, Changed);
  keepRows(L, Before, Changed);
  for (const Variable *V : Changed)
    for (const Node *Writer : Result.ScalarWrites.lookup(V))
      if (Writer->isInside(*CurrentNode) &&
          !llvm::is_contained(Now.Cells[V].From, Definition{Writer}))
        Now.Cells[V].From.push_back({Writer});
  if (findJump(S.body(), Stmt::Return))
    assume(Cond::unknown());
  if (!L.Regular)
    return;
  if (L.endsEarly()) {
    if (!Walks && std::abs(L.step()) == 1 && !L.Stride && !L.Header->StepsInTest && &S != &Nest)
      Now.Cells[Counter].Held =
          Value::of(L.step() > 0 ? Symbols.between(L.First, Symbols.max(L.First, L.End))
                                 : Symbols.between(Symbols.min(L.First, L.End), L.First));
    return;
  }
  const Poly Trips = Symbols.quotient(L.distance() + std::abs(L.step()) - 1, std::abs(L.step()));
  if (Walks)
    Strides[Counter] = {L.step(), {}};
  for (auto &[V, Stride] : Strides) {
    append(Stride.Assumes, {{L.distance(), {}}});
    Now.Cells[V].Held = advanced(Before.Cells[V].Held, *V->Ty,
                                 {Symbols.product(Stride.Value, Trips), Stride.Assumes});
  }
}

} // namespace cuport
