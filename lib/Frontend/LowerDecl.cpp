// Lowers positions, types, variables and the signatures of functions.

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
        if (const clang::TagDecl *Tag = Argument.getAsType()->getAsTagDecl())
          From = std::max(From, visibleFrom(Tag));
    return From;
  }
  if (isLibrary(D))
    return 0;
  for (const clang::Decl *Scope = D; !llvm::isa<clang::TranslationUnitDecl>(Scope);
       Scope = clang::Decl::castFromDeclContext(Scope->getDeclContext())) {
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

const Type *Lowering::type(clang::QualType Written) {
  Written = Written.getNonReferenceType();
  if (Type *Known = Types.lookup(Written.getAsOpaquePtr()))
    return Known;
  Type &T = Prog.Types.emplace_back();
  Types[Written.getAsOpaquePtr()] = &T;
  clang::Qualifiers Dropped;
  const clang::QualType Bare = Context.getUnqualifiedArrayType(Written.getCanonicalType(), Dropped);
  T.Bare = &T;
  if (Bare != Written)
    T.Bare = type(Bare)->Bare;
  T.Const = Dropped.hasConst();
  T.Volatile = Dropped.hasVolatile();
  nameType(T, Written);
  T.Name = renamed(T.Name);
  if (Bare->isDependentType() || Bare->isPlaceholderType() || Bare->isUndeducedType())
    return &T;
  if (Bare->isObjectType() && !Bare->isIncompleteType() && Bare->isConstantSizeType())
    T.Size = Context.getTypeSizeInChars(Bare).getQuantity();
  T.HasDestructor = T.Size && Bare.isDestructedType();

  if (Bare->isVoidType()) {
    T.Is = Type::Void;
  } else if (Bare->isIntegralOrEnumerationType() && T.Size <= 8) {
    T.Is = Bare->isBooleanType() ? Type::Bool : Type::Integer;
    T.Signed = Bare->isSignedIntegerOrEnumerationType();
    T.IsEnum = Bare->isEnumeralType();
    T.Plain = true;
  } else if (Bare == Context.FloatTy || Bare == Context.DoubleTy) {
    T.Is = Type::Floating;
    T.Plain = true;
  } else if (Bare->isPointerType() && !Bare->isFunctionPointerType()) {
    T.Is = Type::Pointer;
    T.Element = type(Written->getPointeeType());
  } else if (const clang::ConstantArrayType *Array = Context.getAsConstantArrayType(Written)) {
    T.Is = Type::Array;
    T.Element = type(Array->getElementType());
    T.Count = Array->getZExtSize();
    T.Plain = T.Element->Plain;
  } else if (const clang::CXXRecordDecl *Record = Bare->getAsCXXRecordDecl(); Record && T.Size) {
    if (!describeContainer(T, Record))
      describeRecord(T, Record->getDefinition());
  }
  if (T.Is == Type::Pointer || T.Is == Type::Array)
    T.VisibleFrom = T.Element->VisibleFrom;
  T.Plain &= !T.Volatile;
  return &T;
}

/// Keeps the user's typedef where it can be named at namespace scope.
void Lowering::nameType(Type &T, clang::QualType Written) {
  clang::PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  Policy.SuppressTagKeyword = true;
  Policy.AnonymousTagLocations = false;
  clang::QualType Inner = Written;
  while (const auto *Alias = Inner->getAs<clang::TypedefType>()) {
    const clang::TypedefNameDecl *D = Alias->getDecl();
    if (D->getDeclContext()->getRedeclContext()->isFileContext() &&
        !D->getName().starts_with("_") && !D->getDescribedTemplate() &&
        !Alias->desugar().isConstQualified()) {
      llvm::raw_string_ostream Name(T.Name);

      if (isLibrary(D) && D->isInStdNamespace() && D->getName() == "size_t")
        Name << "std::size_t";
      else
        D->printQualifiedName(Name, Policy);
      T.VisibleFrom = visibleFrom(D);
      return;
    }
    Inner = Alias->desugar();
  }
  const clang::QualType Bare = Written.getCanonicalType().getUnqualifiedType();
  T.Name = Bare.getAsString(Policy);
  if (const clang::TagDecl *Tag = Bare->getAsTagDecl())
    T.VisibleFrom = Tag->hasNameForLinkage() ? visibleFrom(Tag) : Nowhere;
}

bool Lowering::describeContainer(Type &T, const clang::CXXRecordDecl *D) {
  const auto *Instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(D);
  if (!Instance || !Instance->isInStdNamespace() ||
      !llvm::is_contained({"vector", "basic_string", "array", "span"}, Instance->getName()))
    return false;
  const llvm::StringRef Name = Instance->getName();
  clang::QualType Element = Instance->getTemplateArgs()[0].getAsType();
  if (Name == "vector" && Element->isBooleanType())
    return true; // Its elements are bits, so it stays Other.
  if (T.Const && Name != "span")
    Element.addConst();
  T.Is = Type::Container;
  T.Element = type(Element);
  if (Name == "array") {
    T.Count = Instance->getTemplateArgs()[1].getAsIntegral().getZExtValue();
    T.Plain = T.Element->Plain && T.Count != 0;
  }
  return true;
}

void Lowering::describeRecord(Type &T, const clang::CXXRecordDecl *D) {
  T.Is = Type::Record;
  // A type or field that is met again while it is being described leads to itself, so is not plain.
  bool Plain = D->isTriviallyCopyable() && !D->isDynamicClass() && !D->isLambda() &&
               !D->hasFlexibleArrayMember();
  for (const clang::CXXBaseSpecifier &Base : D->bases()) {
    const Type *Inherited = type(Base.getType());
    Plain &= Inherited->Plain;
    llvm::append_range(T.Fields, Inherited->Fields);
  }
  for (const clang::FieldDecl *Member : D->fields()) {
    const Field &F = *T.Fields.emplace_back(field(Member));
    Plain &= F.Ty && F.Ty->Plain && !F.IsReference && !Member->isMutable();
  }
  T.Plain = Plain;
}

Field *Lowering::field(const clang::FieldDecl *D) {
  if (Field *Known = Fields.lookup(D))
    return Known;
  Field &F = Prog.Fields.emplace_back();
  Fields[D] = &F;
  F.Name = D->getNameAsString();
  F.IsReference = D->getType()->isReferenceType();
  F.IsBitField = D->isBitField();
  F.Ty = type(D->getType());
  F.Parent = type(Context.getCanonicalTagType(D->getParent()));
  const bool Shared = D->isBitField() || D->getParent()->isUnion();
  F.Offset = Shared ? 0 : Context.getFieldOffset(D) / 8;
  F.Size = Shared ? F.Parent->Size : F.Ty->Size;
  return &F;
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
  // A structured binding is another name for a part of some object.
  V.IsReference = !D || D->getType()->isReferenceType();
  if (!D)
    return &V;
  V.ConstantValue = literalValue(*D, Context);
  if (D->getTLSKind() != clang::VarDecl::TLS_None)
    V.Is = Variable::ThreadLocal;
  else if (D->isStaticLocal())
    V.Is = Variable::StaticLocal;
  else if (D->hasGlobalStorage())
    V.Is = Variable::Global;
  else if (llvm::isa<clang::ParmVarDecl>(D))
    V.Is = Variable::Parameter;
  if (!V.isAutomatic())
    V.VisibleFrom = visibleFrom(D);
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
  if (Method && Method->getParent()->isLambda())
    return "a lambda";
  if (D->isTemplated() || D->isTemplateInstantiation())
    return "a template";
  if (D->isConstexpr())
    return "a constexpr function";
  if (Method && Method->getParent()->isLocalClass())
    return "a local class";
  if (!D->getBody() || !span(D->getBody()->getSourceRange()).editable() ||
      D->getBody()->getBeginLoc().isMacroID())
    return "a macro's or a header's function";
  return llvm::isa<clang::CompoundStmt>(D->getBody()) ? "" : "a coroutine or function-try-block";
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
  F.IsInstantiation = D->isTemplateInstantiation();
  F.RunsOnDevice = D->isConstexpr() || D->isImplicit() || D->getCanonicalDecl()->isDefaulted();
  F.Unportable = whyUnportable(D);
  F.TopLevelBegin = offset(topLevel(D)->getBeginLoc());
  F.FixedSignature =
      F.IsInstantiation || D->isConstexpr() ||
      !D->getDeclContext()->getRedeclContext()->lookup(D->getDeclName()).isSingleResult();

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

  const clang::FunctionDecl *Pattern = D->getTemplateInstantiationPattern();
  for (const clang::FunctionDecl *Each : (Pattern ? Pattern : D)->redecls()) {
    F.Declarations.push_back(specifierOffset(Each));
    for (unsigned I = 0; !Pattern && I < Each->getNumParams(); ++I) {
      const clang::ParmVarDecl *Parameter = Each->getParamDecl(I);
      variable(D->getParamDecl(I))
          ->TypeSpans.push_back(span({Parameter->getBeginLoc(), Parameter->getTypeSpecEndLoc()}));
    }
  }
  return &F;
}

void Lowering::lowerBodies() {
  for (; !PendingBodies.empty(); PendingBodies.pop_front()) {
    Current = function(PendingBodies.front());
    Current->Body = body(PendingBodies.front());
  }
}

} // namespace cuport
