// A relay runs iterations several times, and from wrong values. So those values may decide no
// address and cause no trap, and every store must be one that the text can hold back.

#include "Plan/Relays.h"

#include "Analysis/HostEffects.h"

namespace cuport {
namespace {

constexpr unsigned FurthestBack = 4, MostWords = 8;
/// More threads fill the device by themselves, and a shorter loop has too little to share.
constexpr int64_t MostThreads = 16384, FewestTrips = 256;

bool isReal(const Type &T) { return T.Is == Type::Floating && T.Size <= 8 && !T.Volatile; }

/// Whether E is integer arithmetic that a wrong value could make trap.
bool mayTrap(const Expr &E) {
  return (E.Is == Expr::Cast && E.Ty->Is == Type::Integer && E[0].Ty->Is == Type::Floating) ||
         ((E.Operator == Op::Divide || E.Operator == Op::Remainder) && E.Ty->isIntegral() &&
          withoutCasts(E[1]).Is != Expr::Integer);
}

class RelayPlanner {
public:
  RelayPlanner(const Scheduler &S, const NestPlan &Plan, const InnerLoops &Inner, const Visit &V,
               const Function &F)
      : S(S), Plan(Plan), Inner(Inner), V(V), F(F), L(*V.Runs), Accesses(S.Nest.accessesOf(V)) {}

  std::optional<Relay> plan() {
    if (!hasFitLoop() || !addStatements(V.Source->body()) || !findCarried() || !findElements())
      return std::nullopt;
    unsigned Words = Made.Carried.size();
    for (const RelayedElement &Each : Made.Elements)
      Words += Each.depth();
    return Words != 0 && Words <= MostWords && !Made.Elements.empty() && forgets()
               ? std::optional(Made)
               : std::nullopt;
  }

private:
  bool hasFitLoop() const {
    return Inner.hasPlainHeader(V, F) && !V.Source->Range && L.Regular && std::abs(L.step()) == 1 &&
           L.Header->StepName.empty() && !F.outermost().IsInstantiation &&
           knownValue(L.distance()).value_or(FewestTrips) >= FewestTrips &&
           fixedThreads(Plan.main()).value_or(0) <= MostThreads &&
           V.Begin.Accumulation == V.End.Accumulation &&
           llvm::none_of(S.Nest.Loops,
                         [&](const Loop &Each) {
                           return Each.Parent && Each.Parent->isInside(L) &&
                                  &Each != Inner.hoisted();
                         }) &&
           llvm::all_of(Accesses, [&](const Access &A) {
             return A.Doubts == V.Doubts && llvm::none_of(A.Path, [](const PathStep &Step) {
                      return Step.Index.isOpaque();
                    });
           });
  }

  static bool isHarmless(const Expr &E) {
    bool Harmless = isPure(E);
    forEachExpr(E, [&](const Expr &Part) {
      Harmless &= !mayTrap(Part);
      if (Part.Callee)
        forEachExpr(*Part.Callee->Body,
                    [&](const Expr &Called) { Harmless &= !mayTrap(Called) && !Called.Callee; });
    });
    return Harmless;
  }

  /// False unless Source is only declarations and assignments, one after another.
  bool addStatements(const Stmt &Source) {
    if (Source.Is == Stmt::Block || Source.Is == Stmt::Group ||
        (Inner.hoisted() && Inner.hoisted()->Source == &Source))
      return llvm::all_of(Source.Children, [&](const Stmt *Each) { return addStatements(*Each); });
    if (Source.Is == Stmt::Declare)
      return !Source.Value || isHarmless(*Source.Value);
    const Expr *E = Source.Is == Stmt::Evaluate ? Source.Value : nullptr;
    if (!E || E->Is != Expr::Assign || !E->Where.editable() || mayTrap(*E) ||
        !isHarmless((*E)[0]) || !isHarmless((*E)[1]))
      return false;
    Assignments.push_back(E);
    return true;
  }

  bool findCarried() {
    for (const Variable *Each : Inner.outputs(V)) {
      if (Each == L.Header->Counter)
        continue;
      if (Each->Owner != &F || !Each->isAutomatic() || Each->IsReference || Each->Captured ||
          !Each->Escapes.empty())
        return false;
      if (!isLiveAfter(S.Prog, F, V.Source->body(), *Each))
        continue;
      if (!isReal(*Each->Ty) || mentions(*V.Source->Value, *Each))
        return false;
      Made.Carried.push_back(Each);
    }
    return true;
  }

  /// The lvalue in the loop's own text through which A happens, or null.
  const Expr *placeOf(const Access &A) const {
    const Expr *Found = nullptr;
    forEachExpr(V.Source->body(), [&](const Expr &E) {
      if (E.Is == (A.Writes ? Expr::Assign : Expr::Load) && (A.Source == &E || A.Source == &E[0]))
        Found = &E[0];
    });
    return Found && Found->Where.editable() && isReal(*Found->Ty) &&
                   !(Found->Selected && !Found->Selected->hasAddress())
               ? Found
               : nullptr;
  }

