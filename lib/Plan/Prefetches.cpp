// A fetch names an element of a later iteration, which must exist. The trace only says which are
// worth fetching. That each iteration reads them is shown from the text, since a callee's text
// serves all its callers.

#include "Plan/Prefetches.h"

#include "IR/Walk.h"
#include "Plan/Captures.h"
#include "Plan/Strides.h"
#include "llvm/ADT/StringRef.h"

namespace cuport {
namespace {

/// More threads hide each other's waits, and a shorter loop ends before a fetch pays.
constexpr int64_t MostThreads = 16384, FewestTrips = 64;
/// Elements that are closer than this are taken to share a line of the cache.
constexpr int64_t Nearby = 8;
constexpr size_t MostElements = 6, MostDeclarations = 3;

class PrefetchPlanner {
public:
  PrefetchPlanner(const Program &Prog, const NestPlan &Plan, const Kernel &K, const Loop &Walk)
      : Prog(Prog), Plan(Plan), K(K), Walk(Walk), Assigned(assignedVariables(Walk.Source->body())) {
  }

  std::optional<Prefetch> plan() {
    const Loop *Inner = &Walk;
    for (const Loop &L : Plan.Nest->Loops) {
      if (&L == &Walk || !L.isInside(Walk) || !K.Nodes.contains(L.At))
        continue;
      if (L.At->Counted != &L || !K.axisOf(*L.At) || Inner != &Walk)
        return std::nullopt;
      Inner = &L;
    }
    for (const Access &A : Plan.Nest->Accesses)
      if (A.In == Inner && K.Nodes.contains(A.At) && !A.OfTable)
        Accesses.push_back(&A);
    Made = {Walk.Source, Inner->Source};
    if (!runsEveryIteration() ||
        llvm::none_of(Accesses, [&](const Access *A) { return A->Writes && streams(*A); }))
      return std::nullopt;
    for (const Stmt *S : statementsOf(Inner->Source->body()))
      visit(*S);
    std::ranges::sort(Made.Declarations, {}, [](const Stmt *S) { return S->Where.Begin; });
    Made.AlongRow =
        std::abs(Walk.step()) == 1 && llvm::all_of(Fetched, [&](const Access *A) {
          return strideOf(*A, Walk) == Stride::Adjacent &&
                 llvm::none_of(A->Path, [](const PathStep &Step) { return Step.Selected; });
        });
    return Made.Elements.empty() ? std::nullopt : std::optional(Made);
  }

private:
  bool isOneLine(const Span &Where) const {
    return Where.editable() && !llvm::StringRef(Prog.text(Where)).contains('\n');
  }

  bool runsEveryIteration() const {
    const LoopHeader &Header = *Walk.Header;
    const Limit &Test = Header.Limits[0];
    const std::vector<const Stmt *> Body = statementsOf(Made.Holder->body());
    std::vector<const Stmt *> Needed;
    return Walk.Source->Is == Stmt::For && !Walk.Source->Range && !Header.walks() &&
           !Header.Stride && !Header.StepStatement && !Header.StepsInTest &&
           Header.OtherSteps.empty() && Header.StepName.empty() && Header.Limits.size() == 1 &&
           !Test.Offset && Test.Compare != Op::NotEqual && Test.Bound &&
           withoutCasts(*Test.Bound).Ty->isIntegral() && isOneLine(Test.Bound->Where) &&
           canRepeat(*Test.Bound, Needed) && Needed.empty() && !Walk.endsEarly() &&
           !Assigned.contains(Header.Counter) && !Body.empty() && Body[0]->Where.editable() &&
           Made.Holder->Header.editable() &&
           (Made.Holder->body().Is != Stmt::Block ||
            Prog.Text[Made.Holder->body().Where.Begin] == '{') &&
           !holds(*Walk.Source, [](const Stmt &S) { return S.Is == Stmt::Continue; });
  }

