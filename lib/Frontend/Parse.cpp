#include "Frontend/Parse.h"

#include "Frontend/Lowering.h"
#include "Frontend/Pragmas.h"
#include "Frontend/Respell.h"

#include "Frontend/Compile.h"
#include "Frontend/Scopes.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/MacroArgs.h"
#include "clang/Lex/PPCallbacks.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/JSON.h"

namespace cuport {
namespace {

/// Returns false if the file is not to be lowered.
using Inspector = llvm::function_ref<bool(clang::ASTContext &)>;

/// Records the macros that make text mean something else in another place.
class MacroWatcher : public clang::PPCallbacks {
public:
  MacroWatcher(const clang::SourceManager &Sources, Program &Prog) : Sources(Sources), Prog(Prog) {}

  void PragmaDirective(clang::SourceLocation L, clang::PragmaIntroducerKind Introducer) override {
    if (Introducer == clang::PIK_HashPragma && Sources.isWrittenInMainFile(L))
      Prog.Facts.Pragmas.push_back({.Where = {Sources.getFileOffset(L)}});
    else if (const clang::SourceLocation Use = Sources.getExpansionLoc(L);
             Sources.isWrittenInMainFile(Use))
      Prog.Facts.PragmaOperators.push_back(Sources.getFileOffset(Use));
  }

  void MacroDefined(const clang::Token &Name, const clang::MacroDirective *) override {
    const clang::SourceLocation L = Name.getLocation();
    if (!Sources.isInSystemHeader(L) && !Sources.isWrittenInBuiltinFile(L))
      Prog.Facts.UserMacros.insert(Name.getIdentifierInfo()->getName().str());
  }

  void MacroExpands(const clang::Token &Name, const clang::MacroDefinition &Definition,
                    clang::SourceRange, const clang::MacroArgs *Arguments) override {
    const llvm::StringRef Spelled = Name.getIdentifierInfo()->getName();
    const clang::SourceLocation Use = Sources.getExpansionLoc(Name.getLocation());
    if (Spelled == "errno" && !Sources.isInSystemHeader(Use))
      Prog.ReadsErrno = true;
    if (!Sources.isWrittenInMainFile(Use))
      return;
    const unsigned Offset = Sources.getFileOffset(Use);
    if (Sources.isInSystemHeader(Sources.getSpellingLoc(Name.getLocation())))
      return;
    if (Arguments)
      noteQuoted(*Definition.getMacroInfo(), *Arguments);
    if (Spelled == "__LINE__")
      Prog.Facts.LineUses.push_back(Offset);
    Mention M{.Offset = Offset, .Name = Spelled.str()};
    const clang::SourceLocation Defined = Definition.getMacroInfo()->getDefinitionLoc();
    if (Spelled == "__LINE__" || Spelled == "__COUNTER__")
      M.VisibleFrom = Nowhere;
    else if (Defined.isValid() && Sources.isWrittenInMainFile(Defined))
      M.VisibleFrom = Sources.getFileOffset(Defined);
    else
      return;
    Prog.Facts.Mentions.push_back(std::move(M));
  }

private:
  /// The text of an `assert` shows only once the program has failed.
  void noteQuoted(const clang::MacroInfo &Macro, const clang::MacroArgs &Arguments) {
    if (Sources.isInSystemHeader(Macro.getDefinitionLoc()))
      return;
    const llvm::ArrayRef<clang::Token> Body = Macro.tokens();
    for (size_t I = 0; I < Body.size(); ++I) {
      const bool IsQuoted =
          (I > 0 && Body[I - 1].is(clang::tok::hash)) ||
          (I > 1 && Body[I - 1].is(clang::tok::hashhash) && Body[I - 2].isNot(clang::tok::comma)) ||
          (I + 1 < Body.size() && Body[I + 1].is(clang::tok::hashhash));
      const int Parameter = IsQuoted ? Macro.getParameterNum(Body[I].getIdentifierInfo()) : -1;
      if (Parameter < 0)
        continue;
      for (const clang::Token *Each = Arguments.getUnexpArgument(Parameter);
           Each->isNot(clang::tok::eof); ++Each)
        if (const clang::SourceLocation L = Sources.getSpellingLoc(Each->getLocation());
            Sources.isWrittenInMainFile(L))
          Prog.Facts.Quoted.insert(Sources.getFileOffset(L));
    }
  }

