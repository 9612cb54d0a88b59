#include "Plan/Stages.h"

#include "Analysis/HostEffects.h"
#include "IR/Walk.h"
#include "Plan/PlanNest.h"
#include "Plan/Transfers.h"

namespace cuport {
namespace {

class StageFinder {
public:
  StageFinder(const Program &Prog, const PortOptions &Options, PortPlan &Plan)
      : Prog(Prog), Options(Options), Plan(Plan), Launchers(findLaunchers(Prog, Plan)),
        Written(Prog.StrictAliasing) {
    for (const auto &Nest : Plan.Nests) {
      Parallel.insert(Nest->Source);
      for (const ArrayUse &Use : Nest->Deps.Arrays)
        Written.add(Use, /*BehindPointer=*/false, /*OnlyWritten=*/true);
    }
  }

  void find() {
    for (const Function *F : Launchers)
      visit(*F, *F->Body, /*Before=*/false, /*After=*/false);
  }

private:
  bool launches(const Stmt &S) const {
    return holds(S, [&](const Stmt &Inner) { return Parallel.contains(&Inner); }) ||
           !callsTo(S, Launchers).empty();
  }

  /// Before and After say whether kernels run before and after S.
  void visit(const Function &F, const Stmt &S, bool Before, bool After) {
    const bool Launches = launches(S);
    if (Parallel.contains(&S) || S.IsOpenMP || S.Fails || (!Launches && !(Before && After)) ||
        !Seen.insert({&S, Before, After}).second)
      return;
    if (S.IsLoop && !Launches)
      return tryStage(F, S);
    if (S.Value)
      forEachExpr(*S.Value, [&](const Expr &E) {
        if (E.Callee)
          visit(*E.Callee, *E.Callee->Body, Before, After);
      });
    std::vector<bool> Does;
    for (const Stmt *Child : S.Children)
      Does.push_back(S.Is == Stmt::Block && launches(*Child));
    auto Later = llvm::count(Does, true);
    for (const auto &[Child, Itself] : llvm::zip(S.Children, Does)) {
      Later -= Itself;
      visit(F, *Child, Before || S.IsLoop, After || S.IsLoop || Later > 0);
      Before |= Itself;
    }
  }

  void tryStage(const Function &F, const Stmt &Loop) {
    const auto Why = Plan.Declined.find(Loop.Where.Begin);
    if (!F.Unportable.empty() || F.outermost().IsInstantiation || Why == Plan.Declined.end() ||
        !llvm::is_contained({Diag::Dependence, Diag::CarriedScalar, Diag::TooShort},
                            Why->second.Kind))
      return;
    std::unique_ptr<NestPlan> Stage = planSequential(Prog, F, Loop, Options);
    if (!Stage || llvm::none_of(Stage->Deps.Arrays, [&](const ArrayUse &Use) {
          return Use.Reads && Written.mayHold(Use.Array->Ty->leaf());
        }))
      return;
    const Work &Each = Stage->main().PerThread;
    if (Each.fixedPart() * ThreadMicrosecondsPerOperation < RoundTripMicroseconds)
      Plan.Nests.push_back(std::move(Stage));
  }

  const Program &Prog;
  const PortOptions &Options;
  PortPlan &Plan;
  const FunctionSet Launchers;
  llvm::SetVector<const Stmt *> Parallel;
  ElementTypes Written;
  std::set<std::tuple<const Stmt *, bool, bool>> Seen;
};

} // namespace

void addSequentialStages(const Program &Prog, const PortOptions &Options, PortPlan &Plan) {
  if (Options.KeepFallback)
    StageFinder(Prog, Options, Plan).find();
}

} // namespace cuport
