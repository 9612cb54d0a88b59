// Finds the places that lvalues name.

#include "Analysis/Executor.h"

namespace cuport {
namespace {

/// The rows that the runtime follows from an array, one inside the other.
constexpr int MaxRows = 4;

} // namespace

const Type *typeAt(const Place &P) {
  if (P.Is != Place::Invariant && P.Is != Place::Element)
    return nullptr;
  const Type *T = P.Outer->Ty;
  for (const PathStep &Step : llvm::drop_begin(P.Path, P.Is == Place::Element ? 1 : 0))
    T = Step.Selected ? Step.Selected->Ty : T ? T->Element : nullptr;
  return T;
}

/// Whether the text under way goes into the kernel, rather than being called from it.
bool Executor::inOwnText() const {
  return Calls.empty() || &Calls.back()->Callee->outermost() == &In.outermost();
}

Place Executor::outer(const Object &O) {
  if (O.InPlace)
    return {.Is = Place::Element, .Outer = &Result.elements(O), .Path = {PathStep()}};
  return {.Is = Place::Invariant, .Outer = &O};
}

void Executor::needWhole(const Object &O) {
  const Type &T = *O.Ty;
  if (&O.unit() != &O || !(O.isSplit() || T.Is == Type::Container || T.Is == Type::Array ||
                           T.From == Type::UniquePointer))
    return;
  if (O.Is == Object::Pointee) {
    O.Parent->Used.Mirrored = true;
  } else if (T.Plain && (T.isInlineArray() || O.holdsArray())) {
    O.InPlace = true;
    Learnt.Reshaped.insert(&O);
  } else {
    O.Used.Mirrored = true;
  }
}

void Executor::noteLibraryUse(const Expr &E, const Place &Of) {
  if (E.NeedsView && (Recording || InPrelude) &&
      (Of.Is != Place::Cell || E[0].Ty->From == Type::Vector || E[0].Ty->From == Type::StdArray))
    Result.LibraryUses.emplace_back(&E[0], Of.isOuterScalar() && inOwnText() ? Of.Outer : nullptr);
}

Place Executor::variable(const Variable &V, const Span &Where) {
  if (const auto Bound = Bindings.find(&V); Bound != Bindings.end()) {
    noteRead(V, Where);
    return Bound->second;
  }
  if (Now.Cells.contains(&V)) {
    const Value Held = Now.Cells[&V].Held;
    if (Held.Is != Value::Window)
      return {.Is = Place::Cell, .Var = &V};
    noteRead(V, Where);
    return {.Is = Place::Cell, .Var = &V, .Window = std::make_shared<Value>(Held)};
  }
  const bool IsCopy = llvm::any_of(
      Calls, [&](const Expr *Call) { return Code.Tables.lookup(Call->Callee).contains(&V); });
  // A variable of another case of a switch has no value here.
  if (IsCopy || Nest.Where.contains(V.DeclaredAt) || (!inOwnText() && V.isAutomatic())) {
    define(V, {}, /*Whole=*/true);
    return {.Is = Place::Cell, .Var = &V};
  }
  const Object &Whole = Result.whole(V);
  if (!inOwnText() && V.Ty->Is != Type::Array)
    needWhole(Whole);
  return outer(Whole);
}

Place Executor::member(const Expr &E) {
  Place P = place(E[0]);
  const Field &Selected = *E.Selected;
  // The launch would have to name it as a member of the whole.
  if (const Type *Whole = typeAt(P);
      Whole &&
      (Whole->hides(*Selected.Parent, Selected.Name) ||
       (Whole->Sealed.contains(&Selected) && (P.Is != Place::Element || E.Ty->isRow()) &&
        !inOwnText() && !(In.outermost().Class && In.outermost().Class->Bare == Whole->Bare))))
    fail({Diag::Unsupported,
          {"the member '" + Selected.Name + "', which '" + Whole->Bare->Name + "' hides,"}},
         E.Where);
  // The parts of a tuple or an optional have no names to copy them by.
  const bool IsWrapped =
      Selected.Name.empty() && P.isOuterScalar() && P.Outer->Ty->Plain && !P.Outer->isSplit();
  if (!P.isOuterScalar() || IsWrapped) {
    P.Path.push_back({.Selected = &Selected});
    P.Held.reset();
    return Selected.IsReference ? Place() : P;
  }
  const bool Split = P.Outer->isSplit();
  if (!llvm::is_contained(P.Outer->Ty->Fields, &Selected))
    fail({Diag::Unsupported, {"a cast of '" + P.Outer->spelling() + "' to a derived class"}},
         E.Where);
  if (Selected.Name.empty())
    fail({Diag::Unsupported, {"a member of an anonymous union or struct"}}, E.Where);
  const Object &Member =
      Result.object({.Is = Object::Member, .Parent = P.Outer, .Selected = &Selected, .Ty = E.Ty});
  Member.Used.Accessible |= inOwnText();
  if (Split && (Recording || InPrelude) && inOwnText())
    Result.MemberUses.emplace_back(&E, &Member);
  // A macro's text cannot be edited to name the member alone.
  if (Split && inOwnText() && !E.Where.Exact &&
      !(P.Outer->Var && P.Outer->Var->Is == Variable::Self))
    needWhole(*P.Outer);
  return outer(Member);
}

/// The launch reads members through this pointer on the host, which is safe only if the original
/// was sure to follow it too.
Place Executor::dereference(const Expr &E) {
  const Expr &Pointer = E[0];
  const Place Holder = Pointer.Is == Expr::Load ? place(Pointer[0]) : Place();
  if (Pointer.Is == Expr::Load)
    noteLibraryUse(Pointer, Holder);
  Place Target;
  if (Holder.isOuterScalar() && Holder.Outer->isSplit() && inOwnText())
    Target = outer(Result.object({.Is = Object::Pointee, .Parent = Holder.Outer, .Ty = E.Ty}));
  else
    Target = (Pointer.Is == Expr::Load ? load(Holder, Pointer[0]) : evaluate(Pointer)).Target;

  const bool ToSplit = Target.isOuterScalar() && Target.Outer->Is == Object::Pointee;
  if (!Recording ||
      !(ToSplit || (Holder.isOuterScalar() && E.Ty->Is == Type::Record && !CurrentLoop)))
    return Target;
  if (ToSplit && E.Ty->isNumber())
    Result.MemberUses.emplace_back(&E, Target.Outer);
  const Object *Followed = ToSplit ? Target.Outer->Parent : Holder.Outer;
  if (Conditions == 0 && Jumps == 0) {
    Learnt.Followed.insert(Followed);
    for (const Loop *L = Visited.insert(Followed) ? CurrentLoop : nullptr; L; L = L->Parent) {
      if (L->Regular && L->distance().constant().value_or(0) > 0)
        continue;
      Result.Prerequisites.insert(L);
      Result.FollowedInLoops.insert(Followed);
    }
  } else if (ToSplit && !Learnt.Followed.contains(Followed) && Followed->Var &&
             Followed->Var->Is == Variable::Parameter) {
    Result.MaybeNull.insert(Followed);
  } else if (ToSplit && !Learnt.Followed.contains(Followed) && !Doubt) {
    Doubt = {Diag::Unsupported,
             {"following '" + Followed->spelling() + "' only under a condition"},
             {{E.Where.Begin, "it is here"}}};
  }
  return Target;
}

/// Notes that the row E is reached from the element Holder. False if the runtime cannot follow it.
bool Executor::enterRow(Place &Holder, const Expr &E) {
  llvm::ArrayRef<PathStep> Path = Holder.Path;
  while (Path.back().Selected && !Path.back().Selected->Name.empty() &&
         Path.back().Selected->Size == Path.back().Selected->Ty->Size)
    Path = Path.drop_back();
  if ((Path.size() > 1 && !Path.back().Row) || E.Ty->From == Type::Iterator ||
      !E.Ty->leaf().canTravel() ||
      llvm::count_if(Path, [](const PathStep &Step) { return Step.Row; }) >= MaxRows) {
    fail({Diag::UnsupportedType,
          {Holder.Outer->spelling(),
           "the runtime cannot follow the way to '" + Prog.quote(E.Where) + "'"}},
         E.Where);
    return false;
  }
  record(Holder, E, /*Writes=*/false);
  Holder.Path.back().Loose = false;
  return true;
}

Place Executor::firstElement(Place Array, const Expr &E) {
  if (Array.Window)
    return Array.Window->Target;
  if (Array.Scale > 1) {
    Array.Scale /= static_cast<int64_t>(E.Ty->Count);
    return Array;
  }
  if (!Array.isOuterScalar() || &Array.Outer->unit() != Array.Outer) {
    const bool LeavesElement = E.Ty->isRow() && Array.Is == Place::Element;
    if (LeavesElement ? !enterRow(Array, E)
                      : E.Ty->isRow() && !(isLocalVector(Array) && E.Ty->From == Type::Vector))
      return {};
    Array.Path.push_back(
        {.Count = E.Ty->Count, .Loose = true, .Row = LeavesElement ? E.Ty : nullptr});
    return Array;
  }
  const Object &Elements = Result.elements(*Array.Outer);
  if (!Elements.Ty || !Elements.Ty->leaf().canTravel()) {
    fail({Diag::UnsupportedType,
          {Array.Outer->spelling(), whyNotPlain(Elements.Ty ? *Elements.Ty : *E.Ty)}},
         E.Where);
    return {};
  }
  return {.Is = Place::Element, .Outer = &Elements, .Path = {PathStep()}};
}

Place Executor::shifted(Place P, Number By) {
  if (By.Value == 0 || (P.Is == Place::Scratch && P.Path.empty()))
    return P;
  if (P.Path.empty() || P.Path.back().Selected)
    return {};
  P.Path.back().Index = P.Path.back().Index + By.Value * P.Scale;
  P.Path.back().Loose = true;
  append(P.Assumes, By.Assumes);
  return P;
}

Place Executor::element(const Expr &E) {
  const bool Direct = E[0].Is == Expr::Data && E[0].Ty->From != Type::Iterator;
  const Place Array = Direct ? place(E[0][0]) : Place();
  if (Direct)
    noteLibraryUse(E[0], Array);
  // `v.at(i)` and `v.data()[i]` need more than a pointer.
  const bool CallsMember = !E.Name.empty() || (Direct && E[0][0].Ty->Is == Type::Container &&
                                               E[0].Where.End != E[0][0].Where.End);
  if (CallsMember && Array.Is == Place::Invariant)
    Result.Viewed.insert(Array.Outer);
  const Place First = Direct ? firstElement(Array, E[0][0]) : evaluate(E[0]).Target;
  const Number Subscript = subscript(E[1]);
  if (E.Name == "at") {

    const Number Size = size(Array, E[0][0], *E[1].Ty).Exact;
    check(atMost(0, Subscript.Value) && less(Subscript.Value, Size.Value) &&
              (Subscript.Assumes.empty() ? Cond() : Cond::unknown()),
          nullptr, &E);
  }
  Place P = shifted(First, Subscript);
  if (Direct && !P.Path.empty() && Array.Scale == 1 && !Array.Window)
    P.Path.back().Loose = false; // The language keeps it within its own array.
  return P;
}

Place Executor::place(const Expr &E) {
  if (Place Target; E.Owns)
    return executeOwnership(E, Target), Target;
  switch (E.Is) {
  case Expr::Var:
    return variable(*E.Named, E.Where);
  case Expr::Member:
    return member(E);
  case Expr::Deref:
    return dereference(E);
  case Expr::Index:
    return element(E);
  case Expr::Assign: {
    Place Target;
    assign(E, Target);
    return Target;
  }
  case Expr::Call:
    return call(E).Target;
  case Expr::Select:
    return branch(
               condition(E[0]), [&] { return Value::pointerTo(place(E[1])); },
               [&] { return Value::pointerTo(place(E[2])); })
        .Target;
  case Expr::Binary:
    evaluate(E[0]);
    return place(E[1]);
  case Expr::Temporary: {
    const Value Held = evaluate(E[0]);
    if (E.Named) {
      define(*E.Named, {}, /*Whole=*/true);
      initialise(*E.Named, Held);
      return {.Is = Place::Cell, .Var = E.Named};
    }
    if (Held.Is == Value::Window)
      return {.Is = Place::Scratch, .Window = std::make_shared<Value>(Held)};
    if (mayBeHuge(Held, *E.Ty))
      return {.Is = Place::Scratch, .Held = Held.Exact, .HeldWraps = true};
    return {.Is = Place::Scratch,
            .Held = Held.Is == Value::Integer ? std::optional(exact(Held, *E.Ty)) : std::nullopt};
  }
  default:
    return {.Is = E.Is == Expr::Literal ? Place::Scratch : Place::Lost};
  }
}

} // namespace cuport
