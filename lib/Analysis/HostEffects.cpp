#include "Analysis/HostEffects.h"

#include "Analysis/Dependences.h"

#include "IR/Walk.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cuport {
namespace {

constexpr unsigned MaxHostCallDepth = 64;

bool isMade(const Expr &E) { return E.Hands == Expr::Made || E.Owns == Expr::Holds; }

/// Whether the text of a temporary is an expression of its own type, unlike `{1, 2}`.
bool isSpelledOut(const Expr &E) {
  const Expr &Value = isMade(E[0]) ? E[0][0] : E[0];
  return E.Where.editable() && (E.Ty->isFlatVector() || !E.HostOnly) && Value.Callee &&
         !Value.Callee->Name.starts_with("operator ");
}

/// Whether a variable that E initialises may keep alive a temporary that holds one of the arrays.
bool mayExtendTemporary(const Expr &E, const ElementTypes &Arrays) {
  if (E.Is == Expr::Temporary)
    return E.Ty->HasDestructor || (!E.Ty->isNumber() && Arrays.mayHold(*E.Ty));
  return E.Is != Expr::Call && !E.IsCall && !E.KeepsToOperands &&
         llvm::any_of(E.Operands,
                      [&](const Expr *Each) { return mayExtendTemporary(*Each, Arrays); });
}

/// Whether E may really take its operands by reference, though the IR has it load them.
bool bindsReferences(const Expr &E) {
  if (E.Is == Expr::Assign || E.Is == Expr::Binary)
    return llvm::any_of(E.Operands, [](const Expr *Each) {
      return !Each->Ty->isNumber() && Each->Ty->Is != Type::Pointer;
    });
  return E.KeepsToOperands ||
         llvm::is_contained({Expr::Swap, Expr::Min, Expr::Max, Expr::Math, Expr::Aggregate,
                             Expr::Allocate, Expr::Closure, Expr::Append, Expr::Resize},
                            E.Is);
}

/// Whether Place is a constant, or part of one.
bool isConstant(const Expr &Place) {
  if ((Place.Is == Expr::Member && !Place.Selected->IsReference) ||
      (Place.Is == Expr::Index && Place[0].Is == Expr::Data && Place[0][0].Ty->isInlineArray()))
    return isConstant(Place.Is == Expr::Member ? Place[0] : Place[0][0]);
  return Place.Is == Expr::Var && !Place.Named->IsReference && Place.Named->Ty->Const &&
         Place.Named->Ty->Plain;
}

/// Whether the lvalue E may lie in one of the arrays.
bool mayBeIn(const ElementTypes &Arrays, const Expr &E) {
  if (E.Is == Expr::Var)
    return Arrays.mayHold(*E.Named);
  if (E.Is == Expr::Member)
    return E.Selected->IsReference ? Arrays.mayHold(*E.Ty)
                                   : Arrays.mayHold(*E.Selected) && mayBeIn(Arrays, E[0]);
  if (const Expr *Member = E.Is == Expr::Call ? returnedMember(*E.Callee) : nullptr)
    return Arrays.mayHold(*Member->Selected);
  return E.Is != Expr::Temporary && E.Is != Expr::Literal && E.Is != Expr::Assign &&
         Arrays.mayHold(*E.Ty);
}

} // namespace

void HostEffects::add(const HostEffects &More) {
  llvm::append_range(Reads, More.Reads);
  llvm::append_range(Writes, More.Writes);
  llvm::append_range(Copied, More.Copied);
  llvm::append_range(Replaced, More.Replaced);
  llvm::append_range(Temporaries, More.Temporaries);
  llvm::append_range(Resized, More.Resized);
  Announced.insert_range(More.Announced);
  Declares |= More.Declares;
  ReadsClock |= More.ReadsClock;
  HiddenReads |= More.HiddenReads;
  Unknown |= More.Unknown;
  CallsResident |= More.CallsResident;
}

bool HostEffects::copies() const {
  return llvm::any_of(Announced,
                      [](const Expr *E) { return E->Is != Expr::Free && !E->IsMessage; });
}