  /// Whether A goes to other elements in each iteration, and in each thread.
  bool streams(const Access &A) const {
    const Node *Axis = K.Axes[0].around(*A.At);
    return Axis && strideOf(A, Walk) != Stride::None &&
           strideOf(A, *Axis->Counted) != Stride::None && !Plan.Shared.contains(A.Array) &&
           llvm::none_of(A.Path, [](const PathStep &Step) { return Step.Index.isOpaque(); });
  }

  /// Whether E depends only on the counter and on what the loop leaves alone, given these
  /// declarations of its body.
  bool canRepeat(const Expr &E, std::vector<const Stmt *> &Needed) const {
    bool Can = isPure(E);
    forEachExpr(E, [&](const Expr &Part) {
      const Variable *V = Part.Is == Expr::Var ? Part.Named : nullptr;
      Can &= Part.Is != Expr::Closure && Part.Is != Expr::Temporary && !Part.Owns;
      if (!V || V == Walk.Header->Counter ||
          (Made.Holder != Walk.Source && Made.Holder->Header.contains(V->DeclaredAt)))
        return;
      if (!Walk.Source->body().Where.contains(V->DeclaredAt)) {
        Can &= !Assigned.contains(V) || V->Ty->Is == Type::Container || V->Ty->Is == Type::Array ||
               V->Ty->Is == Type::Record;
        return;
      }
      const Stmt *S = V->Declaration;
      Can &= S && S->Value && (V->IsReference || !V->Assigned) && isOneLine(S->Where) &&
             Prog.text(S->Where).ends_with(';') && !holds(*Walk.Source, [&](const Stmt &Outer) {
               return Outer.Is == Stmt::Group && llvm::is_contained(Outer.Children, S);
             });
      if (Can && !llvm::is_contained(Needed, S)) {
        Needed.push_back(S);
        Can &= canRepeat(*S->Value, Needed);
      }
    });
    return Can;
  }

  /// Whether the names in the text at Where mean the same at the start of the body.
  bool keepsNames(const Span &Where, llvm::ArrayRef<const Stmt *> Repeated) const {
    const Span &Body = Walk.Source->body().Where;
    return llvm::all_of(mentionsIn(Prog, Where),
                        [&](const Mention &M) {
                          return !Body.contains(M.DeclaredAt) ||
                                 Made.Holder->Header.contains(M.DeclaredAt) ||
                                 llvm::any_of(Repeated, [&](const Stmt *S) {
                                   return S->Where.contains(M.DeclaredAt);
                                 });
                        }) &&
           llvm::none_of(Prog.Facts.LocalUsings,
                         [&](const auto &Using) { return Body.contains(Using.Where.Begin); }) &&
           !llvm::StringRef(Prog.text(Body)).contains('#');
  }

  /// Whether A is in the cache anyway, after another fetch or a recent store.
  bool isCached(const Access &A) const {
    const auto IsNear = [&](const Access *Other) {
      return Other->Array == A.Array && Other->Path.size() == A.Path.size() &&
             std::equal(A.Path.begin(), A.Path.end() - 1, Other->Path.begin()) &&
             std::abs(
                 (A.Path.back().Index - Other->Path.back().Index).constant().value_or(Nearby)) <
                 Nearby;
    };
    return llvm::any_of(Fetched, IsNear) || llvm::any_of(Accesses, [&](const Access *Other) {
             return Other->Writes && Other->Array == A.Array &&
                    (Other->Path != A.Path || Other < &A);
           });
  }

  void visit(const Stmt &S) {
    if (S.Is == Stmt::Group)
      llvm::for_each(S.Children, [&](const Stmt *Each) { visit(*Each); });
    else if (S.Value && !S.Init &&
             llvm::is_contained({Stmt::Declare, Stmt::Evaluate, Stmt::If}, S.Is))
      visit(*S.Value);
  }

