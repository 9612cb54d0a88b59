// Flattens loops into a grid. A loop can be an axis if no dependence joins two of its iterations,
// wherever it stands; it is then interchanged with the sequential loops around it:
//
//   for i                                for i in grid_y
//     for j: c[i][j] *= beta               for j in grid_x
//     for k                         ->       c[i][j] *= beta
//       for j: c[i][j] += ...                for k: c[i][j] += ...

#include "Plan/Schedule.h"

#include "IR/Walk.h"
#include "Plan/Captures.h"
#include "Plan/LikelyValues.h"
#include "Plan/Strides.h"

#include <cmath>

namespace cuport {
namespace {

const Type *typeOf(const Loop &L) { return L.Counter->Ty ? L.Counter->Ty->Bare : nullptr; }

bool sameRange(const Loop &A, const Loop &B) {
  return A.Counter->Name == B.Counter->Name && typeOf(A) == typeOf(B) && A.Stride == B.Stride &&
         A.First == B.First && A.End == B.End && A.step() == B.step();
}

/// The groups of loops with the same range that hold every effect in Nodes, outermost first.
std::vector<Axis> findCandidates(const NodeSet &Nodes) {
  std::vector<Axis> Groups;
  for (const Node *N : Nodes) {
    if (!N->Counted || !N->Source->Header.editable())
      continue;
    const auto Group =
        llvm::find_if(Groups, [&](const Axis &A) { return sameRange(A.loop(), *N->Counted); });
    if (Group == Groups.end())
      Groups.push_back({.Loops = {N}});
    else if (!Group->around(*N))
      Group->Loops.push_back(N);
  }
  // What lies outside an axis is repeated by each of its threads, so it must be cheap.
  llvm::erase_if(Groups, [&](const Axis &A) {
    return llvm::any_of(Nodes, [&](const Node *N) {
      const bool Encloses = llvm::any_of(A.Loops, [&](const Node *L) { return L->isInside(*N); });
      return !A.around(*N) && !Encloses && (N->HasEffect || N->HoldsLoop || N->Counted);
    });
  });
  return Groups;
}

class GridMapper {
public:
  GridMapper(const Scheduler &S, const NodeSet &Nodes) : S(S) { K.Nodes = Nodes; }

  Kernel map() {
    for (Axis &A : findCandidates(K.Nodes))
      if (!S.Fuses || A.Loops[0]->Parent)
        tryAxis(std::move(A));
    while (!K.Axes.empty() && !assignDirections())
      ;
    for (size_t I = 0; I < K.Axes.size(); ++I)
      K.Axes[I].Hoisted = S.Hoists && shouldHoist(I);
    return std::move(K);
  }

private:
  /// Whether the bounds follow only the counters of axes.
  bool boundsFit(const Axis &A) const {
    const auto Foreign = [&](const Symbol &Counter) {
      return Counter.Is == Symbol::Counter && llvm::none_of(K.Axes, [&](const Axis &Outer) {
               return Outer.loop().Counter == &Counter;
             });
    };
    return !A.loop().First.involves(Foreign) && !A.loop().End.involves(Foreign);
  }

  /// The threads of a reduction each take many iterations. They can keep a few partial results in
  /// registers only if a short innermost loop is theirs alone.
  bool isBetterUnrolled(const Axis &A) const {
    constexpr int64_t LongestUnrolled = 8;
    return S.OneKernel && K.Axes.size() == 1 &&
           knownValue(K.Axes[0].Distance).value_or(INT64_MAX) > LongestUnrolled * MinThreads &&
           knownValue(A.loop().distance()).value_or(INT64_MAX) <= LongestUnrolled &&
           llvm::none_of(S.Nest.Loops,
                         [&](const Loop &L) { return L.Parent && L.Parent->isInside(A.loop()); });
  }

