#include "Plan/Attempt.h"

#include "Analysis/Sharing.h"
#include "Plan/Captures.h"
#include "Plan/Extents.h"
#include "Plan/Scans.h"
#include "Plan/Searches.h"
#include "Plan/ShapeThreads.h"
#include "Plan/Share.h"
#include "Plan/Strides.h"
#include "Plan/Teams.h"
#include "Plan/Tiles.h"
#include "Plan/Trees.h"

namespace cuport {
namespace {

constexpr size_t MaxAccesses = 20'000, MaxPairs = 1'000'000, MaxConflicts = 100'000;
constexpr const char *Accesses = "accesses to arrays",
                     *Proving = "the work of proving independence";

/// Whether there are too many accesses, or pairs of them that might conflict, to go through.
bool hasTooManyAccesses(const Trace &Nest) {
  llvm::DenseMap<const Object *, std::pair<size_t, size_t>> Seen;
  size_t Pairs = 0;
  for (const Access &A : Nest.Accesses) {
    auto &[Reads, Writes] = Seen[A.Array];
    Pairs += A.Writes ? Reads + Writes : Writes;
    ++(A.Writes ? Writes : Reads);
  }
  return Nest.Accesses.size() > MaxAccesses || Pairs > MaxPairs;
}

class NestPlanner {
public:
  NestPlanner(const Program &Prog, NestPlan &Plan, const PortOptions &Options)
      : Prog(Prog), Plan(Plan), Options(Options), Nest(*Plan.Nest), Isl(Nest.Symbols, Nest.Facts),
        Layouts(Nest, Isl), Legal(Prog, Nest, Plan.Deps, Isl),
        Schedule{Prog, Nest, Legal, Layouts, Isl} {}

  /// Returns what stops the plan.
  std::optional<Diagnostic> plan(bool ExtentsFromCallers, Axes Wanted) {
    RootOnly = Wanted == Axes::Root;
    AllowsNarrow = Wanted == Axes::Inner;
    Schedule.Fuses = Wanted == Axes::InPlace || Wanted == Axes::Merged;
    Schedule.Hoists = Wanted != Axes::InPlace;
    if (hasTooManyAccesses(Nest))
      return Diagnostic{Diag::TooComplex, {Accesses}};
    const Axis Root{.Loops = {&Nest.root()}};
    Obstacle = Legal.checkScalars(Root, allNodes(Nest));
    if (!Plan.searches() && !hasEffect() && !onlyValidates())
      return Obstacle.value_or(Diagnostic{Diag::NoEffect});
    if (std::optional<Diagnostic> Why = checkReductions())
      return Why;
    if (!Layouts.guarantee(Nest.Assumes, {}, Plan.Needed))
      return Diagnostic{Diag::NotCounted, {"an unsigned bound may wrap around"}};
    Plan.KeepsOriginal = !Plan.Needed.empty();
    guardChecks();
    sizeLocals();
    Plan.MayFail |= !Plan.Code.Recursive.empty() || Plan.Code.MayFail || Plan.NeedsSpareBytes;
    Plan.KeepsOriginal |= Plan.MayFail;

    Plan.Deps = findDependences(Nest, Isl, Layouts);
    expectOverlaps(Schedule, Plan.Deps, Options.ExactFP);
    if (Plan.Deps.Conflicts.size() > MaxConflicts)
      return Diagnostic{Diag::TooComplex, {Isl.exhausted() ? Proving : Accesses}};
    if (!Obstacle && !Plan.isTree())
      separateLevels(Schedule, Plan.Deps);
    if (!Obstacle)
      Obstacle = Legal.checkArrays(Root, allNodes(Nest), /*Barrier=*/false);
    if (!Obstacle && !Nest.Appends.empty())
      Obstacle = {Diag::Append, {Nest.Appends[0].Vector->spelling()}};
    if (std::optional<Diagnostic> Why = Plan.searches() ? planSearch(Schedule, Plan) : std::nullopt)
      return Why;
    if (!Plan.searches() && !(Wanted == Axes::None ? scheduleOneThread() : schedule()))
      return Isl.exhausted() || !Obstacle ? Diagnostic{Diag::TooComplex, {Proving}} : Obstacle;
    if (holdsConditionals(Prog, *Plan.Source) &&
        (Plan.Kernels.size() > 1 || Plan.main().Scans || Plan.main().inWaves()))
      return Diagnostic{Diag::Preprocessor, {"it holds an #if, and would have to be split"}};
    std::optional<Diagnostic> Why = checkPrerequisites();
    // A parameter is taken to be null or valid, whether or not it is followed.
    if (Why && llvm::all_of(Nest.FollowedInLoops, [](const Object *O) {
          return O->Var && O->Var->Is == Variable::Parameter;
        })) {
      Nest.MaybeNull.insert_range(Nest.FollowedInLoops);
      Nest.Prerequisites.clear();
      Why.reset();
    }

    Why = Why ? Why : planCaptures(Prog, Plan);
    Why = Why ? Why : planScalars(Prog, Plan, Layouts);
    Why = Why ? Why : planEdits(Prog, Plan);
    if (Why)
      return Why;
    if (!Nest.Prerequisites.empty() && llvm::any_of(Plan.Captures, [](const Capture &C) {
          return C.Final || C.takesLastFromThread();
        }))
      return Diagnostic{
          Diag::Unsupported,
          {"a nest that both follows pointers to records and leaves a value in a variable"}};
    if (Plan.isTree())
      return finishTree();
    finishGuards();
    findOverwrites();
    Why = planExtents(Prog, Plan, ExtentsFromCallers);
    if (Why)
      return Why;
    for (Kernel &K : Plan.Kernels) {
      K.Tiles = planTiles(Schedule, Plan, K, Options);
      Plan.KeepsOriginal |= K.Tiles.has_value();
      K.Teams = planTeam(Schedule, Plan, K, Options);
      shapeThreads(Prog, Plan, K);
    }
    return std::nullopt;
  }

