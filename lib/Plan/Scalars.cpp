// Plans the scalars that a nest assigns. Each is private to an iteration, or has a closed form, or
// is reduced. One that is read after the nest gets its last value from a formula, or else from the
// thread that runs the last iteration.

#include "Plan/Captures.h"

#include "IR/Walk.h"
#include "Plan/FreshNames.h"
#include "Plan/Legality.h"

namespace cuport {
namespace {

bool canSkip(const Node &L) { return findJump(L.Source->body(), Stmt::Continue) != nullptr; }

class ScalarPlanner {
public:
  ScalarPlanner(const Program &Prog, NestPlan &Plan, LayoutFinder &Layouts)
      : Prog(Prog), Plan(Plan), Nest(*Plan.Nest), Layouts(Layouts), Names(Prog) {}

  std::optional<Diagnostic> plan() {
    for (Kernel &K : Plan.Kernels) {
      if (const Variable *V = restoreClosedForms(K))
        return Diagnostic{Diag::CarriedScalar, {V->Name}};
      if (const std::string Name = findShadowed(K); !Name.empty())
        return Diagnostic{Diag::Unsupported, {"a nest in which one '" + Name + "' hides another"}};
    }
    for (Capture &C : Plan.Captures) {

      if (Plan.Source->IsOpenMP && C.Source->Var && (C.Mutable || C.Is == Capture::Reduced) &&
          isOpenMPPrivate(*C.Source->Var) && (!C.Use || C.Use->Writes) &&
          (!Plan.sharing(C) || Plan.sharing(C)->Is != Sharing::Scratch ||
           Plan.sharing(C)->KeepsLast))
        return Diagnostic{Diag::LastValue, {C.Name}};
      if (C.Is != Capture::Private)
        continue;
      const Variable &V = *C.Source->Var;
      if (V.IsReference ||
          llvm::any_of(V.Escapes, [&](unsigned At) { return !Plan.Source->Where.contains(At); }))
        return Diagnostic{Diag::SharedScalar, {V.Name}};
      findEntryUse(C);
      if (Plan.Code.Renewed.contains(&V) && C.ReadsEntry)
        return Diagnostic{Diag::CarriedScalar, {V.Name}};
      if (Plan.Source->IsOpenMP && isLiveAfter(Prog, *Plan.In, *Plan.Source, V) &&
          isOpenMPPrivate(V))
        return Diagnostic{Diag::LastValue, {V.Name}};
      // After a search, the host's loop sets the counter, but may skip all iterations.
      const bool Resumes = Plan.searches() && Nest.root().Counted->Header->Counter == &V;
      if (!Resumes && isLiveAfter(Prog, *Plan.In, *Plan.Source, V) &&
          (Plan.searches() || !planLastValue(C)))
        return Diagnostic{Diag::LastValue, {V.Name}};
    }
    return std::nullopt;
  }

private:
  /// Whether OpenMP gives each thread its own V, and leaves the original as it was.
  bool isOpenMPPrivate(const Variable &V) const {
    const Pragma *Promise = findPragma(Prog, *Plan.Source, Pragma::Parallel);
    return Nest.root().Counted->Header->Counter == &V ||
           (Promise && (llvm::is_contained(Promise->Private, V.Name) ||
                        llvm::is_contained(Promise->FirstPrivate, V.Name)));
  }

  /// A name that a formula in K uses, and which the nest declares again around that formula.
  std::string findShadowed(const Kernel &K) const {
    std::string Found;
    const auto Check = [&](const Poly &P, unsigned At) {
      P.involves([&](const Symbol &S) {
        const Capture *C = S.Source ? Plan.capture(S.Source->carrier()) : nullptr;
        const std::string Name = C ? C->Name : S.Is == Symbol::Counter ? S.Name : "";
        unsigned From = Plan.Source->Where.Begin;
        for (const Loop &L : Nest.Loops)
          From = L.Counter == &S ? L.Source->Header.End : From;
        forEachStmt(*Plan.Source, [&](const Stmt &Scope) {
          const auto Hides = [&](const Stmt &Part) {
            if (Part.Declared && Part.Declared->Name == Name && From <= Part.Declared->DeclaredAt &&
                Part.Declared->DeclaredAt < At)
              Found = Name;
          };
          if (Scope.Init && Scope.Where.contains(At))
            forEachStmt(*Scope.Init, Hides);
          for (const Stmt *Child : Scope.Children)
            if (Scope.Where.contains(At) &&
                (Child->Is == Stmt::Declare || Child->Is == Stmt::Group))
              forEachStmt(*Child, Hides);
        });
        return false;
      });
    };
    for (const auto &[L, V] : K.Restored)
      Check(L->Counted->ClosedForms.lookup(V).Value, L->Source->Header.End);
    for (const Node *N : K.Nodes)
      if (K.axisOf(*N))
        for (const Poly *Bound : {&N->Counted->First, &N->Counted->End})
          Check(*Bound, N->Source->Where.Begin);
    return Found;
  }

  /// The innermost axis around N that gives V a closed form.
  static const Node *restorer(const Kernel &K, const Node &N, const Variable &V) {
    for (const Node *L = &N; L; L = L->Parent)
      if (K.axisOf(*L) && Legality::hasClosedForm(*L, V))
        return L;
    return nullptr;
  }

  /// Returns a variable whose closed form cannot be guarded, if there is one.
  const Variable *restoreClosedForms(Kernel &K) {
    for (const ScalarRead &Read : Nest.ScalarReads) {
      const Node *L = K.Nodes.contains(Read.At) ? restorer(K, *Read.At, *Read.Var) : nullptr;
      if (!L || L == Read.At || llvm::is_contained(K.Restored, std::pair(L, Read.Var)))
        continue;
      const size_t Before = Plan.Needed.size();
      if (!L->Source->Where.editable() ||
          !Layouts.guarantee(L->Counted->ClosedForms.lookup(Read.Var).Assumes, L->Counted->Inside,
                             Plan.Needed))
        return Read.Var;
      Plan.KeepsOriginal |= Plan.Needed.size() != Before;
      K.Restored.emplace_back(L, Read.Var);
    }
    return nullptr;
  }

