#include "Plan/PlanNest.h"

#include "Plan/Captures.h"
#include "Plan/Schedule.h"

namespace cuport {
namespace {

class NestPlanner {
public:
  NestPlanner(const Program &Prog, NestPlan &Plan)
      : Prog(Prog), Plan(Plan), Nest(*Plan.Nest), Isl(Nest.Symbols, Nest.Facts), Layouts(Nest, Isl),
        Legal(Prog, Nest, Plan.Deps, Isl), Schedule{Prog, Nest, Legal, Layouts, Isl} {}

  /// Returns what stops the plan.
  std::optional<Diagnostic> plan(const PortOptions &Options) {
    const Axis Root{.Loops = {&Nest.root()}};
    Obstacle = Legal.checkScalars(Root, allNodes(Nest));
    if (llvm::none_of(Nest.Nodes, [](const Node &N) { return N.HasEffect; }))
      return Obstacle.value_or(Diagnostic{Diag::NoEffect});
    if (std::optional<Diagnostic> Why = checkReductions(Options))
      return Why;
    if (!Layouts.guarantee(Nest.Assumes, {}, Plan.Needed))
      return Diagnostic{Diag::NotCounted, {"an unsigned bound may wrap around"}};
    Plan.KeepsOriginal = !Plan.Needed.empty();

    Plan.Deps = findDependences(Prog, Nest, Isl, Layouts);
    if (!Obstacle)
      Obstacle = Legal.checkArrays(Root, allNodes(Nest), /*Barrier=*/false);
    if (!chooseKernels())
      return Isl.exhausted() || !Obstacle
                 ? Diagnostic{Diag::TooComplex, {"the work of proving independence"}}
                 : Obstacle;
    if (Plan.Deps.Unbounded)
      return Plan.Deps.Unbounded;
    if (std::optional<Diagnostic> Why = checkPrerequisites())
      return Why;
    if (std::optional<Diagnostic> Why = planCaptures(Prog, Plan))
      return Why;
    if (std::optional<Diagnostic> Why = planScalars(Prog, Plan, Layouts))
      return Why;
    if (!Nest.Prerequisites.empty() && llvm::any_of(Plan.Captures, [](const Capture &C) {
          return C.Final || C.takesLastFromThread();
        }))
      return Diagnostic{
          Diag::Unsupported,
          {"a nest that both follows pointers to records and leaves a value in a variable"}};
    finishGuards();
    findOverwrites();
    return std::nullopt;
  }

  std::optional<Diagnostic> Obstacle;

private:
  std::optional<Diagnostic> checkReductions(const PortOptions &Options) const {
    for (const auto &[V, How] : Nest.Reductions) {
      if (How.RestartsOnNaN)
        return Diagnostic{Diag::OrderedNaN, {V->Name}};
      if (Options.ExactFP && V->Ty->Is == Type::Floating)
        return Diagnostic{Diag::OrderedRounding, {V->Name}};
    }
    return std::nullopt;
  }

  /// Prefers one kernel, unless splitting gives the deepest statements more axes.
  bool chooseKernels() {
    Kernel Whole = mapToGrid(Schedule, allNodes(Nest));
    std::vector<Kernel> Pieces;
    if (Whole.Axes.size() < depthOf(Whole) && Nest.Reductions.empty())
      Pieces = distribute(Schedule);
    const auto Weight = [](const Kernel &K) { return std::pair(depthOf(K), K.Axes.size()); };
    const auto Heaviest = std::ranges::max_element(Pieces, {}, Weight);
    if (Heaviest != Pieces.end() && Heaviest->Axes.size() > Whole.Axes.size()) {
      Plan.Main = Heaviest - Pieces.begin();
      Plan.Kernels = std::move(Pieces);
    } else if (!Whole.Axes.empty()) {
      Plan.Kernels.push_back(std::move(Whole));
    } else if (std::optional<Kernel> Diagonals = mapToWavefront(Schedule)) {
      Plan.Kernels.push_back(std::move(*Diagonals));
    }
    for (Kernel &K : Plan.Kernels) {
      llvm::append_range(K.Reductions, llvm::make_first_range(Nest.Reductions));
      estimateWork(Schedule, K);
      Plan.KeepsOriginal |= Plan.Kernels.size() > 1 || K.Wave ||
                            llvm::any_of(K.Axes, [](const Axis &A) { return A.Hoisted; });
    }
    return !Plan.Kernels.empty();
  }