  std::optional<Diagnostic> Obstacle;

private:
  bool hasEffect() const {
    return llvm::any_of(Nest.Nodes, [](const Node &N) { return N.HasEffect; });
  }

  /// Where a loop does nothing but check its data, the checks are its effect.
  bool onlyValidates() {
    for (const Check &C : Nest.Checks)
      C.At->HasEffect |= !C.Guardable && !Nest.Accesses.empty();
    return hasEffect();
  }

  std::optional<Diagnostic> finishTree() {
    // Its work is taken to be that of this many levels.
    constexpr double Levels = 8;
    Kernel &K = Plan.Kernels[Plan.Main];
    if (proveTree(Schedule, Plan))
      K.Teams = planTeam(Schedule, Plan, K, Options);
    if (!K.Teams)
      return Diagnostic{Diag::Recursion, {Plan.In->Name}};
    K.PerThread.Scale *= Levels;
    Plan.MayFail = Plan.KeepsOriginal = true;
    finishGuards();
    return std::nullopt;
  }

  std::optional<Diagnostic> checkReductions() {
    for (const auto &[Target, Updates] : Nest.Reductions) {
      for (const Update *U : Updates) {
        if (U->RestartsOnNaN &&
            (!U->Source->Where.editable() || !Plan.Source->Where.contains(U->Source->Where.Begin) ||
             !U->Target->Where.editable()))
          return Diagnostic{Diag::OrderedNaN, {Target->spelling()}};
        Plan.MayFail |= U->RestartsOnNaN;
      }
      if (Options.ExactFP && !Target->Ty->isIntegral() && !Updates[0]->isChoice())
        return Diagnostic{Diag::OrderedRounding, {Target->spelling()}};
    }
    return std::nullopt;
  }

  /// A check that no guard rules out is made by the kernel.
  void guardChecks() {
    for (const Check &C : Nest.Checks) {
      Guards More = Plan.Needed;
      if (C.Guardable && Layouts.guarantee(C.Assumes, {}, More))
        Plan.Needed = std::move(More);
      else
        Plan.MayFail = true;
    }
  }