bool HostEffectFinder::canAssign(const Type &T) const {
  if (Held.mayHold(T) && T.isRow())
    return false;
  if (T.Is != Type::Record)
    return T.From == Type::Vector && T.Is == Type::Container &&
           !llvm::StringRef(T.Bare->Name).contains("llocator") &&
           (T.isFlatVector() || T.Element->isFlatVector()) && Written.mayHold(T.leaf());
  // The instantiations of a template might each need another function.
  return T.OwnsVectors && T.VisibleFrom != Nowhere &&
         !llvm::StringRef(T.Bare->Name).contains('<') &&
         llvm::any_of(
             T.Fields,
             [&](const Field *Each) { return !Each->Ty->Plain && canAssign(*Each->Ty); }) &&
         llvm::all_of(T.Fields, [&](const Field *Each) {
           return Each->hasAddress() && (Each->Ty->Plain || canAssign(*Each->Ty) ||
                                         (Each->Ty->isFlatVector() && !Held.mayHold(*Each->Ty)));
         });
}

bool HostEffectFinder::visitCopy(const Expr &E, HostEffects &Into) {
  bool Copies = false;
  if (E.Is == Expr::Fill) {
    const auto Leaf = [](const Expr &Pointer) {
      const Type *T = Pointer.Ty->Is == Type::Pointer ? Pointer.Ty->Element : nullptr;
      while (T && T->isInlineArray())
        T = T->Element;
      return T && T->Plain ? T->Bare : nullptr;
    };
    // The host marks its use of a record's plain members only where such records are elements.
    Copies = Leaf(E[0]) && Written.mayHold(*Leaf(E[0])) &&
             (Leaf(E[0])->Is != Type::Record || Written.hasElements(*Leaf(E[0]))) &&
             (E.Name == "memset" || (E.Name == "memcpy" && Leaf(E[1]) == Leaf(E[0])));
  } else if (E.Is == Expr::Resize && E.Name == "assign") {
    Copies = E.Operands.size() == 3 && E[0].Ty->isFlatVector() && E[1].Ty->isIntegral() &&
             !E[2].IsLValue && E[2].Where.editable() && E[2].Where.Begin > E[1].Where.Begin &&
             E[0].Is != Expr::Deref && canAssign(*E[0].Ty);
  } else if (E.Is == Expr::Resize ? E.Name == "operator="
                                  : E.Owns == Expr::CopiesInto && !E.HostOnly) {
    Copies = E.Operands.size() == 2 && E[1].IsLValue && E[1].Is != Expr::Temporary &&
             E[0].Ty->Bare == E[1].Ty->Bare && canAssign(*E[0].Ty);
  }
  if (!Copies || !CanAnnounce(E))
    return false;
  for (const Expr *Each : E.Operands)
    visit(*Each, Fate::Unknown, Into);
  Into.Announced.insert(&E);
  return true;
}

bool HostEffectFinder::extendsTemporary(const Variable &V) const {
  const Expr *Value = V.Declaration ? V.Declaration->Value : nullptr;
  return Value && (V.IsReference || Value->Is == Expr::Aggregate || Value->Is == Expr::Opaque) &&
         mayExtendTemporary(*Value, Held);
}

bool HostEffectFinder::owns(const Variable &V) const {
  return V.isAutomatic() &&
         (extendsTemporary(V) ||
          (!V.IsReference && (hasDestructor(*V.Ty) ||
                              (V.Ty->IsSelfContained ? Held.mayReach(*V.Ty) : Held.mayHold(V)))));
}

void HostEffectFinder::noteAccess(const Expr &Place, bool Writes, HostEffects &Into) const {
  if (Place.Is == Expr::Binary)
    return noteAccess(Place[1], Writes, Into);
  // The text of a tuple's or an optional's part is a call, which may read it already.
  if (Place.Is == Expr::Member && Place.Selected->Name.empty())
    return noteAccess(Place[0], Writes, Into);
  if (!isConstant(Place) && mayBeIn(Writes ? Held : Written, Place))
    (Writes ? Into.Writes : Into.Reads).push_back(&Place);
}

