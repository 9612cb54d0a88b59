// Finds the variables and fields that can be reached other than by their names, and those that a
// statement assigns.

#include "Analysis/Variables.h"

#include "IR/Walk.h"

namespace cuport {
namespace {

/// Whether a lambda may change the variable that it captures by reference as operand I.
bool writesCapture(const Expr &Lambda, size_t I) {
  const Variable *V = Lambda[I].IsLValue ? rootVariable(Lambda[I]) : nullptr;
  return V && (Lambda.Captures[I] || llvm::any_of(Lambda.Bodies, [&](const Function *Body) {
                 return assignedVariables(*Body->Body).contains(V);
               }));
}

/// The outermost object of which Place is a part, also through accessors such as `v[k]`.
const Expr &objectAround(const Expr &Place, bool InAccessor = false) {
  if ((Place.Is == Expr::Member && !Place.Selected->IsReference) || Place.Is == Expr::Index ||
      (Place.Is == Expr::Data && Place[0].Ty->isInlineArray()))
    return objectAround(Place[0], InAccessor);
  const Function *F =
      Place.Is == Expr::Call && Place.IsLValue && !InAccessor ? Place.Callee : nullptr;
  const Stmt *Only = F && F->Body && F->Body->Children.size() == 1 ? &F->Body->body() : nullptr;
  if (!Only || Only->Is != Stmt::Return || !Only->Value || F->Parameters.empty() ||
      !F->Parameters[0]->IsReference)
    return Place;
  const Expr &Returned = objectAround(*Only->Value, /*InAccessor=*/true);
  return Returned.Is == Expr::Var && Returned.Named == F->Parameters[0] ? objectAround(Place[0])
                                                                        : Place;
}

/// Whether F may change anything but its own locals, as far as is known of its callees.
bool changesAnything(const Function &F, bool OwnsReferences) {
  const auto IsOthers = [&](const Expr *Root) {
    Root = &objectAround(*Root);
    const Variable *V = Root->Is == Expr::Var ? Root->Named : nullptr;
    if (!V || V->Owner != &F || !V->isAutomatic())
      return true;
    return V->IsReference && !(F.IsConstructor && V->Is == Variable::Self) &&
           !(OwnsReferences && V->Is != Variable::Local && !V->Ty->Const);
  };
  const auto CallChanges = [&](const Expr &E) {
    return E.Callee->ChangesOthers ||
           (E.Callee->Changes &&
            llvm::any_of(llvm::zip(E.Callee->Parameters, E.Operands), [&](const auto &Each) {
              const auto &[Parameter, Argument] = Each;
              return Parameter->IsReference && !Parameter->Ty->Const &&
                     Argument->Is != Expr::Temporary && IsOthers(Argument);
            }));
  };
  bool Changes = false;
  forEachExpr(*F.Body, [&](const Expr &E) {
    Changes |= E.Is == Expr::Assign ? IsOthers(&E[0])
               : E.Is == Expr::Swap ? llvm::any_of(E.Operands, IsOthers)
               : E.Is == Expr::Call
                   ? CallChanges(E)
                   : llvm::is_contained({Expr::Append, Expr::Fill, Expr::Resize, Expr::Free,
                                         Expr::Allocate, Expr::HostCall, Expr::Opaque},
                                        E.Is);
  });
  return Changes;
}

/// A kernel changes such a part through the address of the whole.
bool isInUnnamedPart(const Expr &E) {
  return (E.Is == Expr::Member && E.Selected->Name.empty()) ||
         (llvm::is_contained({Expr::Member, Expr::Deref, Expr::Address}, E.Is) &&
          isInUnnamedPart(E[0]));
}

class EscapeFinder {
public:
  /// Returns whether anything new escaped.
  bool scan(const Function &F) {
    Changed = false;
    forEachStmt(*F.Body, [&](const Stmt &S) {
      const bool Binds =
          (S.Declared && S.Declared->IsReference) || (S.Is == Stmt::Return && F.ReturnsReference);
      // Whether a getter's member escapes is up to its callers.
      if (S.Value)
        visit(S.Value == returnedMember(F) ? (*S.Value)[0] : *S.Value, Binds);
      if (S.Step)
        visit(*S.Step, false);
    });
    return Changed;
  }

private:
  /// Kept says that the address of the lvalue E outlives the expression around it.
  void visit(const Expr &E, bool Kept) {
    if (E.Is == Expr::Var && Kept && !llvm::is_contained(E.Named->Escapes, E.Where.Begin)) {
      E.Named->Escapes.push_back(E.Where.Begin);
      Changed = true;
    }
    if (const Expr *Member = E.Is == Expr::Call ? returnedMember(*E.Callee) : &E;
        Member && Member->Is == Expr::Member && Kept)
      Member->Selected->Escapes = true;
    for (size_t I = 0; I < E.Operands.size(); ++I)
      visit(E[I], keeps(E, I, Kept));
  }

