#include "Plan/Forwarding.h"

#include "IR/Walk.h"
#include "Plan/FreshNames.h"
#include "Plan/PlanNest.h"

namespace cuport {
namespace {

/// The runtime has a fixed number of cells, which results take in turn.
constexpr size_t MaxStatementsAhead = 16, MaxResults = 8;

bool canForward(const Variable &V) { return V.isPlainLocal() && !V.Ty->Volatile; }

/// Whether S declares a floating-point number by arithmetic on local numbers, which cannot fail.
bool isFormula(const Program &Prog, const Stmt &S) {
  bool Is = S.Is == Stmt::Declare && S.Value && S.Where.editable() &&
            S.Declared->Ty->Is == Type::Floating && S.Declared->Ty->Plain &&
            canForward(*S.Declared);
  if (Is)
    forEachExpr(*S.Value, [&](const Expr &E) {
      Is &= E.Ty->isNumber() && E.Ty->Plain && E.DeviceEdits.empty() && !E.Header &&
            (!E.Named || canForward(*E.Named)) && (E.Is != Expr::Math || !Prog.ReadsErrno) &&
            llvm::is_contained({Expr::Integer, Expr::Literal, Expr::Var, Expr::Load, Expr::Cast,
                                Expr::Unary, Expr::Binary, Expr::Select, Expr::Math},
                               E.Is);
    });
  return Is;
}

class Forwarder {
public:
  Forwarder(const Program &Prog, const PortOptions &Options, PortPlan &Plan)
      : Prog(Prog), Options(Options), Plan(Plan) {
    for (std::unique_ptr<NestPlan> &Nest : Plan.Nests)
      Nests.try_emplace(Nest->Source, &Nest);
  }

  void forward(const Function &F) {
    Names.emplace(Prog);
    forEachStmt(*F.Body, [&](const Stmt &Block) {
      // From the last, so that a nest's own results are settled before it is planned again.
      for (size_t I = Block.Is == Stmt::Block ? Block.Children.size() : 0; I-- > 0;)
        if (std::unique_ptr<NestPlan> *Nest = nestAt(*Block.Children[I]);
            Nest && canKeepResults(**Nest))
          tryForwarding(
              **Nest,
              llvm::ArrayRef(Block.Children).drop_front(I + 1).take_front(MaxStatementsAhead));
    });
  }

private:
  std::unique_ptr<NestPlan> *nestAt(const Stmt &S) const { return Nests.lookup(&S); }

  static bool isOneLaunch(const NestPlan &Nest) {
    return Nest.Kernels.size() == 1 && !Nest.MayFail && !Nest.searches() && !Nest.main().Scans &&
           !Nest.main().inWaves() && !Nest.main().Teams && Nest.Nest->MaybeNull.empty();
  }

  static bool canKeepResults(const NestPlan &Nest) {
    return isOneLaunch(Nest) && !Nest.Results.empty() && Nest.Results.size() <= MaxResults &&
           Nest.Shared.empty() &&
           llvm::none_of(Nest.Captures, std::mem_fn(&Capture::takesLastFromThread)) &&
           llvm::all_of(Nest.Results, [](const Result &R) {
             return R.Target->Var && canForward(*R.Target->Var) &&
                    R.Target->Ty->Is == Type::Floating && !R.Updates[0]->isChoice();
           });
  }

