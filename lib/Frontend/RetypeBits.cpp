// Threads cannot share the words of a std::vector<bool>. A std::vector<char> means the same, if it
// is only ever given truth values and nothing tells its elements' type.

#include "Frontend/Lowering.h"

#include "llvm/Support/SaveAndRestore.h"

namespace cuport {
namespace {

/// Whether T is a std::vector<bool>, or its iterator or reference.
bool isBits(clang::QualType T) {
  const clang::CXXRecordDecl *D =
      (T->isPointerType() ? T->getPointeeType() : T)->getAsCXXRecordDecl();
  return D && D->isInStdNamespace() && D->getIdentifier() &&
         (D->getName().starts_with("_Bit_") ||
          (D->getName() == "vector" && llvm::isa<clang::ClassTemplateSpecializationDecl>(D) &&
           elementOf(T)->isBooleanType()));
}

bool mentionsBits(clang::QualType T) {
  const std::string Name = T.getCanonicalType().getAsString();
  return isBits(T) || llvm::StringRef(Name).contains("vector<_Bool");
}

bool isTruth(const clang::Expr *E) {
  E = E->isDefaultArgument() ? E : E->IgnoreUnlessSpelledInSource();
  const auto *Number = llvm::dyn_cast<clang::IntegerLiteral>(E);
  return Number ? Number->getValue().ule(1) : E->getType()->isBooleanType() || isBits(E->getType());
}

class BitSurvey : public clang::DynamicRecursiveASTVisitor {
public:
  explicit BitSurvey(Lowering &Lower) : Lower(Lower) { ShouldVisitTemplateInstantiations = true; }

