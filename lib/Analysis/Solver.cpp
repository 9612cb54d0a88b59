#include "Analysis/Solver.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <isl/constraint.h>
#include <isl/cpp.h>

#include <set>

namespace cuport {
namespace {

constexpr unsigned long OperationsPerQuestion = 400'000;
constexpr unsigned long OperationsPerNest = 4'000'000;
/// An operation on a set of more dimensions than this counts several times, as it takes longer.
constexpr unsigned long PlainDimensions = 16;
/// After this many questions have run out of budget, or the nest has, no more are asked.
constexpr unsigned MaxExhaustions = 4;

constexpr size_t MaxHidden = 20, MaxParameters = 80, MaxText = 6000;
/// Each link between two iterations multiplies the cases of a question.
constexpr size_t MaxLinks = 6;

/// Writes a condition in isl's notation. A product of parameters becomes one more parameter, and an
/// atom that is still not linear is dropped.
class Writer {
public:
  enum Mode { First, Second, HideCounters };

  /// Unless it Exposes them, the values that follow from the counters are hidden in the set.
  Writer(std::map<std::string, Monomial> &Names, Mode How, bool Exposes = false)
      : Names(Names), How(How), Exposes(Exposes) {}

  /// The set of values of Value, or of the parameters alone.
  std::string set(const Cond &C, const Poly *Value = nullptr) {
    std::string Body = write(C);
    if (Value)
      Body += " and " + (Value->isLinear() ? "x = " + write(*Value) : "true");
    for (size_t I = 0; I < Seen.size(); ++I)
      if (!Seen[I]->Meaning.isTrue())
        Body += " and " + write(Seen[I]->Meaning);
    // Reading such a set can take isl minutes, none of which count against its budget.
    const auto Derived =
        llvm::count_if(Seen, [](const Symbol *S) { return S->Varies && S->Is != Symbol::Counter; });
    if (static_cast<size_t>(Derived) > MaxHidden || Parameters.size() > MaxParameters ||
        Body.size() > MaxText)
      return "";
    if (!Hidden.empty())
      Body = "exists (" + llvm::join(Hidden, ", ") + " : " + Body + ")";
    return "[" + llvm::join(Parameters, ", ") + "] -> { " + (Value ? "[x]" : "") + " : " + Body +
           " }";
  }

  /// What holds between this iteration and Other's, beyond what holds of each: one set for each
  /// value that both have seen. Both must expose their values.
  std::vector<std::string> links(Writer &Other) {
    std::vector<std::string> Sets;
    const auto Gap = [&](const Poly &P) { return write(P) + " - (" + Other.write(P) + ")"; };
    // Where Same is, Value is the same too or else a whole Period away.
    const auto Link = [&](const Poly &Same, const Poly &Value, const std::optional<Poly> &Period) {
      if (!Same.isLinear() || !Value.isLinear() || Period.value_or(0).varies())
        return;
      std::string Body = (Same.varies() ? Gap(Same) + " != 0 or " : "") + Gap(Value) + " = 0";
      if (Period)
        Body += " or " + Gap(Value) + " >= " + write(*Period) + " or " + Gap(0 - Value) +
                " >= " + write(*Period);
      Parameters.insert(Other.Parameters.begin(), Other.Parameters.end());
      Sets.push_back("[" + llvm::join(Parameters, ", ") + "] -> { : " + Body + " }");
    };
    const auto IsPeriodic = [](const Symbol *S) {
      return S->Is == Symbol::Remainder && S->Opaque && !S->B.constant() && !S->B.varies();
    };
    const auto Both =
        llvm::filter_to_vector(Seen, [&](const Symbol *S) { return Other.Seen.contains(S); });
    for (const Symbol *S : Both) {
      const auto Shifts = [&](const Symbol *Each) {
        return IsPeriodic(Each) && llvm::is_contained(Each->Sources, S);
      };
      LinksExposed |= IsPeriodic(S) || S->Numbers;
      if (S->Stride)
        Link(S->A, *S, S->Stride);
      else if (S->Numbers)
        Link(*S, *S->Numbers, std::nullopt);
      else if (IsPeriodic(S))
        Link(*S, S->A, S->B);
      else if (S->Key && llvm::any_of(Both, Shifts))
        Link(*S->Key, *S, std::nullopt);
    }
    return Sets;
  }

