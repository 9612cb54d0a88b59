#include "Plan/ShapeThreads.h"

#include "Plan/LikelyValues.h"
#include "Plan/Strides.h"

namespace cuport {
namespace {

/// The operations of a point: up to which a thread's set-up costs as much as the point, and up to
/// which its code may be repeated for several rows or values.
constexpr double LightestWork = 24, LightWork = 64, UnrolledWork = 1600;
constexpr unsigned RowsOfLightThreads = 4, RowsOfWideWindows = 8;
constexpr int64_t WideWindow = 25;
/// One element a thread keeps the memory busy only if it is larger than this.
constexpr uint64_t NarrowElement = 4;
constexpr size_t MostVersions = 9;

class ThreadShaper {
public:
  ThreadShaper(const Program &Prog, const NestPlan &Plan, Kernel &K)
      : Prog(Prog), Plan(Plan), Nest(*Plan.Nest), K(K) {
    for (const Loop &L : Nest.Loops)
      if (K.Nodes.contains(L.At) && !L.Source->isImplied() &&
          !(L.At->Counted == &L && K.axisOf(*L.At)))
        Inner.push_back(&L);
    for (const Access &A : Nest.Accesses)
      if (K.Nodes.contains(A.At) && !A.OfTable)
        Accesses.push_back(&A);
  }

  void shape() {
    const bool HandsBackLast =
        llvm::any_of(Plan.Captures, std::mem_fn(&Capture::takesLastFromThread));
    if (K.Wave) {
      K.Wave->InStages =
          !K.Wave->Middle && !K.Teams && Inner.empty() && !Plan.MayFail && !HandsBackLast;
      K.Strided &= !K.Wave->InStages;
    }
    if (K.isSequential() || K.Wave || K.BlockPerRow || K.Tiles || K.Teams || K.Scans ||
        Plan.searches())
      return;
    const bool Crosses = crosses();
    K.InPatches = K.Axes.size() > 1 && (Crosses || converges());
    // The instantiations of a template share one text, but not their sizes and types.
    const bool IsGeneric = Plan.In->outermost().IsInstantiation;
    if (!Inner.empty() && !HandsBackLast && !IsGeneric)
      return shapeWindows();
    if (K.Strided || !Inner.empty() || K.PerThread.Scale > LightWork)
      return;
    const auto IsWritten = [&](const Access *A) { return Plan.use(*A->Array)->Writes; };
    if (K.Axes.size() == 1) {
      K.TakesSeveral = K.PerThread.Scale <= LightestWork && !HandsBackLast && !IsGeneric &&
                       llvm::all_of(Accesses, [&](const Access *A) {
                         return A->Array->Ty->Size <= NarrowElement &&
                                along(Axis::X, *A) <= Stride::Adjacent &&
                                !A->Path[0].Index.isOpaque();
                       });
    } else if (Crosses && !HandsBackLast && llvm::none_of(Accesses, [&](const Access *A) {
                 return !A->Writes && IsWritten(A);
               })) {
      K.RowsPerThread = RowsOfLightThreads;
      K.UnrollsRows = true;
    } else if (endsInRows()) {
      const Loop &Planes = K.Axes[0].loop();
      K.Marches = K.Axes.size() == 3 && Planes.step() == 1 && !Planes.Stride && !HandsBackLast;
      K.RowsPerThread = K.Marches ? 1 : RowsOfLightThreads;
    }
  }

private:
  Stride along(Axis::Direction Wanted, const Access &A) const {
    for (const Axis &Each : K.Axes)
      if (const Node *L = Each.Along == Wanted ? Each.around(*A.At) : nullptr)
        return strideOf(A, *L->Counted);
    return Stride::None;
  }

  /// Whether some access goes along y, where others go along x.
  bool crosses() const {
    return llvm::any_of(Accesses, [&](const Access *A) {
      return along(Axis::X, *A) == Stride::Far && along(Axis::Y, *A) == Stride::Adjacent;
    });
  }

