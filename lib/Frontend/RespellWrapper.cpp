// Writes out a call of the user's own loop wrapper, so that its loop meets the lambda that it runs:
//
//   for_range(0, n, [&](int i) { a[i] = 0; });   ->   const auto body = [&](int i) { a[i] = 0; };
//                                                     for (int i = 0; i < n; ++i) body(i);

#include "Frontend/Respell.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cuport {
namespace {

class BodySurvey : public clang::DynamicRecursiveASTVisitor {
public:
  bool VisitStmt(clang::Stmt *S) override {
    Returns += !InLambda && llvm::isa<clang::ReturnStmt>(S);
    HasLoop |= llvm::isa<clang::ForStmt, clang::WhileStmt, clang::CXXForRangeStmt>(S);
    Movable &= !llvm::isa<clang::GotoStmt, clang::LabelStmt, clang::OMPExecutableDirective,
                          clang::PredefinedExpr, clang::CXXTryStmt, clang::SizeOfPackExpr>(S);
    return true;
  }
  bool TraverseLambdaExpr(clang::LambdaExpr *E) override {
    Movable &= !E->isGenericLambda();
    HasLambda = true;
    const llvm::SaveAndRestore Inside(InLambda, true);
    return clang::DynamicRecursiveASTVisitor::TraverseLambdaExpr(E);
  }
  bool VisitVarDecl(clang::VarDecl *D) override {
    Movable &= D->hasLocalStorage() && !llvm::isa<clang::DecompositionDecl>(D);
    if (!D->isImplicit())
      Locals.push_back(D);
    return true;
  }
  bool VisitTypedefNameDecl(clang::TypedefNameDecl * /*D*/) override { return Movable = false; }
  bool VisitTagTypeLoc(clang::TagTypeLoc T) override { return Others.push_back(T.getDecl()), true; }
  bool VisitTypedefTypeLoc(clang::TypedefTypeLoc T) override {
    return Others.push_back(T.getDecl()), true;
  }
  bool VisitTemplateSpecializationTypeLoc(clang::TemplateSpecializationTypeLoc T) override {
    return Others.push_back(T.getTypePtr()->getTemplateName().getAsTemplateDecl()), true;
  }
  bool VisitImplicitCastExpr(clang::ImplicitCastExpr *E) override {
    if (const auto *Named = llvm::dyn_cast<clang::DeclRefExpr>(E->getSubExpr());
        Named && E->getCastKind() == clang::CK_LValueToRValue)
      --OtherUses[Named->getDecl()];
    return true;
  }
  bool VisitDeclRefExpr(clang::DeclRefExpr *E) override {
    ++OtherUses[E->getDecl()];
    const auto *V = llvm::dyn_cast<clang::VarDecl>(E->getDecl());
    if (V && !V->hasLocalStorage() && !E->hasQualifier())
      Globals.push_back(V);
    if (!V)
      Others.push_back(E->getDecl());
    return true;
  }

