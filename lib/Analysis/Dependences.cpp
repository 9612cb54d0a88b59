#include "Analysis/Dependences.h"

#include "Analysis/Routes.h"

#include "IR/Walk.h"

namespace cuport {
namespace {

/// Stands for one subscript of the element in question. Paths share it as far as they share fields.
const Symbol &coordinate(Trace &Nest, const std::string &Position) {
  return Nest.Symbols.parameter(nullptr, "@" + Position, nullptr);
}

std::vector<ArrayUse> groupByArray(const Trace &Nest) {
  llvm::MapVector<const Object *, ArrayUse> Uses;
  for (const Access &A : Nest.Accesses) {
    ArrayUse &Use = Uses[A.Array];
    Use.Array = A.Array;
    Use.Writes |= A.Writes;
    Use.Reads |= !A.Writes || A.Accumulates;
    if (llvm::none_of(Use.Accesses, [&](const Access *Other) {
          const bool SameFold =
              Other->Accumulates && A.Accumulates
                  ? Other->Accumulates->Is == A.Accumulates->Is &&
                        Other->Accumulates->RestartsOnNaN == A.Accumulates->RestartsOnNaN
                  : Other->Accumulates == A.Accumulates;
          return Other->At == A.At && Other->Writes == A.Writes && SameFold && Other->In == A.In &&
                 Other->Path == A.Path && Other->Under == A.Under && Other->Assumes == A.Assumes;
        }))
      Use.Accesses.push_back(&A);
  }
  return {llvm::make_second_range(Uses).begin(), llvm::make_second_range(Uses).end()};
}

/// Names a step of Path after its first, alike for all paths through the same fields.
std::string positionOf(llvm::ArrayRef<PathStep> Path, size_t Step) {
  std::string Position;
  for (const PathStep &Each : Path.slice(1, Step))
    Position += Each.Selected ? "." + Each.Selected->Name : "[]";
  return Position;
}

/// Recovers the dimensions inside rows, as in `planes[c][y * width + x]`.
void splitInnerSubscripts(ArrayUse &Use, LayoutFinder &Layouts, Guards &Needed) {
  std::map<std::string, std::vector<std::pair<const Access *, size_t>>> ByPosition;
  for (const Access *A : Use.Accesses)
    for (size_t Step = 1; Step < A->Path.size(); ++Step)
      if (!A->Path[Step].Selected)
        ByPosition[positionOf(A->Path, Step)].emplace_back(A, Step);
  for (const auto &Steps : llvm::make_second_range(ByPosition)) {
    std::vector<Sample> Samples;
    for (const auto &[A, Step] : Steps)
      Samples.push_back({A->Path[Step].Index, A->Under});
    const auto IsFlattened = [](const Sample &S) { return !S.Value.isLinear(); };
    if (const std::optional<Layout> Shape =
            llvm::any_of(Samples, IsFlattened) ? Layouts.injective(Samples, Needed) : std::nullopt)
      for (const auto &[Step, Subscripts] : llvm::zip(Steps, Shape->Subscripts))
        Use.InnerSubscripts[Step] = Subscripts;
  }
}

/// The ranges of a table's rows.
void findInnerRanges(ArrayUse &Use, LayoutFinder &Layouts, Guards &Needed) {
  for (size_t Level = 1; Level <= Use.levelsWithRanges(); ++Level) {
    std::vector<Sample> Samples;
    for (const Access *A : Use.Accesses)
      if (A->Path.size() > Level)
        Samples.push_back({A->Path[Level].Index, A->Under});
    const Layout Bounds = Samples.empty() ? Layout() : Layouts.bounded(Samples, Needed);
    const std::optional<Poly> Low = Bounds.low(), High = Bounds.high();
    if (!Low || !High)
      return;
    Use.InnerRanges.emplace_back(*Low, *High + (Samples.empty() ? 0 : 1));
  }
}

/// The range of an array that a flag turns, as in `turned ? a[k * pitch + i] : a[i * pitch + k]`.
/// One range for both ways would be a square, and reach past the array.
std::optional<std::pair<Poly, Poly>> rangeByFlag(const std::vector<Sample> &Samples, Trace &Nest,
                                                 Solver &Isl, LayoutFinder &Layouts,
                                                 Guards &Needed) {
  const auto Varies = [](const Symbol &S) { return S.Varies; };
  for (const Cond &Flag : partsOf(Samples[0].Under)) {
    const auto IsUnder = [&](const Sample &S) {
      return llvm::is_contained(partsOf(S.Under), Flag);
    };
    if (Flag.isOpaque() || Flag.involves(Varies) || llvm::all_of(Samples, IsUnder))
      continue;
    std::vector<Sample> Set, Clear;
    std::ranges::partition_copy(Samples, std::back_inserter(Set), std::back_inserter(Clear),
                                IsUnder);
    if (!llvm::all_of(Clear, [&](const Sample &S) { return Isl.implies(S.Under, !Flag); }))
      continue;
    const Layout A = Layouts.bounded(Set, Needed), B = Layouts.bounded(Clear, Needed);
    const std::optional<Poly> LowA = A.low(), HighA = A.high(), LowB = B.low(), HighB = B.high();
    if (LowA && HighA && LowB && HighB)
      return std::pair(Nest.Symbols.select(Flag, *LowA, *LowB),
                       Nest.Symbols.select(Flag, *HighA + 1, *HighB + 1));
  }
  return std::nullopt;
}

/// Whether two of Use's accesses have different constants for one subscript, as `m[i][0]` and
/// `m[i][1]` do. That saves a question.
bool differInConstants(const ArrayUse &Use, size_t First, size_t Second) {
  const auto Differ = [](const Poly &A, const Poly &B) {
    return A.constant() && B.constant() && A.constant() != B.constant();
  };
  if (!Use.Shape)
    return false;
  for (const auto &[A, B] : llvm::zip(Use.Shape->Subscripts[First], Use.Shape->Subscripts[Second]))
    if (Differ(A, B))
      return true;
  for (const auto &[A, B] :
       llvm::drop_begin(llvm::zip(Use.Accesses[First]->Path, Use.Accesses[Second]->Path))) {
    if (A.Selected != B.Selected)
      return false;
    if (!A.Selected && Differ(A.Index, B.Index))
      return true;
  }
  return false;
}

/// One number in each element of an array, or several in an array inside it.
struct Part {
  /// The steps to it from the element: a field, or null for a subscript.
  std::vector<const Field *> Steps = {};
  std::string Position = {};
  /// The bounds of those subscripts.
  Cond Within = {};
};

/// Adds the parts of a value of type T. False unless they are few, and take up all its bytes.
bool findParts(const Type &T, const Part &Outer, Trace &Nest, std::vector<Part> &Parts) {
  constexpr size_t MostParts = 32;
  const auto Enter = [&](const Field *Selected) {
    Part Inner = Outer;
    Inner.Steps.push_back(Selected);
    Inner.Position += Selected ? "." + Selected->Name : "[]";
    if (!Selected)
      Inner.Within = Inner.Within && atMost(0, coordinate(Nest, Inner.Position)) &&
                     less(coordinate(Nest, Inner.Position), int64_t(T.Count));
    return findParts(Selected ? *Selected->Ty : *T.Element, Inner, Nest, Parts);
  };
  if (T.isInlineArray())
    return Enter(nullptr);
  if (T.Is != Type::Record) {
    Parts.push_back(Outer);
    return T.isNumber() && Parts.size() <= MostParts;
  }
  uint64_t End = 0;
  return T.Plain &&
         llvm::all_of(T.Fields,
                      [&](const Field *Each) {
                        return Each->Offset == std::exchange(End, Each->Offset + Each->Size) &&
                               Each->Size == Each->Ty->Size && !Each->IsBitField &&
                               !Each->IsReference && Enter(Each);
                      }) &&
         End == T.Size;
}

/// Whether the nest writes each field of every element in Box.
bool writesAllFields(const ArrayUse &Use, const Cond &Box, Trace &Nest, Solver &Isl) {
  std::vector<Part> Parts;
  if (Use.Reads || Use.Array->Ty->Is != Type::Record || !findParts(*Use.Array->Ty, {}, Nest, Parts))
    return false;
  return llvm::all_of(Parts, [&](const Part &Each) {
    std::vector<Cond> Written;
    for (const auto &[I, A] : llvm::enumerate(Use.Accesses))
      if (A->Writes && A->Path.size() <= Each.Steps.size() + 1 &&
          std::equal(A->Path.begin() + 1, A->Path.end(), Each.Steps.begin(),
                     [](const PathStep &Step, const Field *Selected) {
                       return Step.Selected == Selected && !Step.Loose;
                     }))
        Written.push_back(touches(Use, I, Nest));
    return !Written.empty() && Isl.covers(Written, Box && Each.Within);
  });
}

} // namespace

bool inDisjointFields(const Access &A, const Access &B) {
  for (const auto &[Left, Right] : llvm::zip(A.Path, B.Path)) {
    const Field *X = Left.Selected, *Y = Right.Selected;
    if (X != Y)
      return X && Y && X->Parent == Y->Parent &&
             (X->Offset + X->Size <= Y->Offset || Y->Offset + Y->Size <= X->Offset);
  }
  return false;
}

size_t ArrayUse::levelsWithRanges() const {
  size_t Levels = 0, Level = 0;
  for (const Type *T = Array->Ty; !Linked && T->isRow(); T = T->Element) {
    ++Level;
    Levels = T->Is == Type::Pointer ? Level : Levels;
  }
  return Levels;
}

Cond touches(const ArrayUse &Use, size_t Index, Trace &Nest, const std::optional<Cond> &Under) {
  const Access &A = *Use.Accesses[Index];
  Cond Touched = Under.value_or(A.Under);
  if (!Use.Shape)
    return Touched;
  for (const auto &[D, Subscript] : llvm::enumerate(Use.Shape->Subscripts[Index]))
    Touched = Touched && equal(coordinate(Nest, std::to_string(D)), Subscript);
  for (const auto &[At, Step] : llvm::drop_begin(llvm::enumerate(A.Path))) {
    const std::string Position = positionOf(A.Path, At);
    for (const auto &[D, Subscript] : llvm::enumerate(Use.InnerSubscripts.lookup({&A, At})))
      Touched = Touched && equal(coordinate(Nest, Position + std::to_string(D)), Subscript);
    if (!Step.Selected)
      Touched = Touched && equal(coordinate(Nest, Position), Step.Index);
    if (Step.Count > 1 && Step.Index.isOpaque())
      Touched = Touched && atMost(0, Step.Index) && less(Step.Index, int64_t(Step.Count));
  }
  return Touched;
}

Cond liesBelow(const Poly &End, Trace &Nest) {
  return atMost(0, coordinate(Nest, "0")) && less(coordinate(Nest, "0"), End);
}

Diagnostic unknownExtent(const Program &Prog, const ArrayUse &Use) {
  const auto Culprit = llvm::find_if(Use.Accesses, [](const Access *A) {
    return llvm::any_of(A->Path, [](const PathStep &Step) { return Step.Index.isOpaque(); });
  });
  const Access &A = Culprit == Use.Accesses.end() ? *Use.Accesses[0] : **Culprit;
  return {Diag::UnknownExtent,
          {Use.Array->spelling(), quote(Prog, A)},
          {{offsetOf(A), "the access is here"}}};
}

void findShape(ArrayUse &Use, bool Separates, Trace &Nest, Solver &Isl, LayoutFinder &Layouts) {
  std::vector<Sample> Samples;
  Guards Needed;
  for (const Access *A : Use.Accesses) {
    if (!Layouts.guarantee(A->Assumes, A->Under, Needed))
      return;
    Cond Under = A->Under;
    for (const Assumption &Each : A->Assumes)
      if (!Each.NonNegative.varies() && Each.Under == A->Under)
        Under = Under && atMost(0, Each.NonNegative);
    const Sample Exact{A->Path[0].Index, Under};
    Samples.push_back(Separates ? Exact : Layouts.withinTests(Exact, Needed));
  }
  Use.Shape = Separates ? Layouts.injective(Samples, Needed) : std::nullopt;
  const Layout Bounds = Use.Shape ? *Use.Shape : Layouts.bounded(Samples, Needed);
  if (!Separates)
    Use.Shape = Bounds;
  const std::optional<Poly> Low = Bounds.low(), High = Bounds.high();
  Use.InnerRanges.clear();
  Use.InnerSubscripts.clear();
  if (Separates && Use.Shape)
    splitInnerSubscripts(Use, Layouts, Needed);
  if (Use.needsRange() && Low && High) {
    Use.Range = Use.Writes || Bounds.Strides.size() == 1
                    ? std::nullopt
                    : rangeByFlag(Samples, Nest, Isl, Layouts, Needed);
    Use.Range = Use.Range.value_or(std::pair(*Low, *High + 1));
    Use.Loose = Use.Writes &&
                llvm::any_of(Samples, [](const Sample &S) { return S.Value.isOpaque(); }) &&
                !Low->involves([](const Symbol &S) { return S.Inspects; }) &&
                !Isl.implies(anyOf(Samples), atMost(0, *Low));
    findInnerRanges(Use, Layouts, Needed);
  }
  boundRoutes(Use, Nest, Isl, Layouts, Needed);
  Use.Needed = std::move(Needed);
}

void narrowRange(ArrayUse &Use, Trace &Nest, Solver &Isl, LayoutFinder &Layouts) {
  if (!Use.Shape)
    findShape(Use, /*Separates=*/false, Nest, Isl, Layouts);
  const std::optional<Poly> Low = Use.Shape ? Use.Shape->low() : std::nullopt,
                            High = Use.Shape ? Use.Shape->high() : std::nullopt;
  if (Low && High)
    Use.Range = {*Low, *High + 1};
}

void findConflicts(const ArrayUse &Use, Trace &Nest, Solver &Isl, std::vector<Conflict> &Found) {
  if (!Use.Writes)
    return;
  // Accesses that touch the same elements share their questions.
  std::vector<Cond> Kinds;
  std::vector<size_t> KindOf;
  for (size_t I = 0; I < Use.Accesses.size(); ++I) {
    Cond Touched = touches(Use, I, Nest);
    if (KindOf.emplace_back(llvm::find(Kinds, Touched) - Kinds.begin()) == Kinds.size())
      Kinds.push_back(std::move(Touched));
  }
  llvm::DenseMap<std::pair<size_t, size_t>, std::optional<Solver::Pair>> Answers;
  for (size_t I = 0; I < Use.Accesses.size(); ++I) {
    for (size_t J = I; J < Use.Accesses.size(); ++J) {
      const Access &A = *Use.Accesses[I], &B = *Use.Accesses[J];
      if ((!A.Writes && !B.Writes) || A.Summary || B.Summary || A.OfTable || B.OfTable ||
          inDisjointFields(A, B) || differInConstants(Use, I, J))
        continue;
      const auto [Both, IsNew] = Answers.try_emplace({KindOf[I], KindOf[J]});
      if (IsNew)
        Both->second = Isl.pair(Kinds[KindOf[I]], Kinds[KindOf[J]]);
      if (Both->second)
        Found.push_back({&A, &B, *Both->second});
    }
  }
}

Dependences findDependences(Trace &Nest, Solver &Isl, LayoutFinder &Layouts) {
  Dependences Found;
  Found.Arrays = groupByArray(Nest);
  for (ArrayUse &Use : Found.Arrays) {
    if (needsRoutes(Use))
      findRoutes(Use);
    if (Use.needsRange() || Use.Writes ||
        llvm::any_of(Use.Routes, [](const Route &Each) { return Each.Row->Is == Type::Pointer; }))
      findShape(Use, /*Separates=*/Use.Writes, Nest, Isl, Layouts);
    findConflicts(Use, Nest, Isl, Found.Conflicts);
  }
  return Found;
}

std::string quote(const Program &Prog, const Access &A) {
  // A callee's reference parameter would not say which array is meant.
  const bool Tells = A.Source->Where.inFile() && (!A.Through || !rootVariable(*A.Source));
  return Prog.quote(Tells || !A.Through ? A.Source->Where : A.Through->Where);
}

unsigned offsetOf(const Access &A) {
  const bool Tells = A.Source->Where.inFile() && (!A.Through || !rootVariable(*A.Source));
  return (Tells || !A.Through ? A.Source : A.Through)->Where.Begin;
}

std::optional<Cond> overwritesAll(const ArrayUse &Use, const Cond &Context, Trace &Nest,
                                  Solver &Isl) {
  if (Use.Linked || Use.Array->Ty->isRow() || Use.Array->Parent->InPlace || !Use.Shape ||
      !Use.Shape->low() || !Use.Shape->high() || (Use.Array->Ty->LendsPadding && Use.needsRange()))
    return std::nullopt;
  const Layout &Shape = *Use.Shape;
  Cond Box = Context, Provided;
  for (size_t D = 0; D < Shape.Strides.size(); ++D) {
    const Poly Low = Shape.Lowest[D].value_or(0), High = Shape.Highest[D].value_or(0);
    if (!Isl.implies(Context, atMost(Low, High)))
      return std::nullopt;
    if (D > 0)
      Provided = Provided && equal((High - Low + 1) * Shape.Strides[D], Shape.Strides[D - 1]);
    const Symbol &X = coordinate(Nest, std::to_string(D));
    Box = Box && atMost(Low, X) && atMost(X, High);
  }
  std::vector<Cond> Written;
  const Access *Write = nullptr;
  for (const auto &[I, A] : llvm::enumerate(Use.Accesses))
    if (A->Writes && llvm::none_of(A->Path, [](const PathStep &Step) { return Step.Selected; })) {
      Written.push_back(touches(Use, I, Nest));
      Write = A;
    }
  Cond ReachesEnds;
  std::string Position;
  size_t Level = 1;
  for (const Type *T = Use.Array->Ty; T->isInlineArray(); T = T->Element, ++Level) {
    const Symbol &X = coordinate(Nest, Position += "[]");
    Box = Box && atMost(0, X) && less(X, int64_t(T->Count));
    if (Write && Level < Write->Path.size())
      // Only a count that is a plain length is likely to be the array's.
      if (const std::optional<Poly> Last = Isl.highest({{Write->Path[Level].Index, Write->Under}});
          Last && !(*Last + 1).terms().contains({}))
        ReachesEnds = ReachesEnds && atMost(int64_t(T->Count), *Last + 1);
  }
  if (Provided.isOpaque() || !Isl.possible(Context && Provided))
    return std::nullopt;
  if (Isl.covers(Written, Box) || writesAllFields(Use, Box, Nest, Isl))
    return Provided;
  if (ReachesEnds.isTrue() || ReachesEnds.isOpaque() || !Isl.possible(Context && ReachesEnds) ||
      !Isl.covers(Written, Box && ReachesEnds))
    return std::nullopt;
  return Provided && ReachesEnds;
}

} // namespace cuport