  bool TraverseDecl(clang::Decl *D) override {
    if (!D || (!llvm::isa<clang::TranslationUnitDecl>(D) && Lower.isLibrary(D)))
      return true;
    const auto *F = llvm::dyn_cast<clang::FunctionDecl>(D);
    const llvm::SaveAndRestore Inside(
        Deduces, F ? F->getDeclaredReturnType()->getContainedDeducedType() != nullptr : Deduces);
    return clang::DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool TraverseLambdaExpr(clang::LambdaExpr *E) override {
    const llvm::SaveAndRestore Inside(Deduces, !E->hasExplicitResultType());
    if (const clang::FunctionTemplateDecl *Generic = E->getDependentCallOperator())
      for (const clang::FunctionDecl *Each : Generic->specializations())
        if (!TraverseStmt(Each->getBody()))
          return false;
    return clang::DynamicRecursiveASTVisitor::TraverseLambdaExpr(E);
  }

  bool VisitTemplateSpecializationTypeLoc(clang::TemplateSpecializationTypeLoc T) override {
    if (!isBits(T.getType()))
      return true;
    const Span Word = T.getNumArgs() == 1 ? Lower.span(T.getArgLoc(0).getSourceRange()) : Span();
    Words.insert(Word.Begin);
    return Word.editable() && Lower.Prog.text(Word) == "bool";
  }

  bool VisitVarDecl(clang::VarDecl *D) override {
    if (!D->getType()->getContainedDeducedType() && !D->getType()->isReferenceType())
      convert(D->getInit());
    return true;
  }

  bool VisitCXXForRangeStmt(clang::CXXForRangeStmt *S) override {
    const clang::QualType Item = S->getLoopVariable()->getType();
    return !isBits(S->getRangeInit()->getType()) ||
           (Item->isArithmeticType() && !Item->getContainedDeducedType());
  }

  /// A parent comes before its children.
  bool VisitStmt(clang::Stmt *S) override {
    const auto *Binary = llvm::dyn_cast<clang::BinaryOperator>(S);
    if (const auto *Select = llvm::dyn_cast<clang::ConditionalOperator>(S))
      convert(Select->getCond());
    else if (llvm::isa<clang::ReturnStmt>(S)
                 ? !Deduces
                 : !llvm::isa<clang::Expr, clang::DeclStmt>(S) ||
                       (Binary && !Binary->isCommaOp()) ||
                       llvm::isa<clang::UnaryOperator, clang::ExplicitCastExpr,
                                 clang::ArraySubscriptExpr>(S))
      llvm::for_each(S->children(), [&](const clang::Stmt *Child) { convert(Child); });
    return true;
  }

  bool VisitCXXConstructExpr(clang::CXXConstructExpr *E) override {
    return !isBits(E->getType()) || fills(E->getConstructor(), {E->getArgs(), E->getNumArgs()});
  }

  bool VisitCallExpr(clang::CallExpr *E) override {
    const clang::FunctionDecl *Callee = E->getDirectCallee();
    if (!Callee || llvm::isa<clang::CXXConversionDecl>(Callee))
      return true;
    const auto *Method = llvm::dyn_cast<clang::CXXMethodDecl>(Callee);
    if (Method && Method->isInstance() && isBits(Method->getFunctionObjectParameterType()))
      return checkMember(E, Callee->getNameAsString());
    if (!Callee->getPrimaryTemplate() && Callee->getIdentifier() &&
        Callee->getDeclContext()
            ->getRedeclContext()
            ->lookup(Callee->getDeclName())
            .isSingleResult())
      llvm::for_each(E->arguments(), [&](const clang::Expr *Each) { convert(Each); });
    const auto Involves = [](const clang::Expr *Each) { return mentionsBits(Each->getType()); };
    if (llvm::none_of(E->arguments(), Involves))
      return true;
    if (!Lower.isLibrary(Callee))
      return Callee->hasBody() && !Callee->getPrimaryTemplate();
    const std::string Name = Lower.Prog.quote(
        Lower.span((llvm::isa<clang::CXXOperatorCallExpr>(E) ? E->getArg(0) : E->getCallee())
                       ->getSourceRange()));
    if (llvm::StringRef(Name).ends_with("fill") || llvm::StringRef(Name).ends_with("count")) {
      llvm::for_each(E->arguments(), [&](const clang::Expr *Each) { convert(Each); });
      return llvm::all_of(writtenArguments({E->getArgs(), E->getNumArgs()}),
                          [&](const clang::Expr *Each) {
                            return isTruth(Each) || !Each->getType()->isArithmeticType();
                          });
    }
    return (Method && Callee->getOverloadedOperator() != clang::OO_Call) ||
           llvm::is_contained({"swap", "move", "size", "ssize", "operator=="},
                              Callee->getNameAsString());
  }

  std::set<unsigned> Words;

private:
  /// Notes that S is tested, converted to a fixed type or thrown away.
  void convert(const clang::Stmt *S) {
    if (const auto *E = llvm::dyn_cast_or_null<clang::Expr>(S))
      Converted.insert(E->IgnoreUnlessSpelledInSource());
  }

  bool fills(const clang::FunctionDecl *Callee, llvm::ArrayRef<const clang::Expr *> Arguments) {
    return llvm::all_of(llvm::zip(Callee->parameters(), Arguments), [&](const auto &Each) {
      const auto &[Parameter, Argument] = Each;
      const clang::QualType T = Parameter->getType().getNonReferenceType();
      convert(Argument);
      return !Callee->getPrimaryTemplate() && (!T->isBooleanType() || isTruth(Argument));
    });
  }

  bool checkMember(const clang::CallExpr *E, llvm::StringRef Name) {
    const bool IsElement =
        llvm::is_contained({"operator[]", "front", "back"}, Name) ||
        (Name == "operator=" &&
         !llvm::StringRef(E->getType().getCanonicalType().getAsString()).contains("vector"));
    const bool IsEdge = llvm::is_contained({"begin", "end"}, Name);
    if ((IsElement || IsEdge) && !Converted.contains(E))
      return false;
    const bool IsOperator = llvm::isa<clang::CXXOperatorCallExpr>(E);
    if (Name == "operator=")
      convert(objectOf(E));
    return (IsElement || IsEdge ||
            llvm::is_contained({"size", "empty", "clear", "reserve", "swap", "resize", "assign",
                                "push_back", "pop_back", "operator="},
                               Name)) &&
           fills(E->getDirectCallee(),
                 llvm::ArrayRef(E->getArgs(), E->getNumArgs()).drop_front(IsOperator ? 1 : 0));
  }

  Lowering &Lower;
  llvm::DenseSet<const clang::Expr *> Converted;
  /// Whether the function under way deduces what it returns.
  bool Deduces = false;
};

} // namespace

std::optional<std::string> retypeBits(Lowering &Lower) {
  const auto &Identifiers = Lower.Prog.Facts.Identifiers;
  BitSurvey Survey(Lower);
  if (!Identifiers.contains("bool") || Identifiers.contains("decltype") ||
      Identifiers.contains("value_type") || !Survey.TraverseAST(Lower.Context) ||
      Survey.Words.empty())
    return std::nullopt;
  std::string Text = Lower.Prog.Text;
  for (const unsigned Word : Survey.Words)
    Text.replace(Word, std::string_view("bool").size(), "char");
  return Text;
}

} // namespace cuport
