// Estimates the operations of one thread, from which the runtime decides between host and device.
// Only the deepest loops count, and the estimate never affects the result.

#include "Plan/Schedule.h"

#include "Plan/Strides.h"

namespace cuport {
namespace {

/// The iterations assumed of a loop that counts up to a number that it has worked out, and that no
/// array limits.
constexpr double ComputedTrips = 256;
/// What it costs to go to another cache line at every iteration, in operations.
constexpr unsigned MissCost = 8;

/// Such a loop does not outrun a fixed array that its counter subscripts.
double guessTrips(const Trace &Nest, const Loop &L) {
  const auto IsInside = [&](const Access &A) { return A.In && A.In->isInside(L); };
  const auto Walks = [&](const Access &A) {
    return IsInside(A) && (follows(A, L) || llvm::any_of(A.Path, [](const PathStep &Step) {
                             return Step.Index.isOpaque();
                           }));
  };
  // The trace has no accesses to a thread's own arrays.
  bool Subscripts = false;
  forEachExpr(*L.Source, [&](const Expr &E) {
    Subscripts |=
        L.Header && (E.Is == Expr::Index || E.Is == Expr::Deref) && mentions(E, *L.Header->Counter);
  });
  if (L.Header && !L.endsEarly() && !Subscripts && llvm::none_of(Nest.Accesses, Walks))
    return ComputedTrips;
  double Trips = Work::UnknownTrips;
  for (const Access &A : Nest.Accesses)
    for (const PathStep &Step : A.Path)
      if (IsInside(A) && L.Counter && Step.Count > 1 && !Step.Loose && Step.Index == *L.Counter)
        Trips = std::min(Trips, static_cast<double>(Step.Count));
  return Trips;
}

/// The row whose length bounds L, if the host can sample such rows.
const LoadedValue *findRow(const Trace &Nest, const Loop &L) {
  if (!L.Header || L.Stride || L.endsEarly())
    return nullptr;
  const auto Found = llvm::find_if(Nest.RowSizes, [&](const LoadedValue &Row) {
    const Type *Level = Row.Array->Parent->Ty;
    for (const PathStep &Step : Row.Path) {
      if (Step.Selected || Level->Is != Type::Container)
        return false;
      Level = Level->Element;
    }
    return L.distance().terms().contains({Row.Value});
  });
  return Found != Nest.RowSizes.end() ? &*Found : nullptr;
}

void multiplyByTrips(const Scheduler &S, const Loop &L, Work &W) {
  std::optional<Poly> Distance;
  if (Guards Unused; L.Regular && !L.Stride)
    Distance = L.distance().varies() ? S.Layouts.bounded({{L.distance(), L.Outside}}, Unused).high()
                                     : L.distance();
  if (L.Stride && L.isRectangular())
    Distance = S.Nest.Symbols.quotient(L.distance(), *L.Stride);
  if (!Distance) {
    if (const LoadedValue *Row = findRow(S.Nest, L))
      W.Rows.emplace_back(Row->Array->Parent, Row->Path.size());
    else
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

/// Whether L is known to step through A by so little that the host fetches ahead.
bool hasShortRows(const Access &A, const Loop &L) {
  constexpr double PrefetchedElements = 128;
  double Elements = 1, Distance = 0;
  for (const PathStep &Step : llvm::reverse(A.Path)) {
    if (Step.Selected)
      continue;
    for (const auto &[M, Coefficient] : Step.Index.terms()) {
      Monomial Rest = M;
      if (llvm::erase(Rest, L.Counter); Rest.size() != M.size())
        Distance +=
            Elements *
            std::abs(static_cast<double>(knownValue(Poly(Rest, Coefficient)).value_or(INT32_MAX)));
    }
    Elements *= Step.Count != 0 ? static_cast<double>(Step.Count) : INT32_MAX;
  }
  return Distance > 0 && Distance <= PrefetchedElements;
}

/// The arrays that L goes down a column of.
unsigned countMisses(const Trace &Nest, const Loop &L) {
  llvm::SetVector<const Object *> Arrays;
  for (const Access &A : Nest.Accesses)
    if (A.In == &L && strideOf(A, L) == Stride::Far && !hasShortRows(A, L))
      Arrays.insert(A.Array);
  return Arrays.size();
}

std::pair<size_t, size_t> degreeOf(const Work &W) { return {W.Factors.size(), W.Rows.size()}; }

} // namespace

void estimateWork(const Scheduler &S, Kernel &K) {
  for (const Loop &Innermost : S.Nest.Loops) {
    // Such as `a[i] *= 3`, where no operand costs anything.
    const bool OnlyStores =
        Innermost.Operations == 0 && llvm::any_of(S.Nest.Accesses, [&](const Access &A) {
          return A.In == &Innermost && A.Writes;
        });
    const unsigned Operations = OnlyStores ? 1 : Innermost.Operations;
    if (!K.Nodes.contains(Innermost.At) || Operations == 0)
      continue;
    Work W{static_cast<double>(Operations + MissCost * countMisses(S.Nest, Innermost)), {}};
    for (const Loop *L = &Innermost; L; L = L->Parent) {
      const Axis *A = L->At->Counted == L ? K.axisOf(*L->At) : nullptr;
      if (A && !(K.Wave && A == &K.Wave->Inner))
        continue;
      multiplyByTrips(S, *L, W);
    }
    if (degreeOf(W) > degreeOf(K.PerThread))
      K.PerThread = W;
    else if (degreeOf(W) == degreeOf(K.PerThread))
      K.PerThread.Scale += W.Scale;
  }
}

} // namespace cuport
