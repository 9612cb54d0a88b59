#include "Analysis/Trace.h"

namespace cuport {
namespace {

/// A record that holds an array and is larger than this is not copied into a kernel's parameters.
constexpr uint64_t MaxRecordBytes = 256;

bool holdsArray(const Type &T) {
  return T.isInlineArray() ||
         llvm::any_of(T.Fields, [](const Field *Member) { return holdsArray(*Member->Ty); });
}

} // namespace

bool Object::isSplit() const {
  const Type &T = Ty->Is == Type::Pointer ? *Ty->Element : *Ty;
  return Is != Elements && T.Is == Type::Record &&
         (!T.Plain || (T.Size > MaxRecordBytes && holdsArray(T)) ||
          (Var && Var->Is == Variable::Self));
}

const Object &Object::unit() const {
  return Is == Elements || (Is == Member && !Parent->isSplit()) ? Parent->unit() : *this;
}

std::string Object::spelling() const {
  switch (Is) {
  case Whole:
    return Var->Name;
  case Member:
    if (Parent->Is == Whole && Parent->Var->Is == Variable::Self)
      return "this->" + Selected->Name;
    return (Parent->Is == Pointee ? Parent->Parent->spelling() + "->" : Parent->spelling() + ".") +
           Selected->Name;
  case Pointee:
    return "*" + Parent->spelling();
  case Elements:
    return Parent->spelling();
  }
  return "";
}

const Object &Trace::object(const Object &Wanted) {
  for (const Object &O : Objects)
    if (O.Is == Wanted.Is && O.Parent == Wanted.Parent && O.Var == Wanted.Var &&
        O.Selected == Wanted.Selected)
      return O;
  return Objects.emplace_back(Wanted);
}

} // namespace cuport
