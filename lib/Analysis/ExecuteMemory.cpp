// Records the reads and writes of places, and runs calls in line.

#include "Analysis/Executor.h"

#include "IR/Walk.h"

#include "llvm/Support/SaveAndRestore.h"

namespace cuport {
namespace {

/// The fields after a path's first Skip steps, as `.a.b`; empty if a subscript is among them.
std::optional<std::string> fieldsOf(const std::vector<PathStep> &Path, size_t Skip,
                                    bool MustBePublic = false) {
  std::string Text;
  for (const PathStep &Step : llvm::drop_begin(Path, Skip)) {
    if (!Step.Selected || Step.Selected->Name.empty() || (MustBePublic && !Step.Selected->IsPublic))
      return std::nullopt;
    Text += "." + Step.Selected->Name;
  }
  return Text;
}

/// Whether Step picks a fixed one of a few numbers, as `shape[1]` does.
bool isExtent(const Type &Array, const PathStep &Step) {
  constexpr uint64_t MostDimensions = 6;
  return !Step.Selected && Array.isInlineArray() && Array.Element->isIntegral() &&
         Array.Count <= MostDimensions &&
         static_cast<uint64_t>(Step.Index.constant().value_or(-1)) < Array.Count;
}

/// The field of an element that Path goes into; null if it goes into none.
const Field *fieldOf(const std::vector<PathStep> &Path) {
  const Field *Selected = Path.size() > 1 ? Path[1].Selected : nullptr;
  return Selected && Selected->Size == Selected->Ty->Size &&
                 Selected->Size != Selected->Parent->Size
             ? Selected
             : nullptr;
}

} // namespace

const Type &lengthType() {
  static const Type Length{.Is = Type::Integer, .Size = sizeof(size_t)};
  return Length;
}

void Executor::noteRead(const Variable &V, const Span &Where) {
  if (Recording)
    Result.ScalarReads.push_back({&V, CurrentNode, Now.Cells[&V].From, Where});
}

void Executor::define(const Variable &V, Value Held, bool Whole) {
  if (Recording)
    Result.CellWrites.push_back({&V, !Now.Cells.contains(&V)});
  Slot &Cell = Now.Cells[&V];
  Cell.Held = Whole && Held.Is != Value::Other ? std::move(Held) : anyValue(*V.Ty);
  if (Whole)
    Cell.From.clear();
  if (CurrentNode && !llvm::is_contained(Cell.From, Definition{CurrentNode}))
    Cell.From.push_back({CurrentNode});
  if (Recording)
    Result.ScalarWrites[&V].insert(CurrentNode);
}

void Executor::record(const Place &P, const Expr &E, bool Writes, const Update *Accumulates) {
  if (!E.Ty->Plain && !E.Ty->isRow())
    fail({Diag::UnsupportedType, {Prog.quote(E.Where), whyNotPlain(*E.Ty)}}, E.Where);
  // Only a table of containers is sure to be on the device whole.
  if (InPrelude && (E.Ty->Is != Type::Container || P.Outer->Parent->Ty->Is != Type::Container))
    fail({Diag::Unsupported, {"a read of '" + Prog.quote(E.Where) + "' before the loop"}}, E.Where);
  if (Writes)
    Learnt.Written.insert({P.Outer, fieldOf(P.Path)});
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
           .Through = Calls.empty() ? nullptr : Calls.front(),
           .In = CurrentLoop,
           .Accumulates = Accumulates,
           .OfTable = E.Ty->isRow(),
           .Doubts = doubts()};
  // No guard can bound a subscript that comes from data. In a member, the language does.
  bool InMember = false;
  for (PathStep &Step : A.Path) {
    if (std::exchange(Step.Loose, false) && Step.Count && !(InMember && Step.Index.isOpaque()))
      append(A.Assumes, {{Step.Index, {}}, {int64_t(Step.Count) - 1 - Step.Index, {}}});
    InMember = Step.Selected != nullptr;
  }
  if (!A.Under.isFalse())
    Result.Accesses.push_back(std::move(A));
}

Value Executor::anyElement(const Variable *Table, const Type &T) {
  if (!Options.BoundsFromData || !Table || !Table->ValueRange || !T.isIntegral())
    return anyValue(T);
  return Value::of(Symbols.unknown(Table->ValueRange->first, Table->ValueRange->second));
}