  bool Exact = true;
  /// Whether a link is about more than counters.
  bool LinksExposed = false;

private:
  std::string name(const Monomial &M) {
    const Symbol &Head = *M.front();
    if (Head.Is == Symbol::Twin)
      return *Parameters.insert("t" + std::to_string(Head.A.terms().begin()->first[0]->Id)).first;
    const bool IsShown = Head.Is == Symbol::Counter || (Head.Varies && Exposes);
    std::string Name = IsShown && How == Second ? "t" : "v";
    for (const Symbol *S : M) {
      Name += (S == &Head && Name.size() == 1 ? "" : "_") + std::to_string(S->Id);
      Seen.insert(S);
      Exact &= !S->Opaque;
    }
    const bool Hide = Head.Varies && (!IsShown || How == HideCounters);
    (Hide ? Hidden : Parameters).insert(Name);
    Names[Name] = M;
    return Name;
  }

  std::string write(const Poly &P) {
    std::string Text = "0";
    for (const auto &[M, Coefficient] : P.terms())
      Text += (Coefficient < 0 ? " - " : " + ") + std::to_string(std::abs(Coefficient)) +
              (M.empty() ? "" : "*" + name(M));
    return Text;
  }

  std::string write(const Cond &C) {
    if (C.Is == Cond::Unknown || !C.Value.isLinear()) {
      Exact = false;
      return "true";
    }
    if (C.Is == Cond::NonNegative || C.Is == Cond::Zero)
      return write(C.Value) + (C.Is == Cond::Zero ? " = 0" : " >= 0");
    if (C.Parts.empty())
      return C.isTrue() ? "true" : "false";
    std::vector<std::string> Parts;
    for (const Cond &Part : C.Parts)
      Parts.push_back(write(Part));
    return "(" + llvm::join(Parts, C.Is == Cond::And ? " and " : " or ") + ")";
  }

  std::map<std::string, Monomial> &Names;
  Mode How;
  bool Exposes;
  llvm::SetVector<const Symbol *> Seen;
  std::set<std::string> Parameters, Hidden;
};

/// Scale * x <= Limit.
struct UpperBound {
  Poly Limit;
  int64_t Scale;
  bool operator==(const UpperBound &) const = default;
};

struct Context {
  isl_ctx *Raw = isl_ctx_alloc();
  ~Context() { isl_ctx_free(Raw); }
};

} // namespace

struct Solver::Implementation {
  explicit Implementation(SymbolTable &Symbols) : Symbols(Symbols) {
    isl_options_set_on_error(Isl.Raw, ISL_ON_ERROR_CONTINUE);
  }

  /// Runs one question, and gives Cautious if isl cannot answer it.
  template <class Answer, class Question> Answer ask(Answer Cautious, Question Ask) {
    if (Spent > OperationsPerNest)
      Exhaustions = MaxExhaustions;
    if (Exhaustions >= MaxExhaustions)
      return Cautious;
    restart(1);
    const llvm::scope_exit Charge([&] { Spent += Weight * operations(); });
    try {
      return Ask();
    } catch (const isl::exception &) {
      isl_ctx_reset_error(Isl.Raw);
      ++Exhaustions;
      return Cautious;
    }
  }

  /// Counts operations afresh, each as Times.
  void restart(unsigned long Times) {
    Weight = Times;
    isl_ctx_reset_operations(Isl.Raw);
    isl_ctx_set_max_operations(Isl.Raw, OperationsPerQuestion / Weight);
  }

