#include "Plan/SuitsTeams.h"

#include "Plan/LikelyValues.h"
#include "Plan/Strides.h"

namespace cuport {
namespace {

/// Whether A's elements for L overlap, or nearly, with those of the next iteration of Across, as
/// the windows of a filter with a stride do.
bool isStridedWindow(const Access &A, const Loop &L, const Loop &Across) {
  return llvm::any_of(A.Path, [&](const PathStep &Step) {
    const Poly Apart = Step.Index.coefficientOf(*Across.Counter);
    return Step.Index.coefficientOf(*L.Counter) != 0 && Apart.terms().size() == 1 &&
           Apart.terms().begin()->first.size() == 1 &&
           !L.distance().involves([&](const Symbol &Each) { return Apart == Each; });
  });
}

/// Whether the kernel's one axis has moved out of a root that holds no other loop.
bool hasMovedOut(const NestPlan &Plan, const Kernel &K) {
  const Axis &A = K.Axes[0];
  return A.Hoisted && A.Loops.size() == 1 &&
         llvm::count_if(Plan.Nest->Loops, [&](const Loop &L) { return K.Nodes.contains(L.At); }) ==
             2 &&
         !Plan.Source->isImplied() && !Plan.In->outermost().IsInstantiation &&
         Plan.Shared.empty() && !Plan.reduces() && K.Restored.empty() && !A.loop().Source->Range &&
         !A.loop().Stride && !Plan.Source->Range;
}

/// Whether the kernel's axes stand one inside the other, and their points would do badly with a
/// thread each.
bool hasHeavyPoints(const NestPlan &Plan) {
  constexpr size_t MostAxes = 5;
  constexpr int64_t FewPoints = 4096;
  const Kernel &K = Plan.main();
  const Node *Around = nullptr;
  for (const Axis &A : K.Axes)
    if (A.Hoisted || A.Loops.size() != 1 ||
        A.Loops[0]->Parent != std::exchange(Around, A.Loops[0]) ||
        (!A.loop().isRectangular() &&
         llvm::any_of(llvm::make_second_range(Plan.Shared), std::mem_fn(&Sharing::KeepsLast))))
      return false;
  return K.Axes.size() <= MostAxes && !K.Tiles && !K.BlockPerRow && !K.inWaves() &&
         !Plan.Source->isImplied() &&
         (pointsOwnRows(Plan) || fixedThreads(K).value_or(FewPoints) < FewPoints);
}

/// Whether a team's leader would make each choice, once for a point. The position of a choice does
/// not tell the iterations of an inner loop apart.
bool leaderChooses(const NestPlan &Plan, const Kernel &K) {
  return llvm::all_of(Plan.Results, [&](const Result &R) {
    const unsigned At = R.Updates[0]->Source->Where.Begin;
    return !R.Updates[0]->isChoice() ||
           (!K.Wave && !Plan.Source->isImplied() &&
            llvm::none_of(Plan.Nest->Loops, [&](const Loop &L) {
              return L.Source->Where.contains(At) && !(L.At->Counted == &L && K.axisOf(*L.At));
            }));
  });
}

} // namespace

bool pointsOwnRows(const NestPlan &Plan) {
  const Kernel &K = Plan.main();
  const Loop &Across =
                 llvm::find_if(K.Axes, [](const Axis &A) { return A.Along == Axis::X; })->loop(),
             &Point = K.Axes.back().loop();
  int Rows = 0;
  for (const Access &A : Plan.Nest->Accesses) {
    if (!A.In || A.In == &Point || !A.In->isInside(Point) || A.OfTable ||
        likelyTrips(*A.In).value_or(MinThreads) < MinThreads)
      continue;
    const Stride Inside = strideOf(A, *A.In);
    // No launch could tell that such rows are short, and points that share them find them cached.
    const bool IsSharedAndRagged =
        A.In->distance().isOpaque() &&
        !llvm::all_of(K.Axes, [&](const Axis &Each) { return follows(A, Each.loop()); });
    if (Inside == Stride::Far)
      --Rows;
    else if (Inside != Stride::None && !IsSharedAndRagged && strideOf(A, Across) == Stride::Far &&
             (A.In->Parent == &Point || !isStridedWindow(A, *A.In, Across)))
      ++Rows;
  }
  return Rows > 0;
}

bool suitsTeams(const NestPlan &Plan, const Kernel &K, bool Children) {
  const Trace &Nest = *Plan.Nest;
  const bool IsAlone = Plan.Kernels.size() == 1;
  return !K.Axes.empty() &&
         (K.Axes.size() == 1
              ? (IsAlone && K.axisOf(Nest.root())) || (!Children && hasMovedOut(Plan, K))
              : IsAlone && !Children && hasHeavyPoints(Plan)) &&
         !K.Scans && !Plan.searches() && !Plan.MayFail && Nest.Loops.size() > K.Axes.size() &&
         Nest.LocalBlocks.empty() &&
         llvm::none_of(Plan.Captures, std::mem_fn(&Capture::takesLastFromThread)) &&
         leaderChooses(Plan, K) &&
         llvm::none_of(llvm::make_second_range(Plan.Shared), [&](const Sharing &How) {
           return How.Is == Sharing::PerBlock
                      ? Children
                      : How.replacesArray() && (How.Is != Sharing::Scratch || How.OnStack ||
                                                !Plan.Code.Repeated.empty());
         });
}

} // namespace cuport
