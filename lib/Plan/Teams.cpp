#include "Plan/Teams.h"

#include "IR/Walk.h"
#include "Plan/InnerLoops.h"
#include "Plan/Passing.h"
#include "Plan/Pauses.h"
#include "Plan/SuitsTeams.h"
#include "Plan/Trees.h"
#include "llvm/ADT/StringRef.h"

namespace cuport {
namespace {

/// What a port with teams spells, so that a macro would capture it.
constexpr const char *TeamNames[] = {
    "team", "teams",  "outer",    "share",    "split",   "leads",     "paused", "pauses",
    "fold", "ragged", "child",    "children", "scratch", "tree",      "fork",   "forks",
    "run",  "except", "no_terms", "uniform",  "inner",   "with_inner"};

class TeamPlanner {
public:
  TeamPlanner(const Scheduler &S, NestPlan &Plan, const Kernel &K, const PortOptions &Options)
      : S(S), Nest(S.Nest), Plan(Plan), K(K), Inner(S, Plan, K, Options) {}

  std::optional<Team> plan() {
    const Visit &Point = *llvm::find_if(
        Nest.Visits, [&](const Visit &V) { return V.Runs == &K.Axes.back().loop(); });
    const Place Top{Plan.In};
    if (K.Axes[0].Hoisted ? !shareRoot()
                          : !surveyChildren(Point, *Plan.In) || headerHasEffect(Point) ||
                                !walkChildren(Point, Top))
      return std::nullopt;
    Team Made;
    measure(Made);
    allowLayouts(Made);
    addSyncs();
    if (!Plan.isTree() && !K.Wave && Plan.Kernels.size() == 1)
      planPauses(S, Plan, Steps, Made);
    else if (Plan.isTree() && !planJoin(S, Plan, Steps, Made))
      return std::nullopt;
    return merge(Made) ? std::optional(std::move(Made)) : std::nullopt;
  }

private:
  struct Place {
    const Function *In;
    const Visit *Body = nullptr;
    bool InSplit = false, Repeats = false;
  };

  /// Where each thread would add up a column alone, a team shares the rows.
  bool shareRoot() {
    const Visit &Root = Nest.Visits.front();
    const auto Shared = Inner.share(Root, *Plan.In);
    const auto *Folds = std::get_if<std::vector<Fold>>(&Shared);
    if (!Folds || llvm::any_of(*Folds, [](const Fold &Each) { return Each.Uses.empty(); }))
      return false;
    Steps.push_back({{.At = Root.Source, .Shares = true, .Folds = *Folds}, &Root});
    return true;
  }

  int64_t effects(const Visit &V) const {
    return static_cast<int64_t>(V.End.Accumulation - V.Begin.Accumulation) +
           llvm::count_if(Nest.accessesOf(V),
                          [](const Access &A) { return A.Writes && !A.Summary; });
  }

  /// Whether a launch runs only one iteration of L.
  bool isOnWave(const Loop &L) const { return L.At->Counted == &L && K.Wave && K.axisOf(*L.At); }

  /// Whether a branch or loop has an effect outside its body.
  bool headerHasEffect(const Visit &V) const {
    int64_t Effects = effects(V);
    for (const Visit *Child : V.Children)
      Effects -= !Child->Call && Child->Source != V.Source->Init ? effects(*Child) : 0;
    return Effects != 0;
  }

  /// Whether Body, which the statement V calls, can be given the team.
  bool takesTeam(const Visit &V, const Visit &Body) const {
    const Expr &Call = *Body.Call;
    return canPassOn(S.Prog, *V.Source, Call) &&
           llvm::count_if(V.Children, [&](const Visit *Other) { return Other->Call == &Call; }) ==
               1 &&
           Inner.outputs(Body).empty();
  }

  bool surveyChildren(const Visit &V, const Function &F) {
    // The whole team makes the calls of a tree.
    bool Any = !V.Source->Children.empty() && V.Source->Is != Stmt::Group &&
               llvm::any_of(Plan.Code.Forks, [&](const Expr *Call) {
                 return V.Source->Where.contains(Call->Where.Begin);
               });
    for (const Visit *Child : V.Children)
      if (V.Source->Is != Stmt::Switch && V.Source->Is != Stmt::Group &&
          Child->Source != V.Source->Init && (!Child->Call || takesTeam(V, *Child)))
        Any |= survey(*Child, Child->Call ? *Child->Call->Callee : F);
    if (Any)
      Holders.insert(&V);
    return Any;
  }

