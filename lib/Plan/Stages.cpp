#include "Plan/Stages.h"

#include "Analysis/HostEffects.h"
#include "IR/Enclose.h"
#include "IR/Walk.h"
#include "Plan/ChooseNests.h"
#include "Plan/NestIndex.h"
#include "Plan/PlanNest.h"
#include "Plan/Transfers.h"

namespace cuport {
namespace {

class StageFinder {
public:
  StageFinder(Program &Prog, const PortOptions &Options, PortPlan &Plan)
      : Prog(Prog), Options(Options), Plan(Plan), Launchers(findLaunchers(Prog, Plan)),
        Parallel(Plan), Written(Prog.StrictAliasing) {
    for (const auto &Nest : Plan.Nests)
      for (const ArrayUse &Use : Nest->Deps.Arrays)
        Written.add(Use, /*BehindPointer=*/false, /*OnlyWritten=*/true);
  }

  void find() {
    for (const Function *F : Launchers)
      visit(*F, *F->Body, /*Before=*/false, /*After=*/false, /*Repeats=*/false);
    for (const auto &[Block, F] : Blocks)
      tryStatements(*F, *Block);
  }

private:
  bool launches(const Stmt &S) const { return Parallel.launches(S, Launchers); }

  /// Before and After say whether kernels run before and after S, and Repeats whether a loop goes
  /// round them all.
  void visit(const Function &F, const Stmt &S, bool Before, bool After, bool Repeats) {
    const bool Launches = launches(S);
    if (Parallel.at(S) || S.IsOpenMP || S.Fails || (!Launches && !(Before && After)) ||
        !Seen.insert({&S, Before, After, Repeats}).second)
      return;
    if (S.IsLoop && !Launches)
      return tryStage(F, S);
    if (S.Value)
      forEachExpr(*S.Value, [&](const Expr &E) {
        if (E.Callee)
          visit(*E.Callee, *E.Callee->Body, Before, After, Repeats);
      });
    if (Repeats && S.Is == Stmt::Block)
      Blocks.insert({&S, &F});
    std::vector<bool> Does;
    for (const Stmt *Child : S.Children)
      Does.push_back(S.Is == Stmt::Block && launches(*Child));
    auto Later = llvm::count(Does, true);
    for (const auto &[Child, Itself] : llvm::zip(S.Children, Does)) {
      Later -= Itself;
      visit(F, *Child, Before || S.IsLoop, After || S.IsLoop || Later > 0, Repeats || S.IsLoop);
      Before |= Itself;
    }
  }

  /// Whether the kernels that F launches, or else those around it, may well use what Place is in.
  bool isOfKernels(const Function &F, const Expr &Place) const {
    const Expr *Holder = &Place;
    while (!Holder->Named && !Holder->Operands.empty())
      Holder = Holder->Operands[0];
    const Variable *V = Holder->Named;
    return V && Written.mayHold(*Place.Ty) &&
           (!Launchers.contains(&F) ? V->Is != Variable::Local : holds(*F.Body, [&](const Stmt &S) {
             return (Parallel.at(S) || (S.Children.empty() && launches(S))) &&
                    (mentions(S, *V) || V->Is == Variable::Global);
           }));
  }

  /// Whether S only sets an element, and touches one that kernels write.
  bool movesElements(const Function &F, const Stmt &S) const {
    const auto IsElement = [](const Expr &E) {
      return E.IsLValue && !rootVariable(E) && E.Ty->isNumber() && E.Is != Expr::Assign &&
             E.Is != Expr::Temporary;
    };
    if (S.Is != Stmt::Evaluate || !S.Where.editable() || S.Value->Is != Expr::Assign ||
        !IsElement((*S.Value)[0]) ||
        !llvm::all_of(S.Value->Operands, [](const Expr *E) { return isPure(*E); }))
      return false;
    bool Touches = false, Subscripts = false;
    forEachExpr((*S.Value)[0],
                [&](const Expr &E) { Subscripts |= E.Is == Expr::Index || E.Is == Expr::Call; });
    forEachExpr(S, [&](const Expr &E) { Touches |= IsElement(E) && isOfKernels(F, E); });
    return Touches && Subscripts && !launches(S);
  }

  /// Gives a kernel to each run of such statements in Block.
  void tryStatements(const Function &F, const Stmt &Block) {
    if (!F.Unportable.empty() || F.outermost().IsInstantiation || !isSelected(Options, F) ||
        llvm::any_of(
            Prog.Respellings,
            [&](const Respelling &Call) { return Call.Where.contains(Block.Where.Begin); }) ||
        (!Prog.Facts.Pragmas.empty() && holds(*F.Body, [&](const Stmt &S) {
          return S.IsLoop && S.Where.contains(Block.Where.Begin) &&
                 findPragma(Prog, S, Pragma::Host);
        })))
      return;
    const auto Moves = [&](const Stmt *S) { return movesElements(F, *S); };
    for (size_t Next = 0; Next < Block.Children.size(); ++Next) {
      const std::vector<const Stmt *> Run =
          llvm::ArrayRef(Block.Children).drop_front(Next).take_while(Moves);
      if (Run.empty())
        continue;
      const Stmt &Once = encloseInLoop(Prog, F, Run);
      Rearrangement Change(Prog, Block, Next, Run.size(), &Once);
      std::unique_ptr<NestPlan> Stage = planSequential(Prog, F, Once, Options);
      if (Stage && !Stage->MayFail && !Stage->InClass) {
        Change.keep();
        Plan.Nests.push_back(std::move(Stage));
      } else {
        Next += Run.size() - 1;
      }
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

  Program &Prog;
  const PortOptions &Options;
  PortPlan &Plan;
  const FunctionSet Launchers;
  /// The nests from before any stage.
  const NestIndex Parallel;
  ElementTypes Written;
  std::set<std::tuple<const Stmt *, bool, bool, bool>> Seen;
  /// The blocks between the kernels of a loop.
  llvm::MapVector<const Stmt *, const Function *> Blocks;
};

} // namespace

void addSequentialStages(Program &Prog, const PortOptions &Options, PortPlan &Plan) {
  if (Options.KeepFallback)
    StageFinder(Prog, Options, Plan).find();
}

} // namespace cuport
