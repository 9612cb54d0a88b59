#include "Analysis/HostEffects.h"

#include "Analysis/Dependences.h"

#include "IR/Walk.h"

#include "llvm/Support/SaveAndRestore.h"

namespace cuport {
namespace {

constexpr unsigned MaxCallDepth = 64;

bool isByte(const Type &T) { return T.Is == Type::Integer && T.Size == 1; }

/// Whether the lvalue E may lie in one of the arrays.
bool mayBeIn(const ElementTypes &Arrays, const Expr &E) {
  if (E.Is == Expr::Var)
    return Arrays.mayHold(*E.Named);
  if (E.Is == Expr::Member)
    return E.Selected->IsReference ? Arrays.mayHold(*E.Ty)
                                   : Arrays.mayHold(*E.Selected) && mayBeIn(Arrays, E[0]);
  return E.Is != Expr::Temporary && E.Is != Expr::Literal && E.Is != Expr::Assign &&
         Arrays.mayHold(*E.Ty);
}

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
}

void ElementTypes::add(const ArrayUse &Use, bool BehindPointer, bool OnlyWritten) {
  Rows |= Use.Linked && !OnlyWritten;
  if (!OnlyWritten || (Use.Linked ? Use.WritesOwnElements : Use.Writes))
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
        T.Fields, [&](const Field *Member) { return !Member->IsReference && mayHold(*Member); });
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
  return (F.Escapes || F.Size != F.Ty->Size || F.Ty->Is == Type::Record || F.Ty->isInlineArray() ||
          F.Parent->Bare->Punned || Records.contains(F.Parent->Bare) || !StrictAliasing) &&
         mayHold(*F.Ty);
}

bool mayLieIn(const ElementTypes &Arrays, const Object &O) {
  if (O.Is == Object::Whole)
    return Arrays.mayHold(*O.Var);
  if (O.Is == Object::Member && !O.Selected->IsReference)
    return Arrays.mayHold(*O.Selected) && mayLieIn(Arrays, *O.Parent);
  return Arrays.mayHold(*O.Ty);
}

void HostEffects::add(const HostEffects &More) {
  llvm::append_range(Reads, More.Reads);
  llvm::append_range(Writes, More.Writes);
  HiddenReads |= More.HiddenReads;
  Unknown |= More.Unknown;
  CallsResident |= More.CallsResident;
}

bool HostEffectFinder::owns(const Variable &V) const {
  return V.isAutomatic() && !V.IsReference && (V.Ty->HasDestructor || Held.mayHold(V));
}

void HostEffectFinder::noteAccess(const Expr &Place, bool Writes, HostEffects &Into) const {
  if (Place.Is == Expr::Binary)
    return noteAccess(Place[1], Writes, Into);
  if (mayBeIn(Writes ? Held : Written, Place))
    (Writes ? Into.Writes : Into.Reads).push_back(&Place);
}

void HostEffectFinder::noteCall(const Function &Callee, HostEffects &Into) {
  if (Resident.contains(&Callee)) {
    Into.CallsResident = true;
    return;
  }
  // Until its summary is known, a function is unknown, which also covers recursion.
  if (Summaries.try_emplace(&Callee, HostEffects{.Unknown = true}).second &&
      !Isolated.contains(&Callee) && CallDepth < MaxCallDepth) {
    const llvm::SaveAndRestore Deeper(CallDepth, CallDepth + 1);
    const HostEffects Inside = allEffects(*Callee.Body);
    Summaries[&Callee] = {.HiddenReads = Inside.HiddenReads || !Inside.Reads.empty(),
                          .Unknown =
                              Inside.Unknown || !Inside.Writes.empty() || Inside.CallsResident};
  }
  Into.add(Summaries[&Callee]);
}

HostEffects HostEffectFinder::effects(const Expr &Whole) {
  HostEffects Found;
  forEachExpr(Whole, [&](const Expr &E) {
    if (E.Is == Expr::Load || E.Is == Expr::Assign || E.Is == Expr::Swap)
      noteAccess(E[0], E.Is != Expr::Load, Found);
    if (E.Is == Expr::Swap)
      noteAccess(E[1], /*Writes=*/true, Found);

    if (E.Is == Expr::Call)
      noteCall(*E.Callee, Found);
    // A temporary array could go to the device and die there.
    Found.Unknown |= E.Is == Expr::Opaque || E.Is == Expr::Append || E.Is == Expr::Fill ||
                     E.Is == Expr::Resize || E.Is == Expr::Free || E.Is == Expr::Within ||
                     (E.Is == Expr::Allocate &&
                      llvm::any_of(E.Operands, [](const Expr *Each) { return Each->IsLValue; })) ||
                     (E.Is == Expr::Temporary && !E.Ty->isNumber() && Held.mayHold(*E.Ty));
  });
  return Found;
}

HostEffects HostEffectFinder::ownEffects(const Stmt &S) {
  HostEffects Found;
  for (const Expr *E : {S.Value, S.Step})
    if (E)
      Found.add(effects(*E));
  Found.Unknown |= S.Is == Stmt::Other || S.IsOpenMP || Searches.contains(&S) ||
                   (S.Declared && S.Declared->Ty->HasDestructor && !S.Declared->IsReference);
  return Found;
}

HostEffects HostEffectFinder::allEffects(const Stmt &Outer) {
  HostEffects Found;
  forEachStmt(Outer, [&](const Stmt &S) { Found.add(ownEffects(S)); });
  return Found;
}

} // namespace cuport