  /// Notes the loops that can be shared, and the statements around them. True if V is either.
  bool survey(const Visit &V, const Function &F) {
    const bool Holds = surveyChildren(V, F);
    if (!V.Runs || isOnWave(*V.Runs))
      return Holds;
    auto Shared = Inner.share(V, F);
    const bool InCallee = !Plan.Source->Where.contains(V.Source->Where.Begin);
    if (const auto *Why = std::get_if<std::string>(&Shared))
      Plan.Unshared[V.Source->Where.Begin] = *Why;
    else if (canEdit(*V.Source) && !(InCallee && Inner.boundMayChange(V)))
      Shareable[&V] = std::get<std::vector<Fold>>(Shared);
    return Holds || Shareable.contains(&V);
  }

  /// A pragma in a callee stays, and must still stand before its loop.
  bool canEdit(const Stmt &Source) const {
    return Source.Where.editable() && (Plan.Source->Where.contains(Source.Where.Begin) ||
                                       llvm::none_of(S.Prog.Facts.Pragmas, [&](const Pragma &P) {
                                         return P.Target == Source.Where.Begin;
                                       }));
  }

  /// Whether V has a loop that would keep most of a team idle for long.
  bool holdsLongLoop(const Visit &V) const {
    return (V.Runs && !isOnWave(*V.Runs) && V.Runs->Regular && V.Runs->Header->MoreTests.empty() &&
            !Inner.isShort(*V.Runs)) ||
           llvm::any_of(V.Children, [&](const Visit *Child) { return holdsLongLoop(*Child); });
  }

  /// Whether the threads that skip V miss no value.
  bool canSkip(const Visit &V, const Function &F) const {
    const Stmt &Source = *V.Source;
    const Stmt Around{.Is = Stmt::Block, .Children = {&Source}};
    return Source.Is != Stmt::Declare && Source.Is != Stmt::Group && canEdit(Source) &&
           llvm::none_of(std::array{Stmt::Break, Stmt::Continue, Stmt::Return},
                         [&](Stmt::Kind Jump) { return findJump(Around, Jump); }) &&
           llvm::all_of(Inner.outputs(V), [&](const Variable *Each) {
             return Each->Owner == &F && Each->isAutomatic() &&
                    !isLiveAfter(S.Prog, F, Source, *Each);
           });
  }

  TeamStep &add(const Visit &V, const Visit &Parent, const Place &At) {
    const bool InBlock =
        Parent.Source->Is == Stmt::Block ||
        (Parent.Runs && (!Parent.Runs->Parent || Parent.Source->body().Is == Stmt::Block));
    Steps.push_back({{V.Source, At.Body ? At.Body->Call : nullptr, InBlock},
                     &V,
                     At.Body,
                     At.InSplit,
                     At.Repeats});
    return Steps.back().Step;
  }

  bool giveUp(const Visit &V, const std::string &Fault) {
    for (const Visit *Each : llvm::make_first_range(Shareable))
      Plan.Unshared[Each->Source->Where.Begin] =
          "line " +
          std::to_string(S.Prog
                             .sourcePosition(V.Source->Where.inFile() ? V.Source->Where.Begin
                                                                      : Plan.Source->Where.Begin)
                             .first) +
          " " + Fault;
    return false;
  }

  bool walkChildren(const Visit &V, const Place &At) {
    return llvm::all_of(V.Children, [&](const Visit *Child) {
      return Child->Call || Child->Source == V.Source->Init || walk(*Child, V, At);
    });
  }

  bool walkCalls(const Visit &V, const Visit &Parent, const Place &At) {
    std::vector<const Expr *> Calls;
    int64_t Own = effects(V);
    for (const Visit *Body : V.Children) {
      Own -= effects(*Body);
      if (!Holders.contains(Body)) {
        if (effects(*Body) != 0 || holdsLongLoop(*Body))
          return false;
        continue;
      }
      Calls.push_back(Body->Call);
      if (!walkChildren(*Body, {Body->Call->Callee, Body, At.InSplit, At.Repeats}))
        return false;
    }
    if (Own != 0 && !canSkip(V, *At.In))
      return false;
    TeamStep &Step = add(V, Parent, At);
    Step.Calls = std::move(Calls);
    Step.HoistsCalls = Step.Leads = Own != 0;
    return true;
  }

