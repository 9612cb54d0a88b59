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

std::pair<unsigned, unsigned> Program::sourcePosition(unsigned Offset) const {
  if (!Original)
    return {lineOf(Offset), Offset - lineStart(Offset) + 1};
  unsigned Origin = Offset;
  for (const Respelling &Each : Respellings) {
    if (Each.Where.End <= Offset)
      Origin = Offset - Each.Where.End + Each.Original.End;
    unsigned Start = Each.Where.Begin;
    for (const Piece &Part : Each.Pieces) {
      if (Each.Where.contains(Offset) && Start <= Offset)
        Origin = Part.Origin + (Part.IsCopy ? Offset - Start : 0);
      Start += Part.Text.size();
    }
  }
  return Original->sourcePosition(Origin);
}

bool Type::endsQuietly() const {
  // A second template argument is a deleter or an allocator.
  if (HasDestructor && (From == UniquePointer ? Bare->Name.find(',')
                                              : Bare->Name.find("llocator")) != std::string::npos)
    return false;
  return !HasDestructor || (Element ? Element->endsQuietly()
                                    : MovesByFields && llvm::all_of(Fields, [](const Field *F) {
                                        return F->IsReference || F->Ty->endsQuietly();
                                      }));
}

bool Variable::isVisibleTo(const Function &F, unsigned Offset) const {
  return VisibleFrom <= Offset ||
         (Class && F.Class && F.Class->Bare == Class && Ty->VisibleFrom <= Offset);
}

std::string declare(const Type &T, const std::string &Name, const Function *In) {
  const bool Generic = In && llvm::any_of(In->TemplateParameters, [&](const TemplateParameter &P) {
                         return P.Template == T.Generic;
                       });
  if (T.Is == Type::Array && !Generic)
    return declare(*T.Element, Name + "[" + std::to_string(T.Count) + "]", In);
  if (T.Is == Type::Pointer && !Generic) {
    std::string Inner =
        (T.Const ? "* const" : "*") + (Name.empty() || Name.front() == '*' ? Name : " " + Name);
    if (T.Element->Is == Type::Array)
      Inner = Name.starts_with("__") ? "(" + Inner + ")" : "(*" + Name + ")";
    return declare(*T.Element, Inner, In);
  }
  const bool Joined = Name.empty() || Name.front() == '*' || Name.front() == '&';
  return (T.Const ? "const " : "") + (Generic ? T.GenericName : T.Name) + (Joined ? "" : " ") +
         Name;
}

} // namespace cuport
