#include "Plan/RowNames.h"

#include "IR/Walk.h"

namespace cuport {
namespace {

/// Whether E leaves alone all pointers, containers and integers but for the plain variables of its
/// function, and the elements of arrays.
bool keepsAddresses(const Expr &E) {
  switch (E.Is) {
  case Expr::Assign:
  case Expr::Swap:
    return llvm::all_of(llvm::ArrayRef(E.Operands).take_front(E.Is == Expr::Swap ? 2 : 1),
                        [](const Expr *Target) {
                          const Variable *V = Target->Is == Expr::Var ? Target->Named : nullptr;
                          return Target->Ty->isNumber() &&
                                 (!Target->Ty->isIntegral() || Target->Is == Expr::Index ||
                                  (V && V->isAutomatic() && !V->IsReference && V->Escapes.empty()));
                        });
  case Expr::Call:
    return isPure(E);
  default:
    return !llvm::is_contained({Expr::Append, Expr::Resize, Expr::Free, Expr::Fill, Expr::Opaque},
                               E.Is);
  }
}

/// Whether Declaration would give the same address at the start of Plan's nest.
bool staysTheSame(const Stmt &Declaration, const NestPlan &Plan) {
  const Span &Nest = Plan.Source->Where;
  bool HasOtherNames = false;
  forEachExpr(Declaration, [&](const Expr &E) {
    HasOtherNames |= E.Is == Expr::Var && E.Ty->isNumber() &&
                     (E.Named->IsReference || (!E.Ty->Const && !E.Named->Escapes.empty()));
  });
  return !HasOtherNames && holds(*Plan.In->Body, [&](const Stmt &Block) {
    const auto At = llvm::find(Block.Children, &Declaration);
    if (Block.Is != Stmt::Block || At == Block.Children.end())
      return false;
    bool Same = true;
    for (const Stmt *S : llvm::make_range(std::next(At), Block.Children.end())) {
      if (S->Where.Begin >= Nest.End)
        break;
      // The trace shows what the nest itself does to memory.
      forEachExpr(*S, [&](const Expr &E) {
        Same &= keepsAddresses(E) || S == Plan.Source || Nest.contains(E.Where.Begin);
      });
      Same &= llvm::none_of(assignedVariables(*S), [&](const Variable *V) {
        return (V->Ty->isNumber() || V->Ty->Is == Type::Pointer) && mentions(Declaration, *V);
      });
    }
    return Same;
  });
}

/// Whether Name, which Declaration declares, may lie in the part of Whole that goes to the device.
bool mayLieIn(const ArrayUse &Name, const Stmt &Declaration, const ArrayUse &Whole) {
  const Object *Root = Whole.Array;
  while (Root->Parent)
    Root = Root->Parent;
  if (&Name == &Whole || (!Name.Writes && !Whole.Writes) || !Root->Var ||
      !mentions(Declaration, *Root->Var))
    return false;
  // A range that starts from the same counter is likely to leave that row out.
  return !Whole.Range || !Whole.Range->first.involves([&](const Symbol &S) {
    return S.Source && S.Source->Var && S.Source->Var->Assigned &&
           mentions(Declaration, *S.Source->Var);
  });
}

} // namespace

std::vector<const Stmt *> findRowNames(const NestPlan &Plan) {
  std::vector<const Stmt *> Found;
  for (const ArrayUse &Name : Plan.Deps.Arrays) {
    const Variable *V = Name.Array->Parent->Var;
    const Stmt *S = V ? V->Declaration : nullptr;
    if (S && S->Value && S->Where.editable() && V->Is == Variable::Local && V->Owner == Plan.In &&
        !Plan.In->Unstructured && !V->Captured &&
        (V->IsReference ? S->Value->Is != Expr::Temporary
                        : V->Ty->Is == Type::Pointer && V->Ty->From == Type::None &&
                              V->Escapes.empty() && !V->Assigned) &&
        isPure(*S->Value) &&
        llvm::any_of(Plan.Deps.Arrays,
                     [&](const ArrayUse &Whole) { return mayLieIn(Name, *S, Whole); }) &&
        staysTheSame(*S, Plan))
      Found.push_back(S);
  }
  return Found;
}

} // namespace cuport
