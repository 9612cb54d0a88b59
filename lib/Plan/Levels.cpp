// Separates the levels of one array, such as the old and new rows of a table:
//
//   u[now + i] = f(u[before + i - 1])        best[cur][j] = best[prev][j - w]
//
// Accesses are of one level if the same parameters place them. A guard keeps the levels apart.

#include "Plan/Schedule.h"

namespace cuport {
namespace {

constexpr size_t MostLevels = 4;

using SymbolIds = std::set<unsigned>;

SymbolIds parametersOf(const Access &A) {
  SymbolIds Found;
  for (const auto &[Factors, Unused] : A.Path[0].Index.terms())
    for (const Symbol *Each : Factors)
      if (!Each->Varies && !Each->Known)
        Found.insert(Each->Id);
  return Found;
}

/// Whether the terms by which Index differs from Other move it past all that its loops walk. They
/// do not in `(first + i) * n`, which gives rows of a tile.
bool placesWhole(const Poly &Index, const SymbolIds &Other) {
  const auto Without = [](Monomial Factors, const Symbol *One) {
    Factors.erase(llvm::find(Factors, One));
    return Factors;
  };
  const auto IsWalked = [&](const Monomial &Step, int64_t Times) {
    return llvm::any_of(Index.terms(), [&](const auto &Term) {
      const auto Counter = llvm::find_if(Term.first, std::mem_fn(&Symbol::Varies));
      return Counter != Term.first.end() && std::abs(Term.second) >= std::abs(Times) &&
             Poly(Without(Term.first, *Counter), 1).divide(Poly(Step, 1)).second == 0;
    });
  };
  for (const auto &[Factors, Times] : Index.terms())
    for (const Symbol *Each : Factors) {
      const bool IsOffset = Factors.size() == 1 && std::abs(Times) == 1;
      const auto IsOwn = [&](const Symbol *S) { return !S->Known && !Other.contains(S->Id); };
      if (!Each->Varies && IsOwn(Each) && !IsOffset && IsWalked(Without(Factors, Each), Times))
        return false;
    }
  return true;
}

/// Whether the levels of two accesses are likely to lie apart whenever they are not the same.
bool areLevels(const Access &A, const Access &B) {
  const Poly &First = A.Path[0].Index, &Second = B.Path[0].Index;
  return (A.Path.size() == 1 || A.Path[1].Selected || !(First.varies() || Second.varies())) &&
         placesWhole(First, parametersOf(B)) && placesWhole(Second, parametersOf(A));
}

/// Whether two accesses go through their levels in step, as in `a[out + i] = 2 * a[in + i]`.
bool areInStep(const Access &A, const Access &B) {
  const SymbolIds OfA = parametersOf(A), OfB = parametersOf(B);
  const Poly Distance = A.Path[0].Index - B.Path[0].Index;
  return llvm::equal(llvm::drop_begin(A.Path), llvm::drop_begin(B.Path)) &&
         llvm::all_of(Distance.terms(), [&](const auto &Term) {
           return llvm::any_of(Term.first, [&](const Symbol *Each) {
             return OfA.contains(Each->Id) != OfB.contains(Each->Id);
           });
         });
}

class LevelFinder {
public:
  LevelFinder(const Scheduler &S, Dependences &Deps, ArrayUse &Use) : S(S), Deps(Deps), Use(Use) {
    for (const Access *A : Use.Accesses) {
      ArrayUse &Level = Levels[parametersOf(*A)];
      Level.Array = Use.Array;
      Level.Accesses.push_back(A);
      Level.Writes |= A->Writes;
    }
    for (const Conflict &C : Deps.Conflicts)
      if (C.First->Array == Use.Array && parametersOf(*C.First) != parametersOf(*C.Second))
        Between.push_back(C);
  }

