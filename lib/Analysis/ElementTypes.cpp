#include "Analysis/ElementTypes.h"

#include "Analysis/Dependences.h"

namespace cuport {
namespace {

bool isByte(const Type &T) { return T.Is == Type::Integer && T.Size == 1; }

} // namespace

void ElementTypes::add(const Type &Element, bool BehindPointer) {
  if (Element.Element)
    return add(*Element.Element, BehindPointer);
  (Element.Is == Type::Record ? Records : Leaves).insert(Element.Bare);
  Anything |= !StrictAliasing || (BehindPointer && isByte(Element));
  for (const Field *Member : Element.Fields) {
    Records.insert(Member->Parent->Bare);
    if (!Member->IsReference && !Member->Ty->isRow())
      add(*Member->Ty, /*BehindPointer=*/false);
  }
  for (const Type *Part : Element.Parts)
    if (!Part->isRow())
      add(*Part, /*BehindPointer=*/false);
}

void ElementTypes::add(const ArrayUse &Use, bool BehindPointer, bool OnlyWritten) {
  Rows |= Use.Linked && !OnlyWritten;
  if (!OnlyWritten || Use.writesBesideRoutes())
    add(*Use.Array->Ty, BehindPointer);
  for (const Route &Each : Use.Routes)
    if (!OnlyWritten || Each.Writes)
      add(*Each.Row->Element, Each.Row->Is == Type::Pointer || Each.Row->From == Type::StdSpan);
}

bool ElementTypes::mayHold(const Type &T) const {
  if (T.isRow())
    return Rows;
  if (T.isInlineArray() || T.Is == Type::Complex)
    return mayHold(*T.Element);
  if (T.Is == Type::Record)
    return llvm::any_of(
               T.Fields,
               [&](const Field *Member) { return !Member->IsReference && mayHold(*Member); }) ||
           llvm::any_of(T.Parts, [&](const Type *Part) { return mayHold(*Part); });
  if (!T.isNumber())
    return false;
  return Anything || llvm::any_of(Leaves, [&](const Type *Leaf) {
           return isByte(T) || Leaf->Punned || T.Bare->Punned ||
                  (Leaf->Is == T.Is && Leaf->Size == T.Size);
         });
}

bool ElementTypes::mayHold(const Variable &V) const {
  return (V.IsReference || !V.Escapes.empty() || V.Ty->isInlineArray()) && mayHold(*V.Ty);
}

bool ElementTypes::mayHold(const Field &F) const {
  return (F.Escapes || (F.Size != F.Ty->Size && !F.IsBitField) || F.Ty->Is == Type::Record ||
          F.Ty->isInlineArray() || F.Parent->Bare->Punned || Records.contains(F.Parent->Bare) ||
          !StrictAliasing) &&
         mayHold(*F.Ty);
}

bool ElementTypes::mayReach(const Type &T) const {
  const Type &Own = T.Is == Type::Pointer ? *T.Element : T;
  const bool IsString = Own.From == Type::String;
  if (hasElements(Own) || (IsString && Rows))
    return true;
  if (!IsString && !isByte(Own))
    return false;
  const auto Width = Own.Element ? Own.Element->Size : 1;
  // A pointer to characters may also be to the bytes of anything.
  return Anything || llvm::any_of(Leaves, [&](const Type *Leaf) {
           return Leaf->Size == Width || (isByte(Own) && Leaf->Punned);
         });
}

bool mayLieIn(const ElementTypes &Arrays, const Object &O) {
  if (O.Is == Object::Whole)
    return Arrays.mayHold(*O.Var);
  if (O.Is == Object::Member && !O.Selected->IsReference)
    return Arrays.mayHold(*O.Selected) && mayLieIn(Arrays, *O.Parent);
  return Arrays.mayHold(*O.Ty);
}

} // namespace cuport
