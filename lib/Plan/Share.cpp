#include "Plan/Share.h"

#include "Analysis/Sharing.h"
#include "IR/Walk.h"
#include "Plan/Marks.h"

namespace cuport {
namespace {

/// An array of accumulators that is no longer than this has a copy in each thread's registers.
constexpr int64_t MaxOwnElements = 32, MaxOwnBytes = 256;
/// The same for scratch space of a fixed size.
constexpr uint64_t MaxStackBytes = 512;

bool foldAlike(const Access &A, const Access &B) {
  return A.Accumulates && B.Accumulates && A.Accumulates->Is == B.Accumulates->Is &&
         A.Source->Ty->Bare == B.Source->Ty->Bare;
}

/// Whether Holder lies in the bytes of a mirror, of which each thread can have its own copy.
bool liesInMirror(const Object &Holder) {
  const Object *O = &Holder;
  while (O != &Holder.carrier() && O->Selected && !O->Selected->IsReference &&
         (O->Selected->IsPublic || !Holder.Ty->isInlineArray()))
    O = O->Parent;
  return O != &Holder && O == &Holder.carrier() && O->Used.Mirrored && !Holder.InPlace;
}

class Sharer {
public:
  Sharer(const Scheduler &S, NestPlan &Plan, const PortOptions &Options, bool MayAccumulate)
      : S(S), Plan(Plan), Options(Options), MayAccumulate(MayAccumulate),
        Root{.Loops = {&S.Nest.root()}},
        Promise(findPragma(S.Prog, *Plan.Source, Pragma::Parallel)) {}

  bool share() {
    for (ArrayUse &Use : Plan.Deps.Arrays) {
      if (!isCarried(Use) || tryWindows(Use) || tryApart(Use) || tryScratch(Use) ||
          tryOwnObject(Use))
        continue;
      // The keys of a sum usually repeat, so a guard against repeats would fail.
      const std::optional<Keyed> Permuted = findPermutation(Use, S.Nest, S.Isl);
      if (!((MayAccumulate || Permuted) && (tryAccumulating(Use) || tryMarks(Use))) &&
          !tryPromise(Use) && !tryKeyed(Use, Permuted) &&
          !tryKeyed(Use, findSpacedWindows(Use, S.Nest, S.Isl)))
        return false;
    }
    return !Plan.Shared.empty();
  }

private:
  bool isCarried(const ArrayUse &Use) const {
    return llvm::any_of(Plan.Deps.Conflicts, [&](const Conflict &C) {
      return C.First->Array == Use.Array && S.Legal.joins(Root, C);
    });
  }

  void dropConflicts(const ArrayUse &Use) {
    llvm::erase_if(Plan.Deps.Conflicts,
                   [&](const Conflict &C) { return C.First->Array == Use.Array; });
  }

  /// A dependence is proven where two exact subscripts are a fixed distance apart.
  bool tryPromise(const ArrayUse &Use) {
    const auto IsProven = [&](const Conflict &C) {
      return Use.Shape && S.Legal.joins(Root, C) && !C.First->Under.isOpaque() &&
             !C.Second->Under.isOpaque() &&
             llvm::all_of(llvm::zip(C.First->Path, C.Second->Path), [](const auto &Steps) {
               const Poly &A = std::get<0>(Steps).Index, &B = std::get<1>(Steps).Index;
               return !A.isOpaque() && !(A - B).involves([](const Symbol &Each) {
                 return !Each.Varies && !Each.Known;
               }) && !B.isOpaque();
             });
    };
    const auto Own = llvm::make_filter_range(
        Plan.Deps.Conflicts, [&](const Conflict &C) { return C.First->Array == Use.Array; });
    // With `omp atomic` or `omp critical`, the user expects iterations to meet.
    const bool Meets = llvm::any_of(S.Prog.Facts.Pragmas, [&](const Pragma &P) {
      return P.Is == Pragma::Exclusive && Plan.Source->Where.contains(P.Target);
    });
    if (!Promise || Meets || llvm::any_of(Own, IsProven))
      return false;
    for (Conflict &C : Own)
      C.Promised = true;
    Plan.Shared[Use.Array] = {.Is = Sharing::Promised};
    return true;
  }

  bool tryWindows(const ArrayUse &Use) { return tryKeyed(Use, findWindows(Use, S.Nest, S.Isl)); }

