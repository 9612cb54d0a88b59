// Runs two loops whose iterations depend only on one row and one column, as in Floyd-Warshall:
//
//   for i, for j: d[i][j] = min(d[i][j], d[i][k] + d[k][j])
//
// Each counter is before k, at it or after it. Three launches run the rows of those sides in turn.
// A block takes a row, and runs its three sides in turn, with a barrier before each.

#include "Plan/Schedule.h"

namespace cuport {
namespace {

/// The subscripts of conflicting accesses that are the same in all iterations.
std::vector<Poly> findPivots(const Dependences &Deps) {
  std::vector<Poly> Found;
  const auto Add = [&](const Poly &Each) {
    if (!Each.varies() && !Each.isOpaque() && !llvm::is_contained(Found, Each))
      Found.push_back(Each);
  };
  for (const ArrayUse &Use : Deps.Arrays) {
    if (!Use.Writes || !Use.Shape)
      continue;
    for (const auto &[A, Subscripts] : llvm::zip(Use.Accesses, Use.Shape->Subscripts)) {
      llvm::for_each(Subscripts, Add);
      for (const PathStep &Step : llvm::drop_begin(A->Path))
        if (!Step.Selected)
          Add(Step.Index);
    }
  }
  return Found;
}

bool isPlain(const Axis &A, const Node *Parent) {
  const Loop &L = A.loop();
  return A.Loops.size() == 1 && A.Loops[0]->Parent == Parent && L.isRectangular() &&
         L.step() == 1 && !L.Stride && !L.Source->Range && !L.Header->walks() &&
         L.Source->body().Where.editable();
}

/// Whether the nest declares a name that the text of Pivot needs.
bool isHidden(const Scheduler &S, const Poly &Pivot) {
  return Pivot.involves([&](const Symbol &Each) {
    const Object *Outermost = Each.Source;
    while (Outermost && Outermost->Parent)
      Outermost = Outermost->Parent;
    return Outermost && holds(*S.Nest.root().Source, [&](const Stmt &Part) {
             return Part.Declared && (Part.Declared->Name == Outermost->spelling() ||
                                      Part.Declared->Name == Each.Source->spelling());
           });
  });
}

} // namespace

std::optional<Kernel> mapAroundPivot(const Scheduler &S, const Dependences &Deps) {
  constexpr size_t MaxPivots = 4;
  const std::vector<Poly> Pivots = findPivots(Deps);
  if (Pivots.empty() || Pivots.size() > MaxPivots || S.OneKernel ||
      S.Prog.Facts.UserMacros.contains("side") || S.Prog.Facts.UserMacros.contains("sides"))
    return std::nullopt;
  const Dependences None;
  const Legality OfScalars(S.Prog, S.Nest, None, S.Isl);
  Kernel K = mapToGrid({S.Prog, S.Nest, OfScalars, S.Layouts, S.Isl}, allNodes(S.Nest));
  if (K.Axes.size() != 2 || !isPlain(K.Axes[0], nullptr) || !isPlain(K.Axes[1], &S.Nest.root()) ||
      !endsRow(S.Nest.root(), K.Axes[1]))
    return std::nullopt;
  const auto Found = llvm::find_if(Pivots, [&](const Poly &Each) {
    return !isHidden(S, Each) && S.Legal.dependsOnPivot(K.Axes[1], Each);
  });
  if (Found == Pivots.end())
    return std::nullopt;
  K.Pivot = *Found;
  K.BlockPerRow = true;
  K.Axes[0].Along = Axis::Y;
  K.Axes[1].Along = Axis::X;
  return K;
}

} // namespace cuport