  std::vector<const clang::VarDecl *> Locals;
  /// The functions, enumerators, types and templates that it names.
  std::vector<const clang::NamedDecl *> Others;
  /// How often each variable is named other than to read its value.
  llvm::DenseMap<const clang::Decl *, int> OtherUses;
  unsigned Returns = 0;
  /// The globals that it names without a qualifier.
  std::vector<const clang::VarDecl *> Globals;
  bool HasLoop = false, HasLambda = false, Movable = true, InLambda = false;
};

bool isClosure(clang::QualType T) {
  const clang::CXXRecordDecl *D = T.getNonReferenceType()->getAsCXXRecordDecl();
  return D && D->isLambda();
}

/// The function or lambda that Argument is, if the function pointer or std::function Parameter
/// calls it with no conversion; otherwise null.
const clang::Expr *callbackOf(const Lowering &Lower, const clang::ParmVarDecl &Parameter,
                              const clang::Expr &Argument) {
  const clang::QualType T = Parameter.getType().getNonReferenceType();
  const clang::CXXRecordDecl *Class = T->getAsCXXRecordDecl();
  const clang::QualType Wanted =
      Class && Class->isInStdNamespace() && Class->getName() == "function" ? elementOf(T)
      : T->isPointerType()                                                 ? T->getPointeeType()
                                                                           : T;
  const clang::Expr *Bare = Argument.IgnoreUnlessSpelledInSource();
  const auto *Named = llvm::dyn_cast<clang::DeclRefExpr>(Bare);
  const auto *Given = Named ? llvm::dyn_cast<clang::FunctionDecl>(Named->getDecl()) : nullptr;
  if (Given &&
      (Lower.isLibrary(Given) || Named->hadMultipleCandidates() || Given->getPrimaryTemplate()))
    return nullptr;
  if (isClosure(Bare->getType()) && (Named || asLambda(Bare)))
    Given = Bare->getType()->getAsCXXRecordDecl()->getLambdaCallOperator();
  const auto *Signature = Wanted->getAs<clang::FunctionProtoType>();
  if (!Given || !Signature || Given->isTemplated() || Given->isVariadic())
    return nullptr;
  const auto Same = [](clang::QualType A, clang::QualType B) {
    return A.getCanonicalType() == B.getCanonicalType();
  };
  return Same(Signature->getReturnType(), Given->getReturnType()) &&
                 llvm::equal(Signature->param_types(),
                             Given->getType()->castAs<clang::FunctionProtoType>()->param_types(),
                             Same)
             ? Bare
             : nullptr;
}

/// Whether S has a loop with no other inside, in which Parameter is named.
bool namesInInnermostLoop(const clang::Stmt *S, const clang::ParmVarDecl &Parameter) {
  if (!S)
    return false;
  if (llvm::any_of(S->children(), [&](const clang::Stmt *Child) {
        return namesInInnermostLoop(Child, Parameter);
      }))
    return true;
  if (!llvm::isa<clang::ForStmt, clang::WhileStmt, clang::CXXForRangeStmt>(S))
    return false;
  BodySurvey Inside;
  for (const clang::Stmt *Child : S->children())
    Inside.TraverseStmt(const_cast<clang::Stmt *>(Child));
  return !Inside.HasLoop && Inside.OtherUses.contains(&Parameter);
}

void bindParameter(Expansion &Out, const clang::ParmVarDecl &Parameter, const clang::Expr &Argument,
                   bool OnlyRead, Expansion::Names &Renamed) {
  const clang::Expr *Bare = Argument.IgnoreParenImpCasts();
  const clang::QualType T = Parameter.getType();
  const auto *Named = llvm::dyn_cast<clang::DeclRefExpr>(Bare);
  const bool SameType =
      clang::ASTContext::hasSameUnqualifiedType(T.getNonReferenceType(), Bare->getType());
  if (isClosure(T)) {
    Renamed[&Parameter] = Out.callable(&Argument, Parameter.getNameAsString());
  } else if (const clang::Expr *Callback = callbackOf(Out.Lower, Parameter, Argument)) {
    Renamed[&Parameter] = Out.callable(Callback, Parameter.getNameAsString());
  } else if (SameType &&
             (T->isReferenceType()
                  ? Named != nullptr
                  : OnlyRead && (llvm::isa<clang::IntegerLiteral>(Bare) ||
                                 (Named && Named->getDecl()->getType().isConstQualified())))) {
    Renamed[&Parameter] = Out.copy(&Argument);
  } else {
    const std::string Name = Out.fresh(Parameter.getNameAsString());
    const Type &Own = *Out.Lower.type(T);
    Out.Valid &= !Own.HasDestructor || T->isReferenceType();
    Out.Statements.push_back(std::string(OnlyRead && Own.isNumber() && !Own.Const ? "const " : "") +
                             declare(Own, (T->isReferenceType() ? "& " : "") + Name) + " = " +
                             Out.copy(&Argument) + ";");
    Renamed[&Parameter] = Name;
  }
}

void bindTemplateArguments(Expansion &Out, const clang::FunctionDecl &Callee,
                           Expansion::Names &Renamed) {
  const auto &Arguments = Callee.getTemplateSpecializationArgs()->asArray();
  for (const clang::RedeclarableTemplateDecl *Template : Callee.getPrimaryTemplate()->redecls()) {
    for (const auto &[Parameter, Argument] :
         llvm::zip(*Template->getTemplateParameters(), Arguments)) {
      if (Argument.getKind() == clang::TemplateArgument::Type)
        Renamed[Parameter] = declare(*Out.Lower.type(Argument.getAsType()), "");
      else if (Argument.getKind() == clang::TemplateArgument::Integral)
        Renamed[Parameter] = declare(*Out.Lower.type(Argument.getIntegralType()), "") + "(" +
                             llvm::toString(Argument.getAsIntegral(), 10) + ")";
      else
        Out.Valid = false;
    }
  }
}

/// Names the object of a member function, as const if that function is.
void bindObject(Expansion &Out, const clang::CXXMethodDecl &Method, Expansion::Names &Renamed) {
  const auto *Call = llvm::dyn_cast<clang::CXXMemberCallExpr>(&Out.Call);
  const clang::Expr *Object =
      Call ? Call->getImplicitObjectArgument()->IgnoreParenImpCasts() : nullptr;
  const bool IsPointer = Object && Object->getType()->isPointerType();
  const clang::QualType T = !Object     ? clang::QualType()
                            : IsPointer ? Object->getType()->getPointeeType()
                                        : Object->getType();
  // A derived class may hide the members that the body names.
  Out.Valid &= Object && (IsPointer || Object->isLValue()) && !Method.isVirtual() &&
               T->getAsCXXRecordDecl() == Method.getParent() &&
               !Method.getParent()->getTemplateInstantiationPattern();
  if (!Out.Valid)
    return;
  const bool IsThis = llvm::isa<clang::CXXThisExpr>(Object);
  const Draft Written = IsThis      ? "(*this)"
                        : IsPointer ? "(*" + Out.operand(Object) + ")"
                                    : Out.operand(Object);
  if ((IsThis || (!IsPointer && llvm::isa<clang::DeclRefExpr>(Object))) &&
      T.isConstQualified() == Method.isConst()) {
    Renamed[Out.self()] = Written;
    return;
  }
  const std::string Name = Out.fresh("object");
  Out.Statements.push_back((Method.isConst() ? "const auto& " : "auto& ") + Name + " = " + Written +
                           ";");
  Renamed[Out.self()] = Name;
}

/// The call may stand in another namespace or class than the wrapper, or among names that hide its.
void qualifyNames(Expansion &Out, const BodySurvey &Survey, Expansion::Names &Renamed) {
  const Program &Prog = Out.Lower.Prog;
  for (const clang::NamedDecl *D : Survey.Others) {
    if (!D || !D->getIdentifier())
      continue;
    const clang::DeclContext &Scope = *D->getDeclContext()->getRedeclContext();
    if (Out.Lower.isLibrary(D)) {
      Out.Valid &=
          !Scope.isTranslationUnit() || llvm::none_of(Prog.Functions, [&](const Function &F) {
            return F.Body && F.Name == D->getName();
          });
    } else if (Scope.isFileContext() || (D->isCXXClassMember() && !D->isCXXInstanceMember())) {
      clang::PrintingPolicy Policy = Out.Lower.Context.getPrintingPolicy();
      Policy.SuppressUnwrittenScope = true;
      std::string Name;
      llvm::raw_string_ostream Text(Name);
      D->printQualifiedName(Text, Policy);
      Renamed[D] = Name == D->getName() ? "::" + Name : Name;
    }
  }
}

/// Whether a macro in Body may mean something else at Call.
bool macrosChange(const Program &Prog, const Span &Body, const Span &Call) {
  return llvm::any_of(Prog.Facts.Directives, [&](const Directive &Each) {
    if (Each.Offset < std::min(Body.Begin, Call.Begin) ||
        Each.Offset > std::max(Body.End, Call.End))
      return false;
    const llvm::StringRef Rest =
        llvm::StringRef(Prog.Text).substr(Each.Offset).split("define").second.ltrim();
    return Each.Name == "undef" ||
           (Each.Name == "define" &&
            llvm::StringRef(Prog.text(Body)).contains(Rest.take_until([](char C) {
              return C == '(' || llvm::isSpace(C);
            })));
  });
}

/// Adds the loop of S, and returns its value, if S is the call of an algorithm.
std::optional<Draft> addAlgorithm(Expansion &Out, const clang::Stmt *S,
                                  const Expansion::Names &Renamed) {
  const auto *E = llvm::dyn_cast<clang::Expr>(S);
  const auto *Call = E ? llvm::dyn_cast<clang::CallExpr>(E->IgnoreImplicit()) : nullptr;
  if (!Call || !Call->getDirectCallee())
    return std::nullopt;
  Expansion Inner = Out.nested(*Call, Renamed);
  expandAlgorithm(Inner);
  if (!Inner.Valid || Inner.Statements.empty())
    return std::nullopt;
  Inner.adoptPieces();
  llvm::append_range(Out.Statements, Inner.Statements);
  return Inner.Value;
}

} // namespace

