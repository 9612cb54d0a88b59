// Finds the places that lvalues name, records their reads and writes, and runs calls in line.

#include "Analysis/Executor.h"

#include "Analysis/DeviceCode.h"

#include "llvm/Support/SaveAndRestore.h"

namespace cuport {
namespace {

/// The fields after a path's first Skip steps, as `.a.b`; empty if a subscript is among them.
std::optional<std::string> fieldsOf(const std::vector<PathStep> &Path, size_t Skip) {
  std::string Text;
  for (const PathStep &Step : llvm::drop_begin(Path, Skip)) {
    if (!Step.Selected || Step.Selected->Name.empty())
      return std::nullopt;
    Text += "." + Step.Selected->Name;
  }
  return Text;
}

} // namespace

void Executor::noteRead(const Variable &V, const Span &Where) {
  if (Recording && !Result.Reductions.contains(&V))
    Result.ScalarReads.push_back({&V, CurrentNode, Now.Cells[&V].From, Where});
}

void Executor::define(const Variable &V, Value Held, bool Whole) {
  Slot &Cell = Now.Cells[&V];
  const bool Accumulates = Result.Reductions.contains(&V);
  Cell.Held = Whole && Held.Is != Value::Other && !Accumulates ? std::move(Held) : anyValue(*V.Ty);
  if (Whole)
    Cell.From.clear();
  if (!llvm::is_contained(Cell.From, Definition{CurrentNode}))
    Cell.From.push_back({CurrentNode});
  if (Recording && Accumulates)
    CurrentNode->HasEffect = true;
  else if (Recording)
    Result.ScalarWrites[&V].insert(CurrentNode);
}

Place Executor::variable(const Variable &V, const Span &Where) {
  if (const auto Bound = Bindings.find(&V); Bound != Bindings.end()) {
    noteRead(V, Where);
    return Bound->second;
  }
  if (Now.Cells.contains(&V))
    return {.Is = Place::Cell, .Var = &V};
  // A variable of another case of a switch has no value here.
  if (Nest.Where.contains(V.DeclaredAt) || !Calls.empty()) {
    define(V, {}, /*Whole=*/true);
    return {.Is = Place::Cell, .Var = &V};
  }
  return {.Is = Place::Invariant, .Outer = &Result.whole(V)};
}

Place Executor::member(const Expr &E) {
  Place P = place(E[0]);
  if (P.Is != Place::Invariant || !P.Path.empty()) {
    P.Path.push_back({.Selected = E.Selected});
    P.Held.reset();
    return P;
  }
  const bool Split = P.Outer->isSplit();
  if (E.Selected->Name.empty())
    fail({Diag::Unsupported, {"a member of an anonymous union or struct"}}, E.Where);
  P.Outer =
      &Result.object({.Is = Object::Member, .Parent = P.Outer, .Selected = E.Selected, .Ty = E.Ty});
  if (Split && Recording)
    Result.MemberUses.emplace_back(&E, P.Outer);
  return P;
}

/// The launch reads members through this pointer on the host, which is safe only if the original
/// was sure to follow it too.
Place Executor::dereference(const Expr &E) {
  const Expr &Pointer = E[0];
  const Place Holder = Pointer.Is == Expr::Load ? place(Pointer[0]) : Place();
  const bool IsOuter =
      Holder.Is == Place::Invariant && Holder.Path.empty() && E.Ty->Is == Type::Record;
  if (IsOuter && Conditions == 0 && Recording && (Holder.Outer->isSplit() || !CurrentLoop) &&
      Followed.insert(Holder.Outer))
    for (const Loop *L = CurrentLoop; L; L = L->Parent)
      Result.Prerequisites.insert(L);
  if (IsOuter && Holder.Outer->isSplit()) {
    if (Recording && !Followed.contains(Holder.Outer))
      fail({Diag::Unsupported,
            {"following '" + Holder.Outer->spelling() + "' only under a condition"}},
           E.Where);
    return {.Is = Place::Invariant,
            .Outer = &Result.object({.Is = Object::Pointee, .Parent = Holder.Outer, .Ty = E.Ty})};
  }
  return (Pointer.Is == Expr::Load ? load(Holder, Pointer[0]) : evaluate(Pointer)).Target;
}

Place Executor::firstElement(Place Array, const Expr &E) {
  const bool IsWhole =
      Array.Is == Place::Invariant && Array.Path.empty() && &Array.Outer->unit() == Array.Outer;
  if (!IsWhole) {
    Array.Path.push_back({.Count = E.Ty->Count, .Loose = true});
    return Array;
  }
  const Object &Elements = Result.elements(*Array.Outer);
  if (!Elements.Ty || !Elements.Ty->Plain) {
    fail({Diag::UnsupportedType,
          {Array.Outer->spelling(), whyNotPlain(Elements.Ty ? *Elements.Ty : *E.Ty)}},
         E.Where);
    return {};
  }
  return {.Is = Place::Element, .Outer = &Elements, .Path = {PathStep()}};
}

Place Executor::shifted(Place P, Number By) {
  if (By.Value == 0)
    return P;
  if (P.Path.empty() || P.Path.back().Selected)
    return {};
  P.Path.back().Index = P.Path.back().Index + By.Value;
  P.Path.back().Loose = true;
  append(P.Assumes, By.Assumes);
  return P;
}

Place Executor::place(const Expr &E) {
  switch (E.Is) {
  case Expr::Var:
    return variable(*E.Named, E.Where);
  case Expr::Member:
    return member(E);
  case Expr::Deref:
    return dereference(E);
  case Expr::Index: {
    const bool Direct = E[0].Is == Expr::Data;
    const Place Array = Direct ? place(E[0][0]) : Place();
    if (!E.Name.empty() && Array.Is == Place::Invariant)
      Result.Viewed.insert(Array.Outer);
    const Place First = Direct ? firstElement(Array, E[0][0]) : evaluate(E[0]).Target;
    Place P = shifted(First, subscript(E[1]));
    if (Direct && !P.Path.empty())
      P.Path.back().Loose = false; // The language keeps it within its own array.
    return P;
  }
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
    return {.Is = Place::Scratch,
            .Held = Held.Is == Value::Integer ? std::optional(exact(Held, *E.Ty)) : std::nullopt};
  }
  default:
    return {.Is = E.Is == Expr::Literal ? Place::Scratch : Place::Lost};
  }
}

