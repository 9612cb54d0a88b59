// Walks all that is written in the user's files, templates and lambdas included, to list its loops
// and the names it mentions.

#include "Frontend/Lowering.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cuport {
namespace {

bool isAlgorithm(llvm::StringRef Name) {
  static const llvm::StringSet<> Names = {"accumulate",
                                          "adjacent_difference",
                                          "all_of",
                                          "any_of",
                                          "copy",
                                          "copy_if",
                                          "copy_n",
                                          "count",
                                          "count_if",
                                          "equal",
                                          "exclusive_scan",
                                          "fill",
                                          "fill_n",
                                          "find",
                                          "find_if",
                                          "for_each",
                                          "generate",
                                          "inclusive_scan",
                                          "inner_product",
                                          "iota",
                                          "max_element",
                                          "min_element",
                                          "minmax_element",
                                          "none_of",
                                          "partial_sum",
                                          "reduce",
                                          "replace",
                                          "reverse",
                                          "sort",
                                          "stable_sort",
                                          "transform",
                                          "transform_exclusive_scan",
                                          "transform_inclusive_scan",
                                          "transform_reduce"};
  return Names.contains(Name);
}

class Survey : public clang::DynamicRecursiveASTVisitor {
public:
  explicit Survey(Lowering &Lower) : Lower(Lower), Prog(Lower.Prog) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(clang::Decl *D) override {
    if (!D || (!llvm::isa<clang::TranslationUnitDecl>(D) && Lower.isLibrary(D)))
      return true;
    const auto *F = llvm::dyn_cast<clang::FunctionDecl>(D);
    const auto *V = llvm::dyn_cast<clang::VarDecl>(D);
    const llvm::SaveAndRestore Inside(Enclosing, F ? F : Enclosing);
    const llvm::SaveAndRestore Constant(CompileTime, CompileTime || (V && V->isConstexpr()) ||
                                                         llvm::isa<clang::StaticAssertDecl>(D));
    if (F) {
      if (F->doesThisDeclarationHaveABody() && !F->isTemplated() && !F->isImplicit() &&
          Lower.offset(F->getLocation()) != Nowhere)
        Lower.function(F);
    }
    return clang::DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool TraverseLambdaExpr(clang::LambdaExpr *E) override {
    const llvm::SaveAndRestore<const clang::FunctionDecl *> Inside(Lambda, E->getCallOperator());
    const llvm::SaveAndRestore Outside(Unlowered,
                                       Enclosing ? Unlowered : "a lambda outside a function");
    return clang::DynamicRecursiveASTVisitor::TraverseLambdaExpr(E);
  }
  bool TraverseCapturedStmt(clang::CapturedStmt *S) override {
    return TraverseStmt(S->getCapturedStmt());
  }
  bool TraverseStmtExpr(clang::StmtExpr *E) override {
    const llvm::SaveAndRestore<const char *> Inside(Unlowered, "a statement expression");
    return clang::DynamicRecursiveASTVisitor::TraverseStmtExpr(E);
  }
  bool TraverseTypeLoc(clang::TypeLoc T, bool Qualifier) override {
    const llvm::SaveAndRestore Constant(CompileTime, true);
    return clang::DynamicRecursiveASTVisitor::TraverseTypeLoc(T, Qualifier);
  }
  bool TraverseTemplateArgumentLoc(const clang::TemplateArgumentLoc &Argument) override {
    const llvm::SaveAndRestore Constant(CompileTime, true);
    return clang::DynamicRecursiveASTVisitor::TraverseTemplateArgumentLoc(Argument);
  }
  bool TraverseConstantExpr(clang::ConstantExpr *E) override {
    const llvm::SaveAndRestore Constant(CompileTime, true);
    return clang::DynamicRecursiveASTVisitor::TraverseConstantExpr(E);
  }
  bool TraverseUnaryExprOrTypeTraitExpr(clang::UnaryExprOrTypeTraitExpr *E) override {
    const llvm::SaveAndRestore Constant(CompileTime, true);
    const bool Measures = !SizeOf && E->getKind() == clang::UETT_SizeOf && !E->isArgumentType() &&
                          !E->isValueDependent();
    const llvm::SaveAndRestore Inside(SizeOf, Measures ? E : SizeOf);
    return clang::DynamicRecursiveASTVisitor::TraverseUnaryExprOrTypeTraitExpr(E);
  }

  bool VisitStmt(clang::Stmt *S) override {
    if (llvm::isa<clang::ForStmt, clang::WhileStmt, clang::CXXForRangeStmt>(S) ||
        (llvm::isa<clang::DoStmt>(S) && !S->getBeginLoc().isMacroID()))
      addLoop(S, "");
    return true;
  }

  bool VisitCallExpr(clang::CallExpr *E) override {
    const clang::FunctionDecl *Callee = E->getDirectCallee();
    Called.insert(E->getCallee()->IgnoreParenImpCasts());
    if (Callee && Callee->isInStdNamespace() && isAlgorithm(Callee->getNameAsString()))
      addLoop(E, "std::" + Callee->getNameAsString());
    // The algorithms of std::ranges are objects.
    const auto *Object = llvm::isa<clang::CXXOperatorCallExpr>(E)
                             ? llvm::dyn_cast<clang::DeclRefExpr>(E->getArg(0)->IgnoreImpCasts())
                             : nullptr;
    if (Object && Lower.isLibrary(Object->getDecl()) &&
        !llvm::StringRef(Object->getDecl()->getQualifiedNameAsString()).contains("views") &&
        isAlgorithm(Object->getDecl()->getNameAsString()))
      addLoop(E, "std::ranges::" + Object->getDecl()->getNameAsString());
    return true;
  }

  bool VisitUsingDirectiveDecl(clang::UsingDirectiveDecl *D) override { return addUsing(D); }
  bool VisitUsingDecl(clang::UsingDecl *D) override { return addUsing(D); }
  bool VisitNamespaceAliasDecl(clang::NamespaceAliasDecl *D) override { return addUsing(D); }

  bool VisitDeclRefExpr(clang::DeclRefExpr *E) override {
    const clang::ValueDecl *D = E->getDecl();
    if (llvm::isa<clang::NonTypeTemplateParmDecl>(D) || isLibraryTag(*D))
      return true;
    if (isFoundLate(*D))
      return true;
    Mention *M = addMention(E->getLocation(), D, E->hasQualifier());
    if (const auto *F = llvm::dyn_cast<clang::FunctionDecl>(D);
        F && !Called.contains(E) && !Lower.isLibrary(F) && !F->isTemplated())
      Lower.function(F)->FixedSignature = true;
    if (!llvm::isa<clang::VarDecl, clang::BindingDecl>(D))
      return true;
    // Code that is not lowered may do anything with a variable.
    const bool Lowered = !Unlowered && Enclosing && Lower.offset(E->getLocation()) != Nowhere;
    if (D->getDeclContext()->isDependentContext() || (Enclosing && Enclosing->isTemplated())) {
      if (M)
        M->Dependent = true;
      return true;
    }
    Variable *V = Lower.variable(D);
    V->IsQualified |= E->hasQualifier();
    V->Captured |= Lambda && E->refersToEnclosingVariableOrCapture();
    if (!Lowered && V->ConstantValue.empty())
      V->Escapes.push_back(Nowhere);
    if (M) {
      M->Var = V;
      M->Name = E->hasQualifier() ? D->getQualifiedNameAsString() : M->Name;
    }
    return true;
  }

  bool VisitMemberExpr(clang::MemberExpr *E) override {
    const clang::ValueDecl *D = E->getMemberDecl();
    const bool OfThis = llvm::isa<clang::CXXThisExpr>(E->getBase()->IgnoreParenImpCasts());
    // Where a kernel takes the class as a template's parameter, this would need the word
    // `template`.
    const bool NeedsClass = E->hasExplicitTemplateArgs() && home();
    if (OfThis ? SizeOf != nullptr : D->getAccess() != clang::AS_public || NeedsClass)
      addMention(E->getMemberLoc(), D, !OfThis && !NeedsClass);
    return true;
  }

  bool VisitPredefinedExpr(clang::PredefinedExpr *E) override {
    if (Lower.Sources.isInSystemMacro(E->getLocation()))
      return true;
    Prog.Facts.Mentions.push_back(
        {.Offset = Lower.offset(E->getLocation()), .Name = "__func__", .VisibleFrom = Nowhere});
    return true;
  }

  bool VisitTagTypeLoc(clang::TagTypeLoc T) override {
    addMention(T.getNameLoc(), T.getDecl(), T.getQualifierLoc().hasQualifier());
    return true;
  }
  bool VisitTypedefTypeLoc(clang::TypedefTypeLoc T) override {
    Mention *M = addMention(T.getNameLoc(), T.getDecl(), T.getQualifierLoc().hasQualifier());
    if (M && T.getDecl()->getDeclContext()->isFunctionOrMethod()) {
      M->Alias = Lower.span(T.getDecl()->getSourceRange());
      if (!M->Alias.editable() || Prog.Text[M->Alias.End] != ';')
        M->Alias = {};
    }
    return true;
  }

private:
  /// Whether D is an object with no state, such as `std::nullopt` or `std::views::iota`.
  bool isLibraryTag(const clang::ValueDecl &D) const {
    const clang::CXXRecordDecl *Class = D.getType()->getAsCXXRecordDecl();
    return Lower.isLibrary(&D) && Class && Class->hasDefinition() && Class->isEmpty();
  }

  const Type *home() const {
    return Enclosing && !Enclosing->isTemplated() ? Lower.function(Enclosing)->outermost().Home
                                                  : nullptr;
  }

  /// Whether D is an operator that a kernel finds in the class of its operand, which may be a
  /// template's parameter and so come later.
  bool isFoundLate(const clang::ValueDecl &D) const {
    return llvm::isa<clang::CXXMethodDecl>(D) && D.getDeclName().getCXXOverloadedOperator() &&
           D.getAccess() == clang::AS_public && Enclosing &&
           (home() || (Enclosing->isTemplateInstantiation() && !Enclosing->isCXXInstanceMember()));
  }

  bool addUsing(const clang::Decl *D) {
    if (Enclosing && !Enclosing->isTemplateInstantiation()) {
      const auto *One = llvm::dyn_cast<clang::UsingDecl>(D);
      Prog.Facts.LocalUsings.push_back(
          {Lower.span(D->getSourceRange()), One ? One->getNameAsString() : ""});
    }
    return true;
  }

  void addLoop(const clang::Stmt *S, std::string Algorithm) {
    const unsigned Offset = Lower.span(S->getSourceRange()).Begin;
    if (Offset == Nowhere)
      return;
    // A template's loop is met again in each instantiation, which says more.
    if (Enclosing && Enclosing->isTemplateInstantiation())
      llvm::erase_if(Prog.Loops, [&](const LoopSite &Site) { return Site.Offset == Offset; });
    Prog.Loops.push_back({Offset, Enclosing ? Enclosing->getNameAsString() : "",
                          std::move(Algorithm),
                          Unlowered   ? Unlowered
                          : Enclosing ? Lower.whyUnportable(Lambda ? Lambda : Enclosing)
                                      : ""});
  }

  Mention *addMention(clang::SourceLocation L, const clang::NamedDecl *D, bool Qualified) {
    const unsigned Offset = Lower.fileOffset(L);
    if (Offset == Nowhere || !Enclosing)
      return nullptr;
    Mention M{.Offset = Offset, .Name = D->getNameAsString()};
    M.DeclaredAt = Lower.offset(D->getLocation());
    M.VisibleFrom = Lower.visibleFrom(D);
    M.CompileTime = CompileTime;
    if (SizeOf) {
      M.SizeOf = Lower.span(SizeOf->getSourceRange());
      M.Measured = Lower.type(SizeOf->getTypeOfArgument());
    }
    M.In = Enclosing->isTemplated() ? nullptr : Lower.function(Enclosing);
    // Outside its class, a member needs the class's name.
    M.IsMember =
        D->getDeclContext()->getRedeclContext()->isRecord() && !D->getParentFunctionOrMethod();
    if (M.IsMember && !Qualified && !D->getDeclName().getCXXOverloadedOperator())
      M.VisibleFrom = Nowhere;
    return &Prog.Facts.Mentions.emplace_back(std::move(M));
  }

  Lowering &Lower;
  Program &Prog;
  const clang::FunctionDecl *Enclosing = nullptr, *Lambda = nullptr;
  /// The kind of the surrounding code, if the IR does not hold it.
  const char *Unlowered = nullptr;
  bool CompileTime = false;
  clang::UnaryExprOrTypeTraitExpr *SizeOf = nullptr;
  llvm::DenseSet<const clang::Expr *> Called;
};

} // namespace

void surveyFile(Lowering &Lower) {
  Survey(Lower).TraverseAST(Lower.Context);
  Lower.lowerBodies();
  llvm::stable_sort(Lower.Prog.Facts.Mentions,
                    [](const Mention &A, const Mention &B) { return A.Offset < B.Offset; });
  llvm::stable_sort(Lower.Prog.Loops,
                    [](const LoopSite &A, const LoopSite &B) { return A.Offset < B.Offset; });
}

} // namespace cuport
