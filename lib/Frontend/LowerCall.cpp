// Lowers calls of the user's functions, constructors and lambdas.

#include "Frontend/Lowering.h"

namespace cuport {

Expr *Lowering::opaqueCall(const clang::Expr *E, const clang::FunctionDecl *Callee) {
  std::string Name = Callee->getNameAsString();
  const auto *Method = llvm::dyn_cast<clang::CXXMethodDecl>(Callee);
  if (Method)
    Name = Method->getParent()->getNameAsString() + "::" + Name;
  // An operator's operand, or the object that an algorithm is, says more than the callee's name.
  if (const auto *Operator = llvm::dyn_cast<clang::CXXOperatorCallExpr>(E);
      Operator && isLibrary(Callee)) {
    const clang::Expr *First = Operator->getArg(0)->IgnoreImpCasts();
    const auto *Object = llvm::dyn_cast<clang::DeclRefExpr>(First);
    const clang::CXXRecordDecl *Class = First->getType()->getAsCXXRecordDecl();
    if (Object && isLibrary(Object->getDecl()) && Operator->getOperator() == clang::OO_Call)
      Name = "ranges::" + Object->getDecl()->getNameAsString();
    else if (!Method && Class)
      Name = Class->getNameAsString() + "::" + Name;
  }
  const std::optional<Operands> Contained = containedOperands(E, Callee);
  Expr *Result = Contained ? make(Expr::Opaque, E, *Contained) : opaque(E, "");
  Result->Name = Name == "__assert_fail" ? "assert" : Name;
  Result->KeepsToOperands = Contained.has_value();
  Result->IsCall = true;
  Result->OfLibrary = isLibrary(Callee);
  const auto *Call = llvm::dyn_cast<clang::CallExpr>(E);
  Result->IsPlainCall =
      Call && !Method && !isLibrary(Callee) && !Callee->isVariadic() &&
      !Callee->getPrimaryTemplate() &&
      Callee->getDeclContext()
          ->getRedeclContext()
          ->lookup(Callee->getDeclName())
          .isSingleResult() &&
      writtenArguments({Call->getArgs(), Call->getNumArgs()}).size() == Call->getNumArgs() &&
      llvm::all_of(
          Callee->parameters(),
          [](const clang::ParmVarDecl *Each) { return Each->getType()->isScalarType(); }) &&
      (Callee->getReturnType()->isVoidType() || Callee->getReturnType()->isArithmeticType());
  const auto *Constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(Callee);
  const bool IsFlat = Result->Ty->isFlatVector();
  if (IsFlat && Constructor && Constructor->isMoveConstructor() && Result->Operands.size() == 1) {
    Result->Hands = Expr::Moved;
  } else if (Result->Ty->From == Type::Vector && Method && Method->isMoveAssignmentOperator() &&
             llvm::isa<clang::CXXOperatorCallExpr>(E) && Result->Operands.size() == 3) {
    Result->Hands = IsFlat ? Expr::MoveAssigned : Expr::NoHandover;
    Result->Operands.erase(Result->Operands.begin());
    ownAssignment(*Result, Call);
  }
  return Result;
}

const Expr *Lowering::construct(const clang::CXXConstructExpr *E) {
  const clang::CXXConstructorDecl *Constructor = E->getConstructor();
  if (Constructor->isTrivial())
    return E->getNumArgs() ? value(E->getArg(0)) : make(Expr::Aggregate, E);
  if (const Expr *Known = isLibrary(Constructor) ? libraryConstruct(E) : nullptr)
    return Known;
  if (const Expr *Time = clockCall(E, Constructor, {E->getArgs(), E->getNumArgs()}))
    return Time;
  if (isLibrary(Constructor) || !hasFinalBody(*Constructor) || Constructor->isVariadic()) {
    Expr *Unknown = opaqueCall(E, Constructor);
    ownConstruction(*Unknown, E);
    return Unknown;
  }
  Expr *Result = make(Expr::Call, E);
  Expr *Object = derive(Expr::Temporary, Result->Ty, Result, {make(Expr::Aggregate, E)});
  Object->Named = Result->Ty->OwnsVectors ? temporaryFor(*Result) : nullptr;
  Result->Operands = {Object};
  for (const clang::Expr *Argument : E->arguments())
    Result->Operands.push_back(expr(Argument));
  Result->Callee = function(Constructor);
  Result->FixedArguments = true;
  ownConstruction(*Result, E);
  return Result;
}

const Expr *Lowering::call(const clang::CallExpr *E) {
  const clang::FunctionDecl *Callee = E->getDirectCallee();
  if (!Callee)
    return opaque(E, "a call through a pointer");
  const auto *Method = llvm::dyn_cast<clang::CXXMethodDecl>(Callee);
  const auto *MemberCall = llvm::dyn_cast<clang::CXXMemberCallExpr>(E);
  if (Method && Method->isTrivial() && !MemberCall && E->getNumArgs() == 2)
    return make(Expr::Assign, E, {lvalue(E->getArg(0)), value(E->getArg(1))});
  if (const Expr *Known = systemCall(E, Callee))
    return Known;
  if (isLibrary(Callee)) {
    const Expr *Known = libraryCall(E, Callee);
    return Known ? Known : opaqueCall(E, Callee);
  }
  if (Method && Method->getParent()->isLambda() &&
      Method->getOverloadedOperator() != clang::OO_Call)
    return opaque(E, "a lambda as a function pointer");
  const auto *Named = llvm::dyn_cast<clang::MemberExpr>(E->getCallee()->IgnoreParens());
  if (Method && Method->isVirtual() && !(Named && Named->hasQualifier()))
    return opaque(E, "the virtual call of '" + Method->getNameAsString() + "'");
  if (!hasFinalBody(*Callee) || Callee->isVariadic() ||
      llvm::isa<clang::CXXDestructorDecl>(Callee) ||
      (Method && Method->isStatic() &&
       !llvm::isa<clang::DeclRefExpr>(E->getCallee()->IgnoreImpCasts())))
    return opaqueCall(E, Callee);

  Expr *Result = make(Expr::Call, E);
  Result->Callee = function(Callee);
  Result->FixedArguments = !Result->Where.Exact || llvm::isa<clang::CXXOperatorCallExpr>(E);
  for (const clang::Expr *Argument : E->arguments()) {
    const auto *Default = llvm::dyn_cast<clang::CXXDefaultArgExpr>(Argument);
    clang::Expr::EvalResult Known;
    if (Default && Default->getType()->isBuiltinType() && Default->EvaluateAsInt(Known, Context))
      Result->Defaults += ", " + llvm::toString(Known.Val.getInt(), 10);
    else if (Default && llvm::isa<clang::FloatingLiteral>(Default->getExpr()->IgnoreImpCasts()) &&
             Default->getExpr()->getBeginLoc().isFileID())
      Result->Defaults += ", " + Prog.quote(span(Default->getExpr()->getSourceRange()));
    else
      Result->FixedArguments |= Default != nullptr;
  }
  Result->FixedArguments |= E->getNumArgs() > 0 && E->getArg(0)->isDefaultArgument();
  if (MemberCall) {
    const clang::Expr *Object = MemberCall->getImplicitObjectArgument();
    Result->Operands = {Object->getType()->isPointerType() ? deref(value(Object), Object)
                                                           : lvalue(Object)};
  }
  if (Result->Operands.size() + E->getNumArgs() != Result->Callee->Parameters.size())
    return opaqueCall(E, Callee);
  for (const clang::Expr *Argument : E->arguments())
    Result->Operands.push_back(Result->Callee->Parameters[Result->Operands.size()]->IsReference
                                   ? lvalue(Argument)
                                   : value(Argument));
  ownAssignment(*Result, E);
  return Result;
}

const Expr *Lowering::closure(const clang::LambdaExpr *E) {
  Expr *Result = make(Expr::Closure, E);
  const clang::FunctionTemplateDecl *Generic = E->getDependentCallOperator();
  if (!Generic)
    Result->Bodies = {function(E->getCallOperator())};
  else
    for (const clang::FunctionDecl *Instance : Generic->specializations())
      if (Instance->hasBody())
        Result->Bodies.push_back(function(Instance));
  // A body is read as if it named the variables themselves, which a changed copy would not do.
  Result->HostOnly = E->isMutable();
  for (const auto &[Capture, Init] : llvm::zip(E->captures(), E->capture_inits())) {
    const bool Initialises = E->isInitCapture(&Capture);
    if (!Init || Capture.getCaptureKind() == clang::LCK_This) {
      Result->CapturesThis |= Init != nullptr;
      continue;
    }
    const clang::Expr *Source =
        Initialises ? llvm::cast<clang::VarDecl>(Capture.getCapturedVar())->getInit() : Init;
    Result->HostOnly |= !Capture.capturesVariable();
    Result->Operands.push_back(Capture.getCaptureKind() == clang::LCK_ByRef ? lvalue(Source)
                                                                            : value(Source));
    Result->Captures.push_back(Initialises ? variable(Capture.getCapturedVar()) : nullptr);
  }
  return Result;
}

/// In a lambda, `this` is that of the function around it.
const Expr *Lowering::self(const clang::CXXThisExpr *E) {
  const Function &Member = Current->outermost();
  if (Member.Parameters.empty() || Member.Parameters[0]->Is != Variable::Self ||
      Member.Parameters[0]->Ty->Bare != type(E->getType()->getPointeeType())->Bare)
    return opaque(E, "this use of 'this'");
  Expr *Result = make(Expr::Address, E);
  Expr *Self = derive(Expr::Var, Member.Parameters[0]->Ty, Result);
  Self->Named = Member.Parameters[0];
  Self->Where.Exact = false;
  Result->Operands = {Self};
  return Result;
}

} // namespace cuport