  bool walk(const Visit &V, const Visit &Parent, const Place &At) {
    const bool Holds = Holders.contains(&V);
    if (const auto Found = Shareable.find(&V); Found != Shareable.end() && !(Holds && At.InSplit)) {
      const size_t Before = Steps.size();
      // Inside a split loop, an addition to an element would count as the leader's alone.
      const bool Splits =
          Holds &&
          llvm::all_of(Found->second, [](const Fold &Each) { return Each.Uses.empty(); }) &&
          walkChildren(V, {At.In, At.Body, /*InSplit=*/true, At.Repeats});
      Steps.resize(Splits ? Steps.size() : Before);
      TeamStep &Step = add(V, Parent, At);
      Step.Shares = true;
      Step.Splits = Splits;
      Step.Folds = Found->second;
      Step.Except = Inner.skippedValue(V);
      return true;
    }
    if (Holds && V.Source->Children.empty())
      return walkCalls(V, Parent, At);
    if (!Holds && holdsLongLoop(V) && !Plan.Source->isImplied())
      return giveUp(V, "has a long loop that is sequential");
    if (!Holds && effects(V) == 0)
      return true;
    if (!Holds && canSkip(V, *At.In)) {
      add(V, Parent, At).Leads = true;
      return true;
    }
    if (V.Source->Is == Stmt::Switch || V.Source->Is == Stmt::Group || headerHasEffect(V))
      return giveUp(V, "both writes an array and sets a variable");
    return walkChildren(V, {At.In, At.Body, At.InSplit, At.Repeats || V.Runs});
  }

  void measure(Team &Made) const {
    int Rows = 0;
    for (const PlacedStep &Each : Steps) {
      if (!Each.Step.Shares)
        continue;
      Plan.KeepsOriginal |= Inner.boundMayChange(*Each.Source);
      const Loop &L = *Each.Source->Runs;
      std::optional<Poly> &Most = Each.InSplit ? Made.InnermostTrips : Made.Trips;
      const std::optional<Poly> Trips = Inner.trips(L);
      Most = !Most || !Trips ? std::nullopt : *Most == 0 ? Trips : Nest.Symbols.max(*Most, *Trips);
      for (const Access &A :
           Each.Step.Splits ? llvm::ArrayRef<Access>() : Nest.accessesOf(*Each.Source))
        Rows += K.Nodes.contains(A.At) ? walksAlongRow(A, L) : 0;
    }
    Made.AlongRows = K.Axes.size() == 1 ? Rows > 0 : pointsOwnRows(Plan);
  }

  /// Says which layouts of threads the runtime may choose.
  void allowLayouts(Team &Made) const {
    // A heavier kernel needs more registers than the widest block leaves it.
    constexpr double LightWork = 128;
    const Work &Each = K.PerThread;
    Made.Uniform = !Made.AlongRows && Made.Trips && (K.Axes[0].Hoisted || isUniform());
    Made.Light = Each.Factors.size() == 1 && Each.Scale <= LightWork && !Plan.isTree() &&
                 !Plan.In->outermost().IsInstantiation;
    Made.Wide = Made.Light && Made.AlongRows && Made.Trips && Made.InnermostTrips == 0 && !K.Wave &&
                !Plan.reduces() && Plan.Shared.empty() && Nest.Loops.size() > 2 &&
                llvm::any_of(Steps, [&](const PlacedStep &Step) { return revisits(Step); });
  }

  /// Whether each step stands directly in the root's body, and nothing jumps past one.
  bool isUniform() const {
    const Stmt &Body = Plan.Source->body();
    const std::vector<const Stmt *> Own = statementsOf(Body);
    return !K.Wave && K.Axes.size() == 1 && !Plan.Source->isImplied() && Plan.Shared.empty() &&
           !Plan.In->outermost().IsInstantiation && !findJump(Body, Stmt::Continue) &&
           llvm::all_of(Steps, [&](const PlacedStep &Each) {
             return llvm::is_contained(Own, Each.Step.At) && Each.Step.Calls.empty() &&
                    !Each.Step.Splits;
           });
  }

  /// Whether a shared loop goes over an array that an earlier one has been over.
  bool revisits(const PlacedStep &Later) const {
    return Later.Step.Shares && llvm::any_of(Steps, [&](const PlacedStep &Earlier) {
             return Earlier.Step.Shares && &Earlier < &Later &&
                    llvm::any_of(
                        Nest.accessesOf(*Earlier.Source),
                        [&](const Access &A) {
                          return walksAlongRow(A, *Earlier.Source->Runs) > 0 &&
                                 llvm::any_of(Nest.accessesOf(*Later.Source),
                                              [&](const Access &B) { return A.Array == B.Array; });
                        });
           });
  }

  /// 1 if A goes along a row of the outer iteration's own, and -1 if it goes across rows.
  static int walksAlongRow(const Access &A, const Loop &L) {
    const auto IsCounter = [&](const Symbol &Each) { return &Each == L.Counter; };
    bool Adjacent = false, Strided = false, IsOwn = L.First.varies();
    for (const PathStep &Step : A.Path) {
      Strided |= Adjacent && !Step.Selected;
      for (const auto &[M, Coefficient] : Step.Index.terms())
        if (const Poly Term(M, 1); Term.involves(IsCounter))
          (M.size() == 1 && std::abs(Coefficient) == 1 ? Adjacent : Strided) = true;
        else
          // Where the outer counter moves it by one too, neighbouring threads read neighbours
          // anyway.
          IsOwn |= Term.varies() && !(M.size() == 1 && std::abs(Coefficient) == 1 &&
                                      &Step == &A.Path.back() && M[0]->Is == Symbol::Counter);
    }
    return Strided ? -1 : Adjacent && IsOwn;
  }

