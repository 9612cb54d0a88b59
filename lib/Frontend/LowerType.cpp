// Lowers types and their fields.

#include "Frontend/Lowering.h"

#include "clang/AST/RecordLayout.h"

#include "llvm/ADT/StringSwitch.h"

namespace cuport {
namespace {

/// A library class's first argument, with the user's spelling where Written has it.
clang::QualType firstArgument(const clang::ClassTemplateSpecializationDecl &D,
                              clang::QualType Written) {
  const clang::QualType Argument = D.getTemplateArgs()[0].getAsType();
  const auto *Sugar = Written->getAsNonAliasTemplateSpecializationType();
  if (!Sugar || Sugar->template_arguments().empty() ||
      Sugar->template_arguments()[0].getKind() != clang::TemplateArgument::Type)
    return Argument;
  const clang::QualType Spelled = Sugar->template_arguments()[0].getAsType();
  return Spelled.getCanonicalType() == Argument ? Spelled : Argument;
}

std::set<std::string> namesIn(const clang::CXXRecordDecl &Class) {
  std::set<std::string> Names;
  for (const clang::Decl *Each : Class.decls())
    if (const auto *D = llvm::dyn_cast<clang::NamedDecl>(Each);
        D && D->getIdentifier() && !llvm::isa<clang::UsingDecl, clang::UsingShadowDecl>(D))
      Names.insert(D->getName().str());
  return Names;
}

/// Whether it can be an argument that is passed by value.
bool copiesImplicitly(const clang::CXXRecordDecl &Class) {
  return (Class.hasUserDeclaredCopyConstructor() || !Class.hasUserDeclaredMoveOperation()) &&
         llvm::none_of(Class.ctors(), [](const clang::CXXConstructorDecl *Each) {
           return Each->isCopyConstructor() && (Each->isDeleted() || Each->isExplicit() ||
                                                Each->getAccess() != clang::AS_public);
         });
}

} // namespace

const void *templateOf(const clang::Decl *D) {
  if (const auto *Class = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(D))
    D = Class->getSpecializedTemplate();
  else if (const auto *F = llvm::dyn_cast<clang::FunctionDecl>(D); F && F->getPrimaryTemplate())
    D = F->getPrimaryTemplate();
  return D->getCanonicalDecl();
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
  } else if (Bare == Context.Int128Ty || Bare == Context.UnsignedInt128Ty) {
    // It is only carried along: nothing is known of its values, and nothing accumulates into one.
    T.Is = Type::Record;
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
    T.IsSelfContained = isSelfContained(Bare);
    if (!describeLibraryType(T, Record, Written))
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
  for (const auto *Argument = Written->getAs<clang::SubstTemplateTypeParmType>();
       Argument && !T.Generic;
       Argument = Argument->getReplacementType()->getAs<clang::SubstTemplateTypeParmType>()) {
    const clang::TemplateTypeParmDecl *Parameter = Argument->getReplacedParameter();
    if (!isLibrary(Parameter) && !Parameter->isImplicit() && !Parameter->isParameterPack()) {
      T.GenericName = Parameter->getName();
      T.Generic = templateOf(Argument->getAssociatedDecl());
    }
  }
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
  // If a kernel names the type, the file's own uses of it have been replaced.
  for (size_t At = 0; (At = T.Name.find("std::complex<")) != std::string::npos;)
    T.Name.replace(At, 3, "cuport");
  const clang::TagDecl *Tag = Bare->getAsTagDecl();
  if (!Tag)
    return;
  T.VisibleFrom = Tag->hasNameForLinkage() ? visibleFrom(Tag) : Nowhere;
  // As in `struct { ... } settings;`.
  const auto *Only = llvm::dyn_cast_or_null<clang::VarDecl>(Tag->getNextDeclInContext());
  if (!Tag->hasNameForLinkage() && Only && Only->getDeclContext()->isTranslationUnit() &&
      Only->getType().getCanonicalType() == Bare) {
    T.Name = "decltype(::" + renamed(Only->getNameAsString()) + ")";
    T.VisibleFrom = visibleFrom(Only);
  }
}

void Lowering::describeRecord(Type &T, const clang::CXXRecordDecl *D) {
  T.Is = Type::Record;
  // A type or field that is met again while it is being described leads to itself, so is not plain.
  const bool IsPair = D->isInStdNamespace() && D->getName() == "pair";
  bool Plain = (D->isTriviallyCopyable() || IsPair) && !D->isDynamicClass() && !D->isLambda() &&
               !D->hasFlexibleArrayMember();
  for (const clang::CXXBaseSpecifier &Base : D->bases()) {
    const Type *Inherited = type(Base.getType());
    Plain &= Inherited->Plain;
    llvm::append_range(T.Fields, Inherited->Fields);
    for (const auto &[Name, Count] : Inherited->Names)
      T.Names[Name] += Count;
    T.Sealed.insert(Inherited->Sealed.begin(), Inherited->Sealed.end());
    if (Base.getAccessSpecifier() != clang::AS_public)
      T.Sealed.insert(Inherited->Fields.begin(), Inherited->Fields.end());
  }
  if (!isLibrary(D) || IsPair) {
    for (const std::string &Name : namesIn(*D))
      ++T.Names[Name];
    Plain &= copiesImplicitly(*D);
  }
  for (const clang::FieldDecl *Member : D->fields()) {
    const Field &F = *T.Fields.emplace_back(field(Member));
    Plain &= F.Ty && F.Ty->Plain && !F.IsReference && !Member->isMutable();
  }
  T.Plain = Plain;
  T.IsClosure = D->isLambda();
  T.LendsPadding =
      !D->isInvalidDecl() && !D->isDependentType() &&
      Context.getASTRecordLayout(D).getDataSize() < Context.getASTRecordLayout(D).getSize();
  T.MovesByFields = !isLibrary(D) && D->getNumBases() == 0 && !D->hasUserDeclaredDestructor() &&
                    !D->hasUserDeclaredCopyConstructor() && !D->hasUserDeclaredCopyAssignment() &&
                    !D->hasUserDeclaredMoveOperation();
  const clang::CXXRecordDecl *Pattern = D->getTemplateInstantiationPattern();
  const clang::SourceLocation End = (Pattern ? Pattern : D)->getBraceRange().getEnd();
  if (End.isFileID() && !D->isLambda())
    T.BodyEnd = offset(End);
  T.OwnsVectors = T.MovesByFields && T.HasDestructor && T.BodyEnd != Nowhere && !D->isUnion() &&
                  !D->isDynamicClass() && !Prog.Facts.Identifiers.contains("members_for_gpu") &&
                  llvm::all_of(T.Fields, [](const Field *F) {
                    return F->Ty && !F->IsReference && !F->Name.empty() &&
                           (F->Ty->Plain || (F->Ty->OwnsVectors && !F->Ty->Const));
                  });
}

Field *Lowering::field(const clang::FieldDecl *D) {
  if (Field *Known = Fields.lookup(D))
    return Known;
  Field &F = Prog.Fields.emplace_back();
  Fields[D] = &F;
  F.Name = D->getNameAsString();
  F.IsReference = D->getType()->isReferenceType();
  F.IsBitField = D->isBitField();
  F.IsPacked = !F.IsBitField && !F.IsReference &&
               Context.getDeclAlign(D) < Context.getTypeAlignInChars(D->getType());
  F.IsPublic = D->getAccess() == clang::AS_public;
  F.Ty = type(D->getType());
  F.Parent = type(Context.getCanonicalTagType(D->getParent()));
  if (!F.IsPublic && !isLibrary(D))
    PendingGetters.push_back(D);
  const bool Shared = D->isBitField() || D->getParent()->isUnion();
  F.Offset = Shared ? 0 : Context.getFieldOffset(D) / 8;
  F.Size = Shared ? F.Parent->Size : F.Ty->Size;
  return &F;
}

bool Lowering::describeLibraryType(Type &T, const clang::CXXRecordDecl *D,
                                   clang::QualType Written) {
  const auto *Instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(D);
  if (!Instance || !isLibrary(D))
    return false;
  const llvm::StringRef Name = Instance->getName();
  T.From = llvm::StringSwitch<Type::Library>(Name)
               .Case("vector", Type::Vector)
               .Case("basic_string", Type::String)
               .Case("array", Type::StdArray)
               .Cases({"span", "basic_string_view"}, Type::StdSpan)
               .Cases({"unique_ptr", "shared_ptr"}, Type::UniquePointer)
               .Default(Type::None);
  if (const Type *Forward =
          Name == "reverse_iterator" ? type(Instance->getTemplateArgs()[0].getAsType()) : nullptr;
      Forward && Forward->Is == Type::Pointer && !Forward->Reversed) {
    T.Is = Type::Pointer;
    T.From = Type::Iterator;
    T.Element = Forward->Element;
    T.Reversed = true;
    return true;
  }
  if (Name == "__normal_iterator") {
    T.Is = Type::Pointer;
    T.From = Type::Iterator;
    T.Element = type(Instance->getTemplateArgs()[0].getAsType()->getPointeeType());
    return true;
  }
  if (const std::vector<clang::QualType> Parts = partsOf(Written);
      Name == "tuple" && !Parts.empty()) {
    T.Is = Type::Record;
    for (const clang::QualType Each : Parts)
      if (!Each->isReferenceType())
        T.Parts.push_back(type(Each));
    T.Plain = llvm::all_of(
        Parts, [&](clang::QualType Each) { return !Each->isReferenceType() && type(Each)->Plain; });
    return true;
  }
  if (!Instance->isInStdNamespace() || (T.From == Type::None && Name != "complex")) {
    T.From = Type::None;
    return false;
  }
  clang::QualType Element = firstArgument(*Instance, Written);
  if (T.From == Type::Vector && Element->isBooleanType())
    return true; // Its elements are bits, so it stays Other.
  if (T.From == Type::UniquePointer) {
    const clang::ArrayType *Array = Context.getAsArrayType(Element);
    T.Is = Type::Pointer;
    T.Element = type(Array ? Array->getElementType() : Element);
    return true;
  }
  if ((T.Const && T.From != Type::StdSpan) || Name == "basic_string_view")
    Element.addConst();
  T.Is = Type::Container;
  T.Element = type(Element);
  // Moving one is constexpr, and so possible on the device, from C++20.
  T.OwnsVectors = T.From == Type::Vector && Context.getLangOpts().CPlusPlus20 &&
                  !llvm::StringRef(T.Bare->Name).contains("llocator") &&
                  (T.Element->Plain || (T.Element->From == Type::Vector && T.Element->OwnsVectors));
  if (Name == "complex") {
    T.Plain = T.Element->Is == Type::Floating;
    T.Is = T.Plain ? Type::Complex : Type::Other;
  } else if (T.From == Type::StdArray) {
    T.Count = Instance->getTemplateArgs()[1].getAsIntegral().getZExtValue();
    T.Plain = T.Element->Plain && T.Count != 0;
  }
  return true;
}

const Function *Lowering::getterOf(const clang::FieldDecl *D) {
  for (const clang::CXXMethodDecl *Method :
       llvm::cast<clang::CXXRecordDecl>(D->getParent())->methods()) {
    const auto *Body =
        hasFinalBody(*Method) ? llvm::dyn_cast<clang::CompoundStmt>(Method->getBody()) : nullptr;
    const auto *Return =
        Body && Body->size() == 1 ? llvm::dyn_cast<clang::ReturnStmt>(Body->body_front()) : nullptr;
    const auto *Member =
        Return && Return->getRetValue()
            ? llvm::dyn_cast<clang::MemberExpr>(Return->getRetValue()->IgnoreParenImpCasts())
            : nullptr;
    if (Member && Member->getMemberDecl() == D &&
        llvm::isa<clang::CXXThisExpr>(Member->getBase()->IgnoreImpCasts()) &&
        Method->getAccess() == clang::AS_public && Method->isConst() && Method->getIdentifier() &&
        Method->param_empty() &&
        clang::ASTContext::hasSameUnqualifiedType(Method->getReturnType().getNonReferenceType(),
                                                  D->getType()))
      return function(Method);
  }
  return nullptr;
}

} // namespace cuport
