#include "Analysis/Sharing.h"

namespace cuport {
namespace {

/// The loaded values whose place in their array is one subscript that the analysis knows.
auto placedValues(const Trace &Nest) {
  return llvm::make_filter_range(Nest.LoadedValues, [](const LoadedValue &Each) {
    return Each.Inspectable && !Each.Path.back().Index.isOpaque() && !Each.Array->Parent->InPlace;
  });
}

/// Each access's subscripts, flat where no layout is known.
std::vector<std::vector<Poly>> subscriptsOf(const ArrayUse &Use) {
  if (Use.Shape)
    return Use.Shape->Subscripts;
  std::vector<std::vector<Poly>> Flat;
  for (const Access *A : Use.Accesses)
    Flat.push_back({A->Path[0].Index});
  return Flat;
}

bool isWithin(const Loop *Inner, const Loop &Outer) {
  return Inner && (Inner == &Outer || isWithin(Inner->Parent, Outer));
}

/// C without what holds throughout an iteration of Scope.
Cond within(const Loop &Scope, const Cond &C) {
  Cond Rest;
  for (const Cond &Part : partsOf(C))
    if ((Part.isOpaque() && Part.Is != Cond::NonNegative) ||
        !llvm::is_contained(partsOf(Scope.Inside), Part))
      Rest = Rest && Part;
  return Rest;
}

/// Whether the data has no say in Write once the iteration of Scope gets as far as Read: the two
/// are in statements of one block, and Write's has no branch on data around it.
bool isSettledBy(const Access &Write, const Access &Read, const Loop &Scope, const Trace &Nest) {
  const auto Holds = [&](const Visit *V, const Access &A) {
    return Nest.accessesOf(*V).begin() <= &A && &A < Nest.accessesOf(*V).end();
  };
  const Visit *Outer =
      &*llvm::find_if(Nest.Visits, [&](const Visit &V) { return V.Runs == &Scope; });
  for (;;) {
    const auto Inner =
        llvm::find_if(Outer->Children, [&](const Visit *V) { return Holds(V, Write); });
    if (Inner == Outer->Children.end())
      return false;
    if (!Holds(*Inner, Read))
      // Read also stands for the accesses that are like it.
      return (Outer->Runs || Outer->Source->Is == Stmt::Block) && &Write < &Read &&
             (*Inner)->Doubts == Write.Doubts &&
             llvm::all_of(
                 Nest.Accesses,
                 [&](const Access &Other) {
                   return Other.Array != Read.Array || Other.At != Read.At ||
                          Other.Path != Read.Path || Holds(Outer, Other);
                 });
    if ((*Inner)->Runs)
      return false;
    Outer = *Inner;
  }
}

Cond withoutDoubts(const Cond &C) {
  Cond Rest;
  for (const Cond &Part : partsOf(C))
    Rest = Part.isOpaque() ? Rest : Rest && Part;
  return Rest;
}

/// That Write happens before Read in the same iteration of Scope, with twins for Write's counters.
Cond comesFirst(const Access &Write, const Access &Read, const Loop &Scope, SymbolTable &Symbols) {
  Cond Before = &Write < &Read ? Cond() : Cond::never();
  for (const Loop *L = Write.In; L; L = L->Parent) {
    if (!isWithin(Read.In, *L))
      continue;
    const Poly Ahead = (Poly(*L->Counter) - Symbols.twin(*L->Counter)) * (L->step() > 0 ? 1 : -1);
    Before = (isWithin(&Scope, *L) ? Cond::never() : less(0, Ahead)) || (equal(Ahead, 0) && Before);
  }
  return Before;
}

/// Whether a test keeps A from happening where all the bits of Key are set.
bool skipsAbsent(const Access &A, const LoadedValue &Key, Solver &Isl) {
  const Type &T = Key.Array->Ty->leaf();
  const Cond IsAbsent =
      equal(*Key.Value, T.Signed || T.Size == 8 ? -1 : (int64_t(1) << (8 * T.Size)) - 1);
  return !Isl.possible(A.Under && IsAbsent) && Isl.possible(IsAbsent);
}

} // namespace

std::optional<Keyed> findWindows(const ArrayUse &Use, const Trace &Nest, Solver &Isl) {
  Keyed Found{.Rising = true, .Subscripts = subscriptsOf(Use)};
  for (auto [A, Subscripts] : llvm::zip(Use.Accesses, Found.Subscripts)) {
    const LoadedValue *Window = nullptr;
    for (const LoadedValue &Start : placedValues(Nest))
      for (const LoadedValue &End : placedValues(Nest))
        if (!Window && Start.Array == End.Array && (!Found.Index || Found.Index == Start.Array) &&
            End.Path.back().Index - Start.Path.back().Index == 1 &&
            Isl.implies(A->Under && atMost(*Start.Value, *End.Value),
                        atMost(*Start.Value, Subscripts[0]) && less(Subscripts[0], *End.Value)))
          Window = &Start;
    if (!Window)
      return std::nullopt;
    Found.Index = Window->Array;
    Subscripts[0] = Window->Path.back().Index;
  }
  return Found;
}

std::optional<Keyed> findSpacedWindows(const ArrayUse &Use, const Trace &Nest, Solver &Isl) {
  const Loop &Root = *Nest.root().Counted;
  const auto AtCounter = llvm::make_filter_range(Nest.LoadedValues, [&](const LoadedValue &Each) {
    return Each.Inspectable && Each.Path.size() == 1 && Each.Path[0].Index == *Root.Counter &&
           !Each.Array->Parent->InPlace && Each.Array->Ty->Is == Type::Integer &&
           !Each.Array->Ty->IsEnum;
  });
  const Poly &Subscript = Use.Accesses[0]->Path[0].Index;
  const auto Start = llvm::find_if(AtCounter, [&](const LoadedValue &Each) {
    return Subscript.coefficientOf(*Each.Value) == 1;
  });
  if (Start == AtCounter.end() || Root.step() != 1 || Root.Stride || Root.Header->walks())
    return std::nullopt;
  Keyed Found{.Index = Start->Array, .Positions = {Root.First, Root.End}};
  std::vector<Sample> Offsets;
  for (const Access *A : Use.Accesses) {
    Offsets.push_back({A->Path[0].Index - *Start->Value, A->Under});
    Found.Subscripts.push_back({*Root.Counter});
  }
  const auto StayBelow = [&](const Poly &End) {
    return llvm::all_of(Offsets, [&](const Sample &Each) {
      return Isl.implies(Each.Under, atMost(0, Each.Value) && less(Each.Value, End));
    });
  };
  for (const LoadedValue &Length : AtCounter)
    if (Length.Array != Start->Array && StayBelow(*Length.Value)) {
      Found.Lengths = Length.Array;
      return Found;
    }
  const std::optional<Poly> Last = Isl.highest(Offsets);
  if (!Last || *Last == 0 ||
      Last->involves([](const Symbol &S) { return S.Inspects != nullptr; }) ||
      !StayBelow(*Last + 1))
    return std::nullopt;
  Found.Length = *Last + 1;
  return Found;
}

std::optional<Keyed> findPermutation(const ArrayUse &Use, const Trace &Nest, Solver &Isl) {
  Keyed Found{.SkipsAbsent = true, .Subscripts = subscriptsOf(Use)};
  std::optional<Poly> Shift;
  for (auto [A, Subscripts] : llvm::zip(Use.Accesses, Found.Subscripts)) {
    const auto Values = placedValues(Nest);
    const auto Key = llvm::find_if(
        Values, [&](const LoadedValue &Each) { return !(Subscripts[0] - *Each.Value).varies(); });
    if (Key == Values.end() ||
        (Found.Index && (Found.Index != Key->Array || Shift != Subscripts[0] - *Key->Value)))
      return std::nullopt;
    Found.Index = Key->Array;
    Shift = Subscripts[0] - *Key->Value;
    Found.SkipsAbsent = Found.SkipsAbsent && skipsAbsent(*A, *Key, Isl);
    Subscripts[0] = Key->Path.back().Index;
  }
  return Found;
}

const Node *findPrivateScope(const ArrayUse &Use, const std::optional<Poly> &Size, Trace &Nest,
                             Solver &Isl) {
  if (!Use.Shape || !Use.Reads)
    return nullptr;
  const auto IsCovered = [&](size_t Index, const Loop &Scope) {
    const Access &Read = *Use.Accesses[Index];
    std::vector<std::pair<Cond, Cond>> Writes;
    for (const auto &[Other, Write] : llvm::enumerate(Use.Accesses))
      if (Write->Writes && Write->Path.size() <= Read.Path.size() &&
          std::equal(
              Write->Path.begin(), Write->Path.end(), Read.Path.begin(),
              [](const PathStep &A, const PathStep &B) { return A.Selected == B.Selected; }) &&
          !Write->Accumulates)
        Writes.emplace_back(
            within(Scope, touches(Use, Other, Nest,
                                  Write->Doubts != 0 && isSettledBy(*Write, Read, Scope, Nest)
                                      ? withoutDoubts(Write->Under)
                                      : Write->Under)),
            comesFirst(*Write, Read, Scope, Nest.Symbols));
    const Cond InRange = Size && Use.Shape->Strides.size() == 1 ? liesBelow(*Size, Nest) : Cond();
    return Isl.follows(touches(Use, Index, Nest) && InRange, Writes);
  };
  for (const Node *Scope = Use.Accesses[0]->At->Parent; Scope; Scope = Scope->Parent)
    if (llvm::all_of(llvm::enumerate(Use.Accesses), [&](const auto &Each) {
          const Access &A = *Each.value();
          return A.At != Scope && A.At->isInside(*Scope) &&
                 ((A.Writes && !A.Accumulates) || IsCovered(Each.index(), *Scope->Counted));
        }))
      return Scope;
  return nullptr;
}

bool writesAlike(const ArrayUse &Use, const Node &Scope) {
  const Loop &Shared = *Scope.Counted;
  const auto Differs = [&](const Symbol &S) {
    bool Around = false;
    for (const Loop *L = &Shared; L; L = L->Parent)
      Around |= &S == L->Counter;
    return Around || S.Opaque;
  };

  const auto IsAlike = [&](const Access *A) {
    return llvm::none_of(A->Path,
                         [&](const PathStep &Step) { return Step.Index.involves(Differs); }) &&
           llvm::all_of(partsOf(A->Under), [&](const Cond &Part) {
             return llvm::is_contained(partsOf(Shared.Inside), Part) ||
                    (!Part.isOpaque() && !Part.involves(Differs));
           });
  };
  for (const Loop *L = &Shared; L; L = L->Parent)
    if (!L->isRectangular())
      return false;
  return llvm::all_of(Use.Accesses, [&](const Access *A) { return !A->Writes || IsAlike(A); });
}

bool lastWritesMost(const ArrayUse &Use, const Node &Scope, Trace &Nest, Solver &Isl) {
  Cond IsLast;
  for (const Loop *L = Scope.Counted; L; L = L->Parent) {
    if (!L->isRectangular() || L->step() != 1 || L->Stride)
      return false;
    IsLast = IsLast && equal(*L->Counter, L->End - 1);
  }
  std::vector<Cond> All, OfLast;
  for (const auto &[Index, A] : llvm::enumerate(Use.Accesses)) {
    if (A->Writes && A->Path.size() != 1)
      return false;
    if (A->Writes)
      All.push_back(touches(Use, Index, Nest));
    if (A->Writes && !A->Accumulates)
      OfLast.push_back(All.back() && IsLast);
  }
  return llvm::all_of(All, [&](const Cond &Each) { return Isl.covers(OfLast, Each); });
}

std::optional<int64_t> findSlots(const ArrayUse &Use, const Variable &Count, const Trace &Nest) {
  const auto Steps = llvm::make_filter_range(
      Nest.Increments, [&](const Increment &Each) { return Each.Var == &Count; });
  if (llvm::any_of(Steps, [](const Increment &Each) {
        return (Each.After - Each.Before).constant().value_or(0) <= 0;
      }))
    return std::nullopt;
  for (const int64_t Shift : {0, 1}) {
    if (llvm::all_of(Use.Accesses, [&](const Access *A) {
          return llvm::any_of(Steps, [&](const Increment &Each) {
            const int64_t Offset = (A->Path[0].Index - Each.Before - Shift).constant().value_or(-1);
            return Each.Under == A->Under && Offset >= 0 &&
                   Offset < (Each.After - Each.Before).constant();
          });
        }))
      return Shift;
  }
  return std::nullopt;
}

} // namespace cuport
