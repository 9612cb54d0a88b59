// Gives the edits by which a thread makes, copies, moves and ends the values that own vectors. The
// nodes keep their kinds, which is how host code is judged.

#include "Frontend/Lowering.h"

namespace cuport {
namespace {

void wrap(Expr &E, const Span &Where, const char *Opening) {
  E.HostOnly |= !Where.editable();
  E.DeviceEdits.push_back({Where.Begin, Where.End, Opening, /*Wraps=*/true});
  E.Header = "own";
}

/// Whether the text of E has the type that E ends as, apart from `const`.
bool isSpelledOut(const Lowering &Lower, const clang::Expr *E) {
  return clang::ASTContext::hasSameUnqualifiedType(E->IgnoreUnlessSpelledInSource()->getType(),
                                                   E->getType()) &&
         !Lower.Prog.text(Lower.span(E->getSourceRange())).starts_with('{');
}

/// A value that is `const` from the start could not be moved from.
bool isConstValue(const clang::Expr *E) {
  E = E->IgnoreImplicit()->IgnoreParens();
  if (const auto *Select = llvm::dyn_cast<clang::ConditionalOperator>(E))
    return isConstValue(Select->getTrueExpr()) || isConstValue(Select->getFalseExpr());
  return llvm::isa<clang::CallExpr, clang::ExplicitCastExpr, clang::CXXTemporaryObjectExpr>(E) &&
         E->isPRValue() && E->getType().isConstQualified();
}

} // namespace

Variable *Lowering::temporaryFor(const Expr &Value) {
  return &Prog.Variables.emplace_back(Variable{.Ty = Value.Ty->Bare,
                                               .DeclaredAt = Value.Where.Begin,
                                               .Owner = Current,
                                               .IsAllocation = true});
}

void Lowering::ownConstruction(Expr &Made, const clang::CXXConstructExpr *E) {
  if (!Made.Ty->OwnsVectors)
    return;
  const clang::CXXConstructorDecl *Constructor = E->getConstructor();
  if (!Constructor->isCopyOrMoveConstructor())
    return Made.Is == Expr::Allocate ? makeVector(Made, E) : void();
  const clang::Expr *Source = E->getArg(0);
  Made.Header = "own";
  Made.HostOnly = !isSpelledOut(*this, Source);
  if (Constructor->isCopyConstructor()) {
    Made.Owns = Expr::Copies;
    return wrap(Made, span(Source->getSourceRange()), "cuport::copied(");
  }
  // A variable that is returned has become a reference.
  const bool Returns = llvm::isa<clang::DeclRefExpr>(Source->IgnoreParenImpCasts());
  Made.Owns = Returns ? Expr::Returns : Expr::Takes;
  if (Returns)
    wrap(Made, span(Source->getSourceRange()), "std::move(");
}

void Lowering::ownAssignment(Expr &Made, const clang::CallExpr *E) {
  const auto *Method = llvm::dyn_cast<clang::CXXMethodDecl>(E->getDirectCallee());
  if (!Method || !Made.Ty->OwnsVectors || !llvm::isa<clang::CXXOperatorCallExpr>(E) ||
      Made.Operands.size() != 2 ||
      !(Method->isCopyAssignmentOperator() || Method->isMoveAssignmentOperator()))
    return;
  Made.Owns = Method->isMoveAssignmentOperator() ? Expr::TakesInto : Expr::CopiesInto;
  wrap(Made, span(E->getArg(0)->getSourceRange()), "cuport::replacing(");
  Made.HostOnly |= !isSpelledOut(*this, E->getArg(0));
  if (Made.Owns == Expr::CopiesInto) {
    wrap(Made, span(E->getArg(1)->getSourceRange()), "cuport::copied(");
    Made.HostOnly |= !isSpelledOut(*this, E->getArg(1));
  } else if (Made[1].Is == Expr::Temporary) {
    // The assignment empties it.
    Expr &Emptied = Prog.Exprs.emplace_back(Made[1]);
    Emptied.DeviceEdits.clear();
    Emptied.HostOnly = false;
    Made.Operands[1] = &Emptied;
  }
}

void Lowering::ownTemporary(Expr &Held, const clang::MaterializeTemporaryExpr *E) {
  if (!Held.Ty->OwnsVectors)
    return;
  Held.Named = temporaryFor(Held);
  // A vector that is made in place has its owner.
  const Expr *Value = &Held[0];
  while (Value->Owns == Expr::Holds)
    Value = Value->Operands[0];
  if (Value->Is == Expr::Allocate && !Value->Owns)
    return;
  wrap(Held, Held.Where, "CUPORT_OWN(");
  Held.HostOnly |= !isSpelledOut(*this, E) || isConstValue(E);
}

const Expr *Lowering::ownVariable(const clang::DeclStmt *S, const clang::VarDecl *D) {
  const clang::Expr *Init = D->getInit();
  Expr &Value = Prog.Exprs.emplace_back(*value(Init));
  const Span Name = span(D->getLocation()), Given = span(Init->getSourceRange()),
             Whole = span(
                 {D == *S->decl_begin() ? S->getBeginLoc() : D->getLocation(), D->getEndLoc()});
  const bool HasParts = llvm::isa<clang::DecompositionDecl>(D);
  const std::string Head = referenceHead(S, D);
  Value.Header = "own";
  Value.HostOnly |= !Whole.editable() || !Name.editable() || Head.empty() || isConstValue(Init);
  if (Value.HostOnly)
    return &Value;
  const bool IsAssigned = D->getInitStyle() == clang::VarDecl::CInit;
  if (IsAssigned && isSpelledOut(*this, Init)) {
    Value.DeviceEdits.insert(Value.DeviceEdits.begin(),
                             {{Whole.Begin, Name.Begin + 1, Head + Prog.Text[Name.Begin]},
                              {Given.Begin, Whole.End, "CUPORT_OWN(",
                               /*Wraps=*/true}});
    return &Value;
  }
  // `T x(a)` becomes `T(a)`, and `T x = {a}` becomes `T{a}`.
  const std::string Class = vectorName(D->getTypeSourceInfo()->getTypeLoc(), *Value.Ty);
  const unsigned Rest = IsAssigned ? Given.Begin : Name.End;
  Value.HostOnly = Class.empty() || Class.starts_with("struct ") || HasParts ||

                   (IsAssigned && Prog.Text[Rest] != '{');
  Value.DeviceEdits.push_back(
      {Whole.Begin, Rest,
       Head + D->getNameAsString() + " = CUPORT_OWN(" + Class + (Rest == Whole.End ? "())" : "")});
  if (Rest != Whole.End)
    Value.DeviceEdits.push_back({Whole.End, Whole.End, ")"});
  return &Value;
}

} // namespace cuport
