#include "Analysis/Layout.h"

namespace cuport {
namespace {

/// The symbol of M that varies; there is at most one.
const Symbol *varyingIn(const Monomial &M) {
  const auto Found = llvm::find_if(M, [](const Symbol *S) { return S->Varies; });
  return Found == M.end() ? nullptr : *Found;
}

Poly invariantPart(const Poly &P, unsigned MinDegree) {
  Poly Part;
  for (const auto &[M, Coefficient] : P.terms())
    if (!varyingIn(M) && M.size() >= MinDegree)
      Part = Part + Poly(M, Coefficient);
  return Part;
}

bool differ(const std::vector<std::vector<Poly>> &Subscripts, unsigned MinDegree) {
  return llvm::any_of(Subscripts, [&](const std::vector<Poly> &Each) {
    return invariantPart(Each.back(), MinDegree) != invariantPart(Subscripts[0].back(), MinDegree);
  });
}

/// The age of the oldest counter behind S. An older counter belongs to a loop further out.
unsigned seniority(const Symbol &S) {
  unsigned Oldest = S.Id;
  for (const Symbol *From : S.Sources)
    if (From->Is == Symbol::Counter)
      Oldest = std::min(Oldest, From->Id);
  return Oldest;
}

std::vector<Poly> decompose(Poly Rest, const std::vector<Poly> &Strides) {
  std::vector<Poly> Subscripts(Strides.size());
  Poly Invariant = invariantPart(Rest, 0);
  Rest = Rest - Invariant;
  while (Rest != 0) {
    const Symbol &S = *varyingIn(Rest.terms().begin()->first);
    Poly Coefficient = Rest.coefficientOf(S);
    Rest = Rest - Coefficient * S;
    for (auto [Subscript, Stride] : llvm::zip(Subscripts, Strides)) {
      const auto [Times, Left] = Coefficient.divide(Stride);
      if (Times.constant() || Stride == 1) {
        Subscript = Subscript + Times * S;
        Coefficient = Left;
      }
    }
  }
  for (auto [Subscript, Stride] : llvm::zip(Subscripts, Strides)) {
    if (Stride.constant() && Stride != 1 && Invariant.degree() > 0) {
      // Only whole multiples of a constant stride belong to it.
      Poly Whole;
      for (const auto &[M, Coefficient] : Invariant.terms())
        if (Coefficient % *Stride.constant() == 0)
          Whole = Whole + Poly(M, Coefficient / *Stride.constant());
      Subscript = Subscript + Whole;
      Invariant = Invariant - Whole * Stride;
      continue;
    }
    const auto [Times, Left] = Invariant.divide(Stride);
    Subscript = Subscript + Times;
    Invariant = Left;
  }
  return Subscripts;
}

std::optional<Poly> flatten(const std::vector<std::optional<Poly>> &Bounds,
                            const std::vector<Poly> &Strides) {
  Poly Sum;
  for (const auto &[Bound, Stride] : llvm::zip(Bounds, Strides)) {
    if (!Bound)
      return std::nullopt;
    Sum = Sum + *Bound * Stride;
  }
  return Sum;
}

} // namespace

std::optional<Poly> Layout::low() const { return flatten(Lowest, Strides); }
std::optional<Poly> Layout::high() const { return flatten(Highest, Strides); }

llvm::ArrayRef<Cond> partsOf(const Cond &C) {
  return C.Is == Cond::And ? llvm::ArrayRef(C.Parts) : llvm::ArrayRef(C);
}

Cond anyOf(const std::vector<Sample> &Samples) {
  // What all have in common is enough, and keeps the question small.
  constexpr size_t MostCases = 4;
  const auto IsMany = [](const Cond &C) { return C.Is == Cond::Or && C.Parts.size() > MostCases; };
  Cond Common, Any = Cond::never();
  for (const Sample &S : Samples)
    if (!IsMany(Any) || S.Under.isTrue())
      Any = Any || S.Under;
  if (!IsMany(Any))
    return Any;
  for (const Cond &Part : partsOf(Samples[0].Under))
    if (llvm::all_of(Samples,
                     [&](const Sample &S) { return llvm::is_contained(partsOf(S.Under), Part); }))
      Common = Common && Part;
  return Common;
}

LayoutFinder::LayoutFinder(Trace &Nest, Solver &Isl) : Nest(Nest), Isl(Isl) {
  for (const Loop &L : Nest.Loops)
    if (L.isRectangular() && L.distance().involves([](const Symbol &S) { return !S.Known; }))
      Typical = Typical && less(4 * std::abs(L.step()), L.distance());
  if (!Isl.possible(Typical))
    Typical = {};
}

/// A guard that cannot hold for loops of any real length counts as refuted.
LayoutFinder::Outcome LayoutFinder::require(const Poly &NonNegative, const Cond &Under,
                                            Guards &Needed) {
  const Cond Wanted = atMost(0, NonNegative);
  const auto TermIsPositive = [&](const auto &Term) {
    return Term.second > 0 && llvm::all_of(Term.first, [&](const Symbol *S) {
             return Isl.implies(Under, atMost(0, *S));
           });
  };
  if (Wanted.isTrue() || Isl.implies(Under, Wanted) ||
      (NonNegative.degree() > 1 && llvm::all_of(NonNegative.terms(), TermIsPositive)))
    return Proved;
  Cond Values;
  (Under && Wanted).involves([&](const Symbol &S) {
    if (S.Known)
      Values = Values && equal(S, *S.Known);
    return false;
  });
  if (!Isl.possible(Under && Wanted && Typical && Values))
    return Refuted;
  if (!llvm::is_contained(Needed, NonNegative))
    Needed.push_back(NonNegative);
  return Guarded;
}

/// The strides that leave every varying symbol with constant coefficients.
std::vector<Poly> LayoutFinder::varyingStrides(const std::vector<Sample> &Samples) const {
  std::vector<std::pair<Poly, unsigned>> Seen, Chosen;
  for (const Sample &S : Samples) {
    for (const auto &[M, Unused] : S.Value.terms()) {
      const Symbol *Varying = varyingIn(M);
      if (!Varying || M.size() == 1)
        continue;
      const Poly Coefficient = S.Value.coefficientOf(*Varying);
      Seen.emplace_back(Coefficient.terms().begin()->second < 0 ? 0 - Coefficient : Coefficient,
                        seniority(*Varying));
    }
  }
  const auto Rank = [&](const Poly &P) {
    return std::tuple(P.degree(), !llvm::is_contained(Nest.Factors, P), P.terms().size(),
                      P.magnitude());
  };
  llvm::stable_sort(Seen,
                    [&](const auto &A, const auto &B) { return Rank(A.first) < Rank(B.first); });
  const auto Outermost = [](const auto &A, const auto &B) {
    return std::pair(B.first.degree(), A.second) < std::pair(A.first.degree(), B.second);
  };
  for (const auto &Candidate : Seen) {
    Poly Rest = Candidate.first;
    for (const auto &[Stride, Unused] : Chosen)
      if (const auto [Times, Left] = Rest.divide(Stride); Times.constant())
        Rest = Left;
    if (!Rest.constant())
      Chosen.insert(llvm::upper_bound(Chosen, Candidate, Outermost), Candidate);
  }
  std::vector<Poly> Strides(llvm::make_first_range(Chosen).begin(),
                            llvm::make_first_range(Chosen).end());
  Strides.emplace_back(1);
  return Strides;
}

/// Other sets of strides to try: `a[k*n + j]` or `a[(i+1)*n + j]` beside `a[i*n + j]` has a stride
/// n even where only j varies, and `a[i*100 + j]` has a stride 100 when j's bound is a parameter.
std::vector<std::vector<Poly>> LayoutFinder::candidates(const std::vector<Sample> &Samples) const {
  const std::vector<Poly> Base = varyingStrides(Samples);
  std::vector<std::vector<Poly>> Subscripts, Found;
  for (const Sample &S : Samples)
    Subscripts.push_back(decompose(S.Value, Base));
  const bool HasProduct =
      llvm::any_of(Subscripts, [](const auto &Each) { return Each.back().degree() > 1; });
  const bool HasRows = differ(Subscripts, 2) || (Base.size() > 1 && differ(Subscripts, 1));
  for (const Poly &Factor : HasProduct ? Nest.Factors : std::vector<Poly>()) {
    if (Factor.constant() || Factor.varies() || llvm::is_contained(Base, Factor))
      continue;
    std::vector<Poly> Strides = Base;
    Strides.insert(Strides.begin(), Factor);
    const auto Row = [&](const Sample &S) { return decompose(S.Value, Strides)[0]; };
    if ((HasRows ||
         llvm::any_of(Samples, [&](const Sample &S) { return Row(S) != Row(Samples[0]); })) &&
        llvm::all_of(Samples, [&](const Sample &S) {
          return decompose(S.Value, Strides).back().degree() <= 1;
        }))
      Found.push_back(std::move(Strides));
  }
  std::set<int64_t, std::greater<>> Sizes;
  bool Parametric = false;
  for (const auto &[M, Coefficient] : Subscripts[0].back().terms())
    if (varyingIn(M))
      Sizes.insert(std::abs(Coefficient));
  for (const Loop &L : Nest.Loops)
    Parametric |= !L.distance().constant() && !Sizes.empty() &&
                  std::abs(Subscripts[0].back().coefficientOf(*L.Counter).constant().value_or(0)) %
                          *Sizes.begin() !=
                      0;
  if (Sizes.size() > 1 && Parametric) {
    Found.emplace_back(Base.begin(), Base.end() - 1);
    Sizes.insert(1);
    llvm::append_range(Found.back(), Sizes);
  }
  Found.push_back(Base);
  return Found;
}

Layout LayoutFinder::split(const std::vector<Sample> &Samples, std::vector<Poly> Strides) {
  Layout L;
  L.Strides = std::move(Strides);
  for (const Sample &S : Samples) {
    std::vector<Poly> &Each = L.Subscripts.emplace_back(decompose(S.Value, L.Strides));
    // Division reads `i*n + n - 1` as (i + 1, -1), where (i, n - 1) is meant.
    for (size_t D = Each.size() - 1; D > 0; --D) {
      const auto [Length, Left] = L.Strides[D - 1].divide(L.Strides[D]);
      const bool Subtracts =
          llvm::any_of(Each[D].terms(), [](const auto &Term) { return Term.second < 0; });
      if (Left == 0 && Subtracts && Isl.implies(S.Under, less(Each[D], 0))) {
        Each[D] = Each[D] + Length;
        Each[D - 1] = Each[D - 1] - 1;
      }
    }
  }
  for (size_t D = 0; D < L.Strides.size(); ++D) {
    std::vector<Sample> Column;
    for (const auto &[S, Each] : llvm::zip(Samples, L.Subscripts))
      if (llvm::none_of(Column,
                        [&](const Sample &C) { return C.Value == Each[D] && C.Under == S.Under; }))
        Column.push_back({Each[D], S.Under});
    L.Lowest.push_back(Isl.lowest(Column));
    L.Highest.push_back(Isl.highest(Column));
  }
  return L;
}

Layout LayoutFinder::bounded(const std::vector<Sample> &Samples, Guards &Needed) {
  Layout L = split(Samples, varyingStrides(Samples));
  for (const Poly &Stride : L.Strides)
    if (require(Stride, anyOf(Samples), Needed) == Refuted)
      L.Lowest[0] = L.Highest[0] = std::nullopt;
  return L;
}

Sample LayoutFinder::withinTests(Sample S, Guards &Needed) {
  std::vector<Cond> Tests;
  llvm::copy_if(partsOf(S.Under), std::back_inserter(Tests),
                [](const Cond &C) { return C.Is == Cond::NonNegative && !C.Value.isLinear(); });
  for (const Cond &Test : Tests) {
    const Poly &Part = Test.Value;
    const auto Product = llvm::find_if(Part.terms(), [](const auto &Term) {
      return Term.first.size() > 1 && varyingIn(Term.first);
    });
    const Symbol &Varying = *varyingIn(Product->first);
    const auto [Times, Left] = S.Value.coefficientOf(Varying).divide(Part.coefficientOf(Varying));
    const Poly Rest = S.Value - Times * Part;
    if (Times == 0 || Left != 0 || llvm::any_of(Part.terms(), [&](const auto &Term) {
          return varyingIn(Term.first) && Rest.coefficientOf(*varyingIn(Term.first)) != 0;
        }))
      continue;
    const auto Opposite =
        llvm::find_if(Tests, [&](const Cond &Other) { return !(Part + Other.Value).varies(); });
    if (const std::optional<Poly> Most = Opposite != Tests.end()
                                             ? Part + Opposite->Value
                                             : bounded({{Part, S.Under}}, Needed).high())
      S.Value = Rest + Times * Nest.Symbols.between(0, *Most);
  }
  return S;
}

std::optional<Poly> LayoutFinder::gap(const std::vector<Sample> &One,
                                      const std::vector<Sample> &Other, Guards &Needed) {
  const Layout A = bounded(One, Needed), B = bounded(Other, Needed);
  const std::optional<Poly> LowA = A.low(), HighA = A.high(), LowB = B.low(), HighB = B.high();
  if (!LowA || !HighA || !LowB || !HighB)
    return std::nullopt;
  return Nest.Symbols.max(*LowA - *HighB, *LowB - *HighA) - 1;
}

LayoutFinder::Outcome LayoutFinder::separate(const Layout &L, const Cond &Under, Guards &Needed) {
  Outcome Worst = Proved;
  Poly Span;
  for (size_t D = L.Strides.size() - 1; D > 0; --D) {
    const std::optional<Poly> &Low = L.Lowest[D], &High = L.Highest[D];
    if (!Low || !High)
      return Refuted;
    // Where one stride divides the next, the subscript alone must stay within their ratio.
    const auto [Length, Left] = L.Strides[D - 1].divide(L.Strides[D]);
    Span = Span + (*High - *Low) * L.Strides[D];
    Worst = std::min(Worst,
                     require(Left == 0 ? Length - (*High - *Low) - 1 : L.Strides[D - 1] - Span - 1,
                             Under, Needed));
  }
  return Worst;
}

std::optional<Layout> LayoutFinder::injective(const std::vector<Sample> &Samples, Guards &Needed) {
  std::optional<Layout> Best;
  Guards BestGuards;
  const std::vector<std::vector<Poly>> Choices = candidates(Samples);
  for (const std::vector<Poly> &Strides : Choices) {
    if (Best && &Strides == &Choices.back())
      break;
    Layout L = split(Samples, Strides);
    Guards Own;
    const Outcome Result = separate(L, anyOf(Samples), Own);
    if (Result == Proved || (Result == Guarded && !Best)) {
      Best = std::move(L);
      BestGuards = std::move(Own);
    }
    if (Result == Proved)
      break;
  }
  for (const Poly &Guard : BestGuards)
    if (!llvm::is_contained(Needed, Guard))
      Needed.push_back(Guard);
  return Best;
}

bool LayoutFinder::guarantee(const Assumptions &Assumes, const Cond &Under, Guards &Needed) {
  return llvm::all_of(Assumes, [&](const Assumption &A) {
    const Cond Where = Under && A.Under;
    if (Isl.implies(Where, atMost(0, A.NonNegative)))
      return true;
    const std::optional<Poly> Low = bounded({{A.NonNegative, Where}}, Needed).low();
    return Low && require(*Low, Where, Needed) != Refuted;
  });
}

} // namespace cuport
