#include "Plan/InStep.h"

namespace cuport {
namespace {

llvm::SetVector<const Object *> arraysInStep(const Program &Prog, const NestPlan &Plan) {
  const Kernel &K = Plan.main();
  const Trace &Nest = *Plan.Nest;
  const auto Written = llvm::find_if(Nest.Accesses, [](const Access &A) { return A.Writes; });
  // The analysis takes an integer that it has loaded twice to be unchanged, so none may matter.
  if (Plan.Kernels.size() > 1 || K.inWaves() || K.Tiles || K.Scans || K.Teams ||
      !Plan.Shared.empty() || Written == Nest.Accesses.end() ||
      llvm::any_of(llvm::drop_begin(Written->Path),
                   [](const PathStep &Step) { return Step.Index.varies(); }) ||
      !Nest.Consulted.empty() || K.Axes.size() != Nest.Loops.size() ||
      llvm::any_of(Nest.Accesses, [](const Access &A) {
        return A.Path[0].Index.isOpaque() || A.Under.isOpaque();
      }))
    return {};
  std::vector<const ArrayUse *> Alike;
  for (const ArrayUse &Use : Plan.Deps.Arrays)
    if (const Capture *C = Plan.capture(*Use.Array->Parent);
        C && (C->Is == Capture::Array || C->Is == Capture::View) && !Use.Linked &&
        Use.Array->Ty->Plain && llvm::all_of(Use.Accesses, [&](const Access *A) {
          return A->Path[0] == Written->Path[0] && A->Under == Written->Under &&
                 A->In == Written->In;
        }))
      Alike.push_back(&Use);
  llvm::SetVector<const Object *> Found;
  for (const ArrayUse *A : Alike)
    for (const ArrayUse *B : Alike)
      if (A != B && A->Writes && A->Array->Ty->Bare == B->Array->Ty->Bare &&
          arePassedAlike(Prog, A->Array->Parent->Var, B->Array->Parent->Var))
        Found.insert_range(std::array{A->Array, B->Array});
  return Found;
}

} // namespace

bool arePassedAlike(const Program &Prog, const Variable *A, const Variable *B, unsigned Depth) {
  if (!A || !B || A->Is != Variable::Parameter || B->Is != Variable::Parameter ||
      A->Owner != B->Owner || Depth == 0)
    return false;
  const auto Source = [](const Expr &E) { return E.Is == Expr::Var ? E.Named : loadedVariable(E); };
  return llvm::any_of(llvm::make_pointee_range(A->Owner->Calls), [&](const Expr &Call) {
    const Expr &First = Call[A->position()], &Second = Call[B->position()];
    return sameExpr(First, Second) ||
           (First.Where.Exact && Prog.text(First.Where) == Prog.text(Second.Where)) ||
           arePassedAlike(Prog, Source(First), Source(Second), Depth - 1);
  });
}

void findInStep(const Program &Prog, PortPlan &Plan) {
  for (const auto &Nest : Plan.Nests)
    Nest->InStep = arraysInStep(Prog, *Nest);
}

} // namespace cuport
