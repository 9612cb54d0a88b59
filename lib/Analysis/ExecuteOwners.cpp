// Runs the copies and moves of values that own vectors. A vector's value is its size.

#include "Analysis/Executor.h"

#include "IR/Walk.h"

namespace cuport {

void Executor::initialise(const Variable &V, const Value &Held) {
  Addressed.insert(&V);
  if (Held.Is == Value::Integer)
    Sizes[&V] = Held.Exact;
  else
    Sizes.erase(&V);
}

Value Executor::copyOwned(const Place &From, const Expr &E) {
  if (E.Ty->From == Type::Vector) {
    const Number Count = readWhole(From, E);
    if (E.Ty->Element->isRow())
      noteLocalBytes({Symbols.unknown(), {}}, 1);
    noteLocalBytes(Count, E.Ty->Element->Size);
    return Value::of(Count.Value, Count.Assumes);
  }
  if (!E.Ty->OwnsVectors)
    return load(From, E), Value();
  if (From.isOuterScalar())
    needWhole(*From.Outer);
  for (const Field *Selected : E.Ty->Fields) {
    Expr &Part = Result.Touched.emplace_back(E);
    Part.Ty = Selected->Ty;
    Place At = From;
    if (From.isOuterScalar())
      At = outer(Result.object(
          {.Is = Object::Member, .Parent = From.Outer, .Selected = Selected, .Ty = Part.Ty}));
    else
      At.Path.push_back({.Selected = Selected});
    copyOwned(At, Part);
  }
  return {};
}

Value Executor::executeOwnership(const Expr &E, Place &Target) {
  const Expr &Source = *E.Operands.back();
  if (E.Owns == Expr::Holds)
    return evaluate(Source);
  Result.LocalsMayOverflow = true;
  const Place From = place(Source);
  Value Moved;
  if (E.Owns == Expr::Copies || E.Owns == Expr::CopiesInto) {
    Moved = copyOwned(From, Source);
  } else {
    Moved = Source.Ty->From == Type::Vector ? size(From, Source, lengthType()) : Value();
    // Nothing asks a variable for its size once it has been returned.
    E.Owns == Expr::Returns &&isLocalVector(From) ? noteRead(*From.Var, E.Where)
                                                  : changeLocal(From, E);
  }
  if (E.Owns != Expr::CopiesInto && E.Owns != Expr::TakesInto)
    return Moved;
  renew(E);
  changeLocal(Target = place(E[0]), E);
  return {};
}

} // namespace cuport
