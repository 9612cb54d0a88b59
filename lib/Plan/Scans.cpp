#include "Plan/Scans.h"

#include "Analysis/Sharing.h"
#include "IR/Walk.h"

namespace cuport {
namespace {

bool canScan(Update::Kind Is) { return Is <= Update::Maximum; }

/// Works backwards from the statements that contribute, to all that they need.
class Slicer {
public:
  Slicer(const NestPlan &Plan, Scan &Found) : Plan(Plan), Found(Found) {}

  bool slice() {
    for (size_t Known = Nowhere; std::exchange(Known, Needed.size()) != Needed.size();)
      keep(Plan.Source->body());
    const auto IsRepeated = [&](unsigned Offset) {
      return llvm::any_of(Read, [&](const Expr *E) { return E->Where.contains(Offset); });
    };
    // A thread's partial results belong to the second pass alone.
    for (const auto &[Target, Updates] : Plan.Nest->Reductions)
      for (const Update *U : Updates)
        Valid &= !Found.Kept.contains(U->Source);
    return Valid && llvm::none_of(Plan.Nest->Accumulations, IsRepeated) &&
           llvm::all_of(Plan.Nest->Accesses, [&](const Access &A) { return isUnaffected(A); });
  }

private:
  void need(const Expr *Whole) {
    if (!Whole)
      return;
    Read.insert(Whole);
    forEachExpr(*Whole, [&](const Expr &E) {
      if (E.Is == Expr::Var)
        Needed.insert(E.Named);
      Valid &= (!E.Named || E.Named != Found.Running) &&
               (E.Is != Expr::Call || !E.Callee->IsLambda || isPure(E));
    });
  }

  /// Whether S is a check that may protect a contribution.
  bool mayProtect(const Stmt &S) const {
    const bool Checks = S.Fails || (S.Is == Stmt::Evaluate && isPure(*S.Value));
    return Checks && Plan.MayFail && llvm::any_of(Plan.Nest->Loops, [&](const Loop &L) {
             return L.Source->Where.contains(S.Where.Begin) &&
                    llvm::any_of(llvm::make_first_range(Found.Contributions),
                                 [&](const Stmt *Each) {
                                   return L.Parent ? L.Source->Where.contains(Each->Where.Begin)
                                                   : S.Where.Begin < Each->Where.Begin;
                                 });
           });
  }

  bool keep(const Stmt &S) {
    if (S.Fails)
      return mayProtect(S) && (Found.Kept.insert(&S), true);
    bool Kept = S.Is == Stmt::Continue || S.Is == Stmt::Break || Found.Contributions.contains(&S);
    if (Kept) {
      for (const Expr *Input : Found.Contributions.lookup(&S).Inputs)
        need(Input);
    } else if (S.Is == Stmt::Declare || S.Is == Stmt::Evaluate || S.Is == Stmt::Group) {
      forEachStmt(S, [&](const Stmt &Part) {
        Kept |= Needed.contains(Part.Declared) ||
                (Part.Declared &&
                 (Part.Declared->Ty->IsClosure || !Part.Declared->ConstantValue.empty()));
      });
      Kept |= llvm::any_of(assignedVariables(S),
                           [&](const Variable *V) { return Needed.contains(V); }) ||
              writesOwnArray(S) || mayProtect(S) || (S.Is == Stmt::Group && S.Children.empty());
      if (Kept)
        forEachStmt(S, [&](const Stmt &Part) { need(Part.Value); });
    } else {
      for (const Stmt *Child : S.Children)
        Kept |= keep(*Child);
      for (const Stmt *Part : {S.Init, S.Element})
        if (Part)
          Kept |= llvm::any_of(assignedVariables(*Part),
                               [&](const Variable *V) { return Needed.contains(V); });
      for (const Expr *Part : {S.Value, S.Step})
        Kept |= Part && llvm::any_of(assignedVariables(*Part),
                                     [&](const Variable *V) { return Needed.contains(V); });
      if (Kept)
        keepHeader(S);
    }
    if (Kept) {
      Found.Kept.insert(&S);
      Valid &= S.Where.editable();
    }
    return Kept;
  }

