#include "Plan/Strides.h"

namespace cuport {

Stride strideOf(const Access &A, const Loop &L) {
  constexpr double ElementsInLine = 16;
  const auto IsCounter = [&](const Symbol &Other) { return &Other == L.Counter; };
  Stride Widest = Stride::None;
  double Elements = 1;
  for (const PathStep &Step : llvm::reverse(A.Path)) {
    if (Step.Selected)
      continue;
    for (const auto &[M, Coefficient] : Step.Index.terms()) {
      if (!Poly(M, 1).involves(IsCounter))
        continue;
      const double Distance = Elements * std::abs(static_cast<double>(Coefficient));
      Widest = std::max(Widest, M.size() > 1 || Distance >= ElementsInLine ? Stride::Far
                                : Distance > 1                             ? Stride::Near
                                                                           : Stride::Adjacent);
    }
    Elements *= Step.Count != 0 ? static_cast<double>(Step.Count) : ElementsInLine;
  }
  return Widest;
}

bool follows(const Access &A, const Loop &L) {
  return llvm::any_of(A.Path, [&](const PathStep &Step) {
    return Step.Index.involves([&](const Symbol &Each) { return &Each == L.Counter; });
  });
}

} // namespace cuport