Value Executor::loadElement(const Place &P, const Expr &E) {
  const Type &T = *E.Ty;
  if (T.Is == Type::Pointer)
    return Value::pointerTo(firstElement(P, E));
  if (T.isRow())
    return windowOn(P, E);
  record(P, E, /*Writes=*/false);
  const Field *Selected = fieldOf(P.Path);
  if (!T.isIntegral() || llvm::any_of(Learnt.Written, [&](const auto &Each) {
        return Each.first == P.Outer && (!Each.second || !Selected || Each.second == Selected);
      }))
    return anyValue(T);

  // The host can read an element that the original reads before the first iteration.
  const Object &Holder = *P.Outer->Parent;
  const std::optional<std::string> Fields = fieldsOf(P.Path, 1, /*MustBePublic=*/true);
  if (Fields && !P.Path[0].Index.varies() && P.Assumes.empty() &&
      !Result.Assigned.contains(Holder.Var)) {
    const Symbol &S = Symbols.element(Holder, P.Path[0].Index, *Fields, T);
    const bool IsThere =
        Holder.InPlace || (P.Path.size() == 1 && isExtent(*Holder.Ty, P.Path[0])) ||
        (!Fields->empty() && P.Path[0].Index == 0 && Learnt.Followed.contains(&Holder));
    if (IsThere || Result.Consulted.contains(&S) || isBeforeIterations()) {
      Result.Consulted.insert(&S);
      return given(S);
    }
  }

  std::vector<PathStep> Path = P.Path;
  for (PathStep &Step : Path)
    Step.Loose = false;
  const auto ValueOf = [&](const Symbol &S) {
    return T.isWideUnsigned() && !S.Among ? Value::wrapping(S) : Value::of(S);
  };
  for (const LoadedValue &Known : Result.LoadedValues)
    if (Known.Array == P.Outer && Known.Path == Path)
      return ValueOf(*Known.Value);
  const Symbol *Loaded = anyElement(Holder.Var, T).Exact.Value.terms().begin()->first[0];
  // Such a row exists if the nest has any iteration.
  const bool InFixedRow = Path.size() == 2 && Path[1].Row && Path[1].Row->From != Type::String &&
                          !Path[0].Index.varies() && P.Assumes.empty() && CurrentLoop &&
                          !CurrentLoop->Parent && Conditions == 0 && Jumps == 0 &&
                          !Result.Assigned.contains(Holder.Var);
  const bool Inspectable = Path.size() == 1 || InFixedRow;
  if (Options.BoundsFromData && Inspectable && T.Is == Type::Integer && !T.IsEnum &&
      (T.Size > 1 || T.Signed)) {
    if (InFixedRow)
      Result.Prerequisites.insert(&Result.Loops.front());
    const auto Bound = [&](const char *Name) -> Poly {
      Symbol &S = Symbols.parameter(P.Outer, Name, nullptr);
      S.Inspects = P.Outer;
      S.Alias.clear();
      for (const char C : Holder.spelling() + "_values")
        if (C != '>' && C != '*')
          S.Alias += C == '.' || C == '-' ? '_' : C;
      while (Prog.Facts.Identifiers.contains(S.Alias))
        S.Alias += "s";
      return S;
    };
    Loaded = &Symbols.between(Bound(".least"), Bound(".most"));
  }
  const auto Varies = [](const PathStep &Step) { return Step.Index.varies(); };
  if (P.Assumes.empty() && llvm::count_if(Path, Varies) == 1)
    Symbols.edit(*Loaded).Key = llvm::find_if(Path, Varies)->Index;
  if (Holder.Var && T.Is == Type::Integer)
    Symbols.edit(*Loaded).Among = Holder.Var->ValueRange;
  if (Loaded->Among && T.isWideUnsigned())
    Symbols.edit(*Loaded).Meaning = Loaded->Meaning && atMost(0, *Loaded);
  Result.LoadedValues.push_back({P.Outer, std::move(Path), Loaded, Inspectable});
  return ValueOf(*Loaded);
}

Value Executor::loadOuter(const Object &O, const Expr &E) {
  const Type &T = *E.Ty;
  O.Used.Loaded = true;
  if (T.isIntegral())
    return given(Symbols.parameter(&O, "", &T));
  if (T.Is == Type::Pointer && !O.isSplit())
    return Value::pointerTo(firstElement(outer(O), E));
  if (T.HasDestructor && !T.isRow())
    fail({Diag::Unsupported, {"a copy of '" + O.spelling() + "'"}}, E.Where);
  needWhole(O);
  if (T.Is == Type::Pointer)
    return Value::pointerTo(
        outer(Result.object({.Is = Object::Pointee, .Parent = &O, .Ty = T.Element})));
  if (T.isRow())
    return windowOn(outer(O), E);
  return T.Is == Type::Record ? Value{.Is = Value::Copy, .Target = outer(O)} : Value();
}

