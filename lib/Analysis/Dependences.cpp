#include "Analysis/Dependences.h"

namespace cuport {
namespace {

/// Whether the two paths go into different fields of the same record.
bool inDisjointFields(const Access &A, const Access &B) {
  for (const auto &[Left, Right] : llvm::zip(A.Path, B.Path)) {
    const Field *X = Left.Selected, *Y = Right.Selected;
    if (X != Y)
      return X && Y && X->Parent == Y->Parent &&
             (X->Offset + X->Size <= Y->Offset || Y->Offset + Y->Size <= X->Offset);
  }
  return false;
}

/// Stands for one subscript of the element in question. Paths share it as far as they share fields.
const Symbol &coordinate(Trace &Nest, const std::string &Position) {
  return Nest.Symbols.parameter(nullptr, "@" + Position, nullptr);
}

/// That A touches the element in question. Without a shape, that may be any element.
Cond touches(const ArrayUse &Use, size_t Index, Trace &Nest) {
  const Access &A = *Use.Accesses[Index];
  Cond Touched = A.Under;
  if (!Use.Shape)
    return Touched;
  for (const auto &[D, Subscript] : llvm::enumerate(Use.Shape->Subscripts[Index]))
    Touched = Touched && equal(coordinate(Nest, std::to_string(D)), Subscript);
  std::string Position;
  for (const PathStep &Step : llvm::drop_begin(A.Path)) {
    Position += Step.Selected ? "." + Step.Selected->Name : "[]";
    if (!Step.Selected)
      Touched = Touched && equal(coordinate(Nest, Position), Step.Index);
  }
  return Touched;
}

std::vector<ArrayUse> groupByArray(const Trace &Nest) {
  llvm::MapVector<const Object *, ArrayUse> Uses;
  for (const Access &A : Nest.Accesses) {
    ArrayUse &Use = Uses[A.Array];
    Use.Array = A.Array;
    (A.Writes ? Use.Writes : Use.Reads) = true;
    if (llvm::none_of(Use.Accesses, [&](const Access *Other) {
          return Other->At == A.At && Other->Writes == A.Writes && Other->Path == A.Path &&
                 Other->Under == A.Under && Other->Assumes == A.Assumes;
        }))
      Use.Accesses.push_back(&A);
  }
  return {llvm::make_second_range(Uses).begin(), llvm::make_second_range(Uses).end()};
}

void findShape(ArrayUse &Use, bool NeedsRange, LayoutFinder &Layouts, Guards &Needed) {
  std::vector<Sample> Samples;
  Guards Own = Needed;
  for (const Access *A : Use.Accesses) {
    if (!Layouts.guarantee(A->Assumes, A->Under, Own))
      return;
    Samples.push_back({A->Path[0].Index, A->Under});
    for (const Assumption &Each : A->Assumes)
      Samples.back().Under =
          Samples.back().Under &&
          (!Each.NonNegative.varies() && Each.Under == A->Under ? atMost(0, Each.NonNegative)
                                                                : Cond());
  }
  Use.Shape = Use.Writes ? Layouts.injective(Samples, Own) : Layouts.bounded(Samples, Own);
  if (!Use.Shape)
    return;
  Needed = std::move(Own);
  const std::optional<Poly> Low = Use.Shape->low(), High = Use.Shape->high();
  if (NeedsRange && Low && High)
    Use.Range = {*Low, *High + 1};
}

Diagnostic unknownExtent(const Program &Prog, const ArrayUse &Use) {
  const auto Culprit =
      llvm::find_if(Use.Accesses, [](const Access *A) { return A->Path[0].Index.isOpaque(); });
  const Access &A = Culprit == Use.Accesses.end() ? *Use.Accesses[0] : **Culprit;
  return {Diag::UnknownExtent,
          {Use.Array->spelling(), quote(Prog, A)},
          {{offsetOf(A), "the access is here"}}};
}

} // namespace

std::string quote(const Program &Prog, const Access &A) {
  return Prog.quote(A.Source->Where.inFile() ? A.Source->Where : A.Through->Where);
}

unsigned offsetOf(const Access &A) {
  return A.Source->Where.inFile() ? A.Source->Where.Begin : A.Through->Where.Begin;
}

Dependences findDependences(const Program &Prog, Trace &Nest, Solver &Isl, LayoutFinder &Layouts) {
  Dependences Found;
  Found.Arrays = groupByArray(Nest);
  for (ArrayUse &Use : Found.Arrays) {
    const bool NeedsRange = Use.Array->Parent->Ty->Is == Type::Pointer;
    if (NeedsRange || Use.Writes)
      findShape(Use, NeedsRange, Layouts, Found.Needed);
    if (NeedsRange && !Use.Range && !Found.Unbounded)
      Found.Unbounded = unknownExtent(Prog, Use);

    for (size_t I = 0; Use.Writes && I < Use.Accesses.size(); ++I) {
      for (size_t J = I; J < Use.Accesses.size(); ++J) {
        const Access &A = *Use.Accesses[I], &B = *Use.Accesses[J];
        if ((!A.Writes && !B.Writes) || A.Summary || B.Summary || inDisjointFields(A, B))
          continue;
        if (const auto Both = Isl.pair(touches(Use, I, Nest), touches(Use, J, Nest)))
          Found.Conflicts.push_back({&A, &B, *Both});
      }
    }
  }
  return Found;
}

bool overwritesAll(const ArrayUse &Use, const Cond &Context, Trace &Nest, Solver &Isl) {
  if (Use.Reads || !Use.Shape || !Use.Shape->low() || !Use.Shape->high())
    return false;
  const Layout &Shape = *Use.Shape;
  Cond Box = Context;
  for (size_t D = 0; D < Shape.Strides.size(); ++D) {
    const Poly Low = Shape.Lowest[D].value_or(0), High = Shape.Highest[D].value_or(0);
    if (!Isl.implies(Context, atMost(Low, High)) ||
        (D > 0 && (High - Low + 1) * Shape.Strides[D] != Shape.Strides[D - 1]))
      return false;
    const Symbol &X = coordinate(Nest, std::to_string(D));
    Box = Box && atMost(Low, X) && atMost(X, High);
  }
  std::string Position;
  for (const Type *T = Use.Array->Ty; T->isInlineArray(); T = T->Element) {
    const Symbol &X = coordinate(Nest, Position += "[]");
    Box = Box && atMost(0, X) && less(X, int64_t(T->Count));
  }
  std::vector<Cond> Written;
  for (size_t I = 0; I < Use.Accesses.size(); ++I)
    if (llvm::none_of(Use.Accesses[I]->Path, [](const PathStep &Step) { return Step.Selected; }))
      Written.push_back(touches(Use, I, Nest));
  return Isl.covers(Written, Box);
}

} // namespace cuport
