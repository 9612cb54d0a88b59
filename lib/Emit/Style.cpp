#include "Emit/Style.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace cuport {
namespace {

constexpr size_t MaxColumns = 120;

bool isContinued(llvm::StringRef Line) { return Line.rtrim().ends_with("\\"); }

} // namespace

Style::Style(const Program &Prog) : Prog(Prog) {
  for (const Function &F : Prog.Functions) {
    if (!F.Body || !F.Body->Where.inFile() || Prog.inHeader(F.Body->Where.Begin) ||
        F.Body->Children.empty() || !F.Body->body().Where.inFile())
      continue;
    const std::string Outer = indentAt(F.Body->Where.Begin);
    const std::string Inner = indentAt(F.Body->body().Where.Begin);
    if (Inner.size() > Outer.size() && Inner.starts_with(Outer)) {
      Unit = Inner.substr(Outer.size());
      return;
    }
  }
}

std::string Style::indentAt(unsigned Offset) const {
  const llvm::StringRef Line = Prog.text(Prog.lineStart(Offset), Offset);
  return Line.take_front(Line.find_first_not_of(" \t")).str();
}

bool Style::startsLine(unsigned Offset) const {
  return Prog.lineStart(Offset) + indentAt(Offset).size() == Offset;
}

llvm::StringRef Style::lineBefore(unsigned LineStart) const {
  return Prog.text(Prog.lineStart(LineStart - 1), LineStart);
}

unsigned Style::afterComment(unsigned Offset) const {
  const llvm::StringRef Rest = llvm::StringRef(Prog.Text).substr(Offset).split('\n').first.rtrim();
  const bool IsBlock = Rest.ltrim().starts_with("/*") && Rest.find("*/") == Rest.size() - 2;
  return IsBlock || (Rest.ltrim().starts_with("//") && !isContinued(Rest)) ? Offset + Rest.size()
                                                                           : Offset;
}

std::vector<Span> Style::gapsOfOneLiner(const Stmt &Block) const {
  const llvm::StringRef Text = Prog.text(Block.Where);
  if (!Block.Where.editable() || !Text.starts_with('{') || !Text.ends_with('}'))
    return {};
  std::vector<Span> Gaps = {{Block.Where.Begin + 1, Block.Where.End - 1}};
  for (const Stmt *S : Block.Children) {
    if (!S->Where.editable() || !Gaps.back().contains(S->Where.Begin))
      return {};
    Gaps.push_back({S->Where.End, std::exchange(Gaps.back().End, S->Where.Begin)});
  }
  const auto IsBlank = [&](const Span &Gap) {
    return Gap.Begin <= Gap.End && llvm::StringRef(Prog.text(Gap)).trim().empty();
  };
  return llvm::all_of(Gaps, IsBlank) && !startsLine(Gaps.front().End) &&
                 !startsLine(Gaps.back().End)
             ? Gaps
             : std::vector<Span>();
}

unsigned Style::beforeDeclaration(unsigned Offset) const {
  // Clang leaves leading attributes out of a declaration's range.
  for (llvm::StringRef Before = Prog.text(0, Offset); Before.rtrim().ends_with("]]");) {
    const size_t Open = Before.rfind("[[");
    if (Open == llvm::StringRef::npos || Before.substr(Prog.lineStart(Open)).contains("//"))
      break;
    Offset = Open;
    Before = Before.take_front(Open);
  }
  if (!startsLine(Offset))
    return Offset;
  const unsigned Own = Prog.lineStart(Offset);
  unsigned Start = Own;
  while (Prog.lineOf(Start) > 1) {
    const llvm::StringRef Line = lineBefore(Start).trim();
    size_t Open = Start - 1;
    if (Line.ends_with("*/"))
      Open = Prog.text(0, Start).rfind("/*");
    else if (!Line.starts_with("//") || Line.contains("*/"))
      break;
    if (Open == std::string::npos || (Line.ends_with("*/") && !startsLine(Open)))
      break;
    Start = Prog.lineStart(Open);
  }
  const bool Safe = Prog.lineOf(Start) == 1 || !isContinued(lineBefore(Start));
  return std::max(Safe ? Start : Own, Prog.Facts.IncludeOffset);
}

unsigned Style::beforeLoopHints(unsigned Offset) const {
  static const llvm::Regex Hint("^[ \t]*#[ \t]*pragma[ \t]+(omp[ \t]+(parallel[ \t]+)?(for|simd)|"
                                "(GCC[ \t]+)?(ivdep|unroll|novector)|nounroll|cuport|omp[ "
                                "\t]+(atomic|critical)|clang[ \t]+loop)");
  static const llvm::Regex Opens("^[ \t]*#[ \t]*if"), Closes("^[ \t]*#[ \t]*endif");
  for (const Pragma &P : Prog.Facts.Pragmas)
    if (P.Target == Offset && P.Text == "_Pragma")
      return startsLine(P.Where.Begin) ? Prog.lineStart(P.Where.Begin) : P.Where.Begin;
  if (!startsLine(Offset))
    return Offset;
  // They may stand in an `#ifdef _OPENMP`.
  bool Inside = false;
  for (unsigned Start = Prog.lineStart(Offset); Prog.lineOf(Start) > 1;
       Offset = Inside ? Offset : Start) {
    const unsigned End = Start;
    do
      Start = Prog.lineStart(Start - 1);
    while (Prog.lineOf(Start) > 1 && isContinued(lineBefore(Start)));
    const llvm::StringRef Line = Prog.text(Start, End);
    if ((Inside ? Opens : Closes).match(Line))
      Inside = !Inside;
    else if (!Hint.match(Line))
      break;
  }
  return Offset;
}

std::string withLineEnds(llvm::StringRef Text, llvm::StringRef Model) {
  if (!Model.split('\n').first.ends_with("\r"))
    return Text.str();
  std::string Result;
  for (const char C : Text) {
    if (C == '\n' && !Result.ends_with('\r'))
      Result += '\r';
    Result += C;
  }
  return Result;
}

std::string reindent(llvm::StringRef Text, llvm::StringRef From, llvm::StringRef To) {
  // White space may be part of a literal there.
  if (Text.contains("R\""))
    return Text.str();
  std::string Result;
  bool Keep = true;
  for (llvm::StringRef Line : llvm::split(Text, '\n')) {
    if (!Keep && !Line.trim().empty() && Line.consume_front(From))
      Result += To;
    Result += Line.str() + '\n';
    Keep = isContinued(Line);
  }
  Result.pop_back();
  return Result;
}

std::string wrapList(llvm::StringRef Indent, const std::string &Head,
                     llvm::ArrayRef<std::string> Items, llvm::StringRef Tail,
                     llvm::StringRef Continuation) {
  std::string Text = Head;
  size_t Column = Indent.size() + Head.size();
  for (const std::string &Item : Items) {
    const std::string Piece = Item + (&Item == &Items.back() ? Tail.str() : ",");
    if (&Item != &Items.front()) {
      const bool Fits = Column + 1 + Piece.size() <= MaxColumns;
      Text += Fits ? " " : "\n" + Continuation.str();
      Column = Fits ? Column + 1 : Continuation.size();
    }
    Text += Piece;
    Column += Piece.size();
  }
  return Items.empty() ? Text + Tail.str() : Text;
}

} // namespace cuport