  /// The channels of a pixel share the arithmetic of its window, if one thread takes them all.
  bool isChannel(const Axis &A) const {
    constexpr int64_t MostChannels = 4;
    return K.Axes.size() == 2 && !S.Nest.root().Source->isImplied() &&
           llvm::any_of(S.Nest.Loops, [&](const Loop &L) { return L.Parent == &A.loop(); }) &&
           likelyTrips(A.loop()).value_or(INT64_MAX) <= MostChannels;
  }

  void tryAxis(Axis A) {
    // Axes must nest the same way everywhere.
    const auto Inside = [&](const Node *L) { return K.Axes.empty() || K.Axes.back().around(*L); };
    if (K.BlockPerRow || !llvm::all_of(A.Loops, Inside) || isBetterUnrolled(A) || isChannel(A) ||
        !boundsFit(A) || S.Legal.checkScalars(A, K.Nodes))
      return;
    const Node *Outer = K.Axes.empty() ? nullptr : K.Axes.back().Loops[0];
    if (S.KeepsOrder && (A.Loops.size() > 1 || A.Loops[0]->Parent != Outer || K.Axes.size() == 3 ||
                         (S.Innermost && !S.Innermost->isInside(*A.Loops[0]))))
      return;
    std::vector<Sample> Distances;
    for (const Node *L : A.Loops)
      Distances.push_back({L->Counted->distance(), L->Counted->Outside});
    Guards Needed;
    const std::optional<Poly> Distance = A.loop().distance().varies()
                                             ? S.Layouts.bounded(Distances, Needed).high()
                                             : A.loop().distance();
    if (!Distance || !Needed.empty())
      return;
    A.Distance = *Distance;
    if (S.Legal.checkArrays(A, K.Nodes, /*Barrier=*/false)) {
      const Node &Root = S.Nest.root();
      const bool EndsRow =
          K.Axes.size() == 1 && K.Axes[0].Loops[0] == &Root && !S.OneKernel && endsRow(Root, A);
      if (!EndsRow || S.Legal.checkArrays(A, K.Nodes, /*Barrier=*/true))
        return;
      K.BlockPerRow = true;
    }
    K.Axes.push_back(std::move(A));
  }

  /// How well neighbouring threads along A would touch neighbouring elements.
  double coalescing(const Axis &A) const {
    double Score = 0;
    for (const Access &Each : S.Nest.Accesses) {
      const Node *L = K.Nodes.contains(Each.At) ? A.around(*Each.At) : nullptr;
      if (!L)
        continue;
      const Stride Moves = strideOf(Each, *L->Counted);
      Score += (Moves > Stride::Adjacent ? -1 : Moves == Stride::Adjacent) *
               (Each.Writes ? 1.5 : 1) * std::pow(8, Each.At->Depth);
    }
    return Score;
  }

  /// Whether Outer holds nothing but Inner, and sequential loops around it that do not use its
  /// name.
  bool holdsOnly(const Node &Outer, const Node &Inner) const {
    const Node *N = Inner.Parent;
    for (; N != &Outer; N = N->Parent)
      if (N->Children.size() != 1 || K.axisOf(*N) || !N->Source->Header.editable() ||
          N->Counted->Counter->Name == Inner.Counted->Counter->Name ||
          llvm::any_of(mentionsIn(S.Prog, N->Source->Header),
                       [&](const Mention &M) { return M.Name == Inner.Counted->Counter->Name; }))
        return false;
    return N->Children.size() == 1;
  }

  /// Whether the axes can share z: they are rectangular and perfectly nested.
  bool canCollapse(const std::vector<Axis *> &Axes) const {
    for (size_t I = 0; I < Axes.size(); ++I) {
      const Loop &L = Axes[I]->loop();
      if (Axes[I]->Loops.size() != 1 || !L.isRectangular() || !L.ClosedForms.empty() ||
          L.Source->Range || typeOf(L) != typeOf(Axes[0]->loop()) ||
          (I > 0 && !holdsOnly(*Axes[I - 1]->Loops[0], *Axes[I]->Loops[0])))
        return false;
    }
    return true;
  }