  /// Whether a point computes until it has converged, and so takes about as long as those around
  /// it.
  bool converges() const {
    return llvm::any_of(Inner, [&](const Loop *L) {
      return (!L->Header || L->endsEarly()) &&
             llvm::none_of(Accesses, [&](const Access *A) { return A->In && A->In->isInside(*L); });
    });
  }

  /// Whether the grid is a box, whose last two axes are its rows and columns.
  bool endsInRows() const {
    return K.Axes.size() >= 2 && K.Axes.end()[-2].Along == Axis::Y &&
           K.Axes.back().Along == Axis::X && llvm::all_of(K.Axes, [&](const Axis &A) {
             return A.loop().isRectangular() && (A.Loops.size() == 1 || Plan.isFused());
           });
  }

  /// Where a point has only short loops, as over the window of a filter, those are unrolled.
  void shapeWindows() {
    VariableSet Sizes;
    llvm::DenseMap<const Loop *, double> Runs;
    double Work = 0, Window = 0;
    for (const Loop *L : Inner) {
      const std::optional<int64_t> Trips = likelyTrips(*L, &Sizes);
      if (!Trips || L->endsEarly())
        return;
      const double Times = Runs.lookup_or(L->Parent, 1) * static_cast<double>(*Trips);
      Runs[L] = Times;
      Work += Times * L->Operations;
      Window = std::max(Window, Times);
    }
    if (Work > UnrolledWork || !specialise(Sizes) || K.Strided || K.Axes.size() != 2 ||
        !endsInRows() || K.Axes[0].Loops.size() > 1 || K.Axes[1].Loops.size() > 1)
      return;
    // The window of the next row holds most of the same elements.
    K.UnrollsRows = llvm::any_of(Accesses, [&](const Access *A) {
      return !Plan.use(*A->Array)->Writes && follows(*A, K.Axes[0].loop()) &&
             llvm::any_of(Inner, [&](const Loop *L) {
               return follows(*A, *L) && Runs.lookup(L) > 1 && follows(*A, K.Axes[1].loop());
             });
    });
    if (!K.UnrollsRows)
      return;
    K.RowsPerThread = Window >= WideWindow ? RowsOfWideWindows : RowsOfLightThreads;
    // nvcc unrolls the innermost loops unasked.
    for (const Loop *L : Inner)
      if (const Stmt &Source = *L->Source;
          Source.Is == Stmt::For && Source.Where.editable() &&
          Plan.Source->Where.contains(Source.Where.Begin) &&
          llvm::any_of(Inner, [&](const Loop *Other) { return Other->Parent == L; }) &&
          llvm::none_of(Prog.Facts.Pragmas,
                        [&](const Pragma &P) { return P.Target == Source.Where.Begin; }) &&
          !llvm::is_contained(K.Unrolled, &Source))
        K.Unrolled.push_back(&Source);
  }

  /// False if the kernel cannot have a version for each likely value of Sizes.
  bool specialise(const VariableSet &Sizes) {
    size_t Versions = 1;
    for (const Variable *V : Sizes) {
      const auto Passes = [&](const Capture &C) {
        return C.Source->Var == V && C.Is == Capture::Value && !C.Mutable && C.Name == V->Name &&
               llvm::any_of(C.Offsets, [&](unsigned Offset) { return K.runs(Offset); });
      };
      const std::vector<int64_t> &Values = K.Specialised[V] = likelyValues(*V);
      Versions *= Values.size() + 1;
      if (Versions > MostVersions || llvm::none_of(Plan.Captures, Passes)) {
        K.Specialised.clear();
        return false;
      }
    }
    return true;
  }

  const Program &Prog;
  const NestPlan &Plan;
  const Trace &Nest;
  Kernel &K;
  /// The loops that a thread runs in order, the outer ones first.
  std::vector<const Loop *> Inner;
  std::vector<const Access *> Accesses;
};

} // namespace

void shapeThreads(const Program &Prog, const NestPlan &Plan, Kernel &K) {
  ThreadShaper(Prog, Plan, K).shape();
}

} // namespace cuport