Value Executor::load(const Place &P, const Expr &E) {
  const Type &T = *E.Ty;
  if (P.Window)
    return *P.Window;
  const Object *Outer = P.Outer;
  switch (P.Is) {
  case Place::Lost:
    fail({Diag::Unsupported,
          {"'" + Prog.quote(E.Where) + "', which may be in more than one place,"}},
         E.Where);
    return {};
  case Place::Scratch:
    return P.Held && T.Const ? Value{Value::Integer, *P.Held, P.HeldWraps} : anyValue(T);
  case Place::Element:
    return loadElement(P, E);
  case Place::Cell: {
    noteRead(*P.Var, E.Where);
    Value &Held = Now.Cells[P.Var].Held;
    if (Held.Is == Value::Other)
      Held = anyValueOf(*P.Var);
    if (P.Path.empty())
      return Held;
    if (Held.Is != Value::Copy || Held.Target.Is != Place::Invariant)
      return anyElement(P.Var, T);
    Outer = Held.Target.Outer;
    break;
  }
  case Place::Invariant:
    break;
  }
  std::vector<PathStep> Fields = P.Path;
  const bool InArray = !Fields.empty() && !Fields.back().Selected;
  if (InArray)
    Fields.pop_back();
  if (!fieldsOf(Fields, 0) ||
      (InArray &&
       !(P.Assumes.empty() &&
         isExtent(Fields.empty() ? *Outer->Ty : *Fields.back().Selected->Ty, P.Path.back())))) {
    Outer->Used.Loaded = true;
    return anyValue(T);
  }
  for (const PathStep &Step : Fields)
    Outer = &Result.object({.Is = Object::Member,
                            .Parent = Outer,
                            .Selected = Step.Selected,
                            .Ty = Step.Selected->Ty});
  if (!InArray)
    return loadOuter(*Outer, E);
  Outer->Used.Loaded = true;
  return given(Symbols.parameter(
      Outer, "[" + std::to_string(P.Path.back().Index.constant().value_or(0)) + "]", &T));
}

/// The host can work out a length that the original reads before the first iteration.
const Symbol &Executor::rowSize(const Place &P, const Type &T) {
  const Object &Holder = *P.Outer->Parent;
  const std::optional<std::string> Fields = fieldsOf(P.Path, 1, /*MustBePublic=*/true);
  if (Fields && !P.Path[0].Index.varies() && P.Assumes.empty() && !Holder.InPlace &&
      !Result.Assigned.contains(Holder.Var) && isBeforeIterations()) {
    Symbol &S = Symbols.element(Holder, P.Path[0].Index, *Fields + ".size()", T);
    if (Result.Consulted.insert(&S)) {
      S.Alias =
          "row_size" + (Result.RowSizes.empty() ? "" : std::to_string(Result.RowSizes.size()));
      while (Prog.Facts.Identifiers.contains(S.Alias))
        S.Alias += "_";
      Result.RowSizes.push_back({P.Outer, P.Path, &S});
    }
  }
  return Result.rowSize(*P.Outer, P.Path);
}

Value Executor::size(const Place &P, const Expr &Container, const Type &T) {
  if (P.Window)
    return Value::of(P.Window->Exact.Value, P.Window->Exact.Assumes);
  if (Container.Ty->Count)
    return Value::of(int64_t(Container.Ty->Count));
  if (firstElement(P, Container).Is == Place::Lost)
    load({}, Container);
  if (P.Is == Place::Invariant) {
    P.Outer->Used.Measured |= CurrentLoop != nullptr;
    return Value::of(Symbols.parameter(P.Outer, ".size()", &T));
  }
  if (P.Is == Place::Element)
    return Value::of(rowSize(P, T));
  if (P.Is != Place::Cell)
    return {Value::Integer, anyNumber(T)};
  noteRead(*P.Var, Container.Where);
  const auto Made = Sizes.find(P.Var);
  return Made != Sizes.end() && P.Path.empty() && !Learnt.Resized.contains(P.Var)
             ? Value::of(Made->second.Value, Made->second.Assumes)
             : Value{Value::Integer, anyNumber(T)};
}

Value Executor::windowOn(const Place &Whole, const Expr &Container) {
  if (Whole.isOuterScalar())
    needWhole(*Whole.Outer);
  if (Whole.Is == Place::Cell && !Whole.Window && !isLocalVector(Whole) &&
      !Container.Ty->isInlineArray())
    return {};
  if (Whole.Is == Place::Cell && !Whole.Window)
    Addressed.insert(Whole.Var);
  return {.Is = Value::Window,
          .Exact = size(Whole, Container, lengthType()).Exact,
          .Target = firstElement(Whole, Container)};
}

Value Executor::window(const Expr &E) {
  if (E[0].Ty->Is == Type::Pointer) {
    const Place First = evaluate(E[0]).Target;
    return {.Is = Value::Window, .Exact = subscript(E[1]), .Target = First};
  }
  Value Part = windowOn(place(E[0]), E[0]);
  const Number Offset = subscript(E[1]);
  Part.Target = shifted(Part.Target, Offset);
  Part.Exact = E.Operands.size() > 2 ? subscript(E[2])
                                     : Number{Part.Exact.Value - Offset.Value, Part.Exact.Assumes};
  append(Part.Exact.Assumes, Offset.Assumes);
  return Part;
}