  /// A loop over one level of a tree reads other levels, which the index arrays' values can show.
  bool tryApart(ArrayUse &Use) {
    const auto IsIndirect = [&](const Access &A) {
      return !A.Writes && A.Path[0].Index.involves([&](const Symbol &Each) {
        return Each.Opaque || llvm::any_of(S.Nest.Loops, [&](const Loop &L) {
                 return L.Counter == &Each && L.First.isOpaque();
               });
      });
    };
    if (S.Nest.root().Counted->First.constant() ||
        llvm::any_of(Plan.Deps.Conflicts, [&](const Conflict &C) {
          return C.First->Array == Use.Array && S.Legal.joins(Root, C) && !IsIndirect(*C.First) &&
                 !IsIndirect(*C.Second);
        }))
      return false;
    std::vector<Sample> Writes, Reads;
    Guards Needed;
    for (const Access *A : Use.Accesses) {
      if (!S.Layouts.guarantee(A->Assumes, A->Under, Needed))
        return false;
      if (A->Writes || IsIndirect(*A))
        (A->Writes ? Writes : Reads).push_back({A->Path[0].Index, A->Under});
    }
    const std::optional<Poly> Gap = S.Layouts.gap(Reads, Writes, Needed);
    if (!Gap)
      return false;
    // Only the part of an index array that the loop uses says anything about it.
    const Object *Index = nullptr;
    for (ArrayUse &Other : Plan.Deps.Arrays) {
      if (!Gap->involves([&](const Symbol &Each) { return Each.Inspects == Other.Array; }))
        continue;
      narrowRange(Other, S.Nest, S.Isl, S.Layouts);
      Index = Other.Array;
    }
    if (!Index)
      return false;
    llvm::append_range(Use.Needed, Needed);
    Use.Needed.push_back(*Gap);
    llvm::erase_if(Plan.Deps.Conflicts, [&](const Conflict &C) {
      return C.First->Array == Use.Array && (IsIndirect(*C.First) || IsIndirect(*C.Second));
    });
    Plan.Shared[Use.Array] = {.Is = Sharing::Apart, .Index = Index};
    return true;
  }

  bool tryKeyed(const ArrayUse &Use, const std::optional<Keyed> &Key) {
    if (!Key || !Plan.use(*Key->Index)->isInspectable())
      return false;
    const std::vector<Conflict> Before = Plan.Deps.Conflicts;
    ArrayUse ByKey = Use;
    ByKey.Shape = Layout{.Subscripts = Key->Subscripts};
    dropConflicts(Use);
    findConflicts(ByKey, S.Nest, S.Isl, Plan.Deps.Conflicts);
    if (isCarried(Use)) {
      Plan.Deps.Conflicts = Before;
      return false;
    }
    if (Key->Index->Ty->isRow())
      S.Nest.Prerequisites.insert(S.Nest.root().Counted);
    Plan.Shared[Use.Array] = {.Is = Key->Rising ? Sharing::Rising : Sharing::Distinct,
                              .Index = Key->Index,
                              .SkipsAbsent = Key->SkipsAbsent};
    if (Key->Lengths || Key->Length)
      Plan.Shared[Use.Array] = {.Is = Sharing::Spaced,
                                .Index = Key->Index,
                                .First = Key->Positions.first,
                                .End = Key->Positions.second,
                                .Lengths = Key->Lengths,
                                .Length = Key->Length.value_or(0)};
    return true;
  }

  /// Whether the array reaches a kernel as a parameter of its own, which a copy can stand in for.
  static bool isReplaceable(const ArrayUse &Use, bool AsVector = false) {
    const Object &Holder = *Use.Array->Parent;
    return &Holder.carrier() == &Holder &&
           (!Holder.Used.Mirrored || (AsVector && Holder.Ty->From == Type::Vector)) &&
           !Holder.InPlace && !Use.Array->Ty->isRow() && !Use.Linked;
  }

  std::optional<Poly> sizeOf(const Object &Holder) const {
    if (Holder.Ty->Count)
      return int64_t(Holder.Ty->Count);
    if (Holder.Ty->Is == Type::Container)
      return S.Nest.Symbols.parameter(&Holder, ".size()", nullptr);
    return std::nullopt;
  }

