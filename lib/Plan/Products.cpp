// Runs one point's statements on sums of terms. The kernel is a product if its element ends as a
// multiple of its old value, plus a multiple of the sum over the steps of two loads.

#include "Plan/Products.h"

#include "IR/Walk.h"
#include "Plan/Captures.h"

#include "llvm/ADT/StringRef.h"

namespace cuport {
namespace {

/// P, with the counters of all the loops of an axis replaced by that of its first.
Poly inAxes(const Kernel &K, const Node &At, Poly P) {
  for (const Axis &A : K.Axes)
    if (const Node *L = A.around(At); L && L != A.Loops[0])
      P = P +
          P.coefficientOf(*L->Counted->Counter) * (Poly(*A.loop().Counter) - *L->Counted->Counter);
  return P;
}

/// What a term of a sum multiplies.
struct Term {
  /// Carried is the value from the step before, and Summed the Loads added up over the steps.
  enum Kind { Plain, Old, Carried, Summed } Is = Plain;
  Scale Times = {};
  std::vector<const Access *> Loads = {};
  /// Whether the sum was scaled at each step, or began with a value. A further factor could give a
  /// total of 0 another sign than the library does.
  bool IsFinal = false;

  bool isScale() const { return Is == Plain && Loads.empty(); }
};
using Sum = std::vector<Term>;

class ProductFinder {
public:
  ProductFinder(const Scheduler &S, const NestPlan &Plan, const Kernel &K, const Tiling &Tiles)
      : S(S), Plan(Plan), K(K), Tiles(Tiles) {}

  std::optional<Product> find() {
    for (const Access &A : S.Nest.Accesses) {
      if (!K.Nodes.contains(A.At) || !A.Writes)
        continue;
      if (Written && (A.Array != Written->Array || !isSamePlace(K, A, *Written)))
        return std::nullopt;
      Written = &A;
    }
    if (!Written || Written->Source->Ty->Is != Type::Floating ||
        !llvm::is_contained({sizeof(float), sizeof(double)}, Written->Source->Ty->Size))
      return std::nullopt;
    Values[nullptr] = {{Term::Old}};
    return run(Tiles.Before) && runSteps() && run(Tiles.After) ? read(Values[nullptr])
                                                               : std::nullopt;
  }

private:
  bool isNumber(const Expr &E) const { return E.Ty->Bare == Written->Source->Ty->Bare; }

  /// The one access that is E; null if there is none, or several.
  const Access *accessAt(const Expr &E, bool Writes, const Expr *Through = nullptr) const {
    const Access *Found = nullptr;
    for (const Access &A : S.Nest.Accesses)
      if (A.Writes == Writes && A.Through == Through &&
          (A.Source == &E || (E.Is == Expr::Load && A.Source == &E[0])) && std::exchange(Found, &A))
        return nullptr;
    return Found && isCertain(S, *Found) ? Found : nullptr;
  }

  /// The access whose value E is: a load, or the call of a function that only returns one.
  const Access *loadAt(const Expr &E) const {
    if (E.Is != Expr::Call)
      return E.Is == Expr::Load ? accessAt(E, /*Writes=*/false) : nullptr;
    const Stmt &Body = *E.Callee->Body;
    const Stmt *Last = Body.Children.empty() ? nullptr : Body.Children.back();
    if (!Last || Last->Is != Stmt::Return || !Last->Value || Last->Value->Is != Expr::Load ||
        holds(Body, [&](const Stmt &Each) { return Each.Is == Stmt::Return && &Each != Last; }))
      return nullptr;
    return accessAt(*Last->Value, /*Writes=*/false, &E);
  }

