// Estimates the operations of one thread, from which the runtime decides between host and device.
// Only the deepest loops count, and the estimate never affects the result.

#include "Plan/Schedule.h"

#include "Plan/Strides.h"

namespace cuport {
namespace {

/// The iterations assumed of a loop that ends when its data says so.
constexpr double UnknownTrips = 32;
/// A thread whose iteration is light takes this many rows, which share their loads of neighbours.
constexpr unsigned RowsOfLightThreads = 4;
constexpr double LightWork = 64;
/// What it costs to go to another cache line at every iteration, in operations.
constexpr unsigned MissCost = 8;

/// Such a loop does not outrun a fixed array that its counter subscripts.
double guessTrips(const Trace &Nest, const Loop &L) {
  double Trips = UnknownTrips;
  for (const Access &A : Nest.Accesses)
    for (const PathStep &Step : A.Path)
      if (A.In && A.In->isInside(L) && L.Counter && Step.Count > 1 && !Step.Loose &&
          Step.Index == *L.Counter)
        Trips = std::min(Trips, static_cast<double>(Step.Count));
  return Trips;
}

void multiplyByTrips(const Scheduler &S, const Loop &L, Work &W) {
  std::optional<Poly> Distance;
  if (Guards Unused; L.Regular && !L.Stride)
    Distance = L.distance().varies() ? S.Layouts.bounded({{L.distance(), L.Outside}}, Unused).high()
                                     : L.distance();
  if (L.Stride && L.isRectangular())
    Distance = S.Nest.Symbols.quotient(L.distance(), *L.Stride);
  if (!Distance) {
    W.Scale *= guessTrips(S.Nest, L);
    return;
  }
  W.Scale /= static_cast<double>(std::abs(L.step())) *
             (L.distance().varies() && !Distance->constant() ? 2 : 1);
  if (const std::optional<int64_t> Known = Distance->constant())
    W.Scale *= static_cast<double>(*Known);
  else
    W.Factors.push_back(*Distance);
}

/// The arrays that L goes down a column of.
unsigned countMisses(const Trace &Nest, const Loop &L) {
  llvm::SetVector<const Object *> Arrays;
  for (const Access &A : Nest.Accesses)
    if (A.In == &L && strideOf(A, L) == Stride::Far)
      Arrays.insert(A.Array);
  return Arrays.size();
}

/// Whether some access goes along y, where others go along x; or a point computes until it has
/// converged, and so takes about as long as those around it.
bool suitsPatches(const Trace &Nest, const Kernel &K) {
  const auto Along = [&](Axis::Direction Wanted, const Access &A) {
    for (const Axis &Each : K.Axes)
      if (const Node *L = Each.Along == Wanted ? Each.around(*A.At) : nullptr)
        return strideOf(A, *L->Counted);
    return Stride::None;
  };
  const auto Crosses = [&](const Access &A) {
    return K.Nodes.contains(A.At) && Along(Axis::X, A) == Stride::Far &&
           Along(Axis::Y, A) == Stride::Adjacent;
  };
  const auto Converges = [&](const Loop &L) {
    return K.Nodes.contains(L.At) && (!L.Header || L.endsEarly()) &&
           llvm::none_of(Nest.Accesses, [&](const Access &A) { return A.In && A.In->isInside(L); });
  };
  return K.Axes.size() > 1 && !K.BlockPerRow && !K.Wave &&
         (llvm::any_of(Nest.Accesses, Crosses) || llvm::any_of(Nest.Loops, Converges));
}

} // namespace

void estimateWork(const Scheduler &S, Kernel &K) {
  bool HasInnerLoop = false;
  for (const Loop &Innermost : S.Nest.Loops) {
    if (!K.Nodes.contains(Innermost.At) || Innermost.Operations == 0)
      continue;
    Work W{static_cast<double>(Innermost.Operations + MissCost * countMisses(S.Nest, Innermost)),
           {}};
    for (const Loop *L = &Innermost; L; L = L->Parent) {
      const Axis *A = L->At->Counted == L ? K.axisOf(*L->At) : nullptr;
      if (A && !(K.Wave && A == &K.Wave->Inner))
        continue;
      multiplyByTrips(S, *L, W);
      HasInnerLoop = true;
    }
    if (W.Factors.size() > K.PerThread.Factors.size())
      K.PerThread = W;
    else if (W.Factors.size() == K.PerThread.Factors.size())
      K.PerThread.Scale += W.Scale;
  }
  const auto Plain = [](const Axis &A) { return A.loop().isRectangular() && A.Loops.size() == 1; };
  if (K.Axes.size() >= 2 && K.Axes.end()[-2].Along == Axis::Y && K.Axes.back().Along == Axis::X &&
      llvm::all_of(K.Axes, Plain) && !K.BlockPerRow && !K.Strided && !HasInnerLoop &&
      K.PerThread.Scale <= LightWork)
    K.RowsPerThread = RowsOfLightThreads;
  K.InPatches = suitsPatches(S.Nest, K);
}

} // namespace cuport
