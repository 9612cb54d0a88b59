#include "Plan/RowNames.h"

#include "IR/Walk.h"

namespace cuport {
namespace {

/// Decides whether a declaration would give the same address at the start of a nest.
class AddressChecker {
public:
  explicit AddressChecker(const Stmt &Declaration) : Declaration(Declaration) {
    forEachExpr(Declaration, [&](const Expr &E) {
      const Variable *V = loadedVariable(E);
      ReadsMemory |= E.Is == Expr::Call ||
                     (E.Is == Expr::Load && E.Ty->isNumber() && !(V && V->isPlainLocal()));
    });
  }

  bool holdsAt(const Stmt &Nest, const Function &F) const {
    return holds(*F.Body, [&](const Stmt &Block) {
      const auto At = llvm::find(Block.Children, &Declaration);
      return Block.Is == Stmt::Block && At != Block.Children.end() &&
             std::all_of(std::next(At), Block.Children.end(), [&](const Stmt *S) {
               // A kernel has read the address before the nest changes memory.
               return S->Where.Begin >= Nest.Where.End ||
                      (keepsVariables(*S) && (S == &Nest || keepsMemory(*S)));
             });
    });
  }

private:
  bool keepsVariables(const Stmt &S) const {
    return llvm::none_of(assignedVariables(S), [&](const Variable *V) {
      return (V->Ty->isNumber() || V->Ty->Is == Type::Pointer) && mentions(Declaration, *V);
    });
  }

  bool keepsMemory(const Stmt &Outer) const {
    bool Keeps = !holds(Outer, [](const Stmt &S) {
      return S.Declared && !S.Declared->IsReference && !S.Declared->Ty->endsQuietly();
    });
    forEachExpr(Outer, [&](const Expr &E) { Keeps &= keepsMemory(E); });
    return Keeps;
  }

  bool keepsMemory(const Expr &E) const {
    const auto IsHarmless = [&](const Expr &Target) {
      return Target.Ty->isNumber() &&
             (!ReadsMemory || (Target.Is == Expr::Var && Target.Named->isPlainLocal()));
    };
    switch (E.Is) {
    case Expr::Assign:
      return IsHarmless(E[0]);
    case Expr::Swap:
      return IsHarmless(E[0]) && IsHarmless(E[1]);
    case Expr::Call:
      return isPure(E) && (E.IsLValue || E.Ty->endsQuietly());
    case Expr::Aggregate:
    case Expr::Temporary:
      return E.Ty->endsQuietly();
    default:
      return !llvm::is_contained({Expr::Append, Expr::Resize, Expr::Free, Expr::Fill, Expr::Opaque},
                                 E.Is);
    }
  }

  const Stmt &Declaration;
  /// Whether it may read a number that a pointer can reach.
  bool ReadsMemory = false;
};

/// The declaration of Name's array, if that only names a part of something else.
const Stmt *declarationOf(const ArrayUse &Name, const Function &F) {
  const Variable *V = Name.Array->Parent->Var;
  const Stmt *S = V ? V->Declaration : nullptr;
  if (!S || !S->Value || !S->Where.editable() || V->Is != Variable::Local || V->Owner != &F ||
      F.Unstructured || V->Captured || !isPure(*S->Value))
    return nullptr;
  const bool IsName = V->IsReference ? S->Value->Is != Expr::Temporary
                                     : V->Ty->Is == Type::Pointer && V->Ty->From == Type::None &&
                                           V->isPlainLocal() && !V->Assigned;
  return IsName ? S : nullptr;
}

/// Whether what Declaration names may lie in the part of Whole that goes to the device.
bool mayLieIn(const Stmt &Declaration, const ArrayUse &Whole) {
  const Object *Root = Whole.Array;
  while (Root->Parent)
    Root = Root->Parent;
  // A range that starts from the same counter is likely to leave that row out.
  const auto IsCounter = [&](const Symbol &S) {
    return S.Source && S.Source->Var && S.Source->Var->Assigned &&
           mentions(Declaration, *S.Source->Var);
  };
  return Root->Var && Root->Var != Declaration.Declared && mentions(Declaration, *Root->Var) &&
         !(Whole.Range && Whole.Range->first.involves(IsCounter));
}

} // namespace

std::vector<const Stmt *> findRowNames(const NestPlan &Plan) {
  llvm::SetVector<const Stmt *> Found;
  for (const ArrayUse &Whole : Plan.Deps.Arrays) {
    std::vector<const Stmt *> Names;
    bool Writes = Whole.Writes;
    for (const ArrayUse &Name : Plan.Deps.Arrays) {
      const Stmt *S = declarationOf(Name, *Plan.In);
      if (!S || !mayLieIn(*S, Whole) || !AddressChecker(*S).holdsAt(*Plan.Source, *Plan.In))
        continue;
      Names.push_back(S);
      Writes |= Name.Writes;
    }
    // Arrays that are only read may overlap.
    if (Writes)
      Found.insert_range(Names);
  }
  return {Found.begin(), Found.end()};
}

} // namespace cuport
