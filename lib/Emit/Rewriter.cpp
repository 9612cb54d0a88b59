#include "Emit/Rewriter.h"

#include "Support/Words.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace cuport {
namespace {

/// One that an expression or a statement may follow.
bool endsInKeyword(llvm::StringRef Text) {
  const auto Length = llvm::find_if_not(llvm::reverse(Text), isWordPart) - Text.rbegin();
  return llvm::is_contained({"return", "throw", "else", "do"}, Text.take_back(Length));
}

} // namespace

void Rewriter::insert(unsigned Offset, std::string Text, Rank Order) {
  Edits.insert({{Offset, Order}, {Offset, Offset, std::move(Text)}});
}

void Rewriter::replace(unsigned Begin, unsigned End, std::string Text) {
  // Of two replacements that start together, the longer holds the other.
  auto [Position, Last] = Edits.equal_range({Begin, Replace});
  while (Position != Last && Position->second.End > End)
    ++Position;
  Edits.insert(Position, {{Begin, Replace}, {Begin, End, std::move(Text)}});
}

void Rewriter::add(std::vector<Edit> More) {
  // Of two brackets that open together, the wider comes first.
  std::ranges::stable_sort(More, std::greater(),
                           [](const Edit &E) { return E.Wraps ? E.End : Nowhere; });
  for (const Edit &E : More) {
    if (E.Wraps) {
      Enclosed.push_back({E.Begin, E.End});
      insert(E.Begin, E.Text, OpenOuter);
      insert(E.End, ")", Close);
    } else if (E.Begin == E.End)
      insert(E.Begin, E.Text, E.Text == ")" ? Close : OpenOuter);
    else
      replace(E.Begin, E.End, E.Text);
  }
}

void Rewriter::adopt(const Rewriter &Other, unsigned Begin, unsigned End) {
  Edits.erase(Edits.upper_bound({Begin, Declaration}), Edits.upper_bound({End, Close}));
  Edits.insert(Other.Edits.upper_bound({Begin, Declaration}),
               Other.Edits.upper_bound({End, Close}));
  const auto IsInside = [&](const Span &Each) { return Begin <= Each.Begin && Each.End <= End; };
  std::erase_if(Enclosed, IsInside);
  std::ranges::copy_if(Other.Enclosed, std::back_inserter(Enclosed), IsInside);
}

std::string Rewriter::cut(const Span &Where, std::string Text) {
  // Brackets around all of it stay. They are the first to open, and the last to close.
  const auto Around = [&](unsigned Span::*Side) {
    return std::ranges::count_if(Enclosed, [&](const Span &Each) {
      return Each.*Side == Where.*Side && Each.Begin <= Where.Begin && Each.End >= Where.End;
    });
  };
  const auto First = std::next(Edits.upper_bound({Where.Begin, Statement}), Around(&Span::Begin));
  const auto Last = std::prev(Edits.upper_bound({Where.End, Close}), Around(&Span::End));
  Rewriter Inside(*Prog);
  Inside.Edits.insert(First, Last);
  Edits.erase(First, Last);
  replace(Where.Begin, Where.End, std::move(Text));
  return Inside.render(Where);
}

std::string Rewriter::render(unsigned Begin, unsigned End,
                             llvm::function_ref<std::string(const Edit &)> Finish) const {
  std::string Text;
  unsigned Done = Begin;
  const auto Last = Edits.upper_bound({End, Close});
  for (auto Each = Edits.upper_bound({Begin, Close}); Each != Last; ++Each) {
    const Edit &E = Each->second;
    if (E.Begin < Done || E.End > End)
      continue;
    Text += Prog->text(Done, E.Begin);
    // As in `return*p`.
    if (Done < E.Begin && !E.Text.empty() && llvm::isAlpha(E.Text[0]) && endsInKeyword(Text))
      Text += ' ';
    Text += Finish ? Finish(E) : E.Text;
    Done = E.End;
  }
  return Text += Prog->text(Done, End);
}

} // namespace cuport