  static bool keeps(const Expr &E, size_t I, bool Kept) {
    switch (E.Is) {
    case Expr::Address:
    case Expr::Aggregate:
    case Expr::Opaque:
      return true;
    case Expr::Closure:
      return writesCapture(E, I);
    case Expr::Data:
      return E[0].Ty->isInlineArray();
    case Expr::Assign:
      return Kept || (I == 0 && isInUnnamedPart(E[0]));
    case Expr::Member:
    case Expr::Select:
    case Expr::Binary:
      return Kept;
    case Expr::Call: {
      // A callee may also know a global or a field by its own name.
      const Variable *Root = rootVariable(E[I]);
      const Variable &Parameter = *E.Callee->Parameters[I];
      return Parameter.IsReference && (!Parameter.Escapes.empty() || !Root ||
                                       !Root->isAutomatic() || E[I].Is == Expr::Member);
    }
    default:
      return false;
    }
  }

  bool Changed = false;
};

class AssignmentFinder {
public:
  void scan(const Stmt &Outer) {
    forEachStmt(Outer, [&](const Stmt &S) {
      if (S.Declared && S.Declared->IsReference && S.Value && !S.Declared->Ty->Const)
        add(*S.Value);
    });
    forEachExpr(Outer, [&](const Expr &E) { check(E); });
  }

  void check(const Expr &E) {
    if (E.Is == Expr::Assign ||
        ((E.Is == Expr::Address || (E.Is == Expr::Data && E[0].Ty->isInlineArray())) &&
         !E[0].Ty->Const))
      add(E[0]);
    for (size_t I = 0; I < E.Operands.size(); ++I)
      if (E.Is == Expr::Swap || E.Is == Expr::Opaque ||
          ((E.Is == Expr::Append || E.Is == Expr::Resize) && I == 0) ||
          (E.Is == Expr::Closure && writesCapture(E, I)) ||
          (E.Is == Expr::Call && assignsParameter(*E.Callee, I)))
        add(E[I]);
  }

  VariableSet Assigned;

private:
  void add(const Expr &Target) {
    if (const Variable *V = rootVariable(Target))
      Assigned.insert(V);
    else if (Target.IsLValue && (Target.Is == Expr::Select || Target.Is == Expr::Call ||
                                 Target.Is == Expr::Binary || Target.Is == Expr::Member))
      for (const Expr *Operand : Target.Operands)
        if (Operand->IsLValue && (Target.Is != Expr::Member || !Target.Selected->IsReference))
          add(*Operand);
  }

  static bool assignsParameter(const Function &F, size_t I) {
    const Variable &Parameter = *F.Parameters[I];
    return Parameter.IsReference && !Parameter.Ty->Const &&
           (Parameter.Assigned || !Parameter.Escapes.empty());
  }
};

} // namespace

void findEscapes(Program &Prog) {
  for (Variable &V : Prog.Variables)
    if (V.HasExternalLinkage && !Prog.Closed && !V.Ty->Const)
      V.Escapes.push_back(Nowhere);
  EscapeFinder Finder;
  VariableSet Assigned;
  for (bool Changed = true; std::exchange(Changed, false);) {
    for (Function &F : Prog.Functions) {
      if (!F.Body)
        continue;
      Changed |= Finder.scan(F);
      Assigned.insert_range(assignedVariables(*F.Body));
      Changed |= changesAnything(F, /*OwnsReferences=*/false) && !std::exchange(F.Changes, true);
      Changed |=
          changesAnything(F, /*OwnsReferences=*/true) && !std::exchange(F.ChangesOthers, true);
    }
    for (Variable &V : Prog.Variables)
      Changed |= Assigned.contains(&V) && !std::exchange(V.Assigned, true);
  }
}

VariableSet assignedVariables(const Stmt &S) {
  AssignmentFinder Finder;
  Finder.scan(S);
  return Finder.Assigned;
}

VariableSet assignedVariables(const Expr &Outer) {
  AssignmentFinder Finder;
  forEachExpr(Outer, [&](const Expr &E) { Finder.check(E); });
  return Finder.Assigned;
}

} // namespace cuport
