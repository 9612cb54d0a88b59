// Runs a nest whose two loops both carry dependences one diagonal at a time:
//
//   for i                                for each wave, one launch:
//     for j                         ->     for i in grid_x
//       a[i][j] = a[i-1][j] + a[i][j-1]      j = wave - i; ...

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
      if (N->Source->Is == Stmt::Declare || N->Source->Is == Stmt::Group)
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

} // namespace

std::optional<Kernel> mapToWavefront(const Scheduler &S) {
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
  if (W.Inner.Loops.empty() || !Root.Source->Header.editable() || S.OneKernel ||
      Root.Counted->Stride || std::abs(Root.Counted->step()) != 1 ||
      std::abs(W.Inner.loop().step()) != 1 || !llvm::all_of(W.Inner.Loops, Fits) ||
      S.Legal.checkScalars(K.Axes[0], K.Nodes) || S.Legal.checkScalars(W.Inner, K.Nodes) ||
      !placeStatements(S, W))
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