  bool scheduleOneThread() {
    Plan.Kernels = {{.Nodes = allNodes(Nest)}};
    estimateWork(Schedule, Plan.Kernels[0]);
    // Where statements run on the host after all, no more than their own elements should move.
    for (ArrayUse &Use : Plan.Deps.Arrays) {
      if (Plan.Source->isImplied() && !Use.Range)
        narrowRange(Use, Nest, Isl, Layouts);
      if (Plan.Source->isImplied() && (!Use.Range || Use.Linked || Use.Array->Ty->isRow()))
        return false;
    }
    return Nest.Reductions.empty() && Nest.LocalBlocks.empty() && Nest.Appends.empty() &&
           !Nest.RootTestIsForeign;
  }

  /// Tries the loops as they are, then the ways of sharing arrays, then a scan.
  bool schedule() {
    std::vector<Kernel> Plain = Nest.Appends.empty() ? chooseKernels() : std::vector<Kernel>();
    const size_t PlainMain = Plan.Main;
    const bool Enough =
        !Plain.empty() && fixedThreads(Plain[PlainMain]).value_or(MinThreads) >= MinThreads;
    // A short inner loop leaves most of the device idle, where the root could fill it.
    constexpr int64_t FewThreads = 1024;
    // In a deep nest that is no plain product, inner loops of unknown length are likely to be
    // short.
    const std::optional<int64_t> Threads = Enough ? fixedThreads(Plain[PlainMain]) : std::nullopt;
    const bool Narrow =
        !AllowsNarrow && Enough && Obstacle && !Plain[PlainMain].Wave &&
        (Threads
             ? *Threads < FewThreads &&
                   knownValue(Nest.root().Counted->distance()).value_or(FewThreads) >= FewThreads
             : (Plain.size() > 1 || Plain[0].Axes.size() == 1) && depthOf(Plain[PlainMain]) > 2);
    if (Schedule.Fuses && (!Enough || Obstacle))
      return false;
    const bool Fine = Enough && !Narrow && (!Obstacle || Plain.size() > 1 || !Plain[0].Wave);
    if (!Fine && Nest.Appends.empty()) {
      const Dependences Before = Plan.Deps;
      if (shareArrays(Schedule, Plan, Options, /*MayAccumulate=*/!Enough || Narrow))
        Plan.Kernels = chooseKernels();
      if (Plan.Kernels.empty() || !Plan.main().axisOf(Nest.root())) {
        Plan.Deps = Before;
        Plan.Shared.clear();
        Plan.Kernels.clear();
      }
    }
    if (!Nest.Appends.empty())
      shareBesideAppends();
    if (!Plan.Kernels.empty() || (!Enough && planScan(Schedule, Plan, Options))) {
      Obstacle.reset();
      Plan.Main = 0;
    } else {
      Plan.Kernels = Plain.empty() ? reduceInWaves() : std::move(Plain);
      Plan.Main = PlainMain;
    }
    for (Kernel &K : Plan.Kernels) {
      K.Strided = (!Nest.Reductions.empty() && !K.Scans) || !Nest.LocalBlocks.empty() ||
                  llvm::any_of(Plan.Shared, [](const auto &Each) {
                    return Each.second.replacesArray() && !Each.second.OnStack;
                  });
      estimateWork(Schedule, K);
      Plan.KeepsOriginal |= Plan.Kernels.size() > 1 || K.inWaves() || K.Scans ||
                            llvm::any_of(K.Axes, [](const Axis &A) { return A.Hoisted; });
    }
    Plan.KeepsOriginal |= llvm::any_of(
        Plan.Shared, [](const auto &Each) { return Each.second.Is == Sharing::Scratch; });
    for (const auto &[Array, How] : Plan.Shared)
      if (llvm::any_of(How.Updates, [](const Update *U) { return U->RestartsOnNaN; }))
        Plan.MayFail = Plan.KeepsOriginal = true;
    if (Nest.RootTestIsForeign &&
        llvm::any_of(Plan.Kernels, [&](const Kernel &K) { return !K.axisOf(Nest.root()); }))
      return false;
    return !Plan.Kernels.empty();
  }