  const clang::SourceManager &Sources;
  Program &Prog;
};

/// nvcc takes only UTF-8 in a literal, so other bytes become escapes.
void pinBytes(Program &Prog, unsigned Offset, llvm::StringRef Literal) {
  if (llvm::json::isUTF8(Literal) ||
      llvm::StringRef(Prog.text(Prog.lineStart(Offset), Offset)).rtrim().ends_with("include"))
    return;
  if (Literal.starts_with('R') || Prog.Facts.Quoted.contains(Offset))
    Prog.Facts.Unpinnable = {Diag::NotUnicode, {}, {{Offset, "it is here"}}};
  for (const auto &[At, Byte] : llvm::enumerate(Literal))
    if (!llvm::isASCII(Byte)) {
      Edit &Escape = Prog.Facts.Pins.emplace_back(Offset + At, Offset + At + 1);
      llvm::raw_string_ostream(Escape.Text).write_escaped({&Byte, 1});
    }
}

/// Finds the identifiers, the directives, and the end of the `#include <...>` lines that open the
/// file.
void scanTokens(const clang::ASTContext &Context, Program &Prog) {
  const clang::SourceManager &Sources = Context.getSourceManager();
  const clang::FileID Main = Sources.getMainFileID();
  clang::Lexer Lexer(Main, Sources.getBufferOrFake(Main), Sources, Context.getLangOpts());
  bool Opening = true, Placed = false;
  clang::Token Token;
  const auto Advance = [&] {
    Lexer.LexFromRawLexer(Token);
    if (Token.is(clang::tok::raw_identifier))
      Prog.Facts.Identifiers.insert(Token.getRawIdentifier().str());
    else if (Token.isOneOf(clang::tok::string_literal, clang::tok::char_constant))
      pinBytes(Prog, Sources.getFileOffset(Token.getLocation()),
               {Token.getLiteralData(), Token.getLength()});
  };
  Advance();
  while (Token.isNot(clang::tok::eof)) {
    const unsigned Offset = Sources.getFileOffset(Token.getLocation());
    const bool IsDirective = Token.is(clang::tok::hash) && Token.isAtStartOfLine();
    if (!std::exchange(Placed, true))
      Prog.Facts.IncludeOffset = Offset;
    Advance();
    if (!IsDirective || Token.isNot(clang::tok::raw_identifier)) {
      Opening = false;
      for (Pragma &P : Prog.Facts.Pragmas)
        if (P.Target == Nowhere && P.Where.Begin < Offset)
          P.Target = Offset;
      continue;
    }
    Prog.Facts.Directives.push_back({Offset, Token.getRawIdentifier().str()});
    const llvm::StringRef Line = llvm::StringRef(Prog.Text).substr(Offset).split('\n').first;
    Opening &= Token.getRawIdentifier() == "include" && Line.contains('<') &&
               Line.count("/*") == Line.count("*/");
    if (Opening)
      Prog.Facts.IncludeOffset = Offset + Line.size() + 1;
    while (Token.isNot(clang::tok::eof) && !Token.isAtStartOfLine())
      Advance();
  }
}

class Consumer : public ScopeKeeper {
public:
  Consumer(Program &Prog, Inspector Inspect)
      : ScopeKeeper(Prog.Parts), Prog(Prog), Inspect(Inspect) {}

