// Runs a nest whose two loops both carry dependences one diagonal at a time:
//
//   for i                                for each wave, one launch:
//     for j                         ->     for i in grid_x
//       a[i][j] = a[i-1][j] + a[i][j-1]      j = wave - i; ...
//
// With three such loops, as in the sweeps of a relaxation, a launch runs a slanted plane.

#include "Plan/Schedule.h"

namespace cuport {
namespace {

constexpr int64_t MaxSkew = 3;

/// Gives each statement beside the inner loops the position just before or just after them.
bool placeStatements(const Scheduler &S, Wavefront &W) {
  const Loop *Previous = nullptr;
  for (const Node *N : S.Nest.root().Children) {
    if (!N->Source->Where.editable() && llvm::any_of(S.Nest.root().Children, [](const Node *Other) {
          return !Other->Counted && Other->HasEffect;
        }))
      return false;
    if (N->Counted) {
      Previous = N->Counted;
    } else if (N->HasEffect) {
      // The other launches would not see it leave the iteration.
      if (N->Source->Is == Stmt::Declare || N->Source->Is == Stmt::Group ||
          findJump(*N->Source, Stmt::Continue))
        return false;
      W.Positions[N] = Previous ? Previous->End : W.Inner.loop().First - W.Inner.loop().step();
    } else if (N->HoldsLoop) {
      return false;
    }
  }
  // Such a statement runs in one launch only, so no other can use the scalars that it sets.
  return llvm::none_of(S.Nest.ScalarReads, [&](const ScalarRead &Read) {
    return llvm::any_of(sourcesOf(S.Nest, Read), [&](const Node *Source) {
      return Source != Read.At && W.Positions.contains(Source);
    });
  });
}

/// The one loop in N, if it is plain and nothing beside it has an effect or a loop.
const Node *onlyLoopIn(const Node &N) {
  const Node *Found = nullptr;
  for (const Node *Child : N.Children)
    if (Child->Counted ? std::exchange(Found, Child) != nullptr
                       : Child->HasEffect || Child->HoldsLoop)
      return nullptr;
  return Found && Found->Source->Header.editable() && Found->Counted->isRectangular() &&
                 !Found->Counted->Stride && std::abs(Found->Counted->step()) == 1
             ? Found
             : nullptr;
}

/// The least and the greatest value of L's counter, negated if it goes down.
std::pair<Poly, Poly> extremes(const Loop &L) { return {L.First * L.step(), L.End * L.step() - 1}; }

std::optional<Kernel> mapToPlanes(const Scheduler &S) {
  const Node &Root = S.Nest.root();
  Wavefront W;
  W.Middle = onlyLoopIn(Root);
  const Node *Inner = W.Middle ? onlyLoopIn(*W.Middle) : nullptr;
  if (!Inner || !Root.Source->Header.editable() || S.OneKernel || Root.Counted->Stride ||
      Root.Counted->step() != 1)
    return std::nullopt;
  // A plane has no more cells than the two inner loops have iterations.
  const auto Length = [](const Node *L) {
    return std::min(knownValue(L->Counted->distance()).value_or(MinThreads), MinThreads);
  };
  if (Length(W.Middle) * Length(Inner) < MinThreads)
    return std::nullopt;
  W.Inner.Loops = {Inner};
  Kernel K;
  K.Nodes = allNodes(S.Nest);
  K.Axes = {{.Loops = {&Root}, .Distance = Root.Counted->distance()},
            {.Loops = {W.Middle}, .Along = Axis::Y, .Distance = W.Middle->Counted->distance()}};
  if (S.Legal.checkScalars(K.Axes[0], K.Nodes) || S.Legal.checkScalars(K.Axes[1], K.Nodes) ||
      S.Legal.checkScalars(W.Inner, K.Nodes))
    return std::nullopt;
  // An outer step has to clear a diagonal neighbour.
  for (W.MiddleSkew = 1; W.MiddleSkew <= MaxSkew; ++W.MiddleSkew)
    for (W.Skew = 1; W.Skew <= W.MiddleSkew + 2; ++W.Skew) {
      if (!S.Legal.respectsOrder(W))
        continue;
      const auto [MiddleLow, MiddleHigh] = extremes(*W.Middle->Counted);
      const auto [InnerLow, InnerHigh] = extremes(*Inner->Counted);
      const Poly Low = MiddleLow * W.MiddleSkew + InnerLow;
      W.Reach = MiddleHigh * W.MiddleSkew + InnerHigh;
      W.Front = S.Nest.Symbols.quotient(W.Reach - Low, W.Skew) + 2;
      W.First = Root.Counted->First * W.Skew + Low;
      W.Last = (Root.Counted->End - 1) * W.Skew + W.Reach;
      K.Wave = std::move(W);
      return K;
    }
  return std::nullopt;
}

} // namespace

std::optional<Kernel> mapToWavefront(const Scheduler &S) {
  if (std::optional<Kernel> Planes = mapToPlanes(S))
    return Planes;
  const Node &Root = S.Nest.root();
  Kernel K;
  K.Nodes = allNodes(S.Nest);
  K.Axes = {{.Loops = {&Root}, .Distance = Root.Counted->distance()}};
  Wavefront W;
  llvm::copy_if(Root.Children, std::back_inserter(W.Inner.Loops),
                [](const Node *N) { return N->Counted; });
  const auto Fits = [&](const Node *L) {
    return L->Source->Header.editable() && !L->Counted->Stride &&
           L->Counted->step() == W.Inner.loop().step();
  };
  // A diagonal is no longer than the inner loop.
  if (llvm::all_of(W.Inner.Loops, [](const Node *L) {
        return knownValue(L->Counted->distance()).value_or(MinThreads) < MinThreads;
      }))
    return std::nullopt;
  if (!Root.Source->Header.editable() || Root.Counted->Stride ||
      std::abs(Root.Counted->step()) != 1 || std::abs(W.Inner.loop().step()) != 1 ||
      !llvm::all_of(W.Inner.Loops, Fits) || S.Legal.checkScalars(K.Axes[0], K.Nodes) ||
      S.Legal.checkScalars(W.Inner, K.Nodes) || !placeStatements(S, W))
    return std::nullopt;
  // A choice ranks the cells by their place in a rectangle.
  W.Inner.Distance = W.Inner.loop().distance();
  if (S.KeepsOrder &&
      (W.Inner.Loops.size() > 1 || !W.Inner.loop().isRectangular() ||
       llvm::any_of(llvm::make_second_range(S.Nest.Reductions), [&](const auto &Updates) {
         return !W.Inner.loop().Source->Where.contains(Updates[0]->Source->Where.Begin);
       })))
    return std::nullopt;
  while (!S.Legal.respectsOrder(W))
    if (++W.Skew > MaxSkew)
      return std::nullopt;

  std::vector<Sample> Waves;
  for (const Node *N : Root.Children)
    if (const std::optional<Poly> Wave = S.Legal.waveOf(W, *N))
      Waves.push_back({*Wave, (N->Counted ? N->Counted : Root.Counted)->Inside});
  const std::optional<Poly> First = S.Isl.lowest(Waves), Last = S.Isl.highest(Waves);
  if (!First || !Last)
    return std::nullopt;
  W.First = *First;
  W.Last = *Last;
  K.Wave = std::move(W);
  return K;
}

} // namespace cuport
