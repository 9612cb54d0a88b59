// `out[frame * hop + k] += x` is independent behind the guard that a window fits in a hop, just as
// the rows of a matrix are. Where that guard would fail, the additions had better be atomic.

#include "Plan/Schedule.h"

#include "Plan/LikelyValues.h"

namespace cuport {

void expectOverlaps(const Scheduler &S, Dependences &Deps) {
  // Only a window is tested against the edges of its array.
  const auto IsClipped = [&](const Access *A) {
    Guards Unused;
    return S.Layouts.withinTests({A->Path[0].Index, A->Under}, Unused).Value != A->Path[0].Index;
  };
  for (ArrayUse &Use : Deps.Arrays) {
    if (!Use.Shape || Use.Needed.empty() ||
        !llvm::all_of(Use.Accesses, [](const Access *A) { return A->Accumulates; }) ||
        (llvm::none_of(Use.Needed, likelyNegative) && llvm::none_of(Use.Accesses, IsClipped)))
      continue;
    findShape(Use, /*Separates=*/false, S.Nest, S.Isl, S.Layouts);
    Use.Shape.reset();
    llvm::erase_if(Deps.Conflicts, [&](const Conflict &C) { return C.First->Array == Use.Array; });
    findConflicts(Use, S.Nest, S.Isl, Deps.Conflicts);
  }
}

} // namespace cuport
