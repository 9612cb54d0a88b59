#include "Plan/LookAhead.h"

#include "Plan/Transfers.h"

#include "llvm/ADT/StringSet.h"

namespace cuport {
namespace {

/// A host loop, and what can be said of it whichever nest is asked about.
struct Walk {
  const Variable *Counter;
  int64_t Step;
  VariableSet Assigned;
  llvm::StringSet<> Declared = {};
};

class Widener {
public:
  Widener(NestPlan &Plan, const Walk &Around)
      : Plan(Plan), Nest(*Plan.Nest), Around(Around), Isl(Nest.Symbols, Nest.Facts) {}

  void widen() {
    if (!findLast() ||
        !llvm::all_of(Plan.main().Axes, [&](const Axis &A) { return lasts(less(0, A.Distance)); }))
      return;
    for (const Axis &A : Plan.main().Axes)
      Launches = Launches && less(0, A.Distance);
    for (const Poly &Guard : Plan.Needed)
      Launches = Launches && atMost(0, Guard);
    for (ArrayUse &Use : Plan.Deps.Arrays) {
      const Object &Holder = *Use.Array->Parent;
      if (!Use.Range || Use.Overwritten || Use.OverwrittenIf || Use.Linked ||
          Use.Array->Ty->isRow() || Holder.Parent || !isSteady(Holder.Var) ||
          !isTouchedToTheEnd(Use))
        continue;
      extend(Use.Range->first, -1);
      extend(Use.Range->second, 1);
    }
  }

private:
  bool isSteady(const Variable *V) const {
    return V && !Around.Assigned.contains(V) && !Around.Declared.contains(V->Name);
  }

  /// Whether P has a part that the loop may change.
  bool mayChange(const Poly &P) const {
    return P.involves([&](const Symbol &S) {
      return S.Is == Symbol::Element || (S.Source && !isSteady(S.Source->Var));
    });
  }

  /// Whether C, once it holds, does so for the rest of the loop.
  bool lasts(const Cond &C) const {
    const int64_t Pace =
        C.Is == Cond::NonNegative ? C.Value.coefficientOf(*Counter).constant().value_or(0) : 0;
    return !C.isOpaque() && Pace * Around.Step >= 0 &&
           !mayChange(C.Value - *Counter * Poly(Pace)) &&
           llvm::all_of(C.Parts, [&](const Cond &Part) { return lasts(Part); });
  }

  /// Whether the pieces to come are sure to be touched, and so to be part of the array.
  bool isTouchedToTheEnd(const ArrayUse &Use) {
    return llvm::all_of(
               Use.Accesses,
               [&](const Access *A) { return A->Under == A->In->Inside && lasts(A->Under); }) &&
           llvm::any_of(Use.Accesses,
                        [&](const Access *A) { return Isl.covers({A->Under}, Launches); });
  }

  /// Finds the counter's last value among the nest's facts.
  bool findLast() {
    const auto Changes = [&](const Symbol &S) { return S.Source && !isSteady(S.Source->Var); };
    Counter = &Nest.Symbols.parameter(&Nest.whole(*Around.Counter), "", Around.Counter->Ty);
    for (const Cond &Fact : Nest.Facts.Is == Cond::And ? llvm::ArrayRef(Nest.Facts.Parts)
                                                       : llvm::ArrayRef(Nest.Facts)) {
      Last = Fact.Value * Around.Step + *Counter;
      if (Fact.Is == Cond::NonNegative && !Last.involves(Changes))
        return true;
    }
    return false;
  }

  /// Gives Bound its last value, if that is sure to lie further out.
  void extend(Poly &Bound, int64_t Outwards) {

    if (llvm::any_of(llvm::make_first_range(Bound.terms()),
                     [&](const Monomial &M) { return llvm::count(M, Counter) > 1; }))
      return;
    const Poly Pace = Bound.coefficientOf(*Counter), Final = Bound + Pace * (Last - *Counter);
    if (!mayChange(Final) && Isl.implies(Launches, atMost(0, Pace * Around.Step * Outwards)))
      Bound = Final;
  }

  NestPlan &Plan;
  Trace &Nest;
  const Walk &Around;
  Solver Isl;
  const Symbol *Counter = nullptr;
  Poly Last;
  Cond Launches;
};

/// Empty unless Loop counts by one to its end, and calls nothing that launches.
std::optional<Walk> walkOf(const Stmt &Loop, const FunctionSet &Launchers) {
  const auto Match = matchHeader(Loop);
  const auto *Header = std::get_if<LoopHeader>(&Match);
  if (!Header || std::abs(Header->Step) != 1 || Header->Stride || Header->Limits.size() > 1 ||
      !Header->MoreTests.empty() || !callsTo(Loop, Launchers).empty() || findExit(Loop) ||
      findJump(Loop.body(), Stmt::Continue))
    return std::nullopt;
  Walk Found{Header->Counter, Header->Step, assignedVariables(Loop)};
  Found.Assigned.insert(Header->Counter);
  forEachStmt(Loop, [&](const Stmt &S) {
    if (S.Declared)
      Found.Declared.insert(S.Declared->Name);
  });
  return Found;
}

} // namespace

void widenRanges(const Program &Prog, PortPlan &Plan) {
  llvm::DenseMap<const Stmt *, NestPlan *> Plain;
  FunctionSet Holders;
  for (const auto &Nest : Plan.Nests)
    if (!Nest->In->outermost().IsInstantiation && !Nest->MayFail && !Nest->searches() &&
        Nest->Shared.empty() && Nest->Inspected.empty() && Nest->InStep.empty() &&
        !Nest->main().Scans && !Nest->main().isSequential() &&
        !Plan.Transfers.Launches[Nest->Source].OwnRegion) {
      Plain[Nest->Source] = Nest.get();
      Holders.insert(Nest->In);
    }
  // Whatever the host does with arrays inside the loop might make the rest travel again and again.
  std::set<unsigned> Marked;
  for (const Transfer &Step : Plan.Transfers.Steps)
    Marked.insert(Step.At->Where.Begin);
  const FunctionSet Launchers = findLaunchers(Prog, Plan);
  for (const Function *F : Holders)
    forEachStmt(*F->Body, [&](const Stmt &Loop) {
      if (Loop.Is != Stmt::For ||
          Marked.upper_bound(Loop.Where.Begin) != Marked.lower_bound(Loop.Where.End))
        return;
      std::vector<NestPlan *> Inside;
      for (const Stmt *S : statementsOf(Loop.body()))
        if (NestPlan *Nest = Plain.lookup(S))
          Inside.push_back(Nest);
      if (const std::optional<Walk> Around =
              Inside.empty() ? std::nullopt : walkOf(Loop, Launchers))
        for (NestPlan *Nest : Inside)
          Widener(*Nest, *Around).widen();
    });
}

} // namespace cuport