  /// Whether the host can evaluate E in place of the nest, with the same result and no fault.
  bool isScale(const Expr &E) const {
    bool Fixed = E.Where.editable() && Plan.Source->Where.contains(E.Where.Begin);
    forEachExpr(E, [&](const Expr &Part) {
      Fixed &= llvm::is_contained({Expr::Integer, Expr::Literal, Expr::Var, Expr::Member,
                                   Expr::Load, Expr::Cast, Expr::Unary, Expr::Binary},
                                  Part.Is) &&
               Part.Operator != Op::Comma && Part.Operator != Op::Remainder &&
               (Part.Operator != Op::Divide || Part.Ty->Is == Type::Floating) &&
               !(Part.Named && (S.Nest.ScalarWrites.contains(Part.Named) ||
                                Plan.Source->Where.contains(Part.Named->DeclaredAt))) &&
               llvm::none_of(S.Nest.Accesses, [&](const Access &A) { return A.Source == &Part; });
    });
    return Fixed && llvm::none_of(mentionsIn(S.Prog, E.Where), [&](const Mention &M) {
             return Plan.Source->Where.contains(M.DeclaredAt);
           });
  }

  /// A zero that is only a name may be changed in the port.
  bool isZero(const Expr &E) const {
    const Expr &Inner = withoutCasts(E);
    const bool IsZero =
        Inner.Is == Expr::Integer
            ? Inner.Value == 0
            : Inner.Is == Expr::Literal &&
                  llvm::is_contained({"0", "0.", "0.F"}, llvm::StringRef(Inner.Name));
    return IsZero && E.Where.inFile() &&
           S.Prog.text(E.Where).find_first_of("0({") != std::string::npos;
  }

  static std::optional<Sum> combine(Op Operator, Sum A, Sum B) {
    const auto IsFinal = std::mem_fn(&Term::IsFinal);
    if ((Operator == Op::Multiply || A.empty()) &&
        (llvm::any_of(A, IsFinal) || llvm::any_of(B, IsFinal)))
      return std::nullopt;
    if (Operator == Op::Add || Operator == Op::Subtract) {
      for (Term &Each : B)
        Each.Times.Negative ^= Operator == Op::Subtract;
      llvm::append_range(A, B);
      return A;
    }
    if (A.size() != 1 || (B.size() == 1 && B[0].isScale()))
      std::swap(A, B);
    if (Operator != Op::Multiply || A.size() != 1 || A[0].Is != Term::Plain || B.empty())
      return std::nullopt;
    for (Term &Each : B) {
      if (Each.Is != Term::Plain && !A[0].isScale())
        return std::nullopt;
      Each.Times.Negative ^= A[0].Times.Negative;
      llvm::append_range(Each.Times.Factors, A[0].Times.Factors);
      llvm::append_range(Each.Loads, A[0].Loads);
    }
    return B;
  }

  std::optional<Sum> evaluate(const Expr &E) const {
    if (!isNumber(E))
      return std::nullopt;
    if (isZero(E))
      return Sum();
    if (isScale(E))
      return Sum{{.Times = {.Factors = {&E}}}};
    if (const Access *A = loadAt(E)) {
      if (A->Array != Written->Array)
        return isPure(E) ? std::optional(Sum{{.Loads = {A}}}) : std::nullopt;
      return isSamePlace(K, *A, *Written) ? std::optional(Values.at(nullptr)) : std::nullopt;
    }
    // The load in `c = c + x` is a part of its store.
    if (E.Is == Expr::Load && Assigned && sameExpr(E[0], *Assigned) && !rootVariable(E[0]))
      return Values.at(nullptr);
    if (const auto Known = Values.find(loadedVariable(E));
        loadedVariable(E) && Known != Values.end())
      return Known->second;
    if (E.Is != Expr::Binary && E.Operator != Op::Negate)
      return std::nullopt;
    const std::optional<Sum> Left = E.Is == Expr::Binary ? evaluate(E[0]) : Sum(),
                             Right = evaluate(*E.Operands.back());
    return Left && Right ? combine(E.Is == Expr::Binary ? E.Operator : Op::Subtract, *Left, *Right)
                         : std::nullopt;
  }

