#include "IR/Program.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace cuport {

size_t Variable::position() const {
  return std::ranges::find(Owner->Parameters, this) - Owner->Parameters.begin();
}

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
  if (Parts)
    SegmentStarts = Parts->locate(Text);
}

size_t Program::segmentAt(unsigned Offset) const {
  return std::upper_bound(SegmentStarts.begin() + 1, SegmentStarts.end(), Offset) -
         SegmentStarts.begin() - 1;
}

unsigned Program::fileAt(unsigned Offset) const {
  return Parts ? Parts->Segments[segmentAt(Offset)].File : 0;
}

const std::string &Program::pathAt(unsigned Offset) const {
  return Parts ? Parts->Files[fileAt(Offset)].Path : Path;
}

bool Program::reaches(unsigned At, unsigned From) const {
  if (!Parts || From == 0 || fileAt(From) == fileAt(At))
    return true;
  const unsigned Wanted = fileAt(From), Line = sourcePosition(At).first;
  return std::ranges::any_of(Parts->Files[fileAt(At)].Includes, [&](const Joined::Inclusion &Each) {
    return Each.Line < Line &&
           (Each.File == Wanted || Parts->Files[Each.File].Reaches.contains(Wanted));
  });
}

unsigned Program::lineOf(unsigned Offset) const {
  return std::upper_bound(LineStarts.begin() + 1, LineStarts.end(), Offset) - LineStarts.begin();
}

unsigned Program::lineStart(unsigned Offset) const { return LineStarts[lineOf(Offset) - 1]; }

std::pair<unsigned, unsigned> Program::sourcePosition(unsigned Offset) const {
  if (!Original) {
    unsigned Line = lineOf(Offset);
    if (const size_t I = Parts ? segmentAt(Offset) : 0; Parts)
      Line += Parts->Segments[I].FirstLine - lineOf(SegmentStarts[I]);
    return {Line, Offset - lineStart(Offset) + 1};
  }
  const auto Next = llvm::partition_point(
      Respellings, [&](const Respelling &Each) { return Each.Where.Begin <= Offset; });
  if (Next == Respellings.begin())
    return Original->sourcePosition(Offset);
  const Respelling &Last = *std::prev(Next);
  unsigned Origin = Offset - Last.Where.End + Last.Original.End, Start = Last.Where.Begin;
  for (const Piece &Part : Last.Pieces) {
    if (Last.Where.contains(Offset) && Start <= Offset)
      Origin = Part.Origin + (Part.IsCopy ? Offset - Start : 0);
    Start += Part.Text.size();
  }
  return Original->sourcePosition(Origin);
}

bool Type::holdsFlatVectors() const {
  return isFlatVector() || (Is == Record && OwnsVectors && llvm::all_of(Fields, [](const Field *F) {
                              return F->Ty->Plain || F->Ty->holdsFlatVectors();
                            }));
}

bool Type::endsQuietly(std::set<const Type *> Around) const {
  if (!Around.insert(Bare).second)
    return true;
  // A shared_ptr may hide a deleter.
  if (From == UniquePointer && Bare->Name.find("shared_ptr") != std::string::npos)
    return false;
  // A second template argument is a deleter or an allocator.
  if (HasDestructor && (From == UniquePointer ? Bare->Name.find(',')
                                              : Bare->Name.find("llocator")) != std::string::npos)
    return false;
  return !HasDestructor || (Element ? Element->endsQuietly(Around)
                                    : MovesByFields && llvm::all_of(Fields, [&](const Field *F) {
                                        return F->IsReference || F->Ty->endsQuietly(Around);
                                      }));
}

bool Program::canName(const Variable &V, const Function &F, unsigned Offset) const {
  // Each source has its own copy of a header's static variable.
  if (V.DeclaredAt != Nowhere && inHeader(V.DeclaredAt) && !V.HasExternalLinkage && !V.Ty->Const &&
      !Parts->Files[1].IsHeader)
    return false;
  return sees(Offset, V.VisibleFrom) ||
         std::ranges::any_of(V.Redeclared, [&](unsigned At) { return sees(Offset, At); }) ||
         (V.Class && F.Class && F.Class->Bare == V.Class && V.Ty->VisibleFrom <= Offset);
}

std::string declare(const Type &T, const std::string &Name, const Function *In) {
  const bool Generic = In && llvm::any_of(In->TemplateParameters, [&](const TemplateParameter &P) {
                         return P.Template == T.Generic;
                       });
  if (T.Is == Type::Array && !Generic)
    return declare(*T.Element, Name + "[" + std::to_string(T.Count) + "]", In);
  if (T.Is == Type::Pointer && T.From != Type::UniquePointer && !Generic) {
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