  /// The operations since the restart, rounded up. isl tells only whether they are past a limit, by
  /// refusing an allocation.
  unsigned long operations() {
    for (unsigned long Limit = 64;; Limit += Limit / 2) {
      isl_ctx_set_max_operations(Isl.Raw, Limit);
      const std::unique_ptr<void, void (*)(void *)> Probe(isl_malloc_or_die(Isl.Raw, 1), std::free);
      isl_ctx_reset_error(Isl.Raw);
      if (Probe || Limit > OperationsPerQuestion)
        return Limit;
    }
  }

  /// Starts the part of a question that searches the intersection of two sets for a point.
  void weigh(const isl::set &A, const isl::set &B) {
    const auto Dimensions = [](const isl::set &S) -> unsigned long {
      return isl_set_dim(S.get(), isl_dim_param);
    };
    const unsigned long Most = std::max(Dimensions(A), Dimensions(B));
    if (Most <= PlainDimensions)
      return;
    Spent += Weight * operations();
    restart(Most * Most / (PlainDimensions * PlainDimensions));
  }

  isl::set parse(const std::string &Text) {
    if (Text.empty())
      throw isl::exception("the question is too large");
    const auto Found = Parsed.find(Text);
    return Found != Parsed.end() ? Found->second
                                 : Parsed.emplace(Text, isl::set(Isl.Raw, Text)).first->second;
  }
  isl::set set(const Cond &C, Writer::Mode How = Writer::First, const Poly *Value = nullptr) {
    return parse(Writer(Names, How).set(C, Value));
  }
  isl::set withFacts(const isl::set &S) { return S.intersect_params(set(Facts)); }

  bool linksAllow(Pair Both, isl::set Left) {
    const auto Found = Linked.find(Both);
    if (Found == Linked.end())
      return true;
    for (const std::string &Each : Found->second)
      Left = Left.intersect(parse(Each)).coalesce();
    return !Left.is_empty();
  }

  std::vector<UpperBound> upperBounds(const isl::basic_set &Piece) {
    std::vector<UpperBound> Bounds;
    isl_constraint_list *List = isl_basic_set_get_constraint_list(Piece.get());
    for (int I = 0; I < isl_constraint_list_size(List); ++I) {
      isl_constraint *C = isl_constraint_list_get_at(List, I);
      const auto Number = [](isl_val *V) { return isl::manage(V).get_num_si(); };
      const int64_t Scale = -Number(isl_constraint_get_coefficient_val(C, isl_dim_set, 0));
      Poly Limit = Number(isl_constraint_get_constant_val(C));
      for (int P = 0; P < isl_constraint_dim(C, isl_dim_param); ++P)
        Limit = Limit + Poly(Names[isl_constraint_get_dim_name(C, isl_dim_param, P)],
                             Number(isl_constraint_get_coefficient_val(C, isl_dim_param, P)));
      if (Scale > 0)
        Bounds.push_back({Limit, Scale});
      else if (Scale < 0 && isl_constraint_is_equality(C))
        Bounds.push_back({0 - Limit, -Scale});
      isl_constraint_free(C);
    }
    isl_constraint_list_free(List);
    return Bounds;
  }

  /// The least (or with Greatest, the greatest) of Values, leaving out those that never are.
  Poly extreme(std::vector<Poly> Values, const isl::set &Where, bool Greatest) {
    llvm::stable_sort(
        Values, [](const Poly &A, const Poly &B) { return A.terms().size() < B.terms().size(); });
    for (size_t I = Values.size(); I-- > 0;) {
      const auto Beats = [&](const Poly &Other) {
        return &Other != &Values[I] &&
               Where.intersect(set(Greatest ? less(Other, Values[I]) : less(Values[I], Other)))
                   .is_empty();
      };
      if (llvm::any_of(Values, Beats))
        Values.erase(Values.begin() + static_cast<ptrdiff_t>(I));
    }
    Poly Result = Values.front();
    for (const Poly &Other : llvm::drop_begin(Values))
      Result = Greatest ? Symbols.max(Result, Other) : Symbols.min(Result, Other);
    return Result;
  }