  /// Whether Read is of the element that Write wrote, Back iterations before.
  bool liesBack(const Access &Read, const Access &Write, unsigned Back) const {
    const auto IsCounter = [&](const Symbol &Each) { return &Each == L.Counter; };
    return llvm::equal(Read.Path, Write.Path, [&](const PathStep &Early, const PathStep &Late) {
      const Poly Pace = Late.Index.coefficientOf(*L.Counter);
      return Early.Selected == Late.Selected && !Pace.involves(IsCounter) &&
             !(Late.Index - Pace * *L.Counter).involves(IsCounter) &&
             Late.Index - Early.Index == Pace * (L.step() * Back);
    });
  }

  bool addRead(const Access &Read, const Access &Write, RelayedElement &Element) const {
    if (!Read.In || !Read.In->isInside(L))
      return false;
    for (unsigned Back = 0; Back <= FurthestBack; ++Back) {
      if (!liesBack(Read, Write, Back))
        continue;
      // Until the last pass, an iteration finds its own element as it was.
      if (Back == 0 && &Read < &Write)
        return true;
      const Expr *Place = placeOf(Read);
      Element.Reads.emplace_back(Place, Back);
      return Place != nullptr;
    }
    return Inner.missesWrites(V, Read);
  }

  bool findElements() {
    const auto Touches = [](const Access &A) { return !A.OfTable && !A.Summary; };
    for (const Access &Write : llvm::make_filter_range(Accesses, Touches)) {
      if (!Write.Writes)
        continue;
      RelayedElement Element{placeOf(Write)};
      const auto Assigns = [&](const Expr *E) { // `x++` has no text for its operand.
        return &(*E)[0] == Element.Target && (*E)[1].Where.Begin >= (*E)[0].Where.End &&
               (*E)[1].Where.inFile();
      };
      const auto *How = Plan.Shared.find(Write.Array);
      if (llvm::none_of(Assignments, Assigns) ||
          (How != Plan.Shared.end() && !How->second.Updates.empty()) ||
          !Inner.writesApart(V, Write))
        return false;
      for (const Access &Other : llvm::make_filter_range(Accesses, Touches))
        if (&Other != &Write && Other.Array == Write.Array && !inDisjointFields(Other, Write) &&
            (Other.Writes || !addRead(Other, Write, Element)))
          return false;
      Made.Elements.push_back(std::move(Element));
    }
    return true;
  }

  /// Whether E is the value that Target had an iteration before; with no Target, any such value.
  bool isCarried(const Expr &E, const Expr *Target) const {
    if (const Variable *Read = loadedVariable(withoutCasts(E));
        Read && llvm::is_contained(Made.Carried, Read))
      return !Target || Target->Named == Read;
    return withoutCasts(E).Is == Expr::Load &&
           llvm::any_of(Made.Elements, [&](const RelayedElement &Each) {
             return (!Target || Each.Target == Target) &&
                    llvm::any_of(Each.Reads, [&](const auto &Read) {
                      return Read.first == &withoutCasts(E)[0] && Read.second != 0;
                    });
           });
  }

  /// Whether E is a sum of Target's earlier value and others, or with Scales a product.
  bool keeps(const Expr &Written, const Expr *Target, bool Scales) const {
    const Expr &E = withoutCasts(Written);
    const bool Goes =
        E.Is == Expr::Binary && (Scales ? E.Operator == Op::Multiply || E.Operator == Op::Divide
                                        : E.Operator == Op::Add || E.Operator == Op::Subtract);
    return isCarried(E, Target) ||
           (Goes && (keeps(E[0], Target, Scales) ||
                     (E.Operator != Op::Divide && keeps(E[1], Target, Scales))));
  }

  /// Whether the past is only ever weighted and added to. A running sum or product never loses it.
  bool forgets() const {
    bool Weighs = false;
    forEachExpr(V.Source->body(), [&](const Expr &E) {
      Weighs |= E.Is == Expr::Binary && (E.Operator == Op::Multiply || E.Operator == Op::Divide) &&
                (keeps(E[0], nullptr, /*Scales=*/false) || keeps(E[1], nullptr, /*Scales=*/false));
    });
    return Weighs && llvm::none_of(Assignments, [&](const Expr *E) {
             const Expr &Target = (*E)[0];
             const bool Adds = E->Operator == Op::Add || E->Operator == Op::Subtract;
             return (E->Operator != Op::None && llvm::is_contained(Made.Carried, Target.Named)) ||
                    keeps((*E)[1], &Target, /*Scales=*/false) ||
                    (!Adds && keeps((*E)[1], &Target, /*Scales=*/true));
           });
  }

  const Scheduler &S;
  const NestPlan &Plan;
  const InnerLoops &Inner;
  const Visit &V;
  const Function &F;
  const Loop &L;
  const llvm::ArrayRef<Access> Accesses;
  std::vector<const Expr *> Assignments;
  Relay Made;
};

} // namespace

std::optional<Relay> planRelay(const Scheduler &S, const NestPlan &Plan, const InnerLoops &Inner,
                               const Visit &V, const Function &F) {
  return RelayPlanner(S, Plan, Inner, V, F).plan();
}

} // namespace cuport
