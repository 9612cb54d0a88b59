#include "Plan/Verdicts.h"

#include "IR/Walk.h"
#include "Plan/Transfers.h"

#include "Plan/HostWork.h"
#include "Plan/NestIndex.h"
#include "Plan/Stages.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace cuport {
namespace {

Diagnostic whyParallel(const NestPlan &Nest, const Kernel &K) {
  if (Nest.searches())
    return {Diag::Search};
  if (const std::optional<Scan> &Found = K.Scans)
    return {Diag::Scan,
            {Found->Running    ? Found->Running->Name
             : Found->Appended ? Found->Appended->spelling()
                               : Found->Previous->Array->spelling()}};
  if (K.Pivot)
    return {Diag::Pivot};
  if (K.Wave) {
    const Loop &Outer = K.Axes[0].loop();
    const auto Term = [&](const Loop &L, int64_t Skew) {
      return (&L == &Outer               ? ""
              : Outer.step() == L.step() ? " + "
                                         : " - ") +
             (Skew == 1 ? "" : std::to_string(Skew) + " * ") + L.Counter->Name;
    };
    return {Diag::Wavefront,
            {Term(Outer, K.Wave->Skew) +
             (K.Wave->Middle ? Term(*K.Wave->Middle->Counted, K.Wave->MiddleSkew) : "") +
             Term(K.Wave->Inner.loop(), 1)}};
  }
  std::vector<std::string> Names;
  Names.reserve(Nest.Results.size());
  for (const Result &R : Nest.Results)
    Names.push_back("'" + R.Target->spelling() + "'");
  for (const auto &[Array, How] : Nest.Shared)
    if (How.Is != Sharing::Own && !How.Updates.empty() && How.Updates[0]->Is == Update::Sum &&
        !How.Updates[0]->Target->Ty->isIntegral())
      return {Diag::AtomicRounding, {Array->spelling()}};
  for (const auto &[Array, How] : Nest.Shared) {
    if (How.Is == Sharing::Own)
      Names.push_back("'" + Array->spelling() + "'");
    else if (!How.Updates.empty())
      return {Diag::Atomic, {Array->spelling()}};
    else if (How.Is == Sharing::Promised)
      return {Diag::Promised, {Array->spelling()}};
    else if (How.Index)
      return {Diag::IndexGuard,
              {How.Index->spelling(), How.Is == Sharing::Rising ? "never decreases"
                                      : How.Is == Sharing::Spaced
                                          ? "starts windows that do not meet"
                                      : How.Is == Sharing::Apart ? "leads outside what they write"
                                      : How.SkipsAbsent          ? "has no repeats but -1"
                                                                 : "has no repeats"}};
    else if (Names.empty() && &Array == &Nest.Shared.back().first && !How.OneElement)
      return {Diag::Scratch, {Array->spelling()}};
  }
  for (const ArrayUse &Use : Nest.Deps.Arrays)
    for (const Route &Each : Use.Routes)
      if (Names.empty() && Each.Writes && Each.Row->Is == Type::Pointer && Each.Length.empty() &&
          !Each.Fields.empty())
        return {Diag::IndexGuard,
                {Use.Array->spelling(), "has no two elements whose pointers meet"}};
  return {Names.empty() ? Diag::Independent : Diag::Reduction, {llvm::join(Names, " and ")}};
}

Diagnostic whyShared(const Program &Prog, const NestPlan &Nest, const Team &Teams,
                     const TeamStep &Step) {
  std::vector<std::string> Names;
  for (const Fold &Each : Step.Folds)
    for (const Expr *Place : Each.places())
      Names.push_back("'" + Prog.quote(Place->Where) + "'");
  const char *How =
      Nest.isTree()       ? "each recursive call is a child launch of one block"
      : Teams.Children    ? "a child launch takes it where it is longer than a warp"
      : Teams.Pauses == 0 ? "each launch picks a thread, a warp or a block from the trip counts"
      : Teams.Trips
          ? "each launch picks a thread, a warp, a block or several blocks from the trip counts"
          : "its length is only found on the GPU, so a balanced grid takes it where it is long";
  return {Diag::Team, {Names.empty() ? "" : ", and combine " + llvm::join(Names, " and "), How}};
}

Diagnostic whyOneThread(const Kernel &K, const Diagnostic &Obstacle) {
  const double Time = K.PerThread.fixedPart() * ThreadMicrosecondsPerOperation;
  const std::string Estimate =
      llvm::all_of(K.PerThread.Factors, [](const Poly &Each) { return knownValue(Each); })
          ? llvm::formatv("about {0:f1} µs against {1:f0} µs", Time, RoundTripMicroseconds).str()
          : llvm::formatv("up to about {0:f0} iterations",
                          RoundTripMicroseconds / std::max(Time, ThreadMicrosecondsPerOperation))
                .str();
  return {Diag::OneThread, {Obstacle.message(), Estimate, Obstacle.hint()}, Obstacle.Notes};
}

class Reporter {
public:
  Reporter(const Program &Prog, const PortPlan &Plan) : Prog(Prog), Plan(Plan), Nests(Plan) {
    const auto Launchers = findLaunchers(Prog, Plan);
    for (const auto &Nest : Plan.Nests) {
      OnDevice.insert_range(Nest->Code.Callees);
      Launches.insert(Nest->Source->Where.Begin);
      for (const Loop &L : Nest->Nest->Loops)
        Runs[L.Source->Where.Begin].emplace_back(Nest.get(), &L);
    }
    for (const Function &F : Prog.Functions) {
      if (!F.Body)
        continue;
      forEachStmt(*F.Body, [&](const Stmt &S) {
        if (S.IsLoop && S.Where.inFile() &&
            (!Loops.contains(S.Where.Begin) || OnDevice.contains(&F)))
          Loops[S.Where.Begin] = {&S, &F};
      });
      forEachExpr(*F.Body, [&](const Expr &E) {
        if (Launchers.contains(E.Callee))
          Launches.insert(E.Where.Begin);
        if (E.Callee && (!OnDevice.contains(&F) || Plan.Copies.contains(&F)) &&
            !nestAround(E.Where.Begin))
          OnHost.insert(E.Callee);
      });
    }
    unsigned End = 0;
    for (const auto &[Begin, Each] : Loops)
      if (Each.first->Where.End > End)
        Reach[Begin] = End = Each.first->Where.End;
    for (size_t I = 0; I < OnHost.size(); ++I)
      forEachExpr(*OnHost[I]->Body, [&](const Expr &E) {
        if (E.Callee && !nestAround(E.Where.Begin))
          OnHost.insert(E.Callee);
      });
  }

