#include "IR/Program.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace cuport {

std::string Program::quote(const Span &S) const {
  llvm::SmallVector<llvm::StringRef> Words;
  llvm::SplitString(text(S), Words);
  return llvm::join(Words, " ");
}

void Program::indexLines() {
  LineStarts = {Text.starts_with("\xEF\xBB\xBF") ? 3U : 0U};
  for (unsigned I = 0; I < Text.size(); ++I)
    if (Text[I] == '\n')
      LineStarts.push_back(I + 1);
}

unsigned Program::lineOf(unsigned Offset) const {
  return std::upper_bound(LineStarts.begin() + 1, LineStarts.end(), Offset) - LineStarts.begin();
}

unsigned Program::lineStart(unsigned Offset) const { return LineStarts[lineOf(Offset) - 1]; }

std::string declare(const Type &T, const std::string &Name) {
  if (T.Is == Type::Array)
    return declare(*T.Element, Name + "[" + std::to_string(T.Count) + "]");
  if (T.Is == Type::Pointer) {
    std::string Inner = Name.empty() || Name.front() == '*' ? "*" + Name : "* " + Name;
    if (T.Element->Is == Type::Array)
      Inner = Name.starts_with("__") ? "(" + Inner + ")" : "(*" + Name + ")";
    return declare(*T.Element, Inner);
  }
  const bool Joined = Name.empty() || Name.front() == '*' || Name.front() == '&';
  return (T.Const ? "const " : "") + T.Name + (Joined ? "" : " ") + Name;
}

} // namespace cuport
