// Evaluates expressions to polynomials. Signed arithmetic is taken not to overflow, and no size
// to reach 2^63. Other unsigned arithmetic is right modulo its range, and becomes an
// Assumption once its true value matters. So is an unsigned 64-bit value from the data, which may
// be `npos`.

#include "Analysis/Executor.h"

#include "IR/Walk.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/MathExtras.h"

namespace cuport {
namespace {

constexpr int64_t MaxConstant = int64_t(1) << 48;

int64_t lowest(const Type &T) { return T.Signed ? llvm::minIntN(8 * T.Size) : 0; }
int64_t highest(const Type &T) {
  return T.Is == Type::Bool ? 1 : llvm::maxIntN(8 * T.Size + !T.Signed);
}

/// In simple operations, such as an addition or a load.
unsigned costOf(const Expr &E) {
  constexpr unsigned Division = 4, Root = 10, Transcendental = 40;
  if (E.Is == Expr::Math) {
    const auto IsOneOf = [&](std::initializer_list<llvm::StringRef> Stems) {
      return llvm::any_of(
          Stems, [&](llvm::StringRef Stem) { return llvm::StringRef(E.Name).contains(Stem); });
    };
    return IsOneOf({"abs", "fmin", "fmax", "fma", "sign", "isnan", "isinf", "isfinite"}) ? 1
           : IsOneOf({"sin", "cos", "tan", "exp", "log", "pow", "erf", "gamma", "cbrt", "hypot"})
               ? Transcendental
               : Root;
  }
  if ((E.Is == Expr::Binary || E.Is == Expr::Assign) &&
      (E.Operator == Op::Divide || E.Operator == Op::Remainder) && E[1].Is != Expr::Integer)
    return Division;
  return E.Is == Expr::Assign || (E.Is == Expr::Binary && E.Ty->Is == Type::Floating) ||
         (E.Is == Expr::Load && E[0].Is != Expr::Var) || E.Is == Expr::Select ||
         E.Is == Expr::Min || E.Is == Expr::Max || E.Is == Expr::Swap;
}

} // namespace

Number Executor::anyNumber(const Type &T) {
  if (!T.isIntegral() || T.Signed)
    return {Symbols.unknown(), {}};
  // Only a byte is so narrow that a table is sure to cover its range.
  return {Symbols.unknown(0, T.Size == 1 ? std::optional(highest(T)) : std::nullopt), {}};
}

Value Executor::anyValue(const Type &T) {
  if (T.isWideUnsigned())
    return Value::wrapping(Symbols.unknown());
  return T.isIntegral() ? Value::of(anyNumber(T).Value) : Value();
}

Number Executor::exact(const Value &V, const Type &T) {
  if (V.Is != Value::Integer)
    return anyNumber(T);
  Number N = V.Exact;
  if (!V.Wraps)
    return N;
  if (N.Value.isOpaque() && !(T.isWideUnsigned() && isInspected(N.Value)))
    return isLongView(V, T) ? unwrapped(N) : anyNumber(T);
  const std::optional<int64_t> Known = knownValue(N.Value);
  if (Known && (*Known < lowest(T) || (T.Size < 8 && *Known > highest(T))))
    return anyNumber(T);
  if (!Known)
    append(N.Assumes, {{N.Value - lowest(T), path()}});
  if (!Known && T.Size < 8)
    append(N.Assumes, {{highest(T) - N.Value, path()}});
  return N;
}

/// Addresses wrap just as 64-bit values do.
Number Executor::subscript(const Expr &E) {
  Value V = evaluate(E);
  V.Wraps &= E.Ty->Size < 8;
  return exact(V, *E.Ty);
}

Value Executor::convert(Value V, const Type &From, const Type &To) {
  if (To.Is == Type::Pointer && From.Is == Type::Pointer)
    V.Target.Scale *= static_cast<int64_t>(To.Element->Size / From.Element->Size);
  if (V.Is != Value::Integer || To.Is != Type::Integer || !From.isIntegral())
    return To.Is == Type::Pointer ? V : anyValue(To);
  if (To.Size > From.Size) {
    const Number N = exact(V, From);
    V = Value::of(N.Value, N.Assumes);
  }
  const bool Fits = To.Size > From.Size ? To.Signed || !From.Signed
                                        : To.Size == From.Size && To.Signed == From.Signed;
  if (Fits)
    return V;
  V.Wraps = !To.Signed || To.Size < 8;
  if (const std::optional<int64_t> Known = knownValue(V.Exact.Value); Known && To.Size == 8)
    V.Wraps &= *Known < 0;
  if (!To.Signed)
    return V;
  if (To.Size < 4)
    return V.Exact.Value.varies() ? anyValue(To)
                                  : Value::of(exact(V, To).Value, exact(V, To).Assumes);
  const Number N = exact(V, To);
  return Value::of(N.Value, N.Assumes);
}

/// Stands for `y / size` in `for (y = 0; y < end; y += size)`; null for any other quotient.
const Symbol *Executor::blockNumber(const Poly &Counter, const Poly &Size) {
  const Loop *L = CurrentLoop;
  while (L && Counter != *L->Counter)
    L = L->Parent;
  if (!L || L->Counter->Stride != Size || Size.constant() || L->step() != 1 || L->End.varies() ||
      L->First.constant().value_or(-1) < 0)
    return nullptr;
  const Symbol *&Number = BlockNumbers[L->Counter];
  if (!Number) {
    Number = &Symbols.between(0, Symbols.quotient(L->End - 1, Size));
    Symbols.edit(*Number).Numbers = L->Counter;
  }
  return Number;
}

/// Division and its relatives need their operands' true values.
Value Executor::divide(Op Operator, const Value &A, const Value &B, const Type &T) {
  Number Left = exact(A, T), Right = exact(B, T);
  noteDivided(Left);
  noteDivided(Right);
  const std::optional<int64_t> Known = knownValue(Right.Value);
  // The lowest bit of a sum of counters is the colour of a point on a chessboard.
  if (const Poly &Sum = A.Exact.Value; Operator == Op::BitAnd && Known == 1 && Sum.varies() &&
                                       !Sum.isOpaque() && Sum.degree() == 1) {
    const Poly Rest = Symbols.remainder(Sum, 2);
    return Value::of(Symbols.max(Rest, 0 - Rest), A.Exact.Assumes);
  }
  if (Operator == Op::BitAnd)
    return Known && *Known >= 0 ? Value::of(Symbols.unknown(0, Known)) : anyValue(T);
  if (Operator == Op::ShiftRight) {
    if (!Known || *Known < 0 || *Known > 30 || Left.Value.isOpaque())
      return anyValue(T);
    // A shift rounds down, which is a division only for values that are not negative.
    append(Left.Assumes, {{Left.Value, path()}});
    return Value::of(Symbols.quotient(Left.Value, int64_t(1) << *Known), Left.Assumes);
  }
  if (Operator != Op::Remainder) {
    append(Left.Assumes, Right.Assumes);
    if (const Symbol *Block = blockNumber(Left.Value, Right.Value))
      return Value::of(*Block, Left.Assumes);
    const bool Named = !Left.Value.varies();
    return Value::of(Symbols.quotient(Left.Value, Known && !Named ? *Known : Right.Value),
                     Left.Assumes);
  }
  // A value that wraps may be a hash, of which only the remainder's range is wanted.
  if (A.Wraps && (T.Size < 8 || Left.Value.magnitude() > 1024))
    Left = anyNumber(T);
  append(Left.Assumes, Right.Assumes);
  if (!Known && !Right.Value.isOpaque())
    append(Left.Assumes, {{Right.Value - 1, path()}});
  return Value::of(Symbols.remainder(Left.Value, Known ? *Known : Right.Value), Left.Assumes);
}

Value Executor::arithmetic(Op Operator, const Value &A, const Value &B, const Type &T) {
  if (A.Is != Value::Integer || B.Is != Value::Integer || T.Is != Type::Integer)
    return anyValue(T);
  const Poly &Left = A.Exact.Value, &Right = B.Exact.Value;
  Value Outcome = A;
  append(Outcome.Exact.Assumes, B.Exact.Assumes);
  Outcome.Wraps = !T.Signed && (A.Wraps || B.Wraps || T.Size < 8 || Operator == Op::Subtract);
  switch (Operator) {
  case Op::Add:
  case Op::Subtract:
    Outcome.Exact.Value = Operator == Op::Add ? Left + Right : Left - Right;
    return Outcome.Exact.Value.magnitude() > 4.0 * MaxConstant ? anyValue(T) : Outcome;
  case Op::Multiply:
    for (const Poly *Factor : {&Left, &Right})
      if (!Left.constant() && !Right.constant() && !Factor->varies() &&
          !llvm::is_contained(Result.Factors, *Factor))
        Result.Factors.push_back(*Factor);
    Outcome.Exact.Value = Symbols.product(Left, Right);
    // A product with a large constant is how hashes overflow 64 bits on purpose.
    return !T.Signed && Outcome.Exact.Value.magnitude() > 0x1p30 ? anyValue(T) : Outcome;
  case Op::ShiftLeft:
    if (const int64_t Bits = knownValue(Right).value_or(-1); Bits >= 0 && Bits < 24)
      return arithmetic(Op::Multiply, A, Value::of(int64_t(1) << Bits), T);
    return anyValue(T);
  case Op::BitAnd:
    return knownValue(Left) ? divide(Operator, B, A, T) : divide(Operator, A, B, T);
  case Op::Divide:
  case Op::Remainder:
  case Op::ShiftRight:
    return divide(Operator, A, B, T);
  default:
    return anyValue(T);
  }
}

Value Executor::assign(const Expr &E, Place &Target) {
  const Type &T = *E[0].Ty, &Given = *E[1].Ty;
  const bool Walks = T.Is == Type::Pointer && E.Operator != Op::None;
  const Number By = Walks ? subscript(E[1]) : Number();
  Value New = Walks ? Value() : evaluate(E[1]);
  Target = place(E[0]);
  // An assignment to a base class leaves the rest of the object as it was.
  const Type *Whole =
      Target.Is == Place::Cell && Target.Path.empty() ? Target.Var->Ty : typeAt(Target);
  const bool Slices =
      Whole && Whole->Is == Type::Record && E.Ty->Is == Type::Record && Whole->Bare != E.Ty->Bare;
  if (Slices)
    New = Value();
  const Value Old = E.Operator == Op::None && !Slices ? Value() : load(Target, E[0]);
  if (Walks) {
    New = Value::pointerTo(
        shifted(Old.Target, {By.Value * (E.Operator == Op::Add ? 1 : -1), By.Assumes}));
  } else if (E.Operator != Op::None && T.Is == Type::Integer && Given.Is == Type::Integer) {
    const bool Shifts = E.Operator == Op::ShiftLeft || E.Operator == Op::ShiftRight;
    const Type &Common =
        !Shifts && (Given.Size > T.Size || (Given.Size == T.Size && !Given.Signed)) ? Given : T;
    New = Common.Size < 4 ? anyValue(T)
                          : convert(arithmetic(E.Operator, convert(Old, T, Common),
                                               convert(New, Given, Common), Common),
                                    Common, T);
  } else if (E.Operator != Op::None) {
    New = anyValue(T);
  }
  if (Recording && Target.Is == Place::Cell && Result.Assigned.contains(Target.Var) &&
      T.Is == Type::Integer)
    Result.Increments.push_back(
        {Target.Var, path(), Old.Exact.Value, New.Exact.Value, CurrentLoop});
  store(Target, New, E[0]);
  if (E[0].Is == Expr::Member && E[0].Selected->IsBitField)
    return anyValue(T);
  return E.Postfix ? Old : New;
}

/// `unsigned(row) < unsigned(rows)` tests both ends, given a guard that `rows` is not negative.
std::optional<Cond> Executor::rangeTest(const Expr &E, const Value &Position, const Value &Count) {
  const auto DropsSign = [](const Expr *Side) {
    while (Side->Is == Expr::Cast && Side->Ty->Bare == (*Side)[0].Ty->Bare)
      Side = &(*Side)[0];
    return Side->Is == Expr::Cast && !Side->Ty->Signed && Side->Ty->Size >= 4 &&
           (*Side)[0].Ty->Is == Type::Integer && (*Side)[0].Ty->Signed &&
           (*Side)[0].Ty->Size <= Side->Ty->Size;
  };
  const Poly &At = Position.Exact.Value, &End = Count.Exact.Value;
  const bool IsConstant = llvm::isUInt<31>(knownValue(End).value_or(-1));
  if ((E.Operator != Op::Less && E.Operator != Op::GreaterEqual) || !DropsSign(&E[0]) ||
      !(IsConstant || DropsSign(&E[1])) || End.varies() || !At.varies() ||
      !Position.Exact.Assumes.empty() || !Count.Exact.Assumes.empty())
    return std::nullopt;
  if (Recording && !IsConstant)
    append(Result.Assumes, {{End, {}}});
  const Cond Inside = atMost(0, At) && less(At, End);
  return E.Operator == Op::Less ? Inside : !Inside;
}

Cond Executor::compare(const Expr &E) {
  const Value A = evaluate(E[0]), B = evaluate(E[1]);
  // Nothing from outside leads to a variable of the iteration's own.
  const auto IsOwn = [&](const Place &P) {
    return P.Is == Place::Cell && !Result.Assigned.contains(P.Var);
  };
  const bool Differ = (E.Operator == Op::Equal || E.Operator == Op::NotEqual) &&
                      (IsOwn(A.Target) || IsOwn(B.Target)) && A.Target.Is != Place::Lost &&
                      B.Target.Is != Place::Lost;
  if (E[0].Ty->Is == Type::Pointer && E[0].Is != Expr::Literal && E[1].Is != Expr::Literal &&
      !Differ && A.Is != Value::Null && B.Is != Value::Null && !inOneArray(A.Target, B.Target))
    fail({Diag::Unsupported, {"a comparison of pointers into different arrays"}}, E.Where);
  if (A.Is != Value::Integer || B.Is != Value::Integer)
    return Cond::unknown();
  if (const std::optional<Cond> Inside = rangeTest(E, A, B))
    return *Inside;
  const Value Left = comparable(A, *E[0].Ty), Right = comparable(B, *E[1].Ty);
  const bool InOrder = E.Operator != Op::Equal && E.Operator != Op::NotEqual;
  noteCompared(Left.Exact.Value, Right.Exact.Value, InOrder);
  const bool Mirrors = E.Operator == Op::Greater || E.Operator == Op::LessEqual;
  const Cond Strict = !InOrder  ? equal(Left.Exact.Value, Right.Exact.Value)
                      : Mirrors ? below(Right, Left)
                                : below(Left, Right);
  const Cond Plain = E.Operator == Op::Equal || E.Operator == Op::Less || E.Operator == Op::Greater
                         ? Strict
                         : !Strict;
  Cond Sound;
  for (const Assumption &Each :
       llvm::concat<const Assumption>(Left.Exact.Assumes, Right.Exact.Assumes))
    Sound = Sound && atMost(0, Each.NonNegative);
  return (Sound && Plain) || (!Sound && Cond::unknown());
}

Cond Executor::condition(const Expr &E) {
  if (E.Is == Expr::Unary && E.Operator == Op::Not)
    return !condition(E[0]);
  if (E.Is == Expr::Binary && E.Operator >= Op::Less && E.Operator <= Op::NotEqual)
    return compare(E);
  if (E.Is == Expr::Binary && (E.Operator == Op::And || E.Operator == Op::Or)) {
    const Cond Left = condition(E[0]);
    Cond Right;
    branch(
        E.Operator == Op::And ? Left : !Left, [&] { return Right = condition(E[1]), Value(); },
        [] { return Value(); });
    return E.Operator == Op::And ? Left && Right : Left || Right;
  }
  const Expr &Tested = E.Is == Expr::Cast && E.Ty->Is == Type::Bool ? E[0] : E;
  const Value V = evaluate(Tested);
  if (V.Is != Value::Integer || (V.Wraps && !isLongView(V, *Tested.Ty)) || !V.Exact.Assumes.empty())
    return Cond::unknown();
  // A flag that was set from a condition stands for that condition.
  const Poly &Flag = V.Exact.Value;
  if (const Symbol *S = Flag.degree() == 1 ? Flag.terms().begin()->first[0] : nullptr;
      S && Flag == *S && S->Is == Symbol::Select && S->A == 1 && S->B == 0)
    return S->If;
  return Tested.Ty->Is == Type::Bool ? less(0, Flag) : !equal(Flag, 0);
}

Value Executor::constant(const Expr &E) {
  if (E.Value > MaxConstant || E.Value < -MaxConstant)
    return anyValue(*E.Ty);
  const bool Visible =
      !E.Named ? Prog.reaches(Nest.Where.Begin, E.Where.inFile() ? E.Where.Begin : 0)
               : (!Nest.Where.contains(E.Named->DeclaredAt) &&
                  (Calls.empty() ||
                   (Prog.sees(Nest.Where.Begin - 1, E.Named->VisibleFrom) &&
                    Calls.back()->Callee->QualifiedName == Calls.back()->Callee->Name)));
  if (!Options.KeepNames || E.Name.empty() || !Visible || (E.IsTemplateArgument && !inOwnText()) ||
      E.Ty->Is != Type::Integer)
    return Value::of(E.Value);
  Result.UsesNamedConstants = true;
  Symbol &S = E.Named ? Symbols.parameter(&Result.whole(*E.Named), "", E.Ty)
                      : Symbols.parameter(nullptr, E.Name, E.Ty);
  if (S.Known && *S.Known != E.Value)
    return Value::of(E.Value); // The macro was redefined.
  S.Known = E.Value;
  S.Meaning = E.Value > 0 ? less(0, S) : equal(S, E.Value);
  return Value::of(S);
}

/// Whether the host can work E out before the nest, from its text, and without any risk.
bool Executor::isInvariantText(const Expr &Whole) const {
  bool Invariant =
      Calls.empty() && Whole.Where.Exact && !llvm::StringRef(Prog.text(Whole.Where)).contains("//");
  forEachExpr(Whole, [&](const Expr &E) {
    const bool Divides = E.Operator == Op::Divide || E.Operator == Op::Remainder;
    const Variable *V = E.Named;
    Invariant &=
        E.Ty->isNumber() && (E.Ty->isIntegral() || E.Ty->Size == 8) &&
        (!Divides || E[1].Is == Expr::Integer || !E.Ty->isIntegral()) &&
        (!V || (!Now.Cells.contains(V) && !Nest.Where.contains(V->DeclaredAt) && !V->IsReference &&
                V->Escapes.empty() && Prog.text(E.Where) == V->Name)) &&
        llvm::is_contained({Expr::Integer, Expr::Literal, Expr::Var, Expr::Load, Expr::Cast,
                            Expr::Unary, Expr::Binary, Expr::Select, Expr::Math},
                           E.Is) &&
        (E.Is != Expr::Math || E.Name != "abs");
  });
  return Invariant;
}

Value Executor::evaluate(const Expr &E) {
  if (Failure)
    return {};
  if (Recording && CurrentLoop)
    CurrentLoop->Operations += costOf(E);
  const Value V = compute(E);
  if (V.Is == Value::Integer && V.Exact.Value.isOpaque() && E.Ty->Is == Type::Integer &&
      isInvariantText(E))
    return given(Symbols.parameter(nullptr,
                                   (E.Is == Expr::Cast ? "long(" : "(") + Prog.quote(E.Where) + ")",
                                   E.Ty),
                 &E);
  return V;
}

Value Executor::compute(const Expr &E) {
  const Type &T = *E.Ty;
  // A kernel's own type for its indices is taken to hold them.
  if (withoutCasts(E).Is == Expr::Thread && T.Is == Type::Integer && T.Size >= 4)
    return Value::of(Symbols.unknown(0));
  if (E.IsLValue) {
    place(E);
    return {};
  }
  if (Place Unused; E.Owns)
    return executeOwnership(E, Unused);
  if (T.Is == Type::Bool && (E.Is == Expr::Cast || E.Is == Expr::Unary ||
                             (E.Is == Expr::Binary && E.Operator != Op::Comma)))
    return Value::of(Symbols.select(condition(E), 1, 0));
  switch (E.Is) {
  case Expr::Integer:
    return constant(E);
  case Expr::Load: {
    const Place P = place(E[0]);
    noteLibraryUse(E, P);
    return load(P, E[0]);
  }
  case Expr::Address: {
    const Place P = place(E[0]);
    if (P.Is == Place::Cell && P.Path.empty() && !E[0].Ty->Const)
      Addressed.insert(P.Var);
    if (P.isOuterScalar())
      needWhole(*P.Outer);
    return Value::pointerTo(P);
  }
  case Expr::Data:
  case Expr::Size: {
    const Place P = place(E[0]);
    noteLibraryUse(E, P);
    if (P.Is == Place::Invariant && (E[0].Ty->Is == Type::Container || E.Is == Expr::Size))
      Result.Viewed.insert(P.Outer);
    if (P.Is == Place::Cell && !P.Window && E.Is == Expr::Data && !E[0].Ty->Const)
      Addressed.insert(P.Var);
    return E.Is == Expr::Data ? Value::pointerTo(firstElement(P, E[0])) : size(P, E[0], T);
  }
  case Expr::Window:
    return window(E);
  case Expr::Closure:
    return closure(E);
  case Expr::Assert:
    check(condition(E[0]), nullptr, &E);
    return {};
  case Expr::Fill:
    executeFill(E);
    return {};
  case Expr::Append:
  case Expr::Resize:
    executeResize(E);
    return {};
  case Expr::Allocate:
    return allocate(E);
  case Expr::Free:
    executeFree(E);
    return {};
  case Expr::Within:
    return within(E);
  case Expr::Literal:
    if (E.Value < 0 && E.Value > -MaxConstant)
      return Value::wrapping(E.Value);
    return T.Is == Type::Pointer && E.Name.empty() ? Value::null() : anyValue(T);
  case Expr::Cast:
    return convert(evaluate(E[0]), *E[0].Ty, T);
  case Expr::Unary:
    return E.Operator == Op::Negate ? arithmetic(Op::Subtract, Value::of(0), evaluate(E[0]), T)
                                    : (evaluate(E[0]), anyValue(T));
  case Expr::Binary: {
    if (T.Is == Type::Pointer && E.Operator != Op::Comma) {
      const size_t Side = E[0].Ty->Is == Type::Pointer ? 0 : 1;
      const Place From = evaluate(E[Side]).Target;
      const Number By = subscript(E[1 - Side]);
      return Value::pointerTo(
          shifted(From, {By.Value * (E.Operator == Op::Add ? 1 : -1), By.Assumes}));
    }
    const Value A = evaluate(E[0]), B = evaluate(E[1]);
    if (E[0].Ty->Is == Type::Pointer && E.Operator == Op::Subtract && A.Is != Value::Null &&
        !inOneArray(A.Target, B.Target))
      fail({Diag::Unsupported, {"a difference of pointers into different arrays"}}, E.Where);
    if (E[0].Ty->Is == Type::Pointer && E.Operator == Op::Subtract && !A.Target.Path.empty() &&
        !A.Target.Path.back().Selected && A.Target.Scale == 1 &&
        A.Target.Path.size() == B.Target.Path.size() &&
        std::equal(A.Target.Path.begin(), A.Target.Path.end() - 1, B.Target.Path.begin())) {
      Value Distance =
          Value::of(A.Target.Path.back().Index - B.Target.Path.back().Index, A.Target.Assumes);
      append(Distance.Exact.Assumes, B.Target.Assumes);
      return Distance;
    }
    return E.Operator == Op::Comma ? B : arithmetic(E.Operator, A, B, T);
  }
  case Expr::Assign: {
    Place Target;
    return assign(E, Target);
  }
  case Expr::Select: {
    const Value V =
        branch(condition(E[0]), [&] { return evaluate(E[1]); }, [&] { return evaluate(E[2]); });
    return V.Is == Value::Other ? anyValue(T) : V;
  }
  case Expr::Call:
    return call(E);
  case Expr::Swap: {
    if (E[0].Ty->From == Type::Vector)
      return executeResize(E), Value();
    if (!E[0].Ty->Plain && (E[0].Ty->Is != Type::Pointer || E[0].Ty->HasDestructor))
      fail({Diag::Unsupported, {"a swap of '" + Prog.quote(E[0].Where) + "'"}}, E.Where);
    const Place A = place(E[0]), B = place(E[1]);
    const Value First = load(A, E[0]), Second = load(B, E[1]);
    store(A, Second, E[0]);
    store(B, First, E[1]);
    return {};
  }

  default:
    break;
  }

  std::vector<Value> Operands;
  for (const Expr *Operand : E.Operands)
    Operands.push_back(evaluate(*Operand));
  if (E.Is == Expr::Aggregate && T.Is != Type::Record && !T.isInlineArray() && Operands.size() == 1)
    return Operands[0];
  const bool IsAbs = E.Is == Expr::Math && llvm::StringRef(E.Name).ends_with("abs");
  if (T.Is != Type::Integer || (E.Is != Expr::Min && E.Is != Expr::Max && !IsAbs))
    return anyValue(T);
  if (llvm::any_of(Operands, [&](const Value &V) { return mayBeHuge(V, T); }))
    return extreme(E, Operands);
  Number Best = exact(Operands[0], T);
  if (IsAbs)
    Best.Value = Symbols.max(Best.Value, 0 - Best.Value);
  for (const Value &Operand : llvm::drop_begin(Operands)) {
    const Number Next = exact(Operand, T);
    noteCompared(Best.Value, Next.Value);
    Best.Value = E.Is == Expr::Min ? Symbols.min(Best.Value, Next.Value)
                                   : Symbols.max(Best.Value, Next.Value);
    append(Best.Assumes, Next.Assumes);
  }
  return Value::of(Best.Value, Best.Assumes);
}

} // namespace cuport