  /// Returns false if it had to give up an axis instead.
  bool assignDirections() {
    Axis *X = &K.Axes.back();
    for (Axis &A : llvm::reverse(K.Axes))
      if (!K.BlockPerRow && coalescing(A) > coalescing(*X))
        X = &A;
    std::vector<Axis *> Rest;
    for (Axis &A : K.Axes) {
      A.Along = &A == X ? Axis::X : Axis::Z;
      if (&A != X)
        Rest.push_back(&A);
    }
    if (!Rest.empty()) {
      Rest.back()->Along = Axis::Y;
      Rest.pop_back();
    }
    if (Rest.size() <= 1 || canCollapse(Rest))
      return true;
    K.Axes.erase(K.Axes.begin() + (Rest.back() - K.Axes.data()));
    for (Axis &A : std::exchange(K.Axes, {}))
      if (boundsFit(A))
        K.Axes.push_back(std::move(A));
    return false;
  }

  /// An axis that stays in place is still right: each thread takes its own iteration of it, in
  /// every iteration of the loops around. Hoisting it lets the thread keep values in registers.
  bool shouldHoist(size_t Index) const {
    const Axis &A = K.Axes[Index];
    const Axis *Host = nullptr;
    for (const Axis &Outer : llvm::ArrayRef(K.Axes).take_front(Index))
      Host = Outer.Hoisted ? Host : &Outer;
    bool Crosses = false;
    for (const Node *L : A.Loops)
      for (const Node *N = L->Parent; N && !(Host && K.axisOf(*N) == Host); N = N->Parent)
        Crosses |= !K.axisOf(*N);
    const bool Collapsed = A.Along == Axis::Z && llvm::count_if(K.Axes, [](const Axis &Each) {
                                                   return Each.Along == Axis::Z;
                                                 }) > 1;
    if (!Crosses || A.loop().Header->StepStatement || Collapsed ||
        (Host && Host->Loops.size() > 1) ||
        llvm::any_of(A.Loops,
                     [](const Node *L) { return findJump(L->Source->body(), Stmt::Continue); }) ||
        llvm::any_of(K.Nodes, [](const Node *N) {
          return !N->Source->Where.editable() || (N->Counted && !N->Source->Header.editable());
        }))
      return false;
    // The counter's name must be free in the wider scope, and each iteration must start afresh.
    const bool NameTaken =
        llvm::any_of(mentionsIn(S.Prog, S.Nest.root().Source->Where), [&](const Mention &M) {
          return M.Name == A.loop().Counter->Name && K.runs(M.Offset) &&
                 llvm::none_of(A.Loops,
                               [&](const Node *L) { return L->Source->Where.contains(M.Offset); });
        });
    return !NameTaken && llvm::none_of(K.Nodes, [&](const Node *N) {
      bool Declares = false;
      forEachStmt(*N->Source, [&](const Stmt &Part) {
        Declares |= !N->Counted && !A.around(*N) && Part.Declared &&
                    Part.Declared->Name == A.loop().Counter->Name;
      });
      return Declares;
    }) && llvm::none_of(S.Nest.ScalarReads, [](const ScalarRead &Read) {
      return llvm::is_contained(Read.From, Definition());
    });
  }

  const Scheduler &S;
  Kernel K;
};

} // namespace

Kernel mapToGrid(const Scheduler &S, const NodeSet &Nodes) { return GridMapper(S, Nodes).map(); }

bool endsRow(const Node &Row, const Axis &Columns) {
  return Columns.Loops == std::vector{Row.Children.back()} &&
         llvm::all_of(Row.Children, [](const Node *N) { return N->Source->Where.editable(); });
}

NodeSet allNodes(const Trace &Nest) {
  NodeSet All;
  for (const Node &N : Nest.Nodes)
    All.insert(&N);
  return All;
}

unsigned depthOf(const Kernel &K) {
  unsigned Depth = 0;
  for (const Node *N : K.Nodes)
    Depth = std::max(Depth, N->HasEffect ? N->Depth : 0);
  return Depth;
}

} // namespace cuport
