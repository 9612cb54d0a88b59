// Lowers positions, variables and the signatures of functions.

#include "Frontend/Lowering.h"

#include <charconv>

namespace cuport {
namespace {

/// The declaration at namespace scope that is D or holds it.
const clang::Decl *topLevel(const clang::Decl *D) {
  while (!D->getLexicalDeclContext()->isFileContext())
    D = clang::Decl::castFromDeclContext(D->getLexicalDeclContext());
  return D;
}

/// The class, not a template, inside which D is defined, if D has no `this`.
const clang::CXXRecordDecl *homeOf(const clang::FunctionDecl *D) {
  const auto *Class = llvm::dyn_cast<clang::CXXRecordDecl>(D->getLexicalDeclContext());
  return Class && Class->getIdentifier() && !D->isCXXInstanceMember() && !Class->isTemplated() &&
                 !llvm::isa<clang::ClassTemplateSpecializationDecl>(Class)
             ? Class
             : nullptr;
}

std::string literalValue(const clang::VarDecl &D, const clang::ASTContext &Context) {
  const clang::VarDecl *Definition = nullptr;
  const clang::Expr *Init = D.getAnyInitializer(Definition);
  const clang::QualType T = D.getType();
  if (!Init || llvm::isa<clang::ParmVarDecl>(D) || Init->isValueDependent() ||
      !T.isConstQualified() || T.isVolatileQualified() || T->isDependentType())
    return "";
  clang::APValue Value;
  if (!(T->isArithmeticType() || T->isEnumeralType()) ||
      !Init->isCXX11ConstantExpr(Context, &Value))
    return "";
  if (Value.isInt())
    return llvm::toString(Value.getInt(), 10);
  if (!Value.isFloat() || Context.getTypeSize(T) > 64 || !Value.getFloat().isFinite())
    return "";
  char Digits[32];
  return {Digits, std::to_chars(Digits, std::end(Digits), Value.getFloat().convertToDouble()).ptr};
}

/// Adds the integers in Value. False if it holds anything else.
bool collectIntegers(const clang::APValue &Value, std::vector<int64_t> &Found) {
  if (Value.isInt() && Value.getInt().isRepresentableByInt64()) {
    Found.push_back(Value.getInt().getExtValue());
    return true;
  }
  if (Value.isStruct())
    return Value.getStructNumBases() == 0 &&
           llvm::all_of(llvm::seq(Value.getStructNumFields()), [&](unsigned I) {
             return collectIntegers(Value.getStructField(I), Found);
           });
  return Value.isArray() &&
         (!Value.hasArrayFiller() || collectIntegers(Value.getArrayFiller(), Found)) &&
         llvm::all_of(llvm::seq(Value.getArrayInitializedElts()), [&](unsigned I) {
           return collectIntegers(Value.getArrayInitializedElt(I), Found);
         });
}

std::optional<std::pair<int64_t, int64_t>> valueRange(const clang::VarDecl &D,
                                                      const clang::ASTContext &Context) {
  const clang::Expr *Init = D.getAnyInitializer();
  clang::APValue Value;
  std::vector<int64_t> All;
  if (!Init || Init->isValueDependent() || !Init->isCXX11ConstantExpr(Context, &Value) ||
      !collectIntegers(Value, All) || All.empty())
    return std::nullopt;
  const auto [Least, Most] = std::ranges::minmax(All);
  if (!llvm::isInt<32>(Least) || !llvm::isInt<32>(Most))
    return std::nullopt;
  return std::pair(Least, Most);
}

/// Where D says `const`, if it could as well say `constexpr`.
unsigned promotableConst(const Lowering &Lower, const clang::VarDecl &D) {
  unsigned At = D.getBeginLoc().isFileID() ? Lower.offset(D.getBeginLoc()) : Nowhere;
  const auto *Next = llvm::dyn_cast_or_null<clang::VarDecl>(D.getNextDeclInContext());
  if (At == Nowhere || D.isConstexpr() || D.isExternallyVisible() || !D.hasInit() ||
      !D.isFileVarDecl() || D.isStaticDataMember() || !D.isFirstDecl() ||
      D.getInit()->isValueDependent() || !D.getInit()->isCXX11ConstantExpr(Lower.Context) ||
      (Next && Next->getBeginLoc() == D.getBeginLoc()))
    return Nowhere;
  llvm::StringRef Head = Lower.Prog.text(At, Lower.offset(D.getLocation()));
  At += Head.consume_front("static ") ? llvm::StringRef("static ").size() : 0;
  return Head.starts_with("const ") && !Head.contains(',') && !Head.contains('*') ? At : Nowhere;
}

} // namespace

unsigned Lowering::offset(clang::SourceLocation L) const {
  return L.isInvalid() ? Nowhere : fileOffset(Sources.getExpansionLoc(L));
}

unsigned Lowering::fileOffset(clang::SourceLocation L) const {
  L = Sources.getFileLoc(L);
  return L.isValid() && Sources.isWrittenInMainFile(L) ? Sources.getFileOffset(L) : Nowhere;
}

Span Lowering::span(clang::SourceRange R) const {
  if (offset(R.getBegin()) == Nowhere || offset(R.getEnd()) == Nowhere)
    return {};
  const auto Resolve = [&](clang::CharSourceRange Range) {
    return clang::Lexer::makeFileCharRange(Range, Sources, Context.getLangOpts());
  };
  const clang::CharSourceRange Whole = Resolve(Sources.getExpansionRange(R));
  const clang::CharSourceRange Own = Resolve(clang::CharSourceRange::getTokenRange(R));
  if (Whole.isInvalid())
    return {};
  if (Own.isInvalid())
    return {offset(Whole.getBegin()), offset(Whole.getEnd()), false, false};
  return {offset(Own.getBegin()), offset(Own.getEnd()), true, Own.getBegin() != Whole.getBegin()};
}

unsigned Lowering::visibleFrom(const clang::Decl *D) const {
  D = D->getCanonicalDecl();
  if (const auto *Tag = llvm::dyn_cast<clang::TagDecl>(D); Tag && Tag->getDefinition())
    D = Tag->getDefinition();
  if (const auto *Instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(D)) {
    unsigned From = visibleFrom(Instance->getSpecializedTemplate());
    for (const clang::TemplateArgument &Argument : Instance->getTemplateArgs().asArray())
      if (Argument.getKind() == clang::TemplateArgument::Type)
        if (const clang::TagDecl *Tag =
                Argument.getAsType()->getPointeeOrArrayElementType()->getAsTagDecl())
          From = std::max(From, visibleFrom(Tag));
    return From;
  }
  if (isLibrary(D))
    return 0;
  for (const clang::Decl *Scope = D; !llvm::isa<clang::TranslationUnitDecl>(Scope);
       Scope = clang::Decl::castFromDeclContext(Scope->getDeclContext())) {
    if (const auto Moved = Movable.find(Scope); Moved != Movable.end())
      return Moved->second;
    const clang::AccessSpecifier Access = Scope->getAccessUnsafe();
    if (Access == clang::AS_private || Access == clang::AS_protected ||
        Scope->getLexicalDeclContext()->isFunctionOrMethod())
      return Nowhere;
  }
  while (D->getLexicalDeclContext()->isRecord())
    D = clang::Decl::castFromDeclContext(D->getLexicalDeclContext());
  clang::SourceLocation End = Sources.getExpansionLoc(D->getEndLoc());
  while (End.isValid() && !Sources.isWrittenInMainFile(End))
    End = Sources.getIncludeLoc(Sources.getFileID(End));
  return End.isValid() ? offset(End) : 0;
}

bool Lowering::isLibrary(const clang::Decl *D) const {
  if (const auto *F = llvm::dyn_cast<clang::FunctionDecl>(D); F && F->getBuiltinID())
    return !F->hasBody() || Sources.isInSystemHeader(F->getDefinition()->getLocation());
  return D->getLocation().isInvalid() ||
         Sources.isInSystemHeader(Sources.getExpansionLoc(D->getLocation()));
}

std::string Lowering::renamed(const std::string &Name) const {
  llvm::StringRef Global = Name;
  Global.consume_front("(anonymous namespace)::");
  const auto Found = Prog.Facts.Renamed.find(Global.str());
  return Found == Prog.Facts.Renamed.end() ? Name : Found->second;
}

Variable *Lowering::variable(const clang::ValueDecl *Any) {
  const clang::Decl *Key = Any->getCanonicalDecl();
  if (Variable *Known = Variables.lookup(Key))
    return Known;
  Variable &V = Prog.Variables.emplace_back();
  Variables[Key] = &V;
  llvm::raw_string_ostream Name(V.Name);
  Any->printName(Name);
  V.Ty = type(Any->getType());
  V.DeclaredAt = offset(Any->getLocation());
  const auto *D = llvm::dyn_cast<clang::VarDecl>(Any);
  if (const auto *Home =
          llvm::dyn_cast_or_null<clang::FunctionDecl>(Any->getParentFunctionOrMethod());
      Home && !Home->isTemplated() && !llvm::isa<clang::ParmVarDecl>(Any))
    V.Owner = function(Home);
  // A structured binding is another name for a part of some object.
  V.IsReference = !D || D->getType()->isReferenceType();
  if (!D)
    return &V;
  V.ConstantValue = literalValue(*D, Context);
  if (V.Ty->Const && V.Ty->Plain && V.Ty->isInlineArray() && !D->isWeak() && !V.IsReference &&
      !llvm::isa<clang::ParmVarDecl>(D))
    V.ValueRange = valueRange(*D, Context);
  if (D->getTLSKind() != clang::VarDecl::TLS_None)
    V.Is = Variable::ThreadLocal;
  else if (D->isStaticLocal())
    V.Is = Variable::StaticLocal;
  else if (D->hasGlobalStorage())
    V.Is = Variable::Global;
  else if (llvm::isa<clang::ParmVarDecl>(D))
    V.Is = Variable::Parameter;
  V.IsBlockLocal = D->hasAttr<clang::CUDASharedAttr>() || D->hasAttr<clang::CUDAConstantAttr>();
  V.IsDeduced = D->getType()->getContainedDeducedType() != nullptr;
  if (!V.isAutomatic()) {
    V.VisibleFrom = visibleFrom(D);
    for (const clang::VarDecl *Again : D->redecls())
      if (Prog.Parts && !Again->isFirstDecl() && Again->getLexicalDeclContext()->isFileContext() &&
          !D->isStaticDataMember())
        V.Redeclared.push_back(offset(Again->getEndLoc()));
    llvm::raw_string_ostream Qualified(V.QualifiedName);
    clang::PrintingPolicy Policy = Context.getPrintingPolicy();
    Policy.SuppressUnwrittenScope = true;
    D->printQualifiedName(Qualified, Policy);
    V.QualifiedName = "::" + renamed(V.QualifiedName);
    V.IsQualified = V.QualifiedName.rfind("::") != 0 && !D->isStaticDataMember();
    if (const auto *Class = llvm::dyn_cast<clang::CXXRecordDecl>(D->getDeclContext());
        Class && !Class->isTemplated() && !Class->getTemplateInstantiationPattern()) {
      V.Class = type(Context.getCanonicalTagType(Class))->Bare;
      V.IsQualified = true;
    }
    V.ConstAt = promotableConst(*this, *D);
    V.IsConstexpr = (D->isConstexpr() || V.ConstAt != Nowhere) && V.Is == Variable::Global &&
                    V.Ty->Plain && !D->getTemplateInstantiationPattern();
    V.IsTable = V.Ty->Const && V.Ty->Plain && V.Is == Variable::StaticLocal &&
                D->hasConstantInitialization();
  }
  if (V.Is == Variable::Global &&
      renamed(D->getQualifiedNameAsString()) != D->getQualifiedNameAsString())
    V.Name = renamed(V.Name);
  V.HasExternalLinkage = !V.isAutomatic() && D->isExternallyVisible();
  return &V;
}

/// After `static`, `inline` and attributes, where there is a return type to find them by.
unsigned Lowering::specifierOffset(const clang::FunctionDecl *D) const {
  const clang::SourceLocation Begin = D->getInnerLocStart();
  clang::SourceLocation Outer;
  if (Begin.isMacroID() &&
      !clang::Lexer::isAtStartOfMacroExpansion(Begin, Sources, Context.getLangOpts(), &Outer))
    return Nowhere;
  unsigned Offset = offset(Begin);
  if (Offset == Nowhere)
    return Nowhere;
  if (llvm::StringRef(Prog.Text).substr(Offset).starts_with("extern"))
    return offset(D->getTypeSpecStartLoc());
  for (const llvm::StringRef Word : {"friend ", "static ", "inline "})
    if (llvm::StringRef(Prog.Text).substr(Offset).starts_with(Word))
      Offset += Word.size();
  return Offset;
}

std::string Lowering::whyUnportable(const clang::FunctionDecl *D) const {
  const auto *Method = llvm::dyn_cast<clang::CXXMethodDecl>(D);
  if (Method && Method->getParent()->isLambda()) {
    const auto *Outer = llvm::dyn_cast<clang::FunctionDecl>(Method->getParent()->getDeclContext());
    if (!Outer || Method->getParent()->isGenericLambda())
      return Outer ? "a generic lambda" : "a lambda outside a function";
    return whyUnportable(Outer);
  }
  if (D->isTemplated())
    return "a template that is never used";
  if (D->isConstexpr())
    return "a constexpr function";
  if (isDeviceCode(D))
    return "device code";
  if (Method && Method->getParent()->isLocalClass())
    return "a local class";
  if (!D->getBody() || !span(D->getBody()->getSourceRange()).editable() ||
      D->getBody()->getBeginLoc().isMacroID())
    return "a macro's or a header's function";
  if (Prog.inHeader(offset(D->getBody()->getBeginLoc())))
    return "a header";
  const bool Tries = llvm::isa<clang::CXXTryStmt>(D->getBody()) &&
                     !llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(D);
  return llvm::isa<clang::CompoundStmt>(D->getBody()) || Tries
             ? ""
             : "a coroutine or a constructor's try block";
}

void Lowering::addTemplateParameters(Function &F, const clang::TemplateDecl *Template,
                                     const clang::TemplateArgumentList &Arguments) {
  for (const auto &[Parameter, Argument] :
       llvm::zip(*Template->getTemplateParameters(), Arguments.asArray())) {
    if (Parameter->isImplicit() || Parameter->getName().empty())
      continue;
    TemplateParameter &P = F.TemplateParameters.emplace_back();
    P.Name = Parameter->getName();
    P.Template = templateOf(Template);
    const Span Written = span({Parameter->getBeginLoc(), Parameter->getLocation()});
    const auto *OfType = llvm::dyn_cast<clang::TemplateTypeParmDecl>(Parameter);
    // The caller has checked the constraint.
    P.Declaration = OfType && OfType->hasTypeConstraint() ? "class " + P.Name : Prog.quote(Written);
    if (Argument.getKind() == clang::TemplateArgument::Type &&
        !Argument.getAsType()->isReferenceType())
      if (const Type &T = *type(Argument.getAsType());
          T.Is == Type::Container && T.Element->Plain && T.Element->Is != Type::Array)
        P.Element = T.Element->Bare->Name;
    if (Argument.getKind() == clang::TemplateArgument::Integral &&
        Argument.getAsIntegral().isNonNegative() && !Argument.getIntegralType()->isEnumeralType())
      P.Argument = llvm::toString(Argument.getAsIntegral(), 10);
    else if (Argument.getKind() == clang::TemplateArgument::Type &&
             !Argument.getAsType().hasQualifiers() &&
             !Argument.getAsType()->isPointerOrReferenceType() &&
             !Argument.getAsType()->isArrayType())
      P.Argument = type(Argument.getAsType())->Bare->Name;
    P.Passable = Written.Exact && (Argument.getKind() == clang::TemplateArgument::Integral ||
                                   (Argument.getKind() == clang::TemplateArgument::Type &&
                                    type(Argument.getAsType())->Bare->VisibleFrom != Nowhere));
  }
}

/// Fills in the templates, class and namespaces that D belongs to.
void Lowering::describeScope(Function &F, const clang::FunctionDecl *D) {
  const auto *Method = llvm::dyn_cast<clang::CXXMethodDecl>(D);
  F.IsLambda = Method && Method->getParent()->isLambda();
  if (F.IsLambda) {
    if (const auto *Outer =
            llvm::dyn_cast<clang::FunctionDecl>(Method->getParent()->getDeclContext())) {
      F.Enclosing = function(Outer);
      F.Name = F.Enclosing->Name;
      F.QualifiedName = F.Enclosing->QualifiedName;
      F.TemplateParameters = F.Enclosing->TemplateParameters;
      F.Namespaces = F.Enclosing->Namespaces;
      F.TopLevelBegin = F.Enclosing->TopLevelBegin;
    }
    return;
  }
  const clang::FunctionDecl *Pattern = D->getTemplateInstantiationPattern();
  const clang::FunctionDecl *Written = Pattern ? Pattern : D;
  const clang::Decl *Top = topLevel(Written);
  const clang::TemplateDecl *Header = Top->getDescribedTemplate();
  F.TopLevelBegin =
      std::min(offset(Top->getBeginLoc()), Header ? offset(Header->getBeginLoc()) : Nowhere);
  for (const clang::DeclContext *Scope = Top->getDeclContext();
       !Scope->Encloses(Top->getLexicalDeclContext()); Scope = Scope->getParent())
    if (const auto *Namespace = llvm::dyn_cast<clang::NamespaceDecl>(Scope))
      F.Namespaces.insert(F.Namespaces.begin(), Namespace->getName().str());
  if (Method)
    F.Class = type(Context.getCanonicalTagType(Method->getParent()));
  if (Method && Written->getQualifierLoc())
    F.Qualifier = Prog.text(span(Written->getQualifierLoc().getSourceRange()));
  if (const clang::CXXRecordDecl *Home = homeOf(Written); Home && visibleFrom(Home) != Nowhere) {
    F.Home = type(Context.getCanonicalTagType(Home))->Bare;
    const std::string Name = renamed(Home->getName().str());
    F.TemplateParameters.push_back(
        {.Declaration = "class " + Name, .Name = Name, .Template = Home});
  }
  if (!Pattern)
    return;
  if (const auto *Class =
          Method ? llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(Method->getParent())
                 : nullptr)
    addTemplateParameters(F, Class->getSpecializedTemplate(), Class->getTemplateArgs());
  if (D->getPrimaryTemplate())
    addTemplateParameters(F, D->getPrimaryTemplate(), *D->getTemplateSpecializationArgs());
}

Function *Lowering::function(const clang::FunctionDecl *D) {
  if (Function *Known = Functions.lookup(D->getCanonicalDecl()))
    return Known;
  Function &F = Prog.Functions.emplace_back();
  Functions[D->getCanonicalDecl()] = &F;
  if (D->hasBody(D))
    PendingBodies.push_back(D);
  F.Name = D->getNameAsString();
  F.QualifiedName = D->getQualifiedNameAsString();
  F.ReturnsReference = D->getReturnType()->isReferenceType();
  F.IsConstructor = llvm::isa<clang::CXXConstructorDecl>(D);
  F.IsExternal = D->isExternallyVisible();
  F.IsMain = D->isMain();
  Prog.LacksBodies |=
      (!D->isDefined() || D->isWeak()) && !D->isPureVirtual() && !D->isImplicit() && !isLibrary(D);
  F.IsInstantiation = D->isTemplateInstantiation();
  F.RunsOnDevice = D->isConstexpr() || D->isImplicit() || D->getCanonicalDecl()->isDefaulted();
  F.Unportable = whyUnportable(D);
  describeScope(F, D);
  F.RunsOnDevice |= F.IsLambda || isDeviceCode(D);
  // More parameters cannot make the longest of some overloads look like another.
  F.FixedSignature = !D->getIdentifier() || D->isExternC();
  const auto Overloads = D->getDeclContext()->getRedeclContext()->lookup(D->getDeclName());
  F.FixedSignature |=
      !Overloads.isSingleResult() &&
      (Overloads.empty() || llvm::any_of(Overloads, [&](const clang::NamedDecl *Each) {
         const auto *Other = llvm::dyn_cast<clang::FunctionDecl>(Each);
         return !Other || Other->isVariadic() ||
                (Other->getCanonicalDecl() != D->getCanonicalDecl() &&
                 Other->getNumParams() >= D->getNumParams());
       }));

  if (const auto *Method = llvm::dyn_cast<clang::CXXMethodDecl>(D);
      Method && Method->isImplicitObjectMemberFunction()) {
    Variable &Self = Prog.Variables.emplace_back();
    Self.Is = Variable::Self;
    Self.Name = "this";
    Self.Ty = type(Method->getFunctionObjectParameterType());
    Self.IsReference = true;
    F.Parameters.push_back(&Self);
  }
  for (const clang::ParmVarDecl *Parameter : D->parameters())
    F.Parameters.push_back(variable(Parameter));
  for (Variable *Parameter : F.Parameters)
    Parameter->Owner = &F;

  const clang::FunctionDecl *Pattern = D->getTemplateInstantiationPattern();
  for (const clang::FunctionDecl *Each : (Pattern ? Pattern : D)->redecls()) {
    F.Declarations.push_back(specifierOffset(Each));
    const clang::FunctionTypeLoc Signature = Each->getFunctionTypeLoc();
    F.ParameterEnds.push_back(Signature && Signature.getRParenLoc().isFileID()
                                  ? offset(Signature.getRParenLoc())
                                  : Nowhere);
  }
  llvm::sort(F.ParameterEnds);
  return &F;
}

void Lowering::lowerBodies() {
  while (!PendingBodies.empty()) {
    for (; !PendingBodies.empty(); PendingBodies.pop_front()) {
      Current = function(PendingBodies.front());
      Current->Body = body(PendingBodies.front());
    }
    for (; !PendingGetters.empty(); PendingGetters.pop_front())
      field(PendingGetters.front())->Getter = getterOf(PendingGetters.front());
  }
}

} // namespace cuport
