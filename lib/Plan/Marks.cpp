#include "Plan/Marks.h"

#include "IR/Walk.h"

namespace cuport {
namespace {

/// Whether E has one value throughout the nest.
bool isFixed(const Expr &E, const NestPlan &Plan) {
  if (!E.Ty->isNumber())
    return false;
  if (const Variable *V = E.Is == Expr::Load ? rootVariable(E[0]) : nullptr)
    return (!V->isAutomatic() || V->Owner == Plan.In) &&
           !Plan.Source->Where.contains(V->DeclaredAt) && !Plan.Nest->Assigned.contains(V) &&
           llvm::none_of(Plan.Nest->Accesses, [&](const Access &A) { return A.Source == &E[0]; });
  if (E.Is == Expr::Literal)
    return !E.Name.empty();
  return llvm::is_contained({Expr::Integer, Expr::Cast, Expr::Unary, Expr::Binary, Expr::Select},
                            E.Is) &&
         llvm::all_of(E.Operands, [&](const Expr *Each) { return isFixed(*Each, Plan); });
}

/// The statements that store a fixed value, by their targets.
llvm::DenseMap<const Expr *, Update> findStores(const NestPlan &Plan) {
  llvm::DenseMap<const Expr *, Update> Stores;
  for (const Visit &V : Plan.Nest->Visits) {
    const Expr *E = V.Source->Is == Stmt::Evaluate ? V.Source->Value : nullptr;
    if (!E || E->Is != Expr::Assign || E->Operator != Op::None)
      continue;
    const Expr &Target = (*E)[0], &Value = (*E)[1];
    if (Target.Ty->isNumber() && Target.Ty->Size <= 8 && Target.Where.Exact && hasAddress(Target) &&
        isFixed(Value, Plan))
      Stores[&Target] = {.Is = Update::Constant,
                         .Source = V.Source,
                         .Target = &Target,
                         .Assignment = E,
                         .Amount = &Value};
  }
  return Stores;
}

bool storeAlike(llvm::ArrayRef<Update> Stores) {
  return llvm::all_of(Stores,
                      [&](const Update &U) { return sameExpr(*U.Amount, *Stores[0].Amount); });
}

} // namespace

std::optional<Marks> findMarks(const ArrayUse &Use, const NestPlan &Plan) {
  const auto FollowsData = [](const Access *A) {
    return llvm::any_of(A->Path, [](const PathStep &Step) { return Step.Index.isOpaque(); });
  };
  if (Plan.isTree() || llvm::none_of(Use.Accesses, FollowsData))
    return std::nullopt;
  const llvm::DenseMap<const Expr *, Update> Stores = findStores(Plan);
  Marks Found;
  llvm::DenseSet<const Access *> Seen;
  for (const Conflict &C : Plan.Deps.Conflicts) {
    if (C.First->Array != Use.Array)
      continue;
    if (!C.First->Writes || !C.Second->Writes)
      return std::nullopt;
    std::vector<Update> Meeting;
    // Accesses that are alike count as one in a conflict, but each has its own text.
    for (const Access &A : Plan.Nest->Accesses) {
      if (A.Array != Use.Array || !A.Writes ||
          (A.Path != C.First->Path && A.Path != C.Second->Path))
        continue;
      const auto Store = Stores.find(A.Source);
      if (Store == Stores.end())
        return std::nullopt;
      Meeting.push_back(Store->second);
      if (Seen.insert(&A).second)
        Found.Stores.push_back(Store->second);
    }
    if (!storeAlike(Meeting))
      return std::nullopt;
  }
  Found.AreAllAlike = storeAlike(Found.Stores) && llvm::all_of(Use.Accesses, [&](const Access *A) {
                        return A->OfTable || Seen.contains(A);
                      });
  return Found;
}

} // namespace cuport
