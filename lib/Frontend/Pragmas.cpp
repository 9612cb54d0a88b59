#include "Frontend/Pragmas.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

#include <map>

namespace cuport {
namespace {

std::optional<Pragma::Kind> kindOf(llvm::StringRef Words, bool OpenMP) {
  if (Words.consume_front("cuport")) {
    std::string Bare = Words.str();
    llvm::erase(Bare, ' ');
    return llvm::StringSwitch<Pragma::Kind>(Bare)
        .Case("parallel", Pragma::Parallel)
        .Case("host", Pragma::Host)
        .Cases({"mapping(flatten)", "mapping(auto)"}, Pragma::Flatten)
        .Case("mapping(child)", Pragma::Child)
        .Default(Pragma::Unknown);
  }
  if (OpenMP && (Words.starts_with("omp parallel for") || Words.starts_with("omp simd")))
    return Words.contains("safelen") || Words.contains("ordered") ? Pragma::Hint : Pragma::Parallel;
  if (OpenMP && (Words.starts_with("omp atomic") || Words.starts_with("omp critical")))
    return Pragma::Exclusive;
  static const llvm::Regex Hint(
      "^(GCC (ivdep|unroll|novector)|clang loop|omp (parallel for|simd|atomic|critical))");
  return Hint.match(Words) ? std::optional(Pragma::Hint) : std::nullopt;
}

std::vector<std::string> namesIn(const std::string &Kind, llvm::StringRef Words) {
  const llvm::Regex Clause("[ ,)]" + Kind + " ?\\(([^)]*)\\)(.*)");
  std::vector<std::string> Names;
  for (llvm::SmallVector<llvm::StringRef> Parts; Clause.match(Words, &Parts); Words = Parts[2])
    for (const llvm::StringRef Name : llvm::split(Parts[1], ','))
      Names.push_back(Name.trim().str());
  return Names;
}

} // namespace

void readPragmas(Program &Prog, bool OpenMP) {
  std::vector<Pragma> Found;
  for (Pragma &P : Prog.Facts.Pragmas) {
    llvm::StringRef Rest = llvm::StringRef(Prog.Text).substr(P.Where.Begin + 1), Line;
    llvm::SmallVector<llvm::StringRef> Words;
    do {
      std::tie(Line, Rest) = Rest.split('\n');
      llvm::SplitString(Line.split("//").first.split("/*").first, Words, " \t\r\\");
    } while (Line.rtrim().ends_with("\\"));
    P.Where = {Prog.lineStart(P.Where.Begin), unsigned(Prog.Text.size() - Rest.size())};
    P.Text = "#" + llvm::join(Words, " ");
    if (const auto Is = kindOf(llvm::join(llvm::drop_begin(Words), " "), OpenMP)) {
      P.Is = *Is;
      P.Private = namesIn("private", P.Text);
      P.FirstPrivate = namesIn("firstprivate", P.Text);
      Found.push_back(std::move(P));
    }
  }
  Prog.Facts.Pragmas = std::move(Found);
}

void readPragmaOperators(Program &Prog) {
  if (Prog.Facts.PragmaOperators.empty())
    return;
  std::map<unsigned, bool> IsLoopAt;
  for (const Stmt &S : Prog.Stmts)
    IsLoopAt[S.Where.Begin] |= S.IsLoop && !S.isImplied();
  for (const unsigned Offset : Prog.Facts.PragmaOperators) {
    // A macro that holds code as well starts a statement itself.
    const auto Next = IsLoopAt.lower_bound(Offset);
    if (Next == IsLoopAt.end() || Next->first == Offset || !Next->second)
      continue;
    const Span Where{Offset, Next->first};
    if (Prog.text(Where).find_first_of(";{}#") == std::string_view::npos)
      Prog.Facts.Pragmas.push_back({Pragma::Hint, Where, "_Pragma", Where.End});
  }
}

} // namespace cuport