  void findEntryUse(Capture &C) {
    const Variable &V = *C.Source->Var;
    const auto IsEntry = [&](const Symbol &S) { return S.Source == C.Source; };
    bool InFormula = false;
    for (const Kernel &K : Plan.Kernels) {
      for (const ScalarRead &Read : Nest.ScalarReads)
        C.ReadsEntry |= Read.Var == &V && K.Nodes.contains(Read.At) && !restorer(K, *Read.At, V) &&
                        !(K.axisOf(*Read.At) && (Read.At->Counted->Header->Counter == &V ||
                                                 Read.At->Counted->ClosedForms.contains(&V))) &&
                        llvm::is_contained(Read.From, Definition());
      for (const auto &[L, Restored] : K.Restored)
        InFormula |= L->Counted->ClosedForms.lookup(Restored).Value.involves(IsEntry);
    }
    for (const Loop &L : Nest.Loops)
      InFormula |= L.First.involves(IsEntry) || L.End.involves(IsEntry);
    if (C.ReadsEntry || InFormula || C.Use)
      C.EntryName = Names.take(C.Name + "_first");
  }

  /// Guards that L runs at least once.
  bool requireTrips(const Node &L) {
    return L.Counted->isRectangular() &&
           (Plan.main().axisOf(L) ||
            Layouts.guarantee({{L.Counted->distance() - 1, {}}}, {}, Plan.Needed));
  }

  /// Whether every iteration of L assigns V.
  bool alwaysAssigns(const Node &L, const Variable &V) {
    return L.Counted->AlwaysAssigned.contains(&V) ||
           (!canSkip(L) && llvm::any_of(L.Children, [&](const Node *Child) {
             return Child->Counted && alwaysAssigns(*Child, V) && requireTrips(*Child);
           }));
  }

  /// Where the counter of a rectangular loop stops, if that is the last write to V.
  std::optional<Poly> counterEnd(const Variable &V) {
    const Node *Last = nullptr;
    for (const Node *Writer : Nest.ScalarWrites.lookup(&V))
      Last = !Last || Writer->Order > Last->Order ? Writer : Last;
    if (!Last || !Last->Counted || !Last->Counted->counts(&V) || Last->Counted->Stride ||
        !Last->Counted->isRectangular() || Last->Counted->Header->StepsInTest)
      return std::nullopt;
    for (const Node *Outer = Last->Parent; Outer; Outer = Outer->Parent)
      if (canSkip(*Outer) || !requireTrips(*Outer))
        return std::nullopt;
    const Loop &L = *Last->Counted;
    const int64_t Stride = std::abs(L.step());
    const Poly Trips = Nest.Symbols.quotient(L.distance() + Stride - 1, Stride);
    const bool Runs = Plan.main().axisOf(*Last) && !Plan.main().Wave;
    return L.First + (Runs ? Trips : Nest.Symbols.max(Trips, 0)) * L.step();
  }

  bool lastThreadHolds(const Variable &V) {
    const Kernel &K = Plan.main();
    if (Plan.Kernels.size() > 1 || K.inWaves() || K.Scans || K.Axes.size() > 3 || !V.Ty->Plain)
      return false;
    const Node *Parent = nullptr, *Deepest = nullptr;
    for (const Axis &A : K.Axes) {
      const Node &L = *A.Loops[0];
      if (A.Loops.size() > 1 || L.Parent != Parent || !L.Counted->isRectangular() ||
          L.Counted->Header->Counter == &V || (Parent && canSkip(*Parent)))
        return false;
      if (llvm::any_of(Nest.ScalarWrites.lookup(&V),
                       [&](const Node *Writer) { return Writer->isInside(L); }))
        Deepest = &L;
      Parent = &L;
    }
    return Deepest && alwaysAssigns(*Deepest, V);
  }

  bool planLastValue(Capture &C) {
    const Variable &V = *C.Source->Var;
    Plan.KeepsOriginal = true;
    if (const auto *Final = Nest.Finals.find(&V);
        Final != Nest.Finals.end() && Layouts.guarantee(Final->second.Assumes, {}, Plan.Needed))
      C.Final = Final->second.Value;
    else
      C.Final = counterEnd(V);
    // The formulas are assigned one after another, the counter's last, so none may use what another
    // one sets.
    if (C.Final && C.Final->involves([&](const Symbol &S) {
          return S.Source && S.Source != C.Source && Nest.Assigned.contains(S.Source->Var) &&
                 !Nest.root().Counted->counts(S.Source->Var);
        }))
      C.Final.reset();
    if (!C.Final)
      C.ResultName = Names.take(C.Name + "_last");
    if (C.Final || !Plan.main().isSequential())
      return C.Final || lastThreadHolds(V);
    // The one thread may never assign it.
    C.ReadsEntry = true;
    C.EntryName = C.EntryName.empty() ? Names.take(C.Name + "_first") : C.EntryName;
    return V.Ty->Plain;
  }

  const Program &Prog;
  NestPlan &Plan;
  Trace &Nest;
  LayoutFinder &Layouts;
  FreshNames Names;
};

} // namespace

std::optional<Diagnostic> planScalars(const Program &Prog, NestPlan &Plan, LayoutFinder &Layouts) {
  return ScalarPlanner(Prog, Plan, Layouts).plan();
}

} // namespace cuport