  /// A loop that clears `k` counters clears them all, given a guard that there are no more.
  const Node *findScope(const ArrayUse &Use, Guards &Needed) const {
    const std::optional<Poly> Size = sizeOf(*Use.Array->Parent);
    if (const Node *Scope = findPrivateScope(Use, Size, S.Nest, S.Isl))
      return Scope;
    const auto IsOpaque = [](const Access *A) { return A->Path[0].Index.isOpaque(); };
    const auto MayPassWrites = [&](const Access *A) {
      return IsOpaque(A) ||
             A->Under.involves([&](const Symbol &Each) { return Size == Poly(Each); });
    };
    if (!Size || llvm::none_of(Use.Accesses, MayPassWrites))
      return nullptr;
    for (const Access *A : Use.Accesses) {
      if (!A->Writes || A->Accumulates || IsOpaque(A))
        continue;
      const std::optional<Poly> High = S.Isl.highest({{A->Path[0].Index, A->Under}});
      const Node *Scope = High ? findPrivateScope(Use, *High + 1, S.Nest, S.Isl) : nullptr;
      if (Scope && S.Layouts.guarantee({{*High + 1 - *Size, {}}}, {}, Needed))
        return Scope;
    }
    return nullptr;
  }

  /// A small array that callees take whole becomes a variable of the kernel.
  bool tryOwnObject(const ArrayUse &Use) {
    const Object &Holder = *Use.Array->Parent;
    const Node *Scope = Holder.InPlace && Holder.Ty->isInlineArray() &&
                                Holder.Ty->Size <= MaxStackBytes && diesWithNest(Holder, Plan)
                            ? findPrivateScope(Use, std::nullopt, S.Nest, S.Isl)
                            : nullptr;
    if (!Scope)
      return false;
    dropConflicts(Use);
    Plan.Shared[Use.Array] = {.Is = Sharing::Scratch, .Scope = Scope, .OnStack = true};
    return true;
  }

  bool tryScratch(ArrayUse &Use) {
    Guards Needed;
    const bool IsMember = Use.Array->Parent->Ty->isFlatVector() &&
                          !Use.Array->Ty->isInlineArray() && liesInMirror(*Use.Array->Parent);
    const Node *Scope =
        IsMember || isReplaceable(Use, /*AsVector=*/true) ? findScope(Use, Needed) : nullptr;
    const bool Private = Promise && isReplaceable(Use) &&
                         llvm::is_contained(Promise->Private, Use.Array->spelling()) &&
                         Use.Array->Parent->Ty->isInlineArray();
    Scope = !Scope && Private ? &S.Nest.root() : Scope;
    if (!Scope || S.Nest.Assigned.contains(Use.Array->Parent->Var))
      return false;
    const Object &Holder = *Use.Array->Parent;
    Sharing Own{.Is = Sharing::Scratch, .Scope = Scope, .KeepsLast = !diesWithNest(Holder, Plan)};
    Own.OnStack = !Own.KeepsLast && Holder.Ty->Count && Holder.Ty->Size <= MaxStackBytes;
    if (const std::optional<Poly> Size = sizeOf(Holder))
      Own.End = *Size;
    else if (Use.Range && Use.Range->first.constant().value_or(-1) >= 0)
      Own.End = Use.Range->second;
    else
      return false;
    if (Own.KeepsLast && !writesAlike(Use, *Scope) && !lastWritesMost(Use, *Scope, S.Nest, S.Isl))
      return false;
    llvm::append_range(Use.Needed, Needed);
    dropConflicts(Use);
    Plan.Shared[Use.Array] = Own;
    return true;
  }