  std::vector<LoopReport> report() {
    std::map<unsigned, double> Work = estimateHostWork(Prog, Plan);
    llvm::DenseSet<size_t> Uncalled;
    for (const LoopSite &Site : Prog.Loops) {
      const auto Found = Loops.find(Site.Offset);
      const auto [Source, In] = Found == Loops.end() ? LoopInFunction() : Found->second;
      if (const auto Pool = llvm::find_if(
              Plan.Pools, [&](const PoolPlan &Each) { return Each.Source == Source; });
          Pool != Plan.Pools.end()) {
        LoopReport &R = add(Site, Pool->Promised ? Diagnostic{Diag::Threads, {Pool->Promised->Name}}
                                                 : Diagnostic{Diag::Pool});
        R.Place = Placement::Parallel;
        R.Mapping = "streams";
        R.Kernels = {Pool->Name};
        continue;
      }
      if (Site.Unportable == "device code" && !OnDevice.contains(In)) {
        add(Site, {Diag::InsideKernel}).Place = Placement::SequentialOnDevice;
        continue;
      }
      const bool InCallee = OnDevice.contains(In);
      if (InCallee || nestAround(Site.Offset))
        reportOnDevice(Site);
      const bool HasOwnText = !InCallee || Plan.Copies.contains(In);
      if (!HasOwnText && OnHost.contains(In))
        add(Site, {Diag::CalledByKernel, {Site.Function}});
      else if (HasOwnText && !nestAround(Site.Offset))
        add(Site, whyOnHost(Site, Source)).Work = Work[Site.Offset];
      if (!InCallee && !nestAround(Site.Offset) && (!In || !OnHost.contains(In)) &&
          llvm::none_of(Prog.Respellings,
                        [&](const Respelling &Each) { return Each.Where.contains(Site.Offset); }))
        Uncalled.insert(Reports.size() - 1);
    }
    // A function whose calls were all written out as loops is spoken for by those.
    const auto Key = [](const LoopReport &R) {
      return std::tuple(R.Where.File, R.Where.Line, R.Where.Column);
    };
    std::set<std::tuple<std::string, unsigned, unsigned>> Spoken;
    const auto IsIdle = [&](const LoopReport &R) {
      return R.Id == Diagnostic{Diag::UnsupportedPlace}.id() ||
             Uncalled.contains(&R - Reports.data());
    };
    for (const LoopReport &R : Reports)
      if (!IsIdle(R))
        Spoken.insert(Key(R));
    llvm::erase_if(Reports,
                   [&](const LoopReport &R) { return IsIdle(R) && Spoken.contains(Key(R)); });
    std::ranges::stable_sort(Reports, {}, Key);
    return std::move(Reports);
  }

private:
  using LoopInFunction = std::pair<const Stmt *, const Function *>;

  const NestPlan *nestAround(unsigned Offset) const {
    for (const NestPlan *Nest : Nests.around(Offset))
      if (llvm::none_of(Nest->Code.Exits,
                        [&](const Stmt *Exit) { return Exit->Where.contains(Offset); }))
        return Nest;
    return nullptr;
  }