  bool run(const Stmt &Source) {
    if (Source.Is == Stmt::Group)
      return llvm::all_of(Source.Children, [&](const Stmt *Each) { return run(*Each); });
    // A value that is not understood does no harm until it is used.
    if (Source.Is == Stmt::Declare) {
      const std::optional<Sum> Value = Source.Value ? evaluate(*Source.Value) : std::nullopt;
      if (Value && !Source.Declared->IsReference)
        Values[Source.Declared] = *Value;
      return !Source.Value || isPure(*Source.Value);
    }
    if (Source.Is != Stmt::Evaluate || Source.Value->Is != Expr::Assign)
      return false;
    const Expr &E = *Source.Value;
    const bool IsElement = accessAt(E[0], /*Writes=*/true) != nullptr;
    const Variable *Target = IsElement ? nullptr : E[0].Named;
    if (!isNumber(E[0]) || E.Operands.size() != 2 || !isPure(E[0]) ||
        (!IsElement && (E[0].Is != Expr::Var || Target->IsReference)))
      return false;
    Assigned = IsElement ? &E[0] : nullptr;
    std::optional<Sum> Value = evaluate(E[1]);
    Assigned = nullptr;
    if (Value && E.Operator != Op::None)
      Value = Values.contains(Target) ? combine(E.Operator, Values[Target], *Value) : std::nullopt;
    if (Value)
      Values[Target] = *Value;
    return Value.has_value();
  }

  bool run(const NodeSet &Part) {
    return llvm::all_of(Part, [&](const Node *N) { return run(*N->Source); });
  }

  bool runSteps() {
    if (!Values.contains(Tiles.Kept))
      return false;
    Sum Total = std::exchange(Values[Tiles.Kept], {{Term::Carried}});
    if (!run(Tiles.During))
      return false;
    Sum Step = Values[Tiles.Kept];
    const auto IsCarried = [](const Term &Each) {
      return Each.Is == Term::Carried && !Each.Times.Negative && Each.Times.Factors.empty();
    };
    if (Step.size() != 2 || llvm::count_if(Step, IsCarried) != 1)
      return false;
    Term &Added = Step[IsCarried(Step[0]) ? 1 : 0];
    if (Added.Is != Term::Plain || Added.Loads.size() != 2)
      return false;
    Added.Is = Term::Summed;
    Added.IsFinal = !Total.empty() || Added.Times.Negative || !Added.Times.Factors.empty();
    Total.push_back(Added);
    Values[Tiles.Kept] = Total;
    return true;
  }

  /// Empty unless A's subscripts are linear in the counters of these two loops and the batch alone.
  std::optional<Matrix> matrixOf(const Access &A, const Loop &Row, const Loop &Column) const {
    const auto Gone = [&](const Loop &L) {
      return Poly(*L.Counter) - (L.First.varies() ? Tiles.First : L.First);
    };
    Poly Flat;
    for (const PathStep &Step : A.Path) {
      if (Step.Selected || Step.Row || (&Step != &A.Path[0] && Step.Count == 0))
        return std::nullopt;
      Flat = Flat * static_cast<int64_t>(Step.Count) + Step.Index;
    }
    const auto Varies = [](const Symbol *Each) { return Each->Varies; };
    if (A.Array->Parent->InPlace || llvm::any_of(Flat.terms(), [&](const auto &Each) {
          return llvm::count_if(Each.first, Varies) > 1;
        }))
      return std::nullopt;
    Flat = inAxes(K, *A.At, Flat);
    Matrix Found{
        A.Array, {}, Flat.coefficientOf(*Row.Counter), Flat.coefficientOf(*Column.Counter)};
    Found.First = Flat - Found.RowStride * Gone(Row) - Found.ColumnStride * Gone(Column);
    if (K.Axes.size() == 3) {
      Found.BatchStride = Flat.coefficientOf(*K.Axes[0].loop().Counter);
      Found.First = Found.First - Found.BatchStride * Gone(K.Axes[0].loop());
    }
    for (const Poly *Each :
         {&Found.First, &Found.BatchStride, &Found.RowStride, &Found.ColumnStride})
      if (Each->varies() || Each->isOpaque())
        return std::nullopt;
    return Found.RowStride != 0 && Found.ColumnStride != 0 && cannotWrap(A) ? std::optional(Found)
                                                                            : std::nullopt;
  }