  /// Rest follows Producer in its block.
  void tryForwarding(NestPlan &Producer, llvm::ArrayRef<const Stmt *> Rest) {
    VariableSet Late, Inputs;
    for (const Result &R : Producer.Results)
      Late.insert(R.Target->Var);
    const auto UsesLate = [&](const Stmt &S) {
      return llvm::any_of(Late, [&](const Variable *V) { return mentions(S, *V); });
    };
    std::vector<const Stmt *> Formulas, Consumers;
    for (const Stmt *S : Rest) {
      const bool IsNest = nestAt(*S);
      if (llvm::any_of(assignedVariables(*S),
                       [&](const Variable *V) { return Late.contains(V) || Inputs.contains(V); }) ||
          (!IsNest && (!isFormula(Prog, *S) || (UsesLate(*S) && S->Declared->Assigned))))
        break;
      if (!UsesLate(*S))
        continue;
      (IsNest ? Consumers : Formulas).push_back(S);
      if (IsNest)
        continue;
      Late.insert(S->Declared);
      forEachExpr(*S->Value, [&](const Expr &E) { E.Named &&Inputs.insert(E.Named); });
    }
    const auto IsOutside = [&](const Mention &M) {
      return llvm::none_of(llvm::concat<const Stmt *>(Formulas, Consumers),
                           [&](const Stmt *S) { return S->Where.contains(M.Offset); });
    };
    if (Consumers.empty() ||
        llvm::any_of(Producer.Results,
                     [&](const Result &R) {
                       return isLiveAfter(Prog, *Producer.In, *Consumers.back(), *R.Target->Var);
                     }) ||
        llvm::any_of(Formulas, [&](const Stmt *S) {
          return S->Where.Begin > Consumers.back()->Where.Begin ||
                 llvm::any_of(Prog.Facts.Mentions, [&](const Mention &M) {
                   return M.Var == S->Declared && IsOutside(M);
                 });
        }))
      return;

    std::vector<std::unique_ptr<NestPlan>> Again;
    for (const Stmt *S : Consumers)
      if (!Again.emplace_back(planConsumer(**nestAt(*S), Formulas)))
        return;
    for (Result &R : Producer.Results)
      R.Pending = Names->take(R.Target->Var->Name + "_on_gpu");
    for (std::unique_ptr<NestPlan> &Nest : Again) {
      for (Capture &C : Nest->Captures)
        for (const Result &R : Producer.Results)
          C.Pending = C.Source->Var == R.Target->Var ? R.Pending : C.Pending;
      // A library call would need the value on the host.
      for (Kernel &K : Nest->Kernels)
        if (K.Tiles)
          K.Tiles->Library.reset();
      *nestAt(*Nest->Source) = std::move(Nest);
    }
    Plan.Sunk.insert_range(Formulas);
  }

  /// Old with the formulas that it needs, if the host can run it from the same text.
  std::unique_ptr<NestPlan> planConsumer(const NestPlan &Old,
                                         llvm::ArrayRef<const Stmt *> Formulas) const {
    std::vector<const Stmt *> Needed;
    for (const Stmt *S : llvm::reverse(Formulas))
      if (mentions(*Old.Source, *S->Declared) ||
          llvm::any_of(Needed, [&](const Stmt *Later) { return mentions(*Later, *S->Declared); }))
        Needed.insert(Needed.begin(), S);
    std::unique_ptr<NestPlan> New =
        llvm::all_of(Old.Code.Repeated, [&](const Stmt *S) { return Plan.Sunk.contains(S); })
            ? planWithPrelude(Prog, Old, Needed, Options)
            : nullptr;
    if (!New || !isOneLaunch(*New) || New->KeepsOriginal || New->InClass ||
        New->main().Axes.size() != Old.main().Axes.size() ||
        New->Results.size() != Old.Results.size() || New->HostEdits != Old.HostEdits)
      return nullptr;
    for (auto [Own, Earlier] : llvm::zip(New->Results, Old.Results))
      Own.Pending = Earlier.Pending;
    for (Capture &C : New->Captures)
      for (const Capture &Earlier : Old.Captures)
        C.Pending =
            C.Source->Var && C.Source->Var == Earlier.Source->Var ? Earlier.Pending : C.Pending;
    return New;
  }

  const Program &Prog;
  const PortOptions &Options;
  PortPlan &Plan;
  llvm::DenseMap<const Stmt *, std::unique_ptr<NestPlan> *> Nests;
  /// Those of the current function.
  std::optional<FreshNames> Names;
};

} // namespace

void forwardResults(const Program &Prog, const PortOptions &Options, PortPlan &Plan) {
  FunctionSet Functions;
  for (const auto &Nest : Plan.Nests)
    if (Options.KeepFallback && !Nest->In->outermost().IsInstantiation && !Nest->In->Unstructured &&
        !Plan.Copies.contains(Nest->In))
      Functions.insert(Nest->In);
  Forwarder Each(Prog, Options, Plan);
  for (const Function *F : Functions)
    Each.forward(*F);
}

} // namespace cuport
