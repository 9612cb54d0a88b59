// `out[frame * hop + k] += x` is independent behind the guard that a window fits in a hop, just as
// the rows of a matrix are. Where that guard would fail, the additions had better be atomic.

#include "Plan/Schedule.h"

#include "Plan/LikelyValues.h"
#include "Plan/Share.h"

namespace cuport {

void expectOverlaps(const Scheduler &S, Dependences &Deps, bool ExactFP) {
  // Only a window is tested against the edges of its array.
  const auto IsClipped = [&](const Access *A) {
    Guards Unused;
    return S.Layouts.withinTests({A->Path[0].Index, A->Under}, Unused).Value != A->Path[0].Index;
  };
  const auto Adds = [&](const Access *A) {
    const Update *U = A->Accumulates;
    return U && U->Is == Update::Sum && canBeAtomic(*U) &&
           (!ExactFP || U->Target->Ty->isIntegral());
  };
  for (ArrayUse &Use : Deps.Arrays) {
    if (!Use.Shape || Use.Needed.empty() || !llvm::all_of(Use.Accesses, Adds) ||
        (llvm::none_of(Use.Needed, likelyNegative) && llvm::none_of(Use.Needed, likelyShortStep) &&
         llvm::none_of(Use.Accesses, IsClipped)))
      continue;
    findShape(Use, /*Separates=*/false, S.Nest, S.Isl, S.Layouts);
    Use.Shape.reset();
    llvm::erase_if(Deps.Conflicts, [&](const Conflict &C) { return C.First->Array == Use.Array; });
    findConflicts(Use, S.Nest, S.Isl, Deps.Conflicts);
  }
}

} // namespace cuport
