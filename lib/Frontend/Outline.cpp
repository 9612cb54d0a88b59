#include "Frontend/Outline.h"

#include "Frontend/Compile.h"
#include "Frontend/Scopes.h"

#include "clang/AST/Mangle.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/PPCallbacks.h"
#include "clang/Lex/Preprocessor.h"

namespace cuport {
namespace {

class IncludeWatcher : public clang::PPCallbacks {
public:
  IncludeWatcher(clang::Preprocessor &PP, Outline &Out)
      : PP(PP), Sources(PP.getSourceManager()), Out(Out) {}

  void LexedFileChanged(clang::FileID File, LexedFileChangeReason Reason,
                        clang::SrcMgr::CharacteristicKind Kind, clang::FileID,
                        clang::SourceLocation) override {
    const clang::OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
    if (Reason != LexedFileChangeReason::EnterFile || Kind != clang::SrcMgr::C_User || !Entry)
      return;
    const auto [Found, IsNew] =
        Out.Files.try_emplace(realPath(*Entry), Outline::File{Sources.getBufferData(File).str()});
    Found->second.IsIrregular |= !IsNew;
    Entries.push_back(*Entry);
    if (File == Sources.getMainFileID())
      Out.Source = Found->first;
  }

  void InclusionDirective(clang::SourceLocation Hash, const clang::Token &, llvm::StringRef Written,
                          bool, clang::CharSourceRange Name, clang::OptionalFileEntryRef Header,
                          llvm::StringRef, llvm::StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    if ((Written == "tgmath.h" || Written == "complex.h") && !Sources.isInSystemHeader(Hash))
      Out.OtherwiseInC = "<" + Written.str() + ">";
    if (Header)
      Directives.push_back(
          {Sources.getFileID(Hash), Sources.getExpansionLineNumber(Name.getEnd()), *Header});
  }

  void MacroDefined(const clang::Token &Name, const clang::MacroDirective *) override {
    if (Sources.isWrittenInMainFile(Name.getLocation()))
      Out.Macros.insert(Name.getIdentifierInfo()->getName().str());
  }

  void EndOfMainFile() override {
    for (const clang::FileEntryRef Entry : Entries)
      Out.Files.at(realPath(Entry)).IsGuarded =
          PP.getHeaderSearchInfo().isFileMultipleIncludeGuarded(Entry);
    for (const auto &[In, Line, Entry] : Directives) {
      const auto Header = Out.Files.find(realPath(Entry));
      if (Header == Out.Files.end())
        continue;
      Header->second.Spellings.insert(Entry.getName().str());
      const clang::OptionalFileEntryRef Includer = Sources.getFileEntryRefForID(In);
      if (const auto From = Includer ? Out.Files.find(realPath(*Includer)) : Out.Files.end();
          From != Out.Files.end())
        From->second.Includes.push_back({Line, Header->first});
      else
        Header->second.IsIrregular = true;
    }
  }

private:
  std::string realPath(clang::FileEntryRef Entry) const {
    return PP.getFileManager().getCanonicalName(Entry).str();
  }

  clang::Preprocessor &PP;
  const clang::SourceManager &Sources;
  Outline &Out;
  std::vector<clang::FileEntryRef> Entries;
  std::vector<std::tuple<clang::FileID, unsigned, clang::FileEntryRef>> Directives;
};

/// Finds the size of a character literal, a truth value or a `?:`, which C may widen to `int`.
class SizeFinder : public clang::DynamicRecursiveASTVisitor {
public:
  explicit SizeFinder(Outline &Out) : Out(Out) {}

  bool TraverseDecl(clang::Decl *D) override {
    return !D || D->getASTContext().getSourceManager().isInSystemHeader(D->getLocation()) ||
           clang::DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitUnaryExprOrTypeTraitExpr(clang::UnaryExprOrTypeTraitExpr *E) override {
    const clang::Expr *Of = E->isArgumentType() ? nullptr : E->getArgumentExpr()->IgnoreParens();
    if (Of && (llvm::isa<clang::CharacterLiteral, clang::ConditionalOperator>(Of) ||
               (Of->isPRValue() && Of->getType()->isBooleanType())))
      Out.OtherwiseInC = "the size of an expression";
    return true;
  }

private:
  Outline &Out;
};

class LinkFinder : public clang::DynamicRecursiveASTVisitor {
public:
  LinkFinder(clang::ASTContext &Context, Outline &Out) : Symbols(Context), Out(Out) {}

  bool TraverseDecl(clang::Decl *D) override {
    return !D || D->getASTContext().getSourceManager().isInSystemHeader(D->getLocation()) ||
           clang::DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitFunctionDecl(clang::FunctionDecl *F) override {
    if (F->isExternallyVisible() && !F->isInlined() && !F->isTemplated() && !F->isInvalidDecl() &&
        !llvm::isa<clang::CXXDeductionGuideDecl>(F) && (F->isDefined() || F->isUsed()))
      (F->isDefined() ? Out.Defines : Out.Needs).insert(Symbols.getName(F));
    return true;
  }

private:
  clang::ASTNameGenerator Symbols;
  Outline &Out;
};

class OutlineConsumer : public clang::ASTConsumer {
public:
  OutlineConsumer(Outline &Out, bool IsC) : Out(Out), IsC(IsC) {}

  void HandleTranslationUnit(clang::ASTContext &Context) override {
    if (Context.getDiagnostics().hasErrorOccurred())
      return;
    hashMeaning(Context, [&](uint64_t Hash, clang::SourceLocation) { Out.Means.insert(Hash); });
    LinkFinder(Context, Out).TraverseAST(Context);
    if (IsC)
      SizeFinder(Out).TraverseAST(Context);
  }

private:
  Outline &Out;
  const bool IsC;
};

class OutlineAction : public clang::ASTFrontendAction {
public:
  OutlineAction(Outline &Out, bool IsC) : Out(Out), IsC(IsC) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &Compiler,
                                                        llvm::StringRef) override {
    Compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<IncludeWatcher>(Compiler.getPreprocessor(), Out));
    return std::make_unique<OutlineConsumer>(Out, IsC);
  }

private:
  Outline &Out;
  const bool IsC;
};

class Lister : public clang::PreprocessOnlyAction {
public:
  explicit Lister(Outline &Out) : Out(Out) {}

  bool BeginSourceFileAction(clang::CompilerInstance &Compiler) override {
    clang::Preprocessor &PP = Compiler.getPreprocessor();
    PP.SetSuppressIncludeNotFoundError(true);
    PP.addPPCallbacks(std::make_unique<IncludeWatcher>(PP, Out));
    return true;
  }

private:
  Outline &Out;
};

} // namespace

Outline listHeaders(const SourceFile &File) {
  Outline Out;
  clang::IgnoringDiagConsumer Quiet;
  compile(File, std::make_unique<Lister>(Out), {}, &Quiet);
  return Out;
}

std::optional<Outline> outlineFile(const SourceFile &File) {
  Outline Out;
  Overrides Texts;
  if (File.Text)
    Texts.emplace_back(File.Path, *File.Text);
  if (!compile(File, std::make_unique<OutlineAction>(Out, File.Is == SourceFile::CAsCxx), Texts))
    return std::nullopt;
  return Out;
}

} // namespace cuport