bool HostEffectFinder::noteResize(const Expr &E, HostEffects &Into) const {
  const Expr &Vector = E[0];
  const auto Arguments = llvm::drop_begin(E.Operands);
  if (!Vector.Ty->isFlatVector() || Held.mayHold(*Vector.Ty) || !Vector.IsLValue ||
      Vector.Is == Expr::Deref || !Vector.Where.editable() || E.Name == "operator=" ||
      llvm::any_of(Arguments, [](const Expr *Each) { return Each->IsLValue || !Each->Ty->Plain; }))
    return false;
  if (Held.mayHold(*Vector.Ty->Element))
    (E.Name == "clear" ? Into.Replaced : Into.Resized).push_back(&Vector);
  return true;
}

bool HostEffectFinder::noteContained(const Expr &E, HostEffects &Into) const {
  for (const Expr *Each : E.Operands) {
    if (!Each->Ty->isNumber() && Held.mayReach(*Each->Ty))
      return false;
    if (Each->Ty->isNumber() && Each->IsLValue)
      noteAccess(*Each, /*Writes=*/true, Into);
  }
  return true;
}

bool HostEffectFinder::hasDestructor(const Type &T) const {
  // A collection frees its elements, to which a kernel may have been given pointers.
  const bool IsQuiet = T.IsSelfContained && !Held.mayReach(T) &&
                       (T.From == Type::String || llvm::StringRef(T.Bare->Name).contains("stream"));
  return T.HasDestructor && !IsQuiet;
}

void HostEffectFinder::noteCall(const Function &Callee, HostEffects &Into) {
  if (Resident.contains(&Callee)) {
    Into.CallsResident = true;
    return;
  }
  // Until its summary is known, a function is unknown, which also covers recursion.
  if (Summaries.try_emplace(&Callee, HostEffects{.Unknown = true}).second &&
      !Isolated.contains(&Callee) && CallDepth < MaxHostCallDepth) {
    const llvm::SaveAndRestore Deeper(CallDepth, CallDepth + 1);
    const HostEffects Inside = allEffects(*Callee.Body);
    Summaries[&Callee] = {.Announced = Inside.Announced,
                          .ReadsClock = Inside.ReadsClock,
                          .HiddenReads =
                              Inside.HiddenReads || !Inside.Reads.empty() || !Inside.Copied.empty(),
                          .Unknown = Inside.Unknown || Inside.frees() || !Inside.Writes.empty() ||
                                     Inside.CallsResident};
  }
  Into.add(Summaries[&Callee]);
}

bool HostEffectFinder::visitHandover(const Expr &E, Fate Of, HostEffects &Into) {
  // Where vectors are themselves on the device, their own bytes matter too.
  if (!E.Ty->holdsFlatVectors() || E.Operands.empty() || Held.mayHold(*E.Ty))
    return false;
  const bool IsRecord = E.Ty->Is == Type::Record;
  const Expr &Source = *E.Operands.back();
  if ((E.Hands == Expr::MoveAssigned || (IsRecord && E.Owns == Expr::TakesInto && !E.HostOnly)) &&
      E[0].Where.editable()) {
    Into.Replaced.push_back(&E[0]);
    visit(E[0], Fate::Unknown, Into);
    visit(E[1], Fate::Emptied, Into);
  } else if ((isMade(E) || E.isMoved()) && Of == Fate::Tracked) {
    visit(Source, isMade(E) ? Fate::Tracked : Fate::Emptied, Into);
  } else if (E.Is == Expr::Aggregate && Of == Fate::Tracked) {
    for (const Expr *Member : E.Operands)
      visit(*Member, Fate::Tracked, Into);
  } else if (IsRecord && E.Owns == Expr::Copies && !E.HostOnly && Source.IsLValue &&
             Source.Is != Expr::Temporary && Source.Where.editable()) {
    Into.Copied.push_back(&Source);
    visit(Source, Fate::Unknown, Into);
  } else if (E.Is == Expr::Temporary &&
             (Of == Fate::Emptied || (Of == Fate::Borrowed && isSpelledOut(E)))) {
    if (Of == Fate::Borrowed)
      Into.Temporaries.push_back(&E);
    visit(E[0], Fate::Tracked, Into);
  } else if (E.Is == Expr::Allocate && E.Operands.size() == 1 && E[0].IsLValue &&
             E[0].Ty->isFlatVector() && E[0].Where.editable()) {
    if (Written.mayHold(*E.Ty->Element))
      Into.Copied.push_back(&E[0]);
    visit(E[0], Fate::Unknown, Into);
  } else {
    return false;
  }
  return true;
}