void Executor::store(const Place &P, const Value &V, const Expr &E) {
  if (P.Is == Place::Cell && P.Path.empty())
    notePointer(*P.Var, V);
  if (P.Is == Place::Element && E.Ty->isRow())
    fail({Diag::Unsupported, {"a change to the row '" + Prog.quote(E.Where) + "' itself"}},
         E.Where);
  else if (P.Is == Place::Element)
    record(P, E, /*Writes=*/true);
  else if (P.Is == Place::Cell)
    define(*P.Var, V, P.Path.empty());
  else if (P.Is == Place::Invariant)
    distrust(*P.Outer, {Diag::SharedScalar, {Prog.quote(E.Where)}}, E.Where);
  else if (P.Is == Place::Lost)
    load(P, E);
}

void Executor::bind(const Variable &Reference, Place P) {
  if (P.isOuterScalar())
    needWhole(*P.Outer);

  if (!Reference.Ty->Const) {
    P.Held.reset();
    P.Window.reset();
  }
  define(Reference, {}, /*Whole=*/true);
  Bindings[&Reference] = std::move(P);
}

/// A lambda's body names the variables around it, so only its own are made here.
Value Executor::closure(const Expr &E) {
  for (const auto &[Own, Source] : llvm::zip(E.Captures, E.Operands)) {
    if (Own)
      declare(*Own, Source);
    const Variable *V = rootVariable(Source->Is == Expr::Load ? (*Source)[0] : *Source);
    if (Own || !V || !Now.Cells.contains(V))
      continue;
    noteRead(*V, E.Where);
    if (assignedVariables(E).contains(V))
      Addressed.insert(V);
  }
  return {};
}

Value Executor::fork(const Expr &E) {
  Fork Made{&E, path(), Result.Accesses.size()};
  for (const auto &[Parameter, Argument] : llvm::zip(E.Callee->Parameters, E.Operands)) {
    if (Parameter->IsReference)
      continue;
    const Value Given = evaluate(*Argument);
    const Place &To = Given.Target;
    if (Parameter->Ty->Is == Type::Integer)
      Made.Arguments[Parameter] = exact(Given, *Parameter->Ty);
    else if (Given.Is == Value::Pointer && !Given.Wraps && To.Is == Place::Element &&
             To.Path.size() == 1 && To.Scale == 1)
      Made.Arguments[Parameter] = {To.Path[0].Index, To.Assumes, To.Outer};
  }
  if (Recording)
    Result.Forks.push_back(std::move(Made));
  return anyValue(*E.Ty);
}

Value Executor::call(const Expr &E) {
  if (Code.Forks.contains(&E))
    return fork(E);
  const Function &Callee = *E.Callee;
  std::vector<Value> Arguments;
  for (const auto &[Parameter, Argument] : llvm::zip(Callee.Parameters, E.Operands))
    Arguments.push_back(Parameter->IsReference ? Value::pointerTo(place(*Argument))
                                               : evaluate(*Argument));
  // One run of a recursive function stands for all levels, so it knows only what they all share.
  if (Code.RecursiveCalls.contains(&E))
    return anyValue(*E.Ty);
  for (const Expr *Deeper : Code.RecursiveCalls)
    for (const auto &[Parameter, Passed, Argument] :
         llvm::zip(Callee.Parameters, Deeper->Operands, Arguments)) {
      if (Deeper->Callee != &Callee || passesOn(*Passed, *Parameter))
        continue;
      if (movesOn(*Passed, *Parameter) && Argument.Is == Value::Pointer) {
        Argument.Target = shifted(Argument.Target, {Symbols.unknown(), {}});
        continue;
      }
      if (Parameter->IsReference)
        load(Argument.Target, *E.Operands[&Argument - Arguments.data()]);
      Argument = Parameter->IsReference ? Value::pointerTo({.Is = Place::Scratch}) : Value();
    }
  llvm::DenseSet<const Variable *> Callers(llvm::from_range, llvm::make_first_range(Now.Cells));
  Calls.push_back(&E);
  for (const auto &[Parameter, Argument] : llvm::zip(Callee.Parameters, Arguments)) {
    if (Parameter->IsReference) {
      bind(*Parameter, Argument.Target);
      continue;
    }
    notePointer(*Parameter, Argument);
    define(*Parameter, Parameter->Ty->OwnsVectors ? Value() : Argument, /*Whole=*/true);
    if (Parameter->Ty->OwnsVectors)
      initialise(*Parameter, Argument);
  }

  Exits Returned{.Around = CurrentLoop};
  const llvm::SaveAndRestore Inside(Returns, &Returned);
  const llvm::SaveAndRestore Unconditional(Jumps);
  const size_t Base = Now.Path.size();
  const bool Reachable = Now.Reachable;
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
