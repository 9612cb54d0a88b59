// Finds the range that a loop's counter runs through.

#include "Analysis/Executor.h"

#include "IR/Walk.h"

#include "llvm/ADT/StringRef.h"

namespace cuport {

/// The first value of an integer counter that one comparison refuses.
std::optional<Poly> Executor::findEnd(const Loop &L, const Limit &Each, Assumptions &Assumes,
                                      Assumptions &Needed) {
  const LoopHeader &Header = *L.Header;
  const Type &Counted = *Header.Counter->Ty, &Tested = *Each.Tested->Ty;
  const bool Exits = L.endsEarly();
  const int64_t Step = Header.Step;
  for (const Expr *Part : {Each.Bound, Each.Offset})
    // An array of rows is no variable of a thread's, and a change to its elements is an access.
    if (Part && !isPure(*Part) && llvm::any_of(assignedVariables(*Part), [](const Variable *V) {
          return V->Ty->Is != Type::Array || !V->Ty->Element->isRow();
        }))
      return std::nullopt;
  Value Limit = Each.Bound ? evaluate(*Each.Bound) : Value::of(0);
  // A 64-bit bound that wrapped would make a loop that never ends.
  const bool IsCount = Tested.Size == 8 && Step > 0 && !Exits && Header.Limits.size() == 1;
  Limit.Wraps &= !IsCount;
  const Number Bound = exact(Limit, Tested);
  const Number Offset = Each.Offset ? exact(evaluate(*Each.Offset), *Each.Offset->Ty) : Number();
  IsCount ? noteCount(Bound.Value) : noteCompared(Bound.Value);
  noteCompared(Offset.Value);
  append(Assumes, Bound.Assumes);
  append(Assumes, Offset.Assumes);
  const Poly End = Bound.Value - Offset.Value +
                   (Each.isInclusive() || Header.StepsInTest ? (Step > 0 ? 1 : -1) : 0);
  const Poly Stride = L.Stride.value_or(std::abs(Step));

  const auto Need = [&](const Poly &P) { Needed.push_back({P, path()}); };
  if (Counted.Signed && !Tested.Signed)
    Need(L.First + Offset.Value);
  // `k > start[i]` stops before `--k` could wrap.
  const bool StopsInTime = Stride == 1 && Each.Compare == Op::Greater && !Each.Offset &&
                           End.isOpaque() && Counted.isWideUnsigned() &&
                           asWritten(*Each.Bound).Ty->isWideUnsigned();
  if (Step < 0 && !Header.StepsInTest && !StopsInTime && (!Counted.Signed || !Tested.Signed))
    Need(End - Stride + 1);
  if (Step > 0 && Stride != 1 && !Counted.Signed && Counted.Size == 4)
    Need(int64_t(UINT32_MAX) - End - Stride + 1);
  if (Each.Compare == Op::NotEqual &&
      (Exits || Header.Limits.size() > 1 || (!Counted.Signed && Counted.Size == 4)))
    Need(Step > 0 ? End - L.First : L.First - End);
  return End;
}

/// How far a pointer is from its bound.
std::optional<Poly> Executor::findDistance(const Loop &L, const Place &Start,
                                           Assumptions &Assumes) {
  const Limit &Only = L.Header->Limits[0];
  const Place End = evaluate(*Only.Bound).Target;
  if (Start.Is != Place::Element || Start.Scale != 1 || End.Is != Place::Element ||
      Start.Path.size() != End.Path.size() ||
      !std::equal(Start.Path.begin(), Start.Path.end() - 1, End.Path.begin(),
                  [](PathStep A, const PathStep &B) { return A.Loose = B.Loose, A == B; }))
    return std::nullopt;
  append(Assumes, Start.Assumes);
  append(Assumes, End.Assumes);
  Poly Distance = End.Path.back().Index - Start.Path.back().Index +
                  (Only.isInclusive() ? (L.step() > 0 ? 1 : -1) : 0);
  if (Start.Outer == End.Outer)
    return Distance;
  // As in `f(const double* first, const double* last)`.
  const Object &From = *Start.Outer->Parent, &To = *End.Outer->Parent;
  if (L.Source != &Nest || Start.Path.size() != 1 ||
      llvm::any_of(std::array{&From, &To}, [](const Object *End) {
        return End->InPlace || (!End->Var && !End->Used.Accessible);
      }))
    return std::nullopt;
  Symbol &Gap = Symbols.parameter(nullptr, "(" + To.data() + " - " + From.data() + ")", nullptr);
  const auto NameOf = [](const Object &End) {
    return llvm::StringRef(End.Var ? End.Var->Name : End.Selected->Name).trim('_').str();
  };
  Gap.Alias = NameOf(From) + "_to_" + NameOf(To);
  Result.RootTestIsForeign = true;
  return Distance + Gap;
}

/// Sets L's bounds, and returns what holds of its counter. Empty if C++ may count otherwise.
std::optional<Cond> Executor::findRange(Loop &L, const Value &Start, Assumptions &Assumes) {
  const LoopHeader &Header = *L.Header;
  const int64_t Step = Header.Step;
  const size_t Accesses = Result.Accesses.size();
  Assumptions Own, Needed;
  Cond Given;
  if (Header.Stride) {
    const Number Stride = exact(evaluate(*Header.Stride), *Header.Stride->Ty);
    L.Stride = Stride.Value;
    append(Own, Stride.Assumes);
    Needed.push_back({Stride.Value - 1, path()});
  }
  if (!Header.walks()) {
    // From `npos`, a loop that counts up does not run, and one that counts down does not end.
    const bool FromData = mayBeHuge(Start, *Header.Counter->Ty) && Start.Exact.Value.isOpaque();
    const Number First = FromData ? Start.Exact : exact(Start, *Header.Counter->Ty);
    if (FromData)
      Given = atMost(0, First.Value);
    Step > 0 ? noteCompared(First.Value) : noteCount(First.Value);
    // In `k = 1 + (i + colour) % 2; ...; k += 2`, a negative remainder would start before the row.
    if (std::abs(Step) > 1 && !First.Value.isOpaque())
      for (const auto &[M, Unused] : First.Value.terms())
        if (M.size() == 1 && M[0]->Is == Symbol::Remainder && M[0]->B == std::abs(Step) &&
            M[0]->A.involves([](const Symbol &Each) { return !Each.Varies; })) {
          Needed.push_back({M[0]->A, path()});
          Given = Given && atMost(0, M[0]->A);
        }
    L.First = First.Value - Header.StepsInTest;
    append(Own, First.Assumes);
  }
  for (const Limit &Each : Header.Limits) {
    const std::optional<Poly> End =
        Header.walks() ? findDistance(L, Start.Target, Own) : findEnd(L, Each, Own, Needed);
    if (!End)
      return std::nullopt;
    L.End = &Each == Header.Limits.data() ? *End
            : Step > 0                    ? Symbols.min(L.End, *End)
                                          : Symbols.max(L.End, *End);
  }
  if (llvm::any_of(Needed, [](const Assumption &A) {
        return A.NonNegative.isOpaque() || A.NonNegative.constant().value_or(0) < 0;
      }))
    return std::nullopt;
  append(Assumes, Own);
  append(Assumes, Needed);

  const bool ReadsArray =
      llvm::any_of(llvm::drop_begin(Result.Accesses, Accesses), [&](const Access &A) {
        return llvm::none_of(Result.Consulted,
                             [&](const Symbol *S) { return S->Source == A.Array->Parent; });
      });
  L.Regular = !L.First.isOpaque() && !L.End.isOpaque() && !ReadsArray &&
              !L.Stride.value_or(0).varies() &&
              !L.End.involves([&](const Symbol &S) { return &S == L.Counter; });
  const Poly Gone = Step > 0 ? *L.Counter - L.First : L.First - *L.Counter;
  Cond Range = Given && atMost(0, Gone) && less(Gone, L.distance());
  if (std::abs(Step) > 1)
    Range = Range && equal(Gone, Symbols.quotient(Gone, std::abs(Step)) * std::abs(Step));
  if (!L.Regular || L.endsEarly())
    return Range && Cond::unknown();
  // Which values a stride skips is not known, but it is the same throughout an iteration.
  return L.Stride ? Range && atMost(0, Symbols.unknown()) : Range;
}

} // namespace cuport
