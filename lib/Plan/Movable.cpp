// Finds the directives and macros that keep a nest's text from moving to a kernel.

#include "Plan/Captures.h"

#include "IR/Walk.h"

#include "Support/Words.h"
#include "llvm/ADT/StringExtras.h"

namespace cuport {
namespace {

bool isConditional(const Directive &D) {
  return D.Name.starts_with("if") || D.Name.starts_with("el") || D.Name == "endif";
}

/// Whether D, which stands between the nest and its kernel, may change what the nest's text means.
bool changesMacros(const Program &Prog, const Directive &D, const Stmt &Nest) {
  const llvm::StringRef Rest =
      llvm::StringRef(Prog.Text).substr(D.Offset).split(D.Name).second.ltrim();
  if (D.Name == "pragma")
    return Rest.starts_with("pop_macro");
  const llvm::StringRef Name = Rest.take_while(isWordPart);
  // A member's name, and one that the nest declares, is no mention.
  const llvm::StringRef Text = Prog.text(Nest.Where);
  const auto IsInWord = [&](size_t At) {
    return At < Text.size() && (llvm::isAlnum(Text[At]) || Text[At] == '_');
  };
  for (size_t At = 0; D.Name == "undef" && (At = Text.find(Name, At)) < Text.size(); ++At)
    if (!IsInWord(At - 1) && !IsInWord(At + Name.size()))
      return true;
  return D.Name == "undef" && llvm::any_of(mentionsIn(Prog, Nest.Where),
                                           [&](const Mention &M) { return M.Name == Name; });
}

} // namespace

bool holdsConditionals(const Program &Prog, const Stmt &Nest) {
  return llvm::any_of(Prog.Facts.Directives, [&](const Directive &D) {
    return Nest.Where.contains(D.Offset) && isConditional(D);
  });
}

std::optional<Diagnostic> checkMovable(const Program &Prog, const Function &F, const Stmt &Nest) {
  if (!Nest.Where.editable() || F.TopLevelBegin == Nowhere ||
      (Nest.IsLoop && Nest.Is != Stmt::Do && !Nest.Header.editable()))
    return Diagnostic{Diag::Preprocessor, {"it is part of a macro"}};
  const bool HasConditionals = holdsConditionals(Prog, Nest);
  // The statement that holds each open group.
  std::vector<const Stmt *> Open;
  for (const Directive &D : Prog.Facts.Directives) {
    bool Moves = D.Offset <= F.TopLevelBegin || D.Offset >= Nest.Where.End || D.Name == "pragma";
    if (!Moves && D.Offset < Nest.Where.Begin) {
      Moves =
          D.Name != "include" && !(HasConditionals && (D.Name == "define" || D.Name == "undef"));
    } else if (!Moves && isConditional(D) && !Nest.isImplied()) {
      const Stmt *Around = nullptr;
      forEachStmt(Nest, [&](const Stmt &S) { Around = S.Where.contains(D.Offset) ? &S : Around; });
      if (D.Name.starts_with("if"))
        Open.push_back(Around);
      Moves = !Open.empty() && Open.back() == Around && Around->Is == Stmt::Block &&
              !llvm::StringRef(Prog.Text).substr(D.Offset).split('\n').first.contains("__CUDA");
      if (Moves && D.Name == "endif")
        Open.pop_back();
    }
    Moves &=
        D.Offset <= F.TopLevelBegin || D.Offset >= Nest.Where.End || !changesMacros(Prog, D, Nest);
    if (!Moves || (D.Offset >= Nest.Where.End && !Open.empty()))
      return Diagnostic{Diag::Preprocessor,
                        {"it depends on an #" + D.Name},
                        {{D.Offset, "the directive is here"}}};
  }
  return std::nullopt;
}

} // namespace cuport
