// Runs what makes, resizes and frees the memory that an iteration has for itself. Such memory is a
// variable of the nest, so only its size is followed.

#include "Analysis/Executor.h"

#include "IR/Walk.h"

namespace cuport {
namespace {

/// What the runtime adds to a block, at most.
constexpr int64_t Padding = 32;

} // namespace

void Executor::noteLocalBytes(Number Count, uint64_t Size) {
  if (!Count.Value.isOpaque())
    append(Count.Assumes, {{Count.Value, path()}});
  Count.Value = Symbols.product(Count.Value, static_cast<int64_t>(Size)) + Padding;
  if (Recording)
    Result.LocalBlocks.push_back({std::move(Count), path()});
}

/// Reads all of the container that E is, and returns its size.
Number Executor::readWhole(const Place &Whole, const Expr &E) {
  if (Whole.Is == Place::Invariant)
    Result.Viewed.insert(Whole.Outer);
  Number Count = size(Whole, E, lengthType()).Exact;
  Expr Each = E;
  for (Place At = Whole; Each.Ty->Is == Type::Container;) {
    const Poly End = size(At, Each, lengthType()).Exact.Value;
    At = shifted(firstElement(At, Each), {Symbols.between(0, End - 1), {}});
    Each.Ty = Each.Ty->Element;
    if (!Each.Ty->isRow()) {
      load(At, Result.Touched.emplace_back(Each));
      break;
    }
  }
  return Count;
}

/// Runs the arguments that say what a vector of type T is to hold, and returns how many that is.
Number Executor::fillLocal(llvm::ArrayRef<const Expr *> Arguments, const Type &T) {
  const size_t First = Result.LocalBlocks.size();
  Number Count;
  if (!Arguments.empty() &&
      (Arguments[0]->Ty->isIntegral() || Arguments[0]->Ty->Is == Type::Container)) {
    const Expr &Given = *Arguments.consume_front();
    Count = Given.Ty->isIntegral() ? subscript(Given) : readWhole(place(Given), Given);
  }
  for (const Expr *Each : Arguments)
    Each->Ty->isRow() && Each->IsLValue ? void(readWhole(place(*Each), *Each))
                                        : void(evaluate(*Each));
  // Each row is a copy of the one that was given.
  for (LocalBlock &Row : llvm::drop_begin(Result.LocalBlocks, First))
    Row.Bytes.Value = Symbols.product(Row.Bytes.Value, Count.Value + 1);
  Result.LocalsMayOverflow |= T.Element->isRow();
  if (T.Element->isRow() && First == Result.LocalBlocks.size())
    noteLocalBytes({Symbols.unknown(), {}}, 1);
  noteLocalBytes(Count, T.Element->Size);
  return Count;
}

Value Executor::allocate(const Expr &E) {
  if (E.Ty->Is != Type::Pointer) {
    const Number Count = fillLocal(E.Operands, *E.Ty);
    return Value::of(Count.Value, Count.Assumes);
  }
  Number Count{1, {}};
  for (const Expr *Factor : E.Operands) {
    const Number Each = subscript(*Factor);
    Count.Value = Symbols.product(Count.Value, Each.Value);
  }
  noteLocalBytes(Count, static_cast<uint64_t>(E.Value));
  Result.LocalsMayOverflow = true;
  define(*E.Named, {}, /*Whole=*/true);
  Addressed.insert(E.Named);
  return Value::pointerTo({.Is = Place::Cell, .Var = E.Named, .Path = {{.Loose = true}}});
}

void Executor::executeFree(const Expr &E) {
  const Value Freed = evaluate(E[0]);
  if (Freed.Is != Value::Null &&
      (Freed.Target.Is != Place::Cell || !Freed.Target.Var->IsAllocation))
    fail({Diag::Unsupported, {"freeing memory that the iteration did not allocate"}}, E.Where);
  else if (Freed.Target.Var)
    noteRead(*Freed.Target.Var, E.Where);
}

bool Executor::isLocalVector(const Place &P) const {
  return P.Is == Place::Cell && !P.Window &&
         (P.Var->Ty->From == Type::Vector || P.Var->Ty->OwnsVectors);
}

/// Notes that the vector at P may get another size, or other elements.
void Executor::changeLocal(const Place &P, const Expr &E) {
  if (!isLocalVector(P))
    return fail({Diag::Unsupported,
                 {"'" + Prog.quote(E.Where) + "', which resizes a vector from outside the loop,"}},
                E.Where);
  Learnt.Resized.insert(P.Var);
  Result.LocalsMayOverflow = true;
  noteRead(*P.Var, E.Where);
  define(*P.Var, {}, /*Whole=*/false);
  if (Recording && !E.Owns)
    Result.Resizes.insert(&E);
}

void Executor::renew(const Expr &E) {
  if (!renews(E) || !Code.Renewed.contains(E[0].Named))
    return;
  define(*E[0].Named, {}, /*Whole=*/true);
  noteLocalBytes({}, 1);
}

void Executor::executeResize(const Expr &E) {
  renew(E);
  const llvm::ArrayRef<const Expr *> Arguments = llvm::ArrayRef(E.Operands).drop_front();
  const Place Vector = place(E[0]);
  if (E.Is == Expr::Append) {
    for (const Expr *Each : Arguments)
      Each->Ty->isRow() ? fail({Diag::Unsupported, {"adding a row"}}, E.Where)
                        : void(evaluate(*Each));
    noteLocalBytes({Symbols.unknown(), {}}, 1);
  } else if (E.Is == Expr::Swap) {
    changeLocal(place(E[1]), E);
  } else if (!Arguments.empty()) {
    fillLocal(Arguments, *E[0].Ty);
  }
  changeLocal(Vector, E);
}

} // namespace cuport