void expandWrapper(Expansion &Out) {
  const clang::FunctionDecl *Callee = Out.Call.getDirectCallee()->getDefinition();
  const auto IsCalled = [&](const auto &Each) {
    const auto &[Parameter, Argument] = Each;
    return isClosure(Parameter->getType())
               ? Callee->getPrimaryTemplate() != nullptr
               : callbackOf(Out.Lower, *Parameter, *Argument) &&
                     namesInInnermostLoop(Callee->getBody(), *Parameter);
  };
  if (!Callee || !hasFinalBody(*Callee) || Callee->getNumParams() != Out.Call.getNumArgs() ||
      llvm::none_of(llvm::zip(Callee->parameters(), Out.Call.arguments()), IsCalled))
    return;
  const auto *Body = llvm::dyn_cast<clang::CompoundStmt>(Callee->getBody());
  BodySurvey Survey;
  Survey.TraverseStmt(Callee->getBody());
  const auto *Return =
      Body ? llvm::dyn_cast_or_null<clang::ReturnStmt>(Body->body_back()) : nullptr;
  if (!Body || !Survey.Movable || Survey.Returns != (Return ? 1 : 0) ||
      Callee->getReturnType()->isReferenceType())
    return;

  Expansion::Names Renamed;
  if (const auto *Method = llvm::dyn_cast<clang::CXXMethodDecl>(Callee)) {
    // A lambda in the body would capture the caller's object.
    if (Survey.HasLambda)
      return;
    bindObject(Out, *Method, Renamed);
  }
  if (Callee->getPrimaryTemplate())
    bindTemplateArguments(Out, *Callee, Renamed);
  qualifyNames(Out, Survey, Renamed);
  Out.Valid &= !macrosChange(Out.Lower.Prog, Out.Lower.span(Body->getSourceRange()),
                             Out.Lower.span(Out.Call.getSourceRange()));
  // A global may be hidden where the call is.
  for (const clang::VarDecl *Global : Survey.Globals) {
    const Variable &V = *Out.Lower.variable(Global);
    Out.Valid &= V.VisibleFrom != Nowhere;
    if (V.IsQualified ||
        llvm::any_of(Out.Lower.Prog.Variables,
                     [&](const Variable &Other) { return &Other != &V && Other.Name == V.Name; }) ||
        llvm::any_of(Out.Lower.Prog.Fields,
                     [&](const Field &Other) { return Other.Name == V.Name; }))
      Renamed[Global] = V.QualifiedName;
  }
  for (const auto &[Parameter, Argument] : llvm::zip(Callee->parameters(), Out.Call.arguments()))
    bindParameter(Out, *Parameter, *Argument, Survey.OtherUses[Parameter] == 0, Renamed);
  for (const clang::VarDecl *Local : Survey.Locals) {
    const bool AtTop = llvm::any_of(Body->body(), [&](const clang::Stmt *S) {
      return llvm::isa<clang::DeclStmt>(S) &&
             llvm::is_contained(llvm::cast<clang::DeclStmt>(S)->decls(), Local);
    });
    const bool Hides = llvm::any_of(llvm::make_second_range(Renamed), [&](const Draft &Other) {
      return Other.Pieces.size() == 1 && Other.Pieces[0].Text == Local->getName();
    });
    Out.Valid &= !AtTop || !Local->getType().isDestructedType() ||
                 Out.Lower.type(Local->getType())->endsQuietly();
    Renamed[Local] =
        AtTop || Hides ? Out.fresh(Local->getNameAsString()) : Local->getNameAsString();
  }
  for (const clang::Stmt *S : Body->body()) {
    if (addAlgorithm(Out, S, Renamed))
      Survey.HasLoop = true;
    else if (S != Return)
      Out.Statements.push_back(Out.statement(S, Renamed));
  }
  const clang::Expr *Value = Return ? Return->getRetValue() : nullptr;
  const std::optional<Draft> Folded = Value ? addAlgorithm(Out, Value, Renamed) : std::nullopt;
  Out.Valid &= Folded ? !Folded->empty() : Survey.HasLoop && (!Value || isRepeatable(Value));
  if (!Value)
    return;
  const bool Converts = !clang::ASTContext::hasSameUnqualifiedType(
      Value->IgnoreImpCasts()->getType(), Callee->getReturnType());
  Out.Value = Folded ? *Folded : Converts ? Out.copy(Value, Renamed) : Out.operand(Value, Renamed);
  if (Converts)
    Out.Value = "static_cast<" + declare(*Out.Lower.type(Callee->getReturnType()), "") + ">(" +
                Out.Value + ")";
  const auto *Named = llvm::dyn_cast<clang::DeclRefExpr>(Value->IgnoreUnlessSpelledInSource());
  if (Named && !Converts && Named->getDecl()->getType().isDestructedType() &&
      llvm::is_contained(Survey.Locals, Named->getDecl()))
    Out.Value = "std::move(" + Out.Value + ")";
}

} // namespace cuport