  /// Whether S may write through a needed local pointer or reference, which has no name of its own.
  bool writesOwnArray(const Stmt &S) const {
    const bool WritesOutside = llvm::any_of(Plan.Nest->Accesses, [&](const Access &A) {
      return A.Writes && S.Where.contains(offsetIn(A));
    });
    return !WritesOutside &&
           llvm::none_of(Plan.Nest->Accumulations,
                         [&](unsigned Offset) { return S.Where.contains(Offset); }) &&
           S.Value && !isPure(*S.Value) && assignedVariables(S).empty();
  }

  void keepHeader(const Stmt &S) {
    Valid &= S.Is == Stmt::Block || S.Is == Stmt::If || S.Is == Stmt::For || S.Is == Stmt::While;
    for (const Stmt *Part : {S.Init, S.Element})
      if (Part)
        forEachStmt(*Part, [&](const Stmt &Inner) { need(Inner.Value); });
    need(S.Value);
    need(S.Step);
  }

  static unsigned offsetIn(const Access &A) {
    return (A.Through ? A.Through : A.Source)->Where.Begin;
  }

  /// The first pass writes no array, so it must read none that the iteration has written by then.
  bool isUnaffected(const Access &A) const {
    if (&A == Found.Previous || &A == Found.Next ||
        llvm::none_of(Read, [&](const Expr *E) { return E->Where.contains(offsetIn(A)); }))
      return true;
    return !A.Writes && llvm::none_of(Plan.Nest->Accesses, [&](const Access &Write) {
      return Write.Writes && Write.Array == A.Array &&
             (&Write < &A || Write.In != Plan.Nest->root().Counted);
    });
  }

  const NestPlan &Plan;
  Scan &Found;
  VariableSet Needed;
  llvm::SetVector<const Expr *> Read;
  bool Valid = true;
};

class ScanFinder {
public:
  ScanFinder(const Scheduler &S, NestPlan &Plan)
      : S(S), Plan(Plan), Nest(S.Nest), Root(*Nest.root().Counted) {}

  std::vector<Scan> candidates() {
    std::vector<Scan> Found;
    const auto Add = [&](std::optional<Scan> Each) {
      if (Each)
        Found.push_back(std::move(*Each));
    };
    if (!Nest.Appends.empty()) {
      Add(ofAppends());
      return Found;
    }
    for (const Variable *V : Nest.Assigned)
      if (V->Ty->isNumber() && !Root.counts(V) && !Legality::hasClosedForm(Nest.root(), *V))
        Add(ofVariable(*V));
    for (const Access &A : Nest.Accesses)
      Add(ofRecurrence(A));
    return Found;
  }

  /// How often, at most, a statement in L runs in the whole nest.
  std::optional<Poly> runs(const Loop *L) const {
    Poly Count = 1;
    for (Guards Needed; L; L = L->Parent) {
      const std::optional<Poly> Distance =
          !L->Regular              ? std::nullopt
          : L->distance().varies() ? S.Layouts.bounded({{L->distance(), L->Outside}}, Needed).high()
                                   : L->distance();
      if (!Distance || !Needed.empty())
        return std::nullopt;
      Count = Count * (L->Parent ? Nest.Symbols.max(*Distance, 0) : *Distance);
    }
    return Count;
  }

private:
  std::optional<Scan> ofAppends() const {
    Scan Found{.Appended = Nest.Appends[0].Vector};
    for (const Append &Each : Nest.Appends) {
      const std::optional<Poly> Count = runs(Each.In);
      if (Each.Vector != Found.Appended || !Count)
        return std::nullopt;
      Found.Most = Found.Most + *Count;
      Found.Contributions[Each.Source] = {};
    }
    constexpr uint64_t MostHeldBytes = 128;
    if (Nest.Appends.size() * Found.Appended->Ty->Element->Size <= MostHeldBytes &&
        llvm::all_of(Nest.Appends, [&](const Append &Each) { return Each.In == &Root; }))
      Found.HeldBack = Nest.Appends.size();
    const bool UsedOtherwise =
        Found.Appended->Used.Mirrored || Found.Appended->Used.Loaded ||
        llvm::any_of(Nest.Objects, [&](const Object &O) { return O.Parent == Found.Appended; });
    return UsedOtherwise ? std::nullopt : std::optional(Found);
  }