  /// A scan has a grid of its own, so no thread or block gets a copy of an array.
  void shareBesideAppends() {
    const Dependences Before = Plan.Deps;
    bool Fits = shareArrays(Schedule, Plan, Options, /*MayAccumulate=*/true);
    for (Sharing &How : llvm::make_second_range(Plan.Shared)) {
      How.Is = How.Is == Sharing::PerBlock ? Sharing::Atomic : How.Is;
      Fits &= How.Is == Sharing::Own || How.OnStack || !How.replacesArray();
    }
    if (Fits)
      return;
    Plan.Deps = Before;
    Plan.Shared.clear();
  }

  /// Prefers one kernel, unless splitting gives the deepest statements more axes.
  std::vector<Kernel> chooseKernels() {
    Schedule.OneKernel = !Nest.Reductions.empty() || needsOneLaunch();
    Schedule.KeepsOrder = Nest.makesChoice();
    for (const auto &[Array, How] : Plan.Shared) {
      if (How.Scope && (!Schedule.Innermost || Schedule.Innermost->isInside(*How.Scope)))
        Schedule.Innermost = How.Scope;
      Schedule.KeepsOrder |= How.Scope != nullptr;
    }
    if (RootOnly) {
      Schedule.OneKernel = Schedule.KeepsOrder = true;
      Schedule.Innermost = &Nest.root();
    }
    Plan.Main = 0;
    Kernel Whole = mapToGrid(Schedule, allNodes(Nest));
    std::vector<Kernel> Pieces;
    if (Whole.Axes.size() < depthOf(Whole) && !Schedule.OneKernel)
      Pieces = distribute(Schedule);
    const auto Weight = [](const Kernel &K) { return std::pair(depthOf(K), K.Axes.size()); };
    const auto Heaviest = std::ranges::max_element(Pieces, {}, Weight);
    if (Heaviest != Pieces.end() && Heaviest->Axes.size() > Whole.Axes.size()) {
      Plan.Main = Heaviest - Pieces.begin();
      return Pieces;
    }
    if (!Whole.Axes.empty())
      return {Whole};
    if (const std::optional<Kernel> Parts = mapAroundPivot(Schedule, Plan.Deps))
      return {*Parts};
    const std::optional<Kernel> Diagonals =
        Schedule.OneKernel ? std::nullopt : mapToWavefront(Schedule);
    return Diagonals ? std::vector{*Diagonals} : std::vector<Kernel>();
  }

  /// Each launch of such a wavefront ends in a reduction, so it comes last of all.
  std::vector<Kernel> reduceInWaves() {
    if (Nest.Reductions.empty() || RootOnly || !Nest.Appends.empty() || needsOneLaunch())
      return {};
    Schedule.KeepsOrder = Nest.makesChoice();
    const std::optional<Kernel> Diagonals = mapToWavefront(Schedule);
    return Diagonals ? std::vector{*Diagonals} : std::vector<Kernel>();
  }

  /// Whether the nest has to be one launch, its reductions apart.
  bool needsOneLaunch() const {
    return Schedule.Fuses || !Nest.LocalBlocks.empty() || !Plan.Shared.empty() ||
           holdsConditionals(Prog, *Plan.Source);
  }