  void separate() {
    if (Levels.size() > MostLevels || !isSafeBet() || !costsAxis())
      return;
    Guards Needed;
    std::vector<Conflict> Left;
    for (auto &[Parameters, Level] : Levels) {
      if (!Level.Writes)
        continue;
      for (const auto &[Others, Other] : Levels)
        if (&Other != &Level && !(Other.Writes && Others < Parameters) &&
            (std::ranges::includes(Parameters, Others) ||
             std::ranges::includes(Others, Parameters) || !keepApart(Level, Other, Needed)))
          return;
      findShape(Level, /*Separates=*/true, S.Nest, S.Isl, S.Layouts);
      findConflicts(Level, S.Nest, S.Isl, Left);
      llvm::append_range(Needed, Level.Needed);
    }
    if (llvm::any_of(Left, [&](const Conflict &C) { return joins(S.Nest.root(), C); }))
      return;
    findShape(Use, /*Separates=*/false, S.Nest, S.Isl, S.Layouts);
    llvm::append_range(Use.Needed, Needed);
    llvm::erase_if(Deps.Conflicts, [&](const Conflict &C) { return C.First->Array == Use.Array; });
    llvm::append_range(Deps.Conflicts, Left);
  }

private:
  bool joins(const Node &Loop, const Conflict &C) const {
    return S.Legal.joins({.Loops = {&Loop}}, C);
  }

  /// A guard that fails sends the whole nest to the host, where else its inner loops might have
  /// been ported. That would happen to tiles, and to work that may be done in place.
  bool isSafeBet() const {
    const auto AllPairs = [&](bool (*Test)(const Access &, const Access &)) {
      return llvm::all_of(Between, [&](const Conflict &C) { return Test(*C.First, *C.Second); });
    };
    return AllPairs(areLevels) && (S.Nest.Loops.size() == 1 || !AllPairs(areInStep));
  }

  /// Whether a conflict between levels keeps a loop in order. Where the root's iterations have rows
  /// of their own, two offsets are more likely to be columns, whose ranges do overlap.
  bool costsAxis() const {
    const bool InPlanes = Use.Shape && llvm::none_of(Use.Shape->Subscripts, [](const auto &Each) {
                            return Each[0].varies();
                          });
    return llvm::any_of(S.Nest.Nodes, [&](const Node &N) {
      return N.Counted && (!N.Parent || InPlanes) && llvm::any_of(Between, [&](const Conflict &C) {
               return C.First->At->isInside(N) && C.Second->At->isInside(N) && joins(N, C);
             });
    });
  }

  std::optional<std::vector<Sample>> subscriptsOf(const ArrayUse &Level, Guards &Needed) const {
    std::vector<Sample> Samples;
    for (const Access *A : Level.Accesses) {
      if (A->Path[0].Index.isOpaque() || !S.Layouts.guarantee(A->Assumes, A->Under, Needed))
        return std::nullopt;
      Samples.push_back({A->Path[0].Index, A->Under});
    }
    return Samples;
  }

  /// Adds the guard that one level ends before the other starts. False if that cannot be so.
  bool keepApart(const ArrayUse &One, const ArrayUse &Other, Guards &Needed) const {
    const auto A = subscriptsOf(One, Needed), B = subscriptsOf(Other, Needed);
    const std::optional<Poly> Gap = A && B ? S.Layouts.gap(*A, *B, Needed) : std::nullopt;
    return Gap && S.Layouts.guarantee({{*Gap, {}}}, S.Nest.root().Counted->Inside, Needed);
  }

  const Scheduler &S;
  Dependences &Deps;
  ArrayUse &Use;
  std::map<SymbolIds, ArrayUse> Levels;
  std::vector<Conflict> Between;
};

} // namespace

void separateLevels(const Scheduler &S, Dependences &Deps) {
  for (ArrayUse &Use : Deps.Arrays)
    if (Use.Writes && !Use.Linked && llvm::all_of(Use.Accesses, [](const Access *A) {
          return llvm::none_of(A->Path, std::mem_fn(&PathStep::Loose));
        }))
      LevelFinder(S, Deps, Use).separate();
}

} // namespace cuport