  /// Whether the nest's guards make A's subscripts the mathematical ones.
  bool cannotWrap(const Access &A) const {
    const Guards &Known = Plan.Needed;
    Guards Wanted;
    Cond Given = less(0, Tiles.Steps->Counted->distance());
    for (const Axis &Each : K.Axes)
      Given = Given && less(0, Each.Distance);
    for (const Poly &Guard : Known)
      Given = Given && atMost(0, Guard);
    return S.Layouts.guarantee(A.Assumes, A.Under, Wanted) &&
           llvm::all_of(Wanted, [&](const Poly &Guard) {
             return llvm::is_contained(Known, Guard) || S.Isl.implies(Given, atMost(0, Guard));
           });
  }

  std::optional<Product> read(const Sum &Result) const {
    const Term *Summed = nullptr, *Old = nullptr;
    for (const Term &Each : Result)
      if ((Each.Is != Term::Summed && Each.Is != Term::Old) ||
          std::exchange(Each.Is == Term::Summed ? Summed : Old, &Each))
        return std::nullopt;
    const Loop &Row = K.Axes.end()[-2].loop(), &Column = K.Axes.back().loop(),
               &Step = *Tiles.Steps->Counted;
    const std::optional<Matrix> C = matrixOf(*Written, Row, Column);
    for (size_t First = 0; Summed && C && First < 2; ++First) {
      const std::optional<Matrix> A = matrixOf(*Summed->Loads[First], Row, Step),
                                  B = matrixOf(*Summed->Loads[1 - First], Step, Column);
      if (A && B)
        return Product{*A, *B, *C, Summed->Times, Old ? std::optional(Old->Times) : std::nullopt};
    }
    return std::nullopt;
  }

  const Scheduler &S;
  const NestPlan &Plan;
  const Kernel &K;
  const Tiling &Tiles;
  const Access *Written = nullptr;
  /// The element's text, while the value to be stored there is evaluated.
  const Expr *Assigned = nullptr;
  /// Null stands for the element.
  std::map<const Variable *, Sum> Values;
};

} // namespace

bool isCertain(const Scheduler &S, const Access &A) {
  // The access of `if (wanted && x < best[i]) best[i] = x` knows nothing of its test.
  const Stmt *Update = A.Accumulates ? A.Accumulates->Source : nullptr;
  return !(Update && Update->Is == Stmt::If &&
           llvm::is_contained({Op::And, Op::Or}, Update->Value->Operator)) &&
         S.Isl.implies(A.In->Inside, A.Under);
}

bool isSamePlace(const Kernel &K, const Access &A, const Access &B) {
  return llvm::equal(A.Path, B.Path, [&](const PathStep &One, const PathStep &Other) {
    return One.Selected == Other.Selected &&
           inAxes(K, *A.At, One.Index) == inAxes(K, *B.At, Other.Index);
  });
}

std::optional<Product> findProduct(const Scheduler &S, const NestPlan &Plan, const Kernel &K,
                                   const Tiling &Tiles) {
  const Loop &Row = K.Axes.end()[-2].loop(), &Column = K.Axes.back().loop();
  const bool IsSquare = K.Axes.size() == 2 && Tiles.First == Row.First && Tiles.End == Row.End;
  const bool IsLower =
                 IsSquare && Column.First == Row.First && Column.End == *Row.Counter + Poly(1),
             IsUpper = IsSquare && Column.First == *Row.Counter && Column.End == Row.End;
  std::optional<Product> Found = Tiles.Exists.isTrue() || IsLower || IsUpper
                                     ? ProductFinder(S, Plan, K, Tiles).find()
                                     : std::nullopt;
  if (!Found || Tiles.Exists.isTrue())
    return Found;
  // The library has a triangle only of a matrix times its own transpose.
  Found->Covers = IsLower ? Product::Lower : Product::Upper;
  const Matrix &A = Found->A, &B = Found->B;
  return A.Array == B.Array && A.First == B.First && A.RowStride == B.ColumnStride &&
                 A.ColumnStride == B.RowStride
             ? Found
             : std::nullopt;
}

} // namespace cuport