void HostEffectFinder::visit(const Expr &E, Fate Of, HostEffects &Into) {
  if (visitHandover(E, Of, Into) || visitCopy(E, Into))
    return;
  if (!bindsReferences(E))
    return visitParts(E, Into);
  HostEffects Own;
  visitParts(E, Own);
  // A mark would run when its operand is bound, which may be before another operand launches.
  Own.Unknown |= Own.CallsResident && (!Own.Reads.empty() || !Own.Writes.empty());
  // Nothing can be written around a capture.
  if (E.Is == Expr::Closure && (!Own.Reads.empty() || !Own.Copied.empty())) {
    Own.HiddenReads = true;
    Own.Reads.clear();
    Own.Copied.clear();
  }
  Into.add(Own);
}

void HostEffectFinder::visitParts(const Expr &E, HostEffects &Into) {
  if (E.Is == Expr::Load || E.Is == Expr::Assign || E.Is == Expr::Swap)
    noteAccess(E[0], E.Is != Expr::Load, Into);
  // `value()` tests its optional.
  if (E.Is == Expr::Member && E.MayFail)
    noteAccess(E[0], /*Writes=*/false, Into);
  if (E.Is == Expr::Swap)
    noteAccess(E[1], /*Writes=*/true, Into);
  if (E.Is == Expr::Call)
    noteCall(*E.Callee, Into);
  Into.ReadsClock |= E.ReadsClock;
  if (E.Is == Expr::Free || E.IsMessage)
    CanAnnounce(E) ? void(Into.Announced.insert(&E)) : void(Into.Unknown = true);
  if (E.Is == Expr::Append || E.Is == Expr::Resize)
    Into.Unknown |= !noteResize(E, Into);
  // A temporary array could go to the device and die there.
  Into.Unknown |=
      (E.KeepsToOperands ? !noteContained(E, Into)
                         : llvm::is_contained({Expr::Opaque, Expr::Fill, Expr::Within}, E.Is)) ||
      (E.Is == Expr::Allocate &&
       llvm::any_of(E.Operands, [](const Expr *Each) { return Each->IsLValue; })) ||
      (E.Is == Expr::Temporary && !E.Ty->isNumber() && !E.Ty->IsSelfContained &&
       Held.mayHold(*E.Ty));
  for (const auto &[Index, Operand] : llvm::enumerate(E.Operands)) {
    const Variable *Parameter = E.Is == Expr::Call ? E.Callee->Parameters[Index] : nullptr;
    visit(*Operand,
          !Parameter                    ? Fate::Unknown
          : Parameter->IsReference      ? Fate::Borrowed
          : Resident.contains(E.Callee) ? Fate::Tracked
                                        : Fate::Unknown,
          Into);
  }
}

HostEffects HostEffectFinder::ownEffects(const Stmt &S) {
  HostEffects Found;
  Found.Declares = Tracked.contains(S.Declared) && !S.Declared->Ty->Plain;
  for (const Expr *E : {S.Value, S.Step})
    if (E)
      visit(*E, Found.Declares || S.Is == Stmt::Return ? Fate::Tracked : Fate::Unknown, Found);
  Found.Unknown |=
      S.Is == Stmt::Other || S.IsOpenMP || Searches.contains(&S) ||
      (S.Declared && hasDestructor(*S.Declared->Ty) && !S.Declared->IsReference && !Found.Declares);
  return Found;
}

HostEffects HostEffectFinder::allEffects(const Stmt &Outer) {
  HostEffects Found;
  std::vector<const Stmt *> Loops;
  forEachStmt(Outer, [&](const Stmt &S) {
    if (S.IsLoop)
      Loops.push_back(&S);
    const HostEffects Own = ownEffects(S);
    Found.add(Own);
    // A loop of copies, such as one for each row, would cross the bus for each.
    Found.Unknown |=
        Own.copies() && llvm::any_of(Loops, [&](const Stmt *Loop) { return contains(*Loop, S); });
  });
  return Found;
}

} // namespace cuport
