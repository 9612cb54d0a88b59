#include "Plan/Verdicts.h"

#include "IR/Walk.h"
#include "Plan/Transfers.h"

#include "llvm/ADT/StringExtras.h"

namespace cuport {
namespace {

Diagnostic whyParallel(const Kernel &K) {
  if (K.Wave) {
    const Loop &Outer = K.Axes[0].loop(), &Inner = K.Wave->Inner.loop();
    return {Diag::Wavefront,
            {(K.Wave->Skew == 1 ? "" : std::to_string(K.Wave->Skew) + " * ") + Outer.Counter->Name +
             (Outer.step() == Inner.step() ? " + " : " - ") + Inner.Counter->Name}};
  }
  std::vector<std::string> Names;
  Names.reserve(K.Reductions.size());
  for (const Variable *V : K.Reductions)
    Names.push_back("'" + V->Name + "'");
  return {Names.empty() ? Diag::Independent : Diag::Reduction, {llvm::join(Names, " and ")}};
}

class Reporter {
public:
  Reporter(const Program &Prog, const PortPlan &Plan) : Prog(Prog), Plan(Plan) {
    const auto Launchers = findLaunchers(Prog, Plan);
    for (const auto &Nest : Plan.Nests) {
      OnDevice.insert_range(Nest->Code.Callees);
      Launches.push_back(Nest->Source->Where.Begin);
    }
    for (const Function &F : Prog.Functions) {
      if (!F.Body)
        continue;
      forEachStmt(*F.Body, [&](const Stmt &S) {
        if (S.IsLoop && S.Where.inFile())
          Loops.insert({S.Where.Begin, {&S, &F}});
      });
      forEachExpr(*F.Body, [&](const Expr &E) {
        if (Launchers.contains(E.Callee))
          Launches.push_back(E.Where.Begin);
        if (E.Callee && !OnDevice.contains(&F) && !nestAround(E.Where.Begin))
          OnHost.insert(E.Callee);
      });
    }
    for (size_t I = 0; I < OnHost.size(); ++I)
      forEachExpr(*OnHost[I]->Body, [&](const Expr &E) {
        if (E.Callee && !nestAround(E.Where.Begin))
          OnHost.insert(E.Callee);
      });
  }

  std::vector<LoopReport> report() {
    for (const LoopSite &Site : Prog.Loops) {
      const auto Found = Loops.find(Site.Offset);
      const auto [Source, In] = Found == Loops.end() ? LoopInFunction() : Found->second;
      const bool InCallee = OnDevice.contains(In);
      if (InCallee || nestAround(Site.Offset))
        reportOnDevice(Site);
      if (InCallee && OnHost.contains(In))
        add(Site, {Diag::CalledByKernel, {Site.Function}});
      else if (!InCallee && !nestAround(Site.Offset))
        add(Site, whyOnHost(Site, Source));
    }
    return std::move(Reports);
  }

private:
  using LoopInFunction = std::pair<const Stmt *, const Function *>;

  const NestPlan *nestAround(unsigned Offset) const {
    for (const auto &Nest : Plan.Nests)
      if (Nest->Source->Where.contains(Offset))
        return Nest.get();
    return nullptr;
  }

  Position position(unsigned Offset) const {
    return {Prog.Path, Prog.lineOf(Offset), Offset - Prog.lineStart(Offset) + 1};
  }

  LoopReport &add(const LoopSite &Site, const Diagnostic &Why) {
    LoopReport &R = Reports.emplace_back();
    R.Where = position(Site.Offset);
    R.Function = Site.Function;
    R.Id = Why.id();
    R.Reason = Why.message();
    R.Hint = Why.hint();
    for (const Note &Each : Why.Notes)
      if (Each.Offset != Nowhere)
        R.Notes.push_back({position(Each.Offset), Each.Text});
    const NestPlan *Nest = nestAround(Site.Offset);
    R.HeadsNest = Nest ? Nest->Source->Where.Begin == Site.Offset
                       : llvm::none_of(Loops, [&](const auto &Outer) {
                           return Outer.first < Site.Offset &&
                                  Outer.second.first->Where.contains(Site.Offset);
                         });
    return R;
  }

  void reportOnDevice(const LoopSite &Site) {
    const Kernel *Parallel = nullptr;
    bool InWaves = false;
    std::vector<std::string> Names;
    for (const auto &Nest : Plan.Nests) {
      for (const Loop &L : Nest->Nest->Loops) {
        for (const Kernel &K : Nest->Kernels) {
          if (L.Source->Where.Begin != Site.Offset || !K.Nodes.contains(L.At))
            continue;
          if (!llvm::is_contained(Names, K.Name))
            Names.push_back(K.Name);
          InWaves |= K.Wave.has_value();
          if (L.At->Counted == &L && K.axisOf(*L.At))
            Parallel = &K;
        }
      }
    }
    LoopReport &R = add(Site, Parallel ? whyParallel(*Parallel) : Diagnostic{Diag::InsideKernel});
    R.Place = Parallel ? Placement::Parallel : Placement::SequentialOnDevice;
    R.Mapping = InWaves ? "wavefront" : "flatten";
    R.Kernels = std::move(Names);
  }

  Diagnostic whyOnHost(const LoopSite &Site, const Stmt *Source) const {
    if (!Site.Algorithm.empty())
      return {Diag::Algorithm, {Site.Algorithm}};
    const auto Found = Plan.Declined.find(Site.Offset);
    if (!Source || Found == Plan.Declined.end())
      return {Diag::UnsupportedPlace,
              {Site.Unportable.empty() ? "this kind of code" : Site.Unportable}};
    const bool HoldsLaunch =
        llvm::any_of(Launches, [&](unsigned At) { return Source->Where.contains(At); });
    const bool Informs = llvm::is_contained({Diag::Dependence, Diag::OpaqueCall, Diag::NotSelected},
                                            Found->second.Kind);
    return HoldsLaunch && !Informs ? Diagnostic{Diag::LaunchesKernels} : Found->second;
  }

  const Program &Prog;
  const PortPlan &Plan;
  std::map<unsigned, LoopInFunction> Loops;
  /// The functions that kernels call, and those that host code calls.
  llvm::SetVector<const Function *> OnDevice, OnHost;
  /// Where the nests are, and the calls that lead to them.
  std::vector<unsigned> Launches;
  std::vector<LoopReport> Reports;
};

} // namespace

std::vector<LoopReport> reportLoops(const Program &Prog, const PortPlan &Plan) {
  return Reporter(Prog, Plan).report();
}

} // namespace cuport