  bool tryAccumulating(ArrayUse &Use) {
    Sharing Folded{.Is = Sharing::Atomic};
    for (const Conflict &C : Plan.Deps.Conflicts) {
      if (C.First->Array != Use.Array)
        continue;
      if (!foldAlike(*C.First, *C.Second) ||
          (Options.ExactFP && !C.First->Source->Ty->isIntegral()))
        return false;
    }
    const bool AllFold = llvm::all_of(Use.Accesses, [&](const Access *A) {
      return A->OfTable || foldAlike(*A, *Use.Accesses.back());
    });
    // Accesses that are alike count as one above, but each has its own text.
    for (const Access &A : S.Nest.Accesses)
      if (A.Array == Use.Array && A.Accumulates &&
          (AllFold || llvm::any_of(Plan.Deps.Conflicts, [&](const Conflict &C) {
             return C.First->Array == Use.Array &&
                    (C.First->Path == A.Path || C.Second->Path == A.Path);
           })))
        Folded.Updates.insert(A.Accumulates);

    // All accesses fold alike into numbers, which may lie in rows of a fixed length.
    const bool Uniform =
        isReplaceable(Use) && !S.Nest.Assigned.contains(Use.Array->Parent->Var) &&
        llvm::all_of(Use.Accesses, [&](const Access *A) {
          return llvm::none_of(A->Path,
                               [](const PathStep &Step) { return Step.Selected || Step.Row; }) &&
                 foldAlike(*A, *Use.Accesses[0]);
        });
    const auto Low = Use.Shape ? Use.Shape->low() : std::nullopt,
               High = Use.Shape ? Use.Shape->high() : std::nullopt;
    const auto Count = static_cast<int64_t>(Use.Array->Parent->Ty->Count);
    const std::optional<int64_t> Known = Low && High ? knownValue(*High - *Low + 1) : std::nullopt;
    const bool Exact = llvm::none_of(Use.Accesses, [](const Access *A) {
      return A->Under.isOpaque() || A->Path[0].Index.isOpaque();
    });
    const auto Fits = [&](int64_t Size) {
      return Size > 0 && Size <= MaxOwnElements &&
             Size * int64_t(Use.Array->Ty->Size) <= MaxOwnBytes;
    };
    const bool CanFail = llvm::all_of(Folded.Updates, [&](const Update *U) {
      return !U->RestartsOnNaN || (U->Source->Where.editable() && U->Target->Where.editable() &&
                                   Plan.Source->Where.contains(U->Source->Where.Begin));
    });
    const bool Small = CanFail && Uniform && !Use.Array->Ty->isInlineArray() &&
                       !S.Nest.Viewed.contains(Use.Array->Parent);
    if (CanFail && AllFold && Fits(Count) && Use.Array->Ty->isNumber() &&
        liesInMirror(*Use.Array->Parent))
      Folded = {.Is = Sharing::Own, .End = Count, .Updates = Folded.Updates};
    else if (Small && Known && Fits(*Known) && (Exact || *Known == 1))
      Folded = {.Is = Sharing::Own, .First = *Low, .End = *Low + *Known, .Updates = Folded.Updates};
    else if (Small && Fits(Count))
      Folded = {.Is = Sharing::Own, .End = Count, .Updates = Folded.Updates};
    else if (!llvm::all_of(Folded.Updates, [](const Update *U) { return canBeAtomic(*U); }))
      return false;
    else if (Uniform && Folded.Updates[0]->Is == Update::Sum)
      Folded.Is = Sharing::PerBlock;
    // It no longer matters whether different subscripts mean different elements.
    if (AllFold && Folded.Is != Sharing::Own)
      findShape(Use, /*Separates=*/false, S.Nest, S.Isl, S.Layouts);
    dropConflicts(Use);
    Plan.Shared[Use.Array] = std::move(Folded);
    return true;
  }

  bool tryMarks(ArrayUse &Use) {
    const std::optional<Marks> Found = findMarks(Use, Plan);
    if (!Found)
      return false;
    Sharing Marked{.Is = Sharing::Atomic};
    for (const Update &U : Found->Stores)
      Marked.Updates.insert(&S.Nest.Updates.emplace_back(U));
    if (Found->AreAllAlike)
      findShape(Use, /*Separates=*/false, S.Nest, S.Isl, S.Layouts);
    dropConflicts(Use);
    Plan.Shared[Use.Array] = std::move(Marked);
    return true;
  }

  const Scheduler &S;
  NestPlan &Plan;
  const PortOptions &Options;
  const bool MayAccumulate;
  const Axis Root;
  const Pragma *Promise;
};

} // namespace

bool canBeAtomic(const Update &U) {
  const Type &T = *U.Target->Ty;
  const bool Compound = U.Assignment->Operator != Op::None;
  return T.isNumber() && T.Size >= 4 && U.Is != Update::Product && !U.RestartsOnNaN &&
         U.Target->Where.Exact &&
         (Compound || (U.Amount && U.Source->Where.editable() && U.Target->Where.editable() &&
                       U.Amount->Where.editable() && U.Target->Where.End <= U.Amount->Where.Begin &&
                       !U.Logical &&
                       llvm::is_contained({Update::Sum, Update::Minimum, Update::Maximum,
                                           Update::And, Update::Or, Update::Xor},
                                          U.Is)));
}

bool diesWithNest(const Object &Holder, const NestPlan &Plan) {
  const Variable *V = Holder.Var;
  const Span &Where = Plan.Source->Where;
  if (!V || V->Is != Variable::Local || V->IsReference || V->Captured || V->Owner != Plan.In ||
      V->Ty->Is == Type::Pointer || V->Ty->From == Type::StdSpan)
    return false;
  bool Seen = false;
  forEachExpr(*Plan.In->Body,
              [&](const Expr &E) { Seen |= E.Named == V && !Where.contains(E.Where.Begin); });
  return !Seen;
}

bool shareArrays(const Scheduler &S, NestPlan &Plan, const PortOptions &Options,
                 bool MayAccumulate) {
  return Sharer(S, Plan, Options, MayAccumulate).share();
}

} // namespace cuport