void Executor::record(const Place &P, const Expr &E, bool Writes) {
  if (!Recording)
    return;
  CurrentNode->HasEffect |= Writes;
  Access A{.Array = P.Outer,
           .Path = P.Path,
           .Writes = Writes,
           .At = CurrentNode,
           .Under = path(),
           .Assumes = P.Assumes,
           .Source = &E,
           .Through = Calls.empty() ? nullptr : Calls.front()};
  for (PathStep &Step : A.Path)
    if (std::exchange(Step.Loose, false) && Step.Count)
      append(A.Assumes, {{Step.Index, {}}, {int64_t(Step.Count) - 1 - Step.Index, {}}});
  if (!A.Under.isFalse())
    Result.Accesses.push_back(std::move(A));
}

Value Executor::loadElement(const Place &P, const Expr &E) {
  record(P, E, /*Writes=*/false);
  const std::optional<std::string> Fields = fieldsOf(P.Path, 1);
  if (!KeepNames || !E.Ty->isIntegral() || P.Path[0].Index != 0 || !Fields || Fields->empty() ||
      !Followed.contains(P.Outer->Parent))
    return anyValue(*E.Ty);
  Result.Consulted.insert(P.Outer);
  Result.UsesNamedConstants = true;
  return Value::of(Symbols.parameter(P.Outer->Parent, "->" + Fields->substr(1), E.Ty));
}