  void visit(const Expr &E) {
    const bool Branches = E.Is == Expr::Select || E.Operator == Op::And || E.Operator == Op::Or;
    for (const Expr *Operand :
         llvm::ArrayRef(E.Operands).take_front(Branches ? 1 : E.Operands.size()))
      visit(*Operand);
    if (E.Is != Expr::Load && (E.Is != Expr::Assign || E.Operator == Op::None))
      return;
    const Expr &Place = E[0];
    const auto Read = llvm::find_if(Accesses, [&](const Access *A) {
      return (!A->Writes || A->Accumulates) && (A->Source == &E || A->Source == &Place);
    });
    std::vector<const Stmt *> Needed = Made.Declarations;
    if (Read == Accesses.end() || !streams(**Read) || isCached(**Read) || !Place.Ty->Plain ||
        !isOneLine(Place.Where) || (Place.Selected && !Place.Selected->hasAddress()) ||
        !canRepeat(Place, Needed) || !keepsNames(Place.Where, Needed) ||
        !llvm::all_of(Needed, [&](const Stmt *S) { return keepsNames(S->Where, Needed); }) ||
        Needed.size() > MostDeclarations || Made.Elements.size() == MostElements)
      return;
    Fetched.push_back(*Read);
    Made.Elements.push_back(&Place);
    Made.Declarations = std::move(Needed);
  }

  const Program &Prog;
  const NestPlan &Plan;
  const Kernel &K;
  const Loop &Walk;
  const VariableSet Assigned;
  std::vector<const Access *> Accesses, Fetched;
  Prefetch Made;
};

/// The instantiations of a template would have to agree, and a team takes turns in a loop.
bool canEdit(const Program &Prog, const PortPlan &Plan, const NestPlan &Nest, const Stmt &Loop) {
  const Function &F = Nest.functionOf(Loop);
  return Loop.Where.inFile() && !Prog.inHeader(Loop.Where.Begin) &&
         !F.outermost().IsInstantiation && !F.RunsOnDevice && (&F == Nest.In || !F.IsLambda) &&
         llvm::none_of(Plan.Nests, [&](const auto &Other) {
           return Other->main().Teams && Other->main().Teams->stepAt(Loop.Where.Begin);
         });
}

} // namespace

void planPrefetches(const Program &Prog, PortPlan &Plan) {
  for (const auto &Nest : Plan.Nests)
    for (Kernel &K : Nest->Kernels) {
      if (K.Axes.size() != 1 || K.Teams || K.Scans || K.inWaves() || !Nest->Nest->Checks.empty() ||
          Nest->MayFail || Nest->searches() || fixedThreads(K).value_or(0) > MostThreads)
        continue;
      for (const Loop &L : Nest->Nest->Loops)
        if (L.Regular && K.Nodes.contains(L.At) && !(L.At->Counted == &L && K.axisOf(*L.At)) &&
            knownValue(L.distance()).value_or(FewestTrips) >= FewestTrips &&
            canEdit(Prog, Plan, *Nest, *L.Source) &&
            llvm::none_of(K.Prefetches,
                          [&](const Prefetch &Known) { return Known.Walk == L.Source; }))
          if (std::optional<Prefetch> Found = PrefetchPlanner(Prog, *Nest, K, L).plan())
            K.Prefetches.push_back(std::move(*Found));
    }

  // A callee's text may serve rows and columns alike.
  std::vector<Prefetch *> All;
  for (const auto &Nest : Plan.Nests)
    for (Kernel &K : Nest->Kernels)
      llvm::append_range(All, llvm::make_pointer_range(K.Prefetches));
  llvm::DenseSet<const Stmt *> Strided;
  for (const Prefetch *Each : All)
    if (!Each->AlongRow)
      Strided.insert(Each->Walk);
  for (Prefetch *Each : All)
    Each->AlongRow &= !Strided.contains(Each->Walk);
}

} // namespace cuport