  std::optional<Poly> highest(const std::vector<Sample> &Samples) {
    isl::set All = parse("{ [x] : false }");
    bool Loosened = false;
    for (const Sample &S : Samples) {
      const isl::set Exact = set(S.Under, Writer::HideCounters, &S.Value);
      Loosened |= Exact.involves_locals();
      All = All.unite(isl::manage(isl_set_remove_divs(Exact.copy())));
    }
    const isl::set Reached = withFacts(All);
    if (Reached.is_empty())
      return Samples.front().Value.varies() ? Poly() : Samples.front().Value;
    const isl::set Where = Reached.params().coalesce();

    std::vector<Poly> Valid, OfPieces;
    std::vector<UpperBound> Tried;
    bool Bounded = true;
    const auto Try = [&](const UpperBound &Bound) {
      Poly Value = Symbols.quotient(Bound.Limit, Bound.Scale);
      if (llvm::is_contained(Tried, Bound))
        return Value;
      Tried.push_back(Bound);
      const Poly Beyond = Symbols.counter("", nullptr);
      if (Reached
              .intersect(
                  set(less(Bound.Limit, Beyond * Bound.Scale), Writer::HideCounters, &Beyond))
              .is_empty())
        Valid.push_back(Value);
      return Value;
    };
    All.foreach_basic_set([&](const isl::basic_set &Piece) {
      std::vector<Poly> Values;
      for (const UpperBound &Bound : upperBounds(Piece))
        Values.push_back(Try(Bound));
      if (!Values.empty())
        OfPieces.push_back(Values.front());
      else if (!withFacts(Piece).is_empty())
        Bounded = false;
    });
    if (Valid.empty() && !Bounded)
      return std::nullopt;
    const Poly Bound = extreme(Valid.empty() ? OfPieces : Valid, Where, /*Greatest=*/Valid.empty());
    return Loosened ? tightened(Bound, Samples) : Bound;
  }

  /// Forgetting that a value moves in strides can cost a bound up to one stride.
  Poly tightened(const Poly &Bound, const std::vector<Sample> &Samples) {
    std::optional<int64_t> Excess;
    for (const Sample &S : Samples) {
      const Poly Over = S.Value - Bound;
      const isl::val Most = withFacts(set(S.Under, Writer::HideCounters, &Over)).dim_max_val(0);
      if (Most.is_infty())
        return Bound;
      if (Most.is_int())
        Excess = std::max<int64_t>(Excess.value_or(INT64_MIN), Most.get_num_si());
    }
    return Bound + std::min<int64_t>(Excess.value_or(0), 0);
  }