  /// The launch is skipped unless the prerequisites run, so nothing else may happen then.
  std::optional<Diagnostic> checkPrerequisites() const {
    for (const Loop *L : Nest.Prerequisites) {
      const auto ThroughPointer = [](const Symbol &S) {
        return S.Source && S.Source->spelling().find("->") != std::string::npos;
      };
      if (!L->isRectangular() ||
          (L->Parent && L->distance().involves(ThroughPointer) && L->Parent->Parent) ||
          llvm::any_of(Nest.Nodes,
                       [&](const Node &N) { return N.HasEffect && !N.isInside(*L->At); }))
        return Diagnostic{Diag::Unsupported,
                          {"following a pointer to a record only in an inner loop"},
                          {{L->Source->Where.Begin, "the loop is here"}}};
    }
    return std::nullopt;
  }

  Cond mainRuns() const {
    Cond Runs;
    for (const Axis &A : Plan.main().Axes)
      Runs = Runs && less(0, A.Distance);
    return Runs;
  }

  void finishGuards() {
    Guards All = Plan.Needed;
    llvm::append_range(All, Plan.Deps.Needed);
    // The runtime takes an empty shape to mean that the nest has no effect.
    for (const Axis &A : Plan.main().Axes)
      if (llvm::any_of(Nest.Nodes, [&](const Node &N) { return N.HasEffect && !A.around(N); }) &&
          !Isl.implies(Nest.root().Counted->Inside, less(0, A.Distance)))
        All.push_back(A.Distance - 1);
    for (size_t I = All.size(); I-- > 0;) {
      Cond Others;
      for (size_t J = 0; J < All.size(); ++J)
        Others = Others && (J == I ? Cond() : atMost(0, All[J]));
      if (Isl.implies(Others, atMost(0, All[I])))
        All.erase(All.begin() + static_cast<ptrdiff_t>(I));
    }
    Plan.Needed = std::move(All);
  }

  void findOverwrites() {
    Cond Context = mainRuns();
    for (const Poly &Guard : Plan.Needed)
      Context = Context && atMost(0, Guard);
    for (Capture &C : Plan.Captures)
      if (C.Use && C.Use->Writes && overwritesAll(*C.Use, Context, Nest, Isl))
        C.Overwritten = {C.Use->Shape->low().value_or(0), C.Use->Shape->high().value_or(0) + 1};
  }

  const Program &Prog;
  NestPlan &Plan;
  Trace &Nest;
  Solver Isl;
  LayoutFinder Layouts;
  Legality Legal;
  Scheduler Schedule;
};

} // namespace

NestOutcome planNest(const Program &Prog, const Function &F, const Stmt &Loop,
                     const PortOptions &Options) {
  if (const auto Header = matchHeader(Loop); Loop.Is == Stmt::Other)
    return {nullptr, Diagnostic{Diag::NotCounted, {std::get<std::string>(Header)}}};
  auto Code = checkDeviceCode(Prog, Loop);
  if (const auto *Why = std::get_if<Diagnostic>(&Code))
    return {nullptr, *Why};
  if (std::optional<Diagnostic> Why = checkMovable(Prog, F, Loop))
    return {nullptr, Why};

  // With names kept, the port follows a constant that the user changes; values can prove more.
  NestOutcome Best;
  for (const bool KeepNames : {true, false}) {
    auto Traced = traceNest(Prog, F, Loop, KeepNames);
    if (const auto *Why = std::get_if<Diagnostic>(&Traced)) {
      Best.Obstacle = Best.Plan ? Best.Obstacle : *Why;
      continue;
    }
    auto Plan = std::make_unique<NestPlan>();
    Plan->In = &F;
    Plan->Source = &Loop;
    Plan->Code = std::get<DeviceCode>(Code);
    Plan->Nest = std::move(std::get<std::unique_ptr<Trace>>(Traced));
    const bool CanRetry = Plan->Nest->UsesNamedConstants;
    std::optional<Diagnostic> Failure, Obstacle;
    {
      NestPlanner Planner(Prog, *Plan);
      Failure = Planner.plan(Options);
      Obstacle = Planner.Obstacle;
    }
    if (Failure && !Best.Plan)
      Best.Obstacle = Failure;
    else if (!Failure && (!Best.Plan || !Obstacle))
      Best = {std::move(Plan), Obstacle};
    if (!Best.Obstacle || !CanRetry)
      break;
  }
  return Best;
}

} // namespace cuport