  /// Where a thread's own memory has no bound, it gets some to spare, and gives up if that runs
  /// out.
  void sizeLocals() {
    Plan.NeedsSpareBytes = Nest.LocalsMayOverflow;
    for (const LocalBlock &Each : Nest.LocalBlocks) {
      Guards More = Plan.Needed;
      const std::optional<Poly> Most =
          Each.Bytes.Value.isOpaque()
              ? std::nullopt
              : Layouts.bounded({{Each.Bytes.Value, Each.Under}}, More).high();
      if (!Most || !Layouts.guarantee(Each.Bytes.Assumes, Each.Under, More) ||
          !Layouts.guarantee({{*Most, {}}}, {}, More)) {
        Plan.NeedsSpareBytes = true;
        continue;
      }
      Plan.Needed = std::move(More);
      Plan.LocalBytes = Plan.LocalBytes + *Most;
    }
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
    for (const ArrayUse &Use : Plan.Deps.Arrays)
      llvm::append_range(All, Use.Needed);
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

  /// That the loops which a thread runs in order, and which subscript Use's first write, are not
  /// empty.
  Cond loopsRun(const ArrayUse &Use) const {
    const Access &Write = **llvm::find_if(Use.Accesses, [](const Access *A) { return A->Writes; });
    Cond Runs;
    for (const Loop *L = Write.In; L; L = L->Parent)
      if (L->isRectangular() && L->At->Counted == L && !Plan.main().axisOf(*L->At) &&
          follows(Write, *L))
        Runs = Runs && less(0, L->distance());
    return Runs;
  }

  void findOverwrites() {
    Cond Context = mainRuns();
    for (const Poly &Guard : Plan.Needed)
      Context = Context && atMost(0, Guard);
    for (ArrayUse &Use : Plan.Deps.Arrays) {
      if (!Use.Writes || Plan.Shared.contains(Use.Array))
        continue;
      std::optional<Cond> If = overwritesAll(Use, Context, Nest, Isl);
      if (const Cond Runs = If ? Cond() : loopsRun(Use); !Runs.isTrue())
        if ((If = overwritesAll(Use, Context && Runs, Nest, Isl)))
          If = *If && Runs;
      if (!If || (Use.Reads && !findPrivateScope(Use, std::nullopt, Nest, Isl)))
        continue;
      const std::pair Whole(Use.Shape->low().value_or(0), Use.Shape->high().value_or(0) + 1);
      if (If->isTrue())
        Use.Overwritten = Whole;
      else if (Use.Range ? Use.Range == Whole : !Use.needsRange())
        std::tie(Use.Range, Use.OverwrittenIf) = std::pair(Whole, If);
    }
  }

  const Program &Prog;
  NestPlan &Plan;
  const PortOptions &Options;
  Trace &Nest;
  Solver Isl;
  LayoutFinder Layouts;
  Legality Legal;
  Scheduler Schedule;
  bool RootOnly = false, AllowsNarrow = false;
};

/// Whether bounds on loaded values might show that the nest reads one level of a tree, or one row
/// of a table, and writes another.
bool valuesMaySeparate(const NestPlan &Plan) {
  const Trace &Nest = *Plan.Nest;
  const auto ReadsLoosely = [](const Conflict &C) {
    return C.First->Writes != C.Second->Writes &&
           (C.First->Writes ? C.Second : C.First)->Path[0].Index.isOpaque();
  };
  return !Nest.LoadedValues.empty() &&
         (!Nest.root().Counted->First.constant() ||
          (!Nest.Factors.empty() && llvm::any_of(Plan.Deps.Conflicts, ReadsLoosely)));
}

} // namespace

Attempt attempt(const Program &Prog, const Function &F, const Stmt &Loop, const DeviceCode &Code,
                const PortOptions &Options, bool KeepNames, Axes Wanted) {
  Attempt Last;
  // Extents come from subscripts if they can, then from index arrays, then from the callers.
  for (const auto &[FromData, FromCallers] :
       {std::pair(false, false), {true, false}, {false, true}, {true, true}}) {
    auto Traced = traceNest(Prog, F, Loop, Code, {KeepNames, FromData});
    if (const auto *Why = std::get_if<Diagnostic>(&Traced))
      return {{nullptr, *Why}};
    auto Plan = std::make_unique<NestPlan>();
    Plan->In = &F;
    Plan->Source = &Loop;
    Plan->Code = Code;
    Plan->Nest = std::move(std::get<std::unique_ptr<Trace>>(Traced));
    Last.UsesNamedConstants = Plan->Nest->UsesNamedConstants;
    std::optional<Diagnostic> Failure;
    {
      NestPlanner Planner(Prog, *Plan, Options);
      Failure = Planner.plan(FromCallers, Wanted);
      Last.Outcome.Obstacle = Failure ? Failure : Planner.Obstacle;
    }
    const bool DataMayHelp =
        !FromData && (!Code.Exits.empty() ||
                      (Failure && Failure->Kind == Diag::Dependence && valuesMaySeparate(*Plan)));
    if (!Failure)
      Last.Outcome.Plan = std::move(Plan);
    if (!Failure || (Failure->Kind != Diag::UnknownExtent && !DataMayHelp))
      break;
  }
  return Last;
}

} // namespace cuport