  Context Isl; // Outlives the sets below.
  SymbolTable &Symbols;
  Cond Facts;
  std::map<std::string, Monomial> Names;
  std::map<std::string, isl::set> Parsed;
  /// An empty entry is one that isl could not work out.
  std::vector<std::optional<isl::set>> Pairs;
  /// The sets that narrow a pair further: its links, and the values that those are about.
  std::map<Pair, std::vector<std::string>> Linked;
  /// What has been asked about them, by its text.
  std::map<std::pair<Pair, std::string>, bool> Answers;
  unsigned Exhaustions = 0;
  unsigned long Spent = 0, Weight = 1;
};

Solver::Solver(SymbolTable &Symbols, const Cond &Facts)
    : Impl(std::make_unique<Implementation>(Symbols)) {
  Impl->Facts = Facts;
}

Solver::~Solver() = default;

bool Solver::exhausted() const { return Impl->Exhaustions > 0; }

bool Solver::possible(const Cond &C) {
  return !C.isFalse() && Impl->ask(true, [&] { return !Impl->withFacts(Impl->set(C)).is_empty(); });
}

std::optional<Solver::Pair> Solver::pair(const Cond &First, const Cond &Second) {
  std::optional<isl::set> Both;
  const bool Empty = Impl->ask(false, [&] {
    Both = Impl->withFacts(Impl->set(First).intersect(Impl->set(Second, Writer::Second)));
    return Both->is_empty();
  });
  if (Empty)
    return std::nullopt;
  Writer One(Impl->Names, Writer::First, /*Exposes=*/true),
      Other(Impl->Names, Writer::Second, /*Exposes=*/true);
  const std::string Exposed[] = {One.set(First), Other.set(Second)};
  if (std::vector<std::string> Links = One.links(Other);
      !Links.empty() && Links.size() <= MaxLinks) {
    if (One.LinksExposed)
      Links.insert(Links.begin(), std::begin(Exposed), std::end(Exposed));
    Impl->Linked[Impl->Pairs.size()] = std::move(Links);
  }
  Impl->Pairs.push_back(std::move(Both));
  return Impl->Pairs.size() - 1;
}

bool Solver::possible(Pair Both, const Cond &C) {
  const std::optional<isl::set> &Known = Impl->Pairs[Both];
  if (C.isFalse() || !Known)
    return !C.isFalse();
  const std::string Text = Writer(Impl->Names, Writer::First).set(C);
  const auto [Answer, IsNew] = Impl->Answers.try_emplace({Both, Text});
  if (IsNew)
    Answer->second = Impl->ask(true, [&] {
      const isl::set Asked = Impl->parse(Text);
      Impl->weigh(*Known, Asked);
      const isl::set Meets = Known->intersect(Asked);
      return !Meets.is_empty() && Impl->linksAllow(Both, Meets);
    });
  return Answer->second;
}

std::optional<Poly> Solver::highest(const std::vector<Sample> &Samples) {
  const Poly &First = Samples.front().Value;
  if (!First.varies() && llvm::all_of(Samples, [&](const Sample &S) { return S.Value == First; }))
    return First;
  return Impl->ask(std::optional<Poly>(), [&] { return Impl->highest(Samples); });
}

std::optional<Poly> Solver::lowest(std::vector<Sample> Samples) {
  for (Sample &S : Samples)
    S.Value = 0 - S.Value;
  const std::optional<Poly> Negated = highest(Samples);
  return Negated ? std::optional(Impl->Symbols.negate(*Negated)) : std::nullopt;
}

bool Solver::follows(const Cond &Later, const std::vector<std::pair<Cond, Cond>> &Earlier) {
  return Impl->ask(false, [&] {
    isl::set Left = Impl->withFacts(Impl->set(Later));
    for (const auto &[Happens, Before] : Earlier) {
      Writer Out(Impl->Names, Writer::Second);
      const std::string Text = Out.set(Happens);
      if (!Out.Exact)
        continue;
      isl::set Both = Impl->parse(Text).intersect(Impl->set(Before));
      for (int P = isl_set_dim(Both.get(), isl_dim_param); P-- > 0;)
        if (isl_set_get_dim_name(Both.get(), isl_dim_param, P)[0] == 't')
          Both = isl::manage(isl_set_project_out(Both.release(), isl_dim_param, P, 1));
      Left = Left.subtract(Both);
    }
    return Left.is_empty();
  });
}

bool Solver::covers(const std::vector<Cond> &Parts, const Cond &Whole) {
  return Impl->ask(false, [&] {
    isl::set Left = Impl->withFacts(Impl->set(Whole));
    for (const Cond &Part : Parts) {
      Writer Out(Impl->Names, Writer::HideCounters);
      const std::string Text = Out.set(Part);
      if (Out.Exact)
        Left = Left.subtract(Impl->parse(Text));
    }
    return Left.is_empty();
  });
}

} // namespace cuport