  /// The one assignment to V that E always makes, as in `out[count++] = x`.
  static const Expr *findStep(const Expr &E, const Variable &V) {
    if (E.Is == Expr::Assign && E[0].Named == &V)
      return (E.Operator == Op::Add || E.Operator == Op::Subtract) &&
                     (E[1].Ty->isIntegral() || !V.Ty->isIntegral())
                 ? &E
                 : nullptr;
    const auto Assigns = [&](const Expr *Operand) {
      return assignedVariables(*Operand).contains(&V);
    };
    if (E.Is == Expr::Select || E.Operator == Op::And || E.Operator == Op::Or ||
        llvm::count_if(E.Operands, Assigns) != 1)
      return nullptr;
    return findStep(**llvm::find_if(E.Operands, Assigns), V);
  }

  std::optional<Scan> ofVariable(const Variable &V) const {
    Scan Found{.Ty = V.Ty, .Running = &V};
    bool Valid = V.Escapes.empty() || V.IsReference;
    const auto Visit = [&](const auto &Self, const Stmt &Each) -> void {
      if (!assignedVariables(Each).contains(&V))
        return;
      const std::vector<Update> Readings = matchUpdates(Each);
      const auto Fold = llvm::find_if(Readings, [&](const Update &U) {
        return U.Target && U.Target->Named == &V && !U.isChoice();
      });
      const Expr *Step = Each.Value && (Each.Is == Stmt::Evaluate || Each.Is == Stmt::Declare)
                             ? findStep(*Each.Value, V)
                             : nullptr;
      std::optional<Update> U;
      if (Fold != Readings.end())
        U = *Fold;
      else if (Step && Step->Where.editable())
        U = Update{.Assignment = Step, .Inputs = {&(*Step)[1]}};
      if (U) {
        Valid &= canScan(U->Is) && !U->RestartsOnNaN &&
                 (Found.Contributions.empty() || Found.Is == U->Is);
        Found.Is = U->Is;
        Found.Contributions[&Each] = *U;
        return;
      }
      for (const Expr *Part : {Each.Value, Each.Step})
        Valid &= !Part || !assignedVariables(*Part).contains(&V);
      Valid &= !Each.Init || !assignedVariables(*Each.Init).contains(&V);
      for (const Stmt *Child : Each.Children)
        Self(Self, *Child);
    };
    Visit(Visit, *Plan.Source);
    return Valid ? std::optional(Found) : std::nullopt;
  }

  /// Previous is the read of what the iteration before has written.
  std::optional<Scan> ofRecurrence(const Access &Previous) const {
    const Stmt &Own = *Previous.At->Source;
    if (Previous.Writes || Previous.Through || Previous.At->Parent != &Nest.root() ||
        Own.Is != Stmt::Evaluate || Own.Value->Is != Expr::Assign ||
        Previous.Under != Root.Inside || !Previous.Source->Where.editable() ||
        findJump(Plan.Source->body(), Stmt::Continue) || Root.Stride || Root.Header->walks() ||
        Previous.Path[0].Index.isOpaque())
      return std::nullopt;
    const Expr &Assignment = *Own.Value;
    const auto Next = llvm::find_if(
        Nest.Accesses, [&](const Access &A) { return A.Writes && A.Source == &Assignment[0]; });
    if (Next == Nest.Accesses.end() || Next->Array != Previous.Array ||
        Next->Path.size() != Previous.Path.size() || !Assignment[0].Where.editable())
      return std::nullopt;
    const auto IsCounter = [&](const Symbol &Each) { return &Each == Root.Counter; };
    for (const auto &[Written, Seen] : llvm::zip(Next->Path, Previous.Path)) {
      const Poly Stride = Written.Index.coefficientOf(*Root.Counter);
      if (Written.Selected != Seen.Selected || Written.Index - Seen.Index != Stride * Root.step() ||
          (Written.Index - Stride * *Root.Counter).involves(IsCounter))
        return std::nullopt;
    }
    bool Valid = true;
    forEachExpr(*Previous.Source, [&](const Expr &E) {
      Valid &=
          !E.Named || Root.counts(E.Named) ||
          !(Plan.Source->Where.contains(E.Named->DeclaredAt) || Nest.Assigned.contains(E.Named));
    });
    std::optional<Update> U = matchFold(Assignment[1], *Previous.Source);
    if (Assignment.Operator != Op::None) {
      const Expr &Added = withoutCasts(Assignment[1]);
      Valid &= (Assignment.Operator == Op::Add || Assignment.Operator == Op::Multiply) &&
               Added.Is == Expr::Load && &Added[0] == Previous.Source;
      U = Update{.Is = Assignment.Operator == Op::Add ? Update::Sum : Update::Product};
    }
    if (!Valid || !U || !canScan(U->Is) || U->RestartsOnNaN || !Assignment[0].Ty->isNumber())
      return std::nullopt;
    U->Assignment = &Assignment;
    Scan Found{.Is = U->Is, .Ty = Assignment[0].Ty->Bare, .Previous = &Previous, .Next = &*Next};
    if (Assignment.Operator != Op::None)
      forEachExpr(Assignment[0], [&](const Expr &E) {
        if (E.Is == Expr::Var)
          U->Inputs.push_back(&E);
      });
    Found.Contributions[&Own] = *U;
    return Found;
  }