  /// The team waits after a write of its leader that the others may read.
  void addSyncs() {
    const std::vector<const Access *> Reads = commonReads(Nest, Steps);
    for (PlacedStep &Each : Steps)
      for (const Access &A :
           Each.Step.leaderWrites() ? Nest.accessesOf(*Each.Source) : llvm::ArrayRef<Access>())
        Each.Step.Syncs |=
            llvm::any_of(Reads, [&](const Access *Read) { return overwrites(A, *Read); });
  }

  /// Lists each statement once. False if two calls of a function need different things of it.
  bool merge(Team &Made) const {
    llvm::MapVector<const Visit *, std::vector<TeamStep>> ByCall;
    for (const PlacedStep &Each : Steps)
      ByCall[Each.Body].push_back(Each.Step);
    std::map<unsigned, std::vector<TeamStep>> ByText;
    for (const auto &[Body, Own] : ByCall) {
      auto &Known =
          ByText.try_emplace(Body ? Body->Source->Where.Begin : Nowhere, Own).first->second;
      if (!llvm::equal(Known, Own, std::mem_fn(&TeamStep::isAlike)))
        return false;
      for (auto [Kept, Other] : llvm::zip(Known, Own))
        Kept.Syncs |= Other.Syncs;
    }
    for (const auto &[Offset, Own] : ByText)
      llvm::append_range(Made.Steps, Own);
    return true;
  }

  const Scheduler &S;
  Trace &Nest;
  NestPlan &Plan;
  const Kernel &K;
  const InnerLoops Inner;
  llvm::DenseMap<const Visit *, std::vector<Fold>> Shareable;
  /// The statements with such a loop inside them, or in what they call.
  llvm::DenseSet<const Visit *> Holders;
  std::vector<PlacedStep> Steps;
};

} // namespace

bool wantsChildren(const Program &Prog, const Stmt &Nest, const PortOptions &Options) {
  return findPragma(Prog, Nest, Pragma::Child) ||
         (Options.Nested == Mapping::Child && !findPragma(Prog, Nest, Pragma::Flatten));
}

std::optional<Team> planTeam(const Scheduler &S, NestPlan &Plan, const Kernel &K,
                             const PortOptions &Options) {
  if (!suitsTeams(Plan, K, wantsChildren(S.Prog, *Plan.Source, Options)) ||
      llvm::any_of(TeamNames,
                   [&](const char *Name) { return S.Prog.Facts.UserMacros.contains(Name); }))
    return std::nullopt;
  std::optional<Team> Made = TeamPlanner(S, Plan, K, Options).plan();
  if (!Made)
    return Made;
  Made->Children = (Made->Pauses != 0 || Plan.isTree()) && !Plan.InClass &&
                   wantsChildren(S.Prog, *Plan.Source, Options);
  Made->Uniform &= !Made->Children;
  Made->Light &= !Made->Children;
  Made->Wide &= !Made->Children;
  return Made;
}

void reconcileTeams(PortPlan &Plan) {
  using Steps = std::vector<TeamStep *>;
  std::map<unsigned, Steps> Settled;
  std::set<unsigned> Dropped;
  for (const auto &Nest : Plan.Nests) {
    std::optional<Team> &Own = Nest->Kernels[Nest->Main].Teams;
    // The nest's own text counts too, since the instantiations of a template share it.
    std::map<unsigned, Steps> ByText = {{Nest->Source->Where.Begin, {}}};
    for (TeamStep &Step :
         Own ? llvm::MutableArrayRef(Own->Steps) : llvm::MutableArrayRef<TeamStep>())
      ByText[(Step.Within ? Step.Within->Callee->Body : Nest->Source)->Where.Begin].push_back(
          &Step);
    for (const auto &[Offset, Wanted] : ByText) {
      const Steps &Known = Settled.try_emplace(Offset, Wanted).first->second;
      if (!llvm::equal(Known, Wanted,
                       [](const TeamStep *A, const TeamStep *B) { return A->isAlike(*B); })) {
        Dropped.insert(Nest->Source->Where.Begin);
        continue;
      }
      for (const auto &[First, Other] : llvm::zip(Known, Wanted))
        First->Syncs |= Other->Syncs;
    }
  }
  for (const auto &Nest : Plan.Nests)
    if (Dropped.contains(Nest->Source->Where.Begin))
      Nest->Kernels[Nest->Main].Teams.reset();
  llvm::erase_if(Plan.Nests,
                 [](const auto &Nest) { return Nest->isTree() && !Nest->main().Teams; });
}

} // namespace cuport
