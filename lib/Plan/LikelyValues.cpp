#include "Plan/LikelyValues.h"

namespace cuport {
namespace {

constexpr size_t MostValues = 3;
/// Of a size that a kernel may have a version for, and of any.
constexpr int64_t LargestValue = 64, LargestSize = 1 << 20;
constexpr unsigned MostHops = 4;

using Values = std::set<int64_t>;

Values valuesOf(const Variable &V, unsigned Hops);

Values valuesOf(const Expr &Written, unsigned Hops) {
  const Expr &E = withoutCasts(Written);
  if (E.Is == Expr::Integer)
    return -LargestSize <= E.Value && E.Value <= LargestSize ? Values{E.Value} : Values();
  if (const Variable *V = loadedVariable(E))
    return valuesOf(*V, Hops);
  if (E.Is != Expr::Binary ||
      !llvm::is_contained({Op::Add, Op::Subtract, Op::Multiply, Op::Divide}, E.Operator))
    return {};
  Values Found;
  const Values Right = valuesOf(E[1], Hops);
  for (const int64_t A : valuesOf(E[0], Hops))
    for (const int64_t B : Right)
      Found.insert(E.Operator == Op::Add        ? A + B
                   : E.Operator == Op::Subtract ? A - B
                   : E.Operator == Op::Multiply ? A * B
                                                : A / std::max<int64_t>(B, 1));
  std::erase_if(Found, [](int64_t Each) { return std::abs(Each) > LargestSize; });
  return Found;
}

Values valuesOf(const Variable &V, unsigned Hops) {
  if (Hops == 0 || V.Assigned || V.IsReference || V.Ty->Is != Type::Integer || V.Ty->IsEnum)
    return {};
  if (V.Is != Variable::Parameter)
    return V.Declaration && V.Declaration->Value ? valuesOf(*V.Declaration->Value, Hops - 1)
                                                 : Values();
  Values Found;
  const size_t Position = V.position();
  for (const Expr *Call : V.Owner->Calls)
    if (Position < Call->Operands.size())
      Found.merge(valuesOf((*Call)[Position], Hops - 1));
  return Found;
}

/// The lengths with which a vector is made.
Values lengthsOf(const Variable &V, unsigned Hops) {
  if (Hops == 0)
    return {};
  if (V.Is != Variable::Parameter) {
    const Expr *Made = V.Declaration ? V.Declaration->Value : nullptr;
    return Made && Made->Is == Expr::Allocate && !Made->Operands.empty()
               ? valuesOf((*Made)[0], Hops - 1)
               : Values();
  }
  Values Found;
  for (const Expr *Call : V.Owner->Calls)
    if (V.position() < Call->Operands.size() && (*Call)[V.position()].Is == Expr::Var)
      Found.merge(lengthsOf(*(*Call)[V.position()].Named, Hops - 1));
  return Found;
}

bool isFraction(const Variable &V, unsigned Hops) {
  const auto Is = [&](const Expr *Written) {
    const Expr &E = withoutCasts(*Written);
    const Variable *From = loadedVariable(E);
    return From ? Hops > 1 && isFraction(*From, Hops - 1)
                : E.Is == Expr::Binary && E.Operator == Op::Divide &&
                      withoutCasts(E[1]).Is == Expr::Integer;
  };
  if (V.Is != Variable::Parameter)
    return V.Declaration && V.Declaration->Value && Is(V.Declaration->Value);
  return llvm::any_of(V.Owner->Calls, [&](const Expr *Call) {
    return V.position() < Call->Operands.size() && Is(Call->Operands[V.position()]);
  });
}

/// Is given a variable, and what follows its name, such as `.size()`.
using Source = llvm::function_ref<std::vector<int64_t>(const Variable &, const std::string &)>;

std::vector<int64_t> anySize(const Variable &V, const std::string &Member) {
  const Values Found = Member.empty()        ? valuesOf(V, MostHops)
                       : Member == ".size()" ? lengthsOf(V, MostHops)
                                             : Values();
  return {Found.begin(), Found.end()};
}

std::optional<int64_t> mostGiven(const Poly &P, Source ValuesOf) {
  int64_t Most = 0;
  for (const auto &[M, Coefficient] : P.terms()) {
    if (const std::optional<int64_t> Known = knownValue(Poly(M, Coefficient))) {
      Most += *Known;
      continue;
    }
    const Variable *V = M.size() == 1 && M[0]->Is == Symbol::Parameter && M[0]->Source
                            ? M[0]->Source->Var
                            : nullptr;
    const std::vector<int64_t> Each = V ? ValuesOf(*V, M[0]->Name) : std::vector<int64_t>();
    if (Each.empty())
      return std::nullopt;
    Most += Coefficient * (Coefficient > 0 ? Each.back() : Each.front());
  }
  return Most;
}

std::optional<int64_t> tripsGiven(const Loop &L, Source ValuesOf) {
  const std::optional<int64_t> Most =
      L.Regular && !L.Stride ? mostGiven(L.distance(), ValuesOf) : std::nullopt;
  if (!Most)
    return std::nullopt;
  return std::max<int64_t>(0, (*Most + std::abs(L.step()) - 1) / std::abs(L.step()));
}

} // namespace

std::vector<int64_t> likelyValues(const Variable &V) {
  Values Found = valuesOf(V, MostHops);
  std::erase_if(Found, [](int64_t Each) { return std::abs(Each) > LargestValue; });
  return Found.size() > MostValues ? std::vector<int64_t>()
                                   : std::vector(Found.begin(), Found.end());
}

std::optional<int64_t> likelyTrips(const Loop &L, VariableSet *Used) {
  return tripsGiven(L, [&](const Variable &V, const std::string &Member) {
    if (Used)
      Used->insert(&V);
    return Member.empty() ? likelyValues(V) : std::vector<int64_t>();
  });
}

std::optional<int64_t> likelyLength(const Loop &L) { return tripsGiven(L, anySize); }

bool likelyShortStep(const Poly &P) {
  return P.degree() == 1 && P.terms().size() == 2 && llvm::any_of(P.terms(), [](const auto &Term) {
           const Object *Step =
               Term.second == 1 && !Term.first.empty() ? Term.first[0]->Source : nullptr;
           return Step && (llvm::StringRef(Step->spelling()).contains_insensitive("hop") ||
                           (Step->Var && isFraction(*Step->Var, MostHops)));
         });
}

bool likelyNegative(const Poly &P) { return mostGiven(P, anySize).value_or(0) < 0; }

} // namespace cuport
