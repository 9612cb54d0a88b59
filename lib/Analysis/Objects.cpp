#include "Analysis/Objects.h"

#include "llvm/ADT/STLExtras.h"

namespace cuport {
namespace {

/// A record that holds an array and is larger than this is not copied into a kernel's parameters.
constexpr uint64_t MaxRecordBytes = 256;
/// The limit is higher in a template, whose instantiations must all take the same way.
constexpr uint64_t MaxGenericBytes = 2048;

bool hasArray(const Type &T) {
  return T.isInlineArray() ||
         llvm::any_of(T.Fields, [](const Field *Member) { return hasArray(*Member->Ty); });
}

} // namespace

bool Object::holdsArray() const { return hasArray(*Ty); }

bool Object::isSplit() const {
  const Type &T = Ty->Is == Type::Pointer ? *Ty->Element : *Ty;
  if (T.isNumber())
    return PointsAtOne;
  return Is != Elements && !InPlace && T.Is == Type::Record && !T.IsClosure &&
         (!T.Plain || PointsAtOne || (Is == Pointee && Parent->PointsAtOne) ||
          (Ty->Is != Type::Pointer && T.Size > (T.Generic ? MaxGenericBytes : MaxRecordBytes) &&
           hasArray(T)) ||
          (Var && Var->Is == Variable::Self));
}

const Object &Object::addressable() const {
  return Selected && !Selected->hasAddress() ? Parent->addressable() : *this;
}

bool Object::mayHaveOtherNames() const {
  if (Is == Whole)
    return Var->IsReference || !Var->Escapes.empty();
  return Is != Member || Selected->IsReference || Parent->mayHaveOtherNames();
}

const Object &Object::unit() const {
  return Is == Elements || (Is == Member && !Parent->isSplit()) ? Parent->unit() : *this;
}

const Object &Object::carrier() const {
  const Object *Outermost = &unit();
  for (const Object *O = this; O; O = O->Parent)
    if (O->Used.Mirrored)
      Outermost = O;
  return *Outermost;
}

std::string Object::data() const {
  if (Ty->Is == Type::Pointer)
    return Ty->From == Type::None ? spelling() : "cuport::data(" + spelling() + ")";
  return spelling() + (Ty->Is == Type::Container ? ".data()" : "");
}

std::string Object::spelling() const { return spelling(Object(), ""); }

std::string Object::spelling(const Object &Named, const std::string &Name) const {
  if (this == &Named)
    return Name;
  if (Is == Whole) {
    if (Var->Is == Variable::Global && Var->IsQualified)
      return Var->QualifiedName.substr(Var->QualifiedName.rfind("::") == 0 ? 0 : 2);
    return Var->Is == Variable::Self ? "*this" : Var->Name;
  }
  std::string Outer = Parent->spelling(Named, Name);
  if (Is != Member)
    return Is == Pointee ? "*" + Outer : Outer;
  return (Outer.starts_with('*') ? Outer.substr(1) + "->" : Outer + ".") +
         (Used.Accessor.empty() ? Selected->Name : Used.Accessor + "()");
}

} // namespace cuport