  const Scheduler &S;
  NestPlan &Plan;
  Trace &Nest;
  const Loop &Root;
};

/// Drops the conflicts that the scan accounts for. False if some are left.
bool accountFor(const Scan &Found, const Scheduler &S, const ScanFinder &Finder,
                Dependences &Deps) {
  // Any other write to the array would spoil the value that is carried.
  if (Found.Previous && llvm::any_of(S.Nest.Accesses, [&](const Access &A) {
        return A.Writes && A.Array == Found.Next->Array && &A != Found.Next;
      }))
    return false;
  llvm::erase_if(Deps.Conflicts, [&](const Conflict &C) {
    return C.First == Found.Previous || C.Second == Found.Previous;
  });
  for (ArrayUse &Use : Deps.Arrays) {
    const std::optional<int64_t> Shift =
        Found.Running && Use.Writes ? findSlots(Use, *Found.Running, S.Nest) : std::nullopt;
    if (!Shift)
      continue;
    llvm::erase_if(Deps.Conflicts, [&](const Conflict &C) { return C.First->Array == Use.Array; });
    std::optional<Poly> Most = 0;
    for (const Increment &Each : S.Nest.Increments)
      if (const std::optional<Poly> Runs = Finder.runs(Each.In); Each.Var == Found.Running)
        Most =
            Most && Runs ? std::optional(*Most + *Runs * (Each.After - Each.Before)) : std::nullopt;
    const Poly First =
        Poly(S.Nest.Symbols.parameter(&S.Nest.whole(*Found.Running), "", Found.Ty)) + *Shift;
    if (Most && Use.needsRange())
      Use.Range = {First, First + *Most};
  }
  const Axis Root{.Loops = {&S.Nest.root()}};
  return !S.Legal.checkArrays(Root, allNodes(S.Nest), /*Barrier=*/false) &&
         !S.Legal.checkScalars(Root, allNodes(S.Nest), Found.Running);
}

} // namespace

bool planScan(const Scheduler &S, NestPlan &Plan, const PortOptions &Options) {
  const Node &Root = S.Nest.root();
  if (!Root.Source->Header.editable() || !Root.Source->body().Where.editable())
    return false;
  ScanFinder Finder(S, Plan);
  for (Scan &Found : Finder.candidates()) {
    if (Options.ExactFP && Found.Ty && !Found.Ty->isIntegral())
      continue;
    const Dependences Before = Plan.Deps;
    if ((Found.HeldBack != 0 || (Plan.Shared.empty() && Slicer(Plan, Found).slice())) &&
        accountFor(Found, S, Finder, Plan.Deps)) {
      Plan.Kernels = {{.Nodes = allNodes(S.Nest),
                       .Axes = {{.Loops = {&Root}, .Distance = Root.Counted->distance()}},
                       .Scans = std::move(Found)}};
      return true;
    }
    Plan.Deps = Before;
  }
  return false;
}

} // namespace cuport