  LoopReport &add(const LoopSite &Site, const Diagnostic &Why) {
    LoopReport &R = Reports.emplace_back();
    R.Where = positionOf(Prog, Site.Offset);
    R.Function = Site.Function;
    R.Id = Why.id();
    R.Reason = Why.message();
    R.Hint = Why.hint();
    R.Warns = Why.Kind == Diag::BrokenPromise || Why.Kind == Diag::UnknownPragma;
    for (const Note &Each : Why.Notes)
      if (Each.Offset != Nowhere)
        R.Notes.push_back({positionOf(Prog, Each.Offset), Each.Text});
    const NestPlan *Nest = nestAround(Site.Offset);
    const auto Next = Reach.lower_bound(Site.Offset);
    const auto Starts = [&](const Stmt *S) { return S->Where.Begin == Site.Offset; };
    R.HeadsNest = Nest
                      ? Starts(Nest->Source) ||
                            (Nest->isFused() && llvm::any_of(Nest->Source->body().Children, Starts))
                      : Next == Reach.begin() || std::prev(Next)->second <= Site.Offset;
    return R;
  }

  void reportOnDevice(const LoopSite &Site) {
    std::optional<Diagnostic> Parallel;
    Diagnostic InOrder{Diag::InsideKernel};
    bool InWaves = false, InChildren = false;
    std::vector<std::string> Names;
    for (const auto &[Nest, Run] : Runs[Site.Offset]) {
      const Loop &L = *Run;
      for (const Kernel &K : Nest->Kernels) {
        if (L.Source->isImplied() || !K.Nodes.contains(L.At))
          continue;
        if (!llvm::is_contained(Names, K.Name))
          Names.push_back(K.Name);
        InWaves |= K.inWaves();
        if (const auto Why = Nest->Unshared.find(Site.Offset); Why != Nest->Unshared.end())
          InOrder = {Diag::Unshared, {Why->second}};
        if (K.isSequential() && !L.Parent)
          InOrder = whyOneThread(K, Plan.Declined.at(Site.Offset));
        if (L.At->Counted == &L && K.axisOf(*L.At))
          Parallel = whyParallel(*Nest, K);
        if (K.Tiles && K.Tiles->InSlices && K.Tiles->Steps == L.At)
          InOrder = {Diag::Slices};
        if (const TeamStep *Step = K.Teams ? K.Teams->stepAt(Site.Offset) : nullptr;
            Step && Step->Shares)
          Parallel = whyShared(Prog, *Nest, *K.Teams, *Step);
        InChildren |= Nest->launchesChildren();
      }
    }
    LoopReport &R = add(Site, Parallel.value_or(InOrder));
    R.Place = Parallel ? Placement::Parallel : Placement::SequentialOnDevice;
    R.Mapping = InWaves ? "wavefront" : InChildren ? "child" : "flatten";
    R.Kernels = std::move(Names);
  }

  Diagnostic whyOnHost(const LoopSite &Site, const Stmt *Source) const {
    if (!Site.Algorithm.empty())
      return {Diag::Algorithm, {Site.Algorithm}};
    const auto Found = Plan.Declined.find(Site.Offset);
    if (!Source || Found == Plan.Declined.end())
      return {Diag::UnsupportedPlace,
              {Site.Unportable.empty() ? "this kind of code" : Site.Unportable}};
    const auto Next = Launches.lower_bound(Source->Where.Begin);
    const bool HoldsLaunch = Next != Launches.end() && Source->Where.contains(*Next);
    const bool Informs = llvm::is_contained({Diag::Dependence, Diag::OpaqueCall, Diag::NotSelected,
                                             Diag::BrokenPromise, Diag::KeptByPragma,
                                             Diag::UnknownPragma, Diag::OrderedLaunches},
                                            Found->second.Kind);
    if (!HoldsLaunch || Informs)
      return Found->second;
    // The loop may have been meant to be the kernel.
    Diagnostic Launcher{Diag::LaunchesKernels};
    if (llvm::is_contained({Diag::Unsupported, Diag::UnsupportedType, Diag::UnknownExtent,
                            Diag::NotVisible, Diag::GlobalInCallee, Diag::Append},
                           Found->second.Kind))
      Launcher.Notes.push_back({Site.Offset, "it is no kernel itself: " + Found->second.message()});
    return Launcher;
  }

  const Program &Prog;
  const PortPlan &Plan;
  const NestIndex Nests;
  std::map<unsigned, LoopInFunction> Loops;
  /// Where each loop that no other holds ends, by its start.
  std::map<unsigned, unsigned> Reach;
  /// Each time that a nest runs a loop, by the loop's offset.
  std::map<unsigned, std::vector<std::pair<const NestPlan *, const Loop *>>> Runs;
  /// The functions that kernels call, and those that host code calls.
  llvm::SetVector<const Function *> OnDevice, OnHost;
  /// Where the nests are, and the calls that lead to them.
  std::set<unsigned> Launches;
  std::vector<LoopReport> Reports;
};

} // namespace

Position positionOf(const Program &Prog, unsigned Offset) {
  const auto [Line, Column] = Prog.sourcePosition(Offset);
  return {Prog.pathAt(Offset), Line, Column};
}

std::vector<LoopReport> reportLoops(const Program &Prog, const PortPlan &Plan) {
  return Reporter(Prog, Plan).report();
}

} // namespace cuport
