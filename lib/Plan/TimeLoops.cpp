#include "Plan/TimeLoops.h"

#include "Plan/NestIndex.h"
#include "Plan/Transfers.h"

namespace cuport {
namespace {

/// In a shorter loop, the forecast would come too late to matter.
constexpr int64_t ShortestTimeLoop = 4;

/// Whether Counter bounds a nest inside Loop, as the pivot of a factorisation does.
bool boundsNest(const Stmt &Loop, const Variable &Counter, const NestIndex &Nests) {
  return holds(Loop.body(), [&](const Stmt &S) {
    return Nests.at(S) && !S.isImplied() &&
           ((S.Init && mentions(*S.Init, Counter)) || (S.Value && mentions(*S.Value, Counter)));
  });
}

bool countsSteps(const Stmt &Loop, const NestIndex &Nests) {
  if (Loop.Is != Stmt::For || Loop.Range || Loop.OverIota || !Loop.Header.editable() ||
      findJump(Loop.body(), Stmt::Break))
    return false;
  const auto Matched = matchHeader(Loop);
  const auto *Header = std::get_if<LoopHeader>(&Matched);
  if (!Header || Header->Counter->Ty->Is != Type::Integer || Header->Stride ||
      std::abs(Header->Step) != 1 || Header->Limits.size() != 1 || !Header->MoreTests.empty() ||
      Header->Limits[0].Offset || !Header->Limits[0].Bound)
    return false;
  // A factorisation returns early only if it fails. Any other loop may be meant to.
  if (findExit(Loop) && !boundsNest(Loop, *Header->Counter, Nests))
    return false;
  const Expr &Bound = *Header->Limits[0].Bound;
  const Expr *First = Header->First ? &withoutCasts(*Header->First) : nullptr;
  const bool IsShort = First && First->Is == Expr::Integer &&
                       withoutCasts(Bound).Is == Expr::Integer &&
                       std::abs(withoutCasts(Bound).Value - First->Value) < ShortestTimeLoop;
  // A call reads its arguments in no fixed order, and would not promote a bit-field as the test
  // does.
  bool HasBits = false;
  forEachExpr(Bound, [&](const Expr &E) { HasBits |= E.Selected && E.Selected->IsBitField; });
  const Type &T = *withoutCasts(Bound).Ty;
  return !IsShort && !HasBits && Bound.Where.editable() && T.Is == Type::Integer && !T.IsEnum &&
         !Header->Counter->Ty->IsEnum && !Header->Counter->Ty->Volatile && !Header->StepsInTest &&
         !mayHaveEffects(Bound);
}

} // namespace

void findTimeLoops(const Program &Prog, PortPlan &Plan) {
  const FunctionSet Launchers = findLaunchers(Prog, Plan);
  const NestIndex Nests(Plan);

  // The instantiations of a template share a loop's text.
  std::set<unsigned> Unfit, Seen;
  for (const Stmt &S : Prog.Stmts)
    if (S.IsLoop && !countsSteps(S, Nests))
      Unfit.insert(S.Where.Begin);
  // Only the innermost of them reports, since the runtime follows one at a time.
  const auto Visit = [&](const Stmt &S, const auto &Next) -> bool {
    if (Nests.at(S) || S.IsOpenMP || (S.IsLoop && !Nests.launches(S, Launchers)))
      return false;
    bool Inside = false;
    for (const Stmt *Child : S.Children)
      Inside |= Next(*Child, Next);
    if (Inside || !S.IsLoop || Unfit.contains(S.Where.Begin) ||
        llvm::any_of(Prog.Respellings, [&](const Respelling &Call) {
          return !Call.Hoists && Call.Where.contains(S.Where.Begin);
        }))
      return Inside;
    if (Seen.insert(S.Where.Begin).second)
      Plan.Transfers.TimeLoops.insert(&S);
    return true;
  };
  // A function with a region of its own can name the runtime.
  for (const Function *F : Launchers)
    if (llvm::any_of(Plan.Transfers.Steps,
                     [&](const Transfer &Step) {
                       return Step.Is == Transfer::Open &&
                              F->Body->Where.contains(Step.At->Where.Begin);
                     }) &&
        F->Unportable.empty() && !F->Unstructured)
      Visit(*F->Body, Visit);
}

} // namespace cuport
