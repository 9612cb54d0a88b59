// Runs statements, and merges the states in which branches and jumps meet again.

#include "Analysis/Executor.h"

#include "IR/Walk.h"

#include "llvm/Support/SaveAndRestore.h"

namespace cuport {
namespace {

constexpr unsigned MaxSteps = 100'000;
/// A branch or loop copies what is known of each variable, and so many of those count as a step.
constexpr unsigned CellsPerStep = 64;
/// Once a path has this many alternatives, further ones are taken as unknown.
constexpr unsigned MaxAlternatives = 32, MaxConditionSize = 64;

/// The number of conjunctions in C, once it is multiplied out.
double alternatives(const Cond &C) {
  double Count = C.Is == Cond::Or ? 0 : 1;
  for (const Cond &Part : C.Parts)
    Count = C.Is == Cond::Or ? Count + alternatives(Part) : Count * alternatives(Part);
  return Count;
}

/// Trial runs double with each level of a nest, and each grows slower. This ends them sooner.
unsigned stepsOfTrial(const Loop *Around) {
  unsigned Depth = 0;
  for (; Around; Around = Around->Parent)
    ++Depth;
  return Depth * Depth * Depth / 32;
}

/// Whether V may depend on the iteration of L.
bool isMadeIn(const Loop &L, const Value &V) {
  const auto IsInner = [&](const Symbol &S) { return S.Varies && S.Id >= L.Counter->Id; };
  const auto RestsOn = [&](const Assumption &A) {
    return A.NonNegative.involves(IsInner) || A.Under.involves(IsInner);
  };
  const Place &To = V.Target;
  return V.Exact.Value.involves(IsInner) || llvm::any_of(V.Exact.Assumes, RestsOn) || To.Held ||
         To.Window || llvm::any_of(To.Assumes, RestsOn) ||
         llvm::any_of(To.Path, [&](const PathStep &Step) { return Step.Index.involves(IsInner); });
}

} // namespace

void append(Assumptions &To, const Assumptions &More) {
  for (const Assumption &A : More)
    if (!llvm::is_contained(To, A))
      To.push_back(A);
}

void Executor::fail(Diagnostic Why, const Span &Where) {
  if (Failure)
    return;
  if (!Calls.empty() && !Calls[0]->Callee->IsLambda)
    Why.Notes.push_back({Calls[0]->Where.Begin, "'" + Calls[0]->Callee->Name + "' is called here"});
  if (Where.inFile())
    Why.Notes.push_back({Where.Begin, "it is here"});
  Failure = std::move(Why);
}

Cond Executor::path(size_t From) const {
  Cond All = Now.Reachable ? Cond() : Cond::never();
  for (const Cond &Part : llvm::drop_begin(Now.Path, std::min(From, Now.Path.size())))
    All = All && Part;
  return All;
}

void Executor::assume(const Cond &C) {
  Now.Path.push_back(C.size() > MaxConditionSize ||
                             (Conditions > 0 && (path() && C).size() > 2 * MaxConditionSize) ||
                             (alternatives(C) > 1 && alternatives(path() && C) > MaxAlternatives)
                         ? Cond::unknown()
                         : C);
}

Value Executor::join(const Cond &If, const Value &A, const Value &B) {
  if (A.Is == Value::Null && B.Is == Value::Pointer)
    return {.Is = Value::Pointer, .Wraps = true, .Target = B.Target};
  if (A.Is == Value::Pointer && B.Is == Value::Null)
    return join(If, B, A);
  if (A.Is != B.Is || A.Is == Value::Other || !sameShape(A.Target, B.Target))
    return {};
  Value Both = A;
  Both.Exact.Value = Symbols.select(If, A.Exact.Value, B.Exact.Value);
  append(Both.Exact.Assumes, B.Exact.Assumes);
  Both.Wraps |= B.Wraps;
  for (auto [Step, Other] : llvm::zip(Both.Target.Path, B.Target.Path)) {
    Step.Index = Symbols.select(If, Step.Index, Other.Index);
    Step.Loose |= Other.Loose;
  }
  append(Both.Target.Assumes, B.Target.Assumes);
  Both.Target.Held.reset();
  Both.Target.Window.reset();
  return Both;
}

/// Other is the state where If holds, and the current one where it does not.
void Executor::join(const Cond &If, State Other) {
  if (!Other.Reachable)
    return;
  if (!Now.Reachable) {
    Now = std::move(Other);
    return;
  }
  for (auto &[V, Mine] : Now.Cells) {
    const auto *Theirs = Other.Cells.find(V);
    if (Theirs == Other.Cells.end())
      continue;
    Mine.Held = join(If, Theirs->second.Held, Mine.Held);
    for (const Definition &D : Theirs->second.From)
      if (!llvm::is_contained(Mine.From, D))
        Mine.From.push_back(D);
  }
}

void Executor::summarizeWrites(size_t Then, size_t Else, const Cond &ThenPath,
                               const Cond &ElsePath) {
  std::vector<Access> &All = Result.Accesses;
  for (size_t I = Then, End = All.size(); I < Else; ++I) {
    const auto Matches = [&](const Access &Other) {
      return Other.Writes && Other.Under == ElsePath && Other.Array == All[I].Array &&
             Other.Path == All[I].Path;
    };
    if (All[I].Writes && All[I].Under == ThenPath &&
        llvm::any_of(llvm::ArrayRef(All).slice(Else, End - Else), Matches)) {
      Access Both = All[I];
      Both.Under = path();
      Both.Summary = true;
      Both.Doubts = doubts();
      All.push_back(std::move(Both));
    }
  }
}

Value Executor::branch(const Cond &If, llvm::function_ref<Value()> Then,
                       llvm::function_ref<Value()> Else) {
  const llvm::SaveAndRestore Conditional(Conditions, Conditions + 1);
  // Putting the path together compares each of its conditions with every other.
  Steps += (Now.Cells.size() + Now.Path.size() * Now.Path.size()) / CellsPerStep;
  const State Before = Now;
  const size_t Base = Before.Path.size(), ThenAccesses = Result.Accesses.size();
  assume(If);
  const Cond ThenPath = path();
  const Value ThenValue = Then();
  const Cond AfterThen = path(Base);
  State ThenState = std::exchange(Now, Before);

  const size_t ElseAccesses = Result.Accesses.size();
  assume(!If);
  const Cond ElsePath = path();
  const Value ElseValue = Else();
  const Cond AfterElse = path(Base);

  const bool BothGoOn = ThenState.Reachable && Now.Reachable;
  const bool Jumped = ThenState.Path.size() != Base + 1 || Now.Path.size() != Base + 1;
  join(If, std::move(ThenState));
  if (BothGoOn) {
    Now.Path.resize(Base);
    summarizeWrites(ThenAccesses, ElseAccesses, ThenPath, ElsePath);
    if (Jumped)
      assume(AfterThen || AfterElse);
  }
  return join(If, ThenValue, ElseValue);
}

void Executor::leave(Exits *To, Value With) {
  Jumps += To && To == Returns;
  if (To && Now.Reachable) {
    // A jump out of a loop happens in some iteration that nothing outside can name.
    const Loop *Left = nullptr;
    for (const Loop *L = CurrentLoop; L && L != To->Around; L = L->Parent)
      With = outside(*(Left = L), std::move(With));
    To->Taken.emplace_back(Now, std::move(With));
    if (Left) {
      To->Taken.back().first.Path.push_back(Cond::unknown());
      for (auto &[V, Cell] : To->Taken.back().first.Cells)
        if (isMadeIn(*Left, Cell.Held))
          Cell.Held = {};
    }
  }
  Now.Reachable = false;
}

Value Executor::rejoin(Exits &From, size_t Base, Value Fallen) {
  const std::vector<Cond> Path(Now.Path.begin(), Now.Path.begin() + static_cast<ptrdiff_t>(Base));
  for (auto &[Taken, With] : llvm::reverse(From.Taken)) {
    Cond If;
    for (const Cond &Part : llvm::drop_begin(Taken.Path, Base))
      If = If && Part;
    if (alternatives(!If) > MaxAlternatives)
      If = Cond::unknown();
    Fallen = Now.Reachable ? join(If, With, Fallen) : With;
    join(If, std::move(Taken));
  }
  Now.Path = Path;
  return Fallen;
}

void Executor::declare(const Variable &V, const Expr *Init) {
  if (V.IsReference) {
    bind(V, place(*Init));
    return;
  }
  define(V, {}, /*Whole=*/true);
  if (!Init)
    return;
  const Value Held = evaluate(*Init);
  if (V.Ty->From == Type::Vector || V.Ty->OwnsVectors) {
    initialise(V, Held);
  } else {
    notePointer(V, Held);
    define(V, Held, /*Whole=*/true);
  }
}

/// Any case may be entered from the top or from the one before, so each starts knowing nothing
/// about what the switch assigns.
void Executor::executeSwitch(const Stmt &S) {
  const llvm::SaveAndRestore Conditional(Conditions, Conditions + 1);
  evaluate(*S.Value);
  const VariableSet Changed = changedBy(assignedVariables(S.body()));
  for (const Variable *V : Changed)
    define(*V, {}, /*Whole=*/false);
  const State Before = Now;
  for (const Stmt *Child : statementsOf(S.body())) {
    for (; Child->Is == Stmt::Case; Child = &Child->body()) {
      Now = Before;
      assume(Cond::unknown());
    }
    execute(*Child);
  }
  Now = Before;
  if (findJump(S.body(), Stmt::Continue) || findJump(S.body(), Stmt::Return))
    assume(Cond::unknown());
}

void Executor::execute(const Stmt &S) {
  if (!Recording)
    return perform(S);
  const auto Here = [&] {
    return Visit::Mark{Result.Accesses.size(), Result.Accumulations.size(),
                       Result.CellWrites.size()};
  };
  Visit &Own = Result.Visits.emplace_back(
      Visit{.Source = &S,
            .Call = !Calls.empty() && Calls.back()->Callee->Body == &S ? Calls.back() : nullptr,
            .Begin = Here(),
            .Doubts = doubts()});
  if (CurrentVisit)
    CurrentVisit->Children.push_back(&Own);
  const llvm::SaveAndRestore Inside(CurrentVisit, &Own);
  perform(S);
  Own.End = Here();
}

void Executor::perform(const Stmt &S) {
  if (++Steps > MaxSteps)
    fail({Diag::TooComplex, {"statements"}}, {});
  if (Failure)
    return;
  if (S.Fails)
    return executeFailure(S);
  if (llvm::is_contained(Code.Exits, &S))
    return leave(nullptr, {});
  if (S.Is == Stmt::Evaluate && S.Value->Is == Expr::Append)
    return executeAppend(S);
  if (executeUpdate(S) || executeFieldFolds(S))
    return;
  if (S.Init)
    execute(*S.Init);
  switch (S.Is) {
  case Stmt::Declare:
    return declare(*S.Declared, S.Value);
  case Stmt::Evaluate:
    evaluate(*S.Value);
    return;
  case Stmt::If: {
    // The arrays of a branch that is switched off may not exist.
    const Cond Test = condition(*S.Value);
    const std::optional<bool> Fixed = fixedOutcome(*S.Value);
    branch(
        !Fixed   ? Test
        : *Fixed ? Cond()
                 : Cond::never(),
        [&] { return execute(S.body()), Value(); },
        [&] { return S.Children.size() > 1 ? execute(*S.Children[1]) : void(), Value(); });
    return;
  }
  case Stmt::For:
  case Stmt::While:
  case Stmt::Do:
    Steps += Now.Cells.size() / CellsPerStep + (Recording ? 0 : stepsOfTrial(CurrentLoop));
    executeLoop(S);
    if (S.Init)
      forEachStmt(*S.Init, [&](const Stmt &Part) { Now.Cells.erase(Part.Declared); });
    return;
  case Stmt::Switch:
    return executeSwitch(S);
  case Stmt::Break:
    return leave(nullptr, {});
  case Stmt::Continue:
    return leave(Continues, {});
  case Stmt::Return:
    if (S.Value && !Calls.empty() && Calls.back()->Callee->ReturnsReference)
      return leave(Returns, Value::pointerTo(place(*S.Value)));
    // In a tree of calls, the nest's one iteration is the function.
    return leave(Calls.empty() && !Code.Forks.empty() ? Continues : Returns,
                 S.Value ? evaluate(*S.Value) : Value());
  default:
    for (const Stmt *Child : S.Children)
      execute(*Child);
  }
}

std::optional<Diagnostic> Executor::run() {
  VariableSet Assigned = assignedVariables(Nest);
  for (const Stmt *Declaration : Code.Repeated)
    Assigned.insert_range(assignedVariables(*Declaration));
  for (const Variable *V : Assigned) {
    const Object &Whole = Result.whole(*V);
    const bool IsScalar = V->Ty->isNumber() || V->Ty->Is == Type::Complex ||
                          (V->Ty->Is == Type::Pointer && !V->Ty->HasDestructor) ||
                          (V->Ty->Is == Type::Record && !Whole.isSplit());
    if (IsScalar && !Nest.Where.contains(V->DeclaredAt) && !Whole.InPlace)
      Assignable.insert(V);
  }
  for (const Variable *V : Code.Renewed) {
    Assignable.insert(V);
    Learnt.Ordinary.insert(V);
    Addressed.insert(V);
  }
  forEachStmt(Nest, [&](const Stmt &S) {
    const auto Match = S.IsLoop ? matchHeader(S) : std::string();
    if (const auto *Header = std::get_if<LoopHeader>(&Match);
        Header && Assignable.contains(Header->Counter))
      Learnt.Ordinary.insert(Header->Counter);
  });
  for (const Variable *V : Assignable) {
    if (!Learnt.Ordinary.contains(V))
      continue;
    Slot &Cell = Now.Cells[V];
    Cell.From = {Definition()};
    Result.Assigned.insert(V);
    if (V->Ty->Is == Type::Integer)
      Cell.Held = given(Symbols.parameter(&Result.whole(*V), "", V->Ty));
    else if (V->Ty->Is == Type::Pointer && V->Ty->Element->Plain)
      Cell.Held = Value::pointerTo({.Is = Place::Element,
                                    .Outer = &Result.elements(Result.whole(*V)),
                                    .Path = {PathStep()}});
    notePointer(*V, Cell.Held);
  }
  learnFacts();
  learnCopies();
  {
    const llvm::SaveAndRestore Quiet(Recording, false), Before(InPrelude, true);
    for (const Stmt *Declaration : Code.Repeated)
      execute(*Declaration);
  }
  executeNode(Nest);
  checkAccumulators();
  guardSentinels();
  for (const Variable *V : Result.Assigned) {
    const Value &End = Now.Cells[V].Held;
    if (End.Is == Value::Integer && !End.Exact.Value.varies())
      Result.Finals[V] = End.Exact;
    else if (End.Target.Is == Place::Element && !End.Wraps && End.Target.Outer->Parent->Var == V &&
             End.Target.Path.size() == 1 && !End.Target.Path[0].Index.varies())
      Result.Finals[V] = {End.Target.Path[0].Index, End.Target.Assumes, End.Target.Outer};
  }
  return Failure ? Failure : Doubt;
}

} // namespace cuport