  void HandleTranslationUnit(clang::ASTContext &Context) override {
    if (Context.getDiagnostics().hasErrorOccurred() || (Inspect && !Inspect(Context)))
      return;
    restoreNames();
    const clang::SourceManager &Sources = Context.getSourceManager();
    Prog.Text = Sources.getBufferData(Sources.getMainFileID());
    Prog.indexLines();
    Prog.Facts.Identifiers = Prog.Facts.UserMacros;
    scanTokens(Context, Prog);
    readPragmas(Prog, Context.getLangOpts().OpenMP != 0);
    Lowering Lower(Context, Prog);
    Prog.IsCuda = Context.getLangOpts().CUDA;
    findLocalTypes(Lower);
    if (!Prog.IsCuda)
      pinNames(Lower);
    retypeComplex(Lower);
    surveyFile(Lower);
    readPragmaOperators(Prog);
    if (!Prog.Original)
      respellCalls(Lower);
    if (!Prog.Original && !Prog.Parts)
      Prog.Facts.TextInBytes = retypeBits(Lower);
  }

private:
  Program &Prog;
  Inspector Inspect;
};

class Action : public clang::ASTFrontendAction {
public:
  Action(const SourceFile &File, Program &Prog, Inspector Inspect = nullptr)
      : File(File), Prog(Prog), Inspect(Inspect) {
    Prog.Path = File.Path;
    Prog.Facts.IsC = File.Is == SourceFile::CAsCxx;
    Prog.StrictAliasing = !llvm::is_contained(File.Flags, "-fno-strict-aliasing");
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &Compiler,
                                                        llvm::StringRef) override {
    Compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<MacroWatcher>(Compiler.getSourceManager(), Prog));
    if (File.Reused)
      Prog.Facts.UserMacros = File.Reused->Macros;
    return std::make_unique<Consumer>(Prog, Inspect);
  }

private:
  const SourceFile &File;
  Program &Prog;
  Inspector Inspect;
};

/// Parses again, with the loops that calls hide written out. Others are the texts of its headers.
std::unique_ptr<Program> respell(std::unique_ptr<Program> Written, const SourceFile &File,
                                 const Overrides &Others) {
  // A call whose new text does not compile stays as it is.
  while (!Written->Respellings.empty()) {
    auto Respelled = std::make_unique<Program>();
    const std::string Text = applyRespellings(*Written);
    Respelled->Respellings = Written->Respellings;
    Respelled->Parts = Written->Parts;
    Respelled->Original = std::move(Written);
    Overrides Texts = Others;
    Texts.emplace_back(File.Path, Text);
    ErrorPlaces Errors;
    if (compile(File, std::make_unique<Action>(File, *Respelled), Texts, &Errors))
      return Respelled;
    Written = std::move(Respelled->Original);
    if (std::erase_if(Written->Respellings, [&](const Respelling &Each) {
          return llvm::any_of(Errors.Offsets, [&](unsigned At) { return Each.Where.contains(At); });
        }) == 0)
      break;
  }
  return Written;
}

} // namespace

std::unique_ptr<Program> parseFile(const SourceFile &File) {
  auto Written = std::make_unique<Program>();
  Overrides Texts;
  if (File.Text)
    Texts.emplace_back(File.Path, *File.Text);
  if (!compile(File, std::make_unique<Action>(File, *Written), Texts))
    return nullptr;
  const std::optional<std::string> Retyped = std::move(Written->Facts.TextInBytes);
  std::unique_ptr<Program> Prog = respell(std::move(Written), File, {});
  auto InBytes = std::make_unique<Program>();
  if (ErrorPlaces Errors; Retyped && compile(File, std::make_unique<Action>(File, *InBytes),
                                             {{File.Path, *Retyped}}, &Errors))
    Prog->InBytes = respell(std::move(InBytes), File, {});
  return Prog;
}

JoinedParse parseJoined(const Joined &Parts, const SourceFile &Like,
                        llvm::ArrayRef<const Meaning *> Alone) {
  JoinedParse Result;
  const std::vector<unsigned> Starts = Parts.locate(Parts.Text);
  // A header counts as part of the source that first includes it.
  const auto Blame = [&](unsigned Offset) {
    size_t I =
        std::clamp<size_t>(llvm::upper_bound(Starts, Offset) - Starts.begin(), 1, Starts.size()) -
        1;
    while (Parts.Files[Parts.Segments[I].File].IsHeader)
      --I;
    Result.Strangers.insert(Parts.Segments[I].File);
  };
  const auto KeepsMeaning = [&](clang::ASTContext &Context) {
    Meaning Expected, Found;
    for (const Meaning *Each : llvm::make_filter_range(Alone, std::identity()))
      Expected.insert_range(*Each);
    hashMeaning(Context, [&](uint64_t Hash, clang::SourceLocation L) {
      Found.insert(Hash);
      if (!Expected.contains(Hash))
        Blame(offsetInMainFile(Context.getSourceManager(), L));
    });
    for (const auto &[File, Each] : llvm::enumerate(Alone))
      if (Each && !llvm::set_is_subset(*Each, Found))
        Result.Strangers.insert(File);
    return Result.Strangers.empty();
  };

  // The `#include` lines stay, and find nothing.
  Overrides Headers;
  for (const Joined::File &Each : Parts.Files)
    if (Each.IsHeader)
      for (const std::string &Spelling : Each.Spellings)
        Headers.emplace_back(Spelling, "");
  Overrides Texts = Headers;
  Texts.emplace_back(Like.Path, Parts.Text);
  auto Written = std::make_unique<Program>();
  Written->Parts = &Parts;
  ErrorPlaces Errors;
  if (!compile(Like, std::make_unique<Action>(Like, *Written, KeepsMeaning), Texts, &Errors))
    Blame(Errors.Offsets.empty() ? 0 : Errors.Offsets.front());
  if (Result.Strangers.empty())
    Result.Prog = respell(std::move(Written), Like, Headers);
  return Result;
}

} // namespace cuport
