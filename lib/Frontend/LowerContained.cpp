// Lowers the library's calls on streams, strings, random engines and the like. No kernel can make
// them, but between kernels they need no array to come back.

#include "Frontend/Lowering.h"

namespace cuport {
namespace {

bool isStream(llvm::StringRef Name) {
  return Name == "ios_base" || Name == "basic_ios" ||
         (Name.starts_with("basic_") && Name.ends_with("stream"));
}

bool isCollection(llvm::StringRef Name) {
  return llvm::is_contained({"map", "unordered_map", "set", "unordered_set", "deque"}, Name);
}

/// A kernel may have been given the address of an element, so a collection must not free one.
bool isAllowed(const clang::FunctionDecl &Callee) {
  const std::string Name = Callee.getNameAsString();
  if (const auto *Method = llvm::dyn_cast<clang::CXXMethodDecl>(&Callee))
    return !isCollection(Method->getParent()->getName()) ||
           llvm::is_contained({"operator[]", "at", "count", "contains", "size", "empty",
                               "push_back", "emplace_back"},
                              Name);
  return Callee.isOverloadedOperator() || llvm::is_contained({"to_string",    "stoi",
                                                              "stol",         "stod",
                                                              "getline",      "setw",
                                                              "setprecision", "setfill",
                                                              "printf",       "fprintf",
                                                              "sprintf",      "snprintf",
                                                              "puts",         "fputs",
                                                              "fputc",        "fflush",
                                                              "fopen",        "fclose",
                                                              "strlen",       "atoi",
                                                              "atof",         "srand",
                                                              "random",       "drand48",
                                                              "lrand48",      "generate_canonical"},
                                                             Name);
}

} // namespace

bool Lowering::hasOwnStreamBuffers() const {
  const auto Derives = [&](const clang::Type *T) {
    const clang::CXXRecordDecl *Class =
        llvm::isa<clang::RecordType>(T) ? T->getAsCXXRecordDecl() : nullptr;
    return Class && !isLibrary(Class) && Class->hasDefinition() &&
           llvm::any_of(Class->bases(), [&](const clang::CXXBaseSpecifier &Base) {
             const clang::CXXRecordDecl *From = Base.getType()->getAsCXXRecordDecl();
             return From && isLibrary(From) && From->getName().ends_with("buf");
           });
  };
  if (!OwnStreamBuffers)
    OwnStreamBuffers =
        llvm::any_of(Context.getTypes(), Derives) ||
        llvm::any_of(std::array{"pubsetbuf", "fmemopen", "fopencookie"},
                     [&](const char *Name) { return llvm::StringRef(Prog.Text).contains(Name); });
  return *OwnStreamBuffers;
}

bool Lowering::isSelfContained(clang::QualType T) const {
  const clang::CXXRecordDecl *Class = T->getAsCXXRecordDecl();
  if (!Class || !isLibrary(Class))
    return false;
  const llvm::StringRef Name = Class->getName();
  if ((isStream(Name) || Name == "_IO_FILE") && hasOwnStreamBuffers())
    return false;
  if (!Class->isInStdNamespace())
    return Name == "_IO_FILE";
  if (!isStream(Name) && !isCollection(Name) && Name != "basic_string" && Name != "random_device" &&
      !Name.ends_with("_engine") && !Name.ends_with("_distribution") && !Name.starts_with("_Set"))
    return false;
  const auto *Instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(Class);
  return !Instance ||
         llvm::all_of(Instance->getTemplateArgs().asArray(),
                      [&](const clang::TemplateArgument &Each) {
                        if (Each.getKind() != clang::TemplateArgument::Type)
                          return true;
                        const clang::CXXRecordDecl *Part = Each.getAsType()->getAsCXXRecordDecl();
                        return !Part ? Each.getAsType()->isArithmeticType()
                                     : isLibrary(Part) &&
                                           (isSelfContained(Each.getAsType()) ||
                                            llvm::is_contained({"allocator", "char_traits", "less",
                                                                "greater", "hash", "equal_to"},
                                                               Part->getName()));
                      });
}

std::optional<Lowering::Operands> Lowering::containedOperands(const clang::Expr *E,
                                                              const clang::FunctionDecl *Callee) {
  std::vector<const clang::Expr *> Arguments;
  if (const auto *Made = llvm::dyn_cast<clang::CXXConstructExpr>(E);
      Made && isSelfContained(E->getType()))
    Arguments = writtenArguments({Made->getArgs(), Made->getNumArgs()});
  else if (const auto *Call = llvm::dyn_cast<clang::CallExpr>(E))
    Arguments = writtenArguments({Call->getArgs(), Call->getNumArgs()});
  else
    return std::nullopt;
  if (const auto *Member = llvm::dyn_cast<clang::CXXMemberCallExpr>(E))
    Arguments.insert(Arguments.begin(), Member->getImplicitObjectArgument());
  const auto *Method = llvm::dyn_cast<clang::CXXMethodDecl>(Callee);
  const auto IsManipulator = [&](const clang::Expr *Argument) {
    const auto *Named = llvm::dyn_cast<clang::DeclRefExpr>(Argument->IgnoreParenImpCasts());
    return Named && llvm::isa<clang::FunctionDecl>(Named->getDecl()) &&
           isLibrary(Named->getDecl()) && Callee->getOverloadedOperator() == clang::OO_LessLess;
  };
  const auto Fits = [&](const clang::Expr *Argument) {
    const clang::QualType T = Argument->IgnoreImplicit()->getType();
    const clang::QualType Held = T->isPointerType() || T->isArrayType()
                                     ? clang::QualType(T->getPointeeOrArrayElementType(), 0)
                                     : T;
    return IsManipulator(Argument) || isSelfContained(Held) ||
           (Held == T ? T->isArithmeticType() : Held->isCharType());
  };
  if (!isLibrary(Callee) || !isAllowed(*Callee) ||
      (Method && !isSelfContained(Context.getCanonicalTagType(Method->getParent()))) ||
      Callee->getOverloadedOperator() == clang::OO_New ||
      Callee->getOverloadedOperator() == clang::OO_Delete || !llvm::all_of(Arguments, Fits))
    return std::nullopt;

  Operands Lowered;
  for (const clang::Expr *Argument : Arguments) {
    const clang::Expr *Bare = Argument->IgnoreImplicit();
    if (IsManipulator(Argument) || llvm::isa<clang::StringLiteral>(Bare))
      continue;
    // A number that the call may change stays an lvalue.
    const bool IsChanged = Argument->isLValue() && !Argument->getType().isConstQualified();
    Lowered.push_back(Bare->getType()->isRecordType()                    ? expr(Bare)
                      : IsChanged && Bare->getType()->isArithmeticType() ? lvalue(Argument)
                      : Argument->getType()->isArrayType()               ? dataOf(lvalue(Argument))
                                                                         : value(Argument));
  }
  return Lowered;
}

} // namespace cuport
