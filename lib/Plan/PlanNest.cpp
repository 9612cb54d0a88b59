#include "Plan/PlanNest.h"

#include "Plan/Attempt.h"
#include "Plan/Captures.h"
#include "Plan/RowNames.h"
#include "Plan/Teams.h"

namespace cuport {
namespace {

NestOutcome planFlat(const Program &Prog, const Function &F, const Stmt &Loop,
                     const DeviceCode &Code, const PortOptions &Options) {
  // With names kept, the port follows a constant that the user changes; values can prove more.
  Attempt Named = attempt(Prog, F, Loop, Code, Options, /*KeepNames=*/true);
  const bool IsPlain = Named.Outcome.Plan && Named.Outcome.Plan->Shared.empty();
  if ((!Named.Outcome.Obstacle && IsPlain) || !Named.UsesNamedConstants)
    return std::move(Named.Outcome);
  NestOutcome Valued = attempt(Prog, F, Loop, Code, Options, /*KeepNames=*/false).Outcome;
  const bool Better =
      !Named.Outcome.Plan ||
      (Valued.Plan && !Valued.Obstacle && (Valued.Plan->Shared.empty() || Named.Outcome.Obstacle));
  return Better ? std::move(Valued) : std::move(Named.Outcome);
}

/// Plans again with the names of rows inside the kernel, where that leaves fewer arrays. Code is
/// then that of the new plan.
NestOutcome withRowNames(const Program &Prog, DeviceCode &Code, const PortOptions &Options,
                         NestOutcome Apart) {
  const NestPlan *Plan = Apart.Plan.get();
  const std::vector<const Stmt *> Names = Plan ? findRowNames(*Plan) : std::vector<const Stmt *>();
  if (Names.empty())
    return Apart;
  const auto Checked = checkDeviceCode(Prog, *Plan->In, *Plan->Source, Names);
  const auto *Wider = std::get_if<DeviceCode>(&Checked);
  if (!Wider ||
      llvm::any_of(Names, [&](const Stmt *S) { return checkMovable(Prog, *Plan->In, *S); }))
    return Apart;
  NestOutcome Joined = planFlat(Prog, *Plan->In, *Plan->Source, *Wider, Options);
  if (!Joined.Plan || Joined.Plan->Deps.Arrays.size() >= Plan->Deps.Arrays.size())
    return Apart;
  Code = *Wider;
  return Joined;
}

/// Where each iteration of the root adds to a matrix, as in the normal equations of a fit, slices
/// and teams can share the root with no atomic operation.
NestOutcome withoutAtomics(const Program &Prog, const DeviceCode &Code, const PortOptions &Options,
                           NestOutcome Flat) {
  const NestPlan *Plan = Flat.Plan.get();
  if (!Plan || depthOf(Plan->main()) != 3 ||
      llvm::none_of(llvm::make_second_range(Plan->Shared), [](const Sharing &How) {
        return How.Is == Sharing::Atomic || How.Is == Sharing::PerBlock;
      }))
    return Flat;
  NestOutcome Split =
      attempt(Prog, *Plan->In, *Plan->Source, Code, Options, /*KeepNames=*/true, Axes::Inner)
          .Outcome;
  const auto FillsDevice = [&](const Kernel &K) {
    return K.Teams || K.axisOf(Split.Plan->Nest->root()) || (K.Tiles && K.Tiles->InSlices);
  };
  if (!Split.Plan || !Split.Plan->Shared.empty() || !llvm::all_of(Split.Plan->Kernels, FillsDevice))
    return Flat;
  return Split;
}

/// Whether a team shares a loop that, among the kernels of Split, one with a single axis runs in
/// order.
bool sharesMore(const NestPlan &Teamed, const NestPlan &Split) {
  const std::optional<Team> &Teams = Teamed.main().Teams;
  return Teams && llvm::any_of(Split.Nest->Loops, [&](const Loop &L) {
           const TeamStep *Step = Teams->stepAt(L.Source->Where.Begin);
           return Step && Step->Shares && llvm::any_of(Split.Kernels, [&](const Kernel &K) {
                    return K.Axes.size() == 1 && K.Nodes.contains(L.At) && !K.axisOf(*L.At);
                  });
         });
}

} // namespace

std::unique_ptr<NestPlan> planSequential(const Program &Prog, const Function &F, const Stmt &Loop,
                                         const PortOptions &Options) {
  const auto Checked = checkDeviceCode(Prog, F, Loop);
  const auto *Code = std::get_if<DeviceCode>(&Checked);
  if (!Code || !Code->Exits.empty() || !Code->Forks.empty() || !Code->Iterators.empty() ||
      checkMovable(Prog, F, Loop))
    return nullptr;
  return attempt(Prog, F, Loop, *Code, Options, /*KeepNames=*/true, Axes::None).Outcome.Plan;
}

std::unique_ptr<NestPlan> planWithPrelude(const Program &Prog, const NestPlan &Nest,
                                          llvm::ArrayRef<const Stmt *> Declarations,
                                          const PortOptions &Options) {
  DeviceCode Code = Nest.Code;
  llvm::copy_if(Declarations, std::back_inserter(Code.Repeated),
                [&](const Stmt *S) { return !llvm::is_contained(Nest.Code.Repeated, S); });
  std::ranges::sort(Code.Repeated, {}, [](const Stmt *S) { return S->Where.Begin; });
  if (Nest.main().isSequential())
    return attempt(Prog, *Nest.In, *Nest.Source, Code, Options, /*KeepNames=*/true, Axes::None)
        .Outcome.Plan;
  return planFlat(Prog, *Nest.In, *Nest.Source, Code, Options).Plan;
}

std::unique_ptr<NestPlan> planFused(const Program &Prog, const Function &F, const Stmt &Loops,
                                    const PortOptions &Options, bool Merges) {
  const auto Checked = checkDeviceCode(Prog, F, Loops);
  const auto *Code = std::get_if<DeviceCode>(&Checked);
  if (!Code || checkMovable(Prog, F, Loops))
    return nullptr;
  return attempt(Prog, F, Loops, *Code, Options, /*KeepNames=*/true,
                 Merges ? Axes::Merged : Axes::InPlace)
      .Outcome.Plan;
}

NestOutcome planNest(const Program &Prog, const Function &F, const Stmt &Loop,
                     const PortOptions &Options) {
  if (const auto Header = matchHeader(Loop); Loop.Is == Stmt::Other)
    return {nullptr, Diagnostic{Diag::NotCounted, {std::get<std::string>(Header)}}};
  if (Loop.Element && !Loop.Range)
    return {nullptr, Diagnostic{Diag::NotCounted, {"it runs over a list in braces"}}};
  auto Checked = checkDeviceCode(Prog, F, Loop);
  if (const auto *Why = std::get_if<Diagnostic>(&Checked))
    return {nullptr, *Why};
  if (std::optional<Diagnostic> Why = checkMovable(Prog, F, Loop))
    return {nullptr, Why};

  auto &Code = std::get<DeviceCode>(Checked);
  if (!Code.Forks.empty())
    return attempt(Prog, F, Loop, Code, Options, /*KeepNames=*/true, Axes::Root).Outcome;
  NestOutcome Flat = withRowNames(Prog, Code, Options, planFlat(Prog, F, Loop, Code, Options));
  Flat = withoutAtomics(Prog, Code, Options, std::move(Flat));
  if (!Flat.Plan || Flat.Obstacle || Flat.Plan->main().Teams)
    return Flat;
  const bool Children = wantsChildren(Prog, Loop, Options);
  if (!Children && Flat.Plan->Kernels.size() == 1)
    return Flat;
  NestOutcome Teamed =
      attempt(Prog, F, Loop, Code, Options, /*KeepNames=*/true, Axes::Root).Outcome;
  const bool Better =
      Teamed.Plan && !Teamed.Obstacle &&
      ((Children && Teamed.Plan->launchesChildren()) || sharesMore(*Teamed.Plan, *Flat.Plan));
  return Better ? std::move(Teamed) : std::move(Flat);
}

} // namespace cuport
