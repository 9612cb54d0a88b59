#include "Plan/ParentChains.h"

#include "IR/Enclose.h"
#include "Plan/FreshNames.h"
#include "Plan/PlanNest.h"

namespace cuport {

std::unique_ptr<NestPlan> planParentChain(Program &Prog, const Function &F,
                                          const PortOptions &Options) {
  const auto CallsStage = [](const Stmt *S) {
    return S->Children.empty() && S->Value && S->Value->Callee &&
           holds(*S->Value->Callee->Body, [](const Stmt &Inner) { return Inner.IsLoop; });
  };
  const std::vector<const Stmt *> Statements = F.Body->Children;
  FunctionSet Itself;
  Itself.insert(&F);
  const bool Divides = !callsTo(*F.Body, Itself).empty();
  const bool Suits = Divides ? !F.Class && F.Changes && F.Body->Is == Stmt::Block
                             : !Prog.Original && llvm::count_if(Statements, CallsStage) >= 2 &&
                                   !findJump(*F.Body, Stmt::Return);
  // The many short loops at the bottom of a recursion cannot each pay for a launch from the host.
  const bool Pays = Divides && Options.Nested == Mapping::Auto && Options.KeepFallback &&
                    holds(*F.Body, [](const Stmt &S) { return S.IsLoop; });
  if (!Suits || (Options.Nested != Mapping::Child && !Pays) || !Options.Only.empty() ||
      !Options.Skip.empty() || !Prog.Facts.Pragmas.empty() || F.IsLambda || F.IsConstructor ||
      F.IsInstantiation || F.Unstructured ||
      llvm::any_of(Statements, [](const Stmt *S) { return !S->Where.editable(); }))
    return nullptr;

  const Stmt &Once = encloseInLoop(Prog, F, Statements, FreshNames(Prog).take("once"));
  Rearrangement Change(Prog, *F.Body, 0, Statements.size(), &Once);
  PortOptions WithChildren = Options;
  WithChildren.Nested = Mapping::Child;
  std::unique_ptr<NestPlan> Parent = planNest(Prog, F, Once, WithChildren).Plan;
  if (!Parent || !Parent->launchesChildren())
    return nullptr;
  Change.keep();
  return Parent;
}

} // namespace cuport