Value Executor::load(const Place &P, const Expr &E) {
  const Type &T = *E.Ty;
  const Object *Outer = P.Outer;
  switch (P.Is) {
  case Place::Lost:
    fail({Diag::Unsupported,
          {"'" + Prog.quote(E.Where) + "', which may be in more than one array,"}},
         E.Where);
    return {};
  case Place::Scratch:
    return P.Held && T.Const ? Value::of(P.Held->Value, P.Held->Assumes) : anyValue(T);
  case Place::Element:
    return loadElement(P, E);
  case Place::Cell: {
    noteRead(*P.Var, E.Where);
    Value &Held = Now.Cells[P.Var].Held;
    if (Held.Is == Value::Other)
      Held = anyValue(*P.Var->Ty);
    if (P.Path.empty())
      return Held;
    if (Held.Is != Value::Copy)
      return anyValue(T);
    Outer = Held.Target.Outer;
    break;
  }
  case Place::Invariant:
    break;
  }
  if (!fieldsOf(P.Path, 0))
    return anyValue(T);
  for (const PathStep &Step : P.Path)
    Outer = &Result.object({.Is = Object::Member,
                            .Parent = Outer,
                            .Selected = Step.Selected,
                            .Ty = Step.Selected->Ty});
  if (T.isIntegral())
    return Value::of(Symbols.parameter(Outer, "", &T));
  if (T.Is == Type::Pointer)
    return Value::pointerTo(firstElement({.Is = Place::Invariant, .Outer = Outer}, E));
  if (Outer->isSplit() || (T.Is == Type::Container && &Outer->unit() == Outer))
    fail({Diag::Unsupported, {"a copy of '" + Outer->spelling() + "'"}}, E.Where);
  return T.Is == Type::Record ? Value{.Is = Value::Copy, .Target = {.Outer = Outer}} : Value();
}

void Executor::store(const Place &P, const Value &V, const Expr &E) {
  if (P.Is == Place::Element)
    record(P, E, /*Writes=*/true);
  else if (P.Is == Place::Cell)
    define(*P.Var, V, P.Path.empty());
  else if (P.Is == Place::Invariant)
    fail({Diag::SharedScalar, {Prog.quote(E.Where)}}, E.Where);
  else if (P.Is == Place::Lost)
    load(P, E);
}

void Executor::bind(const Variable &Reference, Place P, const Expr &Source,
                    const Function *Callee) {
  const Type &T = *Source.Ty;
  if (P.Is == Place::Invariant && P.Path.empty() && &P.Outer->unit() == P.Outer) {
    if (T.Is == Type::Container && !T.isInlineArray() && Callee) {
      Result.Viewed.insert(P.Outer);
      Result.ViewParameters[&Reference] = Callee;
    } else if (T.Is == Type::Container || T.Is == Type::Array || P.Outer->isSplit()) {
      fail({Diag::Unsupported,
            {Reference.Is == Variable::Self
                 ? "a member function that is called on the whole of '" + P.Outer->spelling() + "'"
                 : "a reference to the whole of '" + P.Outer->spelling() + "'"}},
           Source.Where);
    }
  }
  if (!Reference.Ty->Const)
    P.Held.reset();
  define(Reference, {}, /*Whole=*/true);
  Bindings[&Reference] = std::move(P);
}

Value Executor::call(const Expr &E) {
  const Function &Callee = *E.Callee;
  std::vector<Value> Arguments;
  for (const auto &[Parameter, Argument] : llvm::zip(Callee.Parameters, E.Operands))
    Arguments.push_back(Parameter->IsReference ? Value::pointerTo(place(*Argument))
                                               : evaluate(*Argument));
  llvm::DenseSet<const Variable *> Callers(llvm::from_range, llvm::make_first_range(Now.Cells));
  for (const auto &[Parameter, Source, Argument] :
       llvm::zip(Callee.Parameters, E.Operands, Arguments)) {
    if (Parameter->IsReference)
      bind(*Parameter, Argument.Target, *Source, &Callee);
    else
      define(*Parameter, Argument, /*Whole=*/true);
  }

  Exits Returned{.Around = CurrentLoop};
  const llvm::SaveAndRestore Inside(Returns, &Returned);
  const llvm::SaveAndRestore Conditional(Conditions, Conditions + 1);
  const size_t Base = Now.Path.size();
  const bool Reachable = Now.Reachable;
  Calls.push_back(&E);
  execute(*Callee.Body);
  Calls.pop_back();
  Value Outcome = rejoin(Returned, Base, {});
  Now.Reachable = Reachable;
  Now.Cells.remove_if([&](const auto &Cell) { return !Callers.contains(Cell.first); });
  if (!Reachable && Callee.ReturnsReference)
    return Value::pointerTo({.Is = Place::Scratch});
  return Outcome.Is == Value::Other && !Callee.ReturnsReference ? anyValue(*E.Ty) : Outcome;
}

} // namespace cuport
