#include "Plan/ChooseNests.h"

#include "IR/Walk.h"
#include "Plan/PlanNest.h"
#include "Plan/Schedule.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"

namespace cuport {
namespace {

using Nests = std::vector<std::unique_ptr<NestPlan>>;

/// A kernel that is sure to have fewer threads than a warp is not worth a launch.
constexpr int64_t MinThreads = 32;

/// What a port spells outside the cuport namespace's reach, so that a macro would capture it.
constexpr const char *RuntimeNames[] = {
    "cuport",   "region", "acquire", "shape",   "work",    "launches", "read",   "update", "write",
    "require",  "grid",   "block",   "stream",  "next",    "view",     "result", "last",   "reduce",
    "constant", "range",  "span",    "sync",    "release", "resume",   "trips",  "least",  "most",
    "waves",    "add",    "set",     "initial", "minimum", "maximum"};

/// The number of threads, if it is known.
std::optional<int64_t> fixedThreads(const Kernel &K) {
  int64_t Threads = 1;
  for (const Axis &A : K.Axes) {
    const std::optional<int64_t> Distance = knownValue(A.Distance);
    if (!Distance || *Distance > INT32_MAX || Threads > INT32_MAX)
      return std::nullopt;
    Threads *= std::max<int64_t>(0, (*Distance - 1) / std::abs(A.loop().step()) + 1);
  }
  return Threads;
}

/// Whether Inner takes all the deepest statements of Outer to the device, other than by reductions.
bool coversDeepest(const Nests &Inner, const NestPlan &Outer) {
  return llvm::all_of(Outer.Nest->Nodes,
                      [&](const Node &N) {
                        return !N.HasEffect || N.Depth < depthOf(Outer.main()) ||
                               llvm::any_of(
                                   Inner,
                                   [&](const auto &Each) {
                                     return Each->Source->Where.contains(N.Source->Where.Begin);
                                   });
                      }) &&
         llvm::any_of(Inner, [](const auto &Each) { return Each->Nest->Reductions.empty(); });
}

class Chooser {
public:
  Chooser(const Program &Prog, const PortOptions &Options, PortPlan &Plan)
      : Prog(Prog), Options(Options), Plan(Plan) {
    Blocked = Prog.Facts.Unpinnable;
    for (const char *Name : RuntimeNames)
      if (Prog.Facts.UserMacros.contains(Name))
        Blocked = {Diag::NameClash, {Name}};
  }

  /// The nests in S, whose loops may have been selected by one around them.
  Nests choose(const Function &F, const Stmt &S, bool Selected) {
    if (!S.IsLoop || !S.Where.inFile())
      return chooseInside(F, S, Selected);
    Selected |= matches(Options.Only, F, S);
    bool HoldsSkipped = false;
    forEachStmt(S, [&](const Stmt &Inner) {
      HoldsSkipped |= Inner.IsLoop && matches(Options.Skip, F, Inner);
    });
    if (!Selected || HoldsSkipped || Blocked) {
      decline(S, Blocked.value_or(Diagnostic{Diag::NotSelected}));
      if (!matches(Options.Skip, F, S))
        return chooseInside(F, S, Selected);
      forEachStmt(S, [&](const Stmt &Inner) {
        Inner.IsLoop ? decline(Inner, {Diag::NotSelected}) : void();
      });
      return {};
    }

    NestOutcome Outcome = planNest(Prog, F, S, Options);
    if (Outcome.Plan)
      if (const auto Threads = fixedThreads(Outcome.Plan->main()); Threads && *Threads < MinThreads)
        Outcome = {nullptr, Diagnostic{Diag::TooShort, {std::to_string(*Threads)}}};
    if (Outcome.Obstacle) {
      decline(S, *Outcome.Obstacle);
      Nests Inner = chooseInside(F, S, Selected);
      if (!Outcome.Plan || prefers(Inner, *Outcome.Plan))
        return Inner;
    }
    Nests One;
    One.push_back(std::move(Outcome.Plan));
    return One;
  }

private:
  void decline(const Stmt &S, Diagnostic Why) {
    Plan.Declined.insert_or_assign(S.Where.Begin, std::move(Why));
  }

  /// Whether launching Inner from a loop on the host beats Outer, whose root is not parallel.
  static bool prefers(const Nests &Inner, const NestPlan &Outer) {
    return Outer.main().Wave ? coversDeepest(Inner, Outer)
                             : llvm::any_of(Inner, [&](const auto &Each) {
                                 return Each->main().Axes.size() > Outer.main().Axes.size();
                               });
  }

  Nests chooseInside(const Function &F, const Stmt &S, bool Selected) {
    Nests All;
    for (const Stmt *Child : S.Children)
      llvm::move(choose(F, *Child, Selected), std::back_inserter(All));
    return All;
  }

  /// Whether a pattern names the function, or the line on which the loop starts.
  bool matches(const std::vector<std::string> &Patterns, const Function &F,
               const Stmt &Loop) const {
    return llvm::any_of(Patterns, [&](llvm::StringRef Pattern) {
      const auto [File, Line] = Pattern.rsplit(':');
      if (unsigned Number = 0; llvm::to_integer(Line, Number, 10))
        return Number == Prog.lineOf(Loop.Where.Begin) &&
               (File == Prog.Path || llvm::StringRef(Prog.Path).ends_with(("/" + File).str()) ||
                llvm::sys::fs::equivalent(File, Prog.Path));
      const std::optional<llvm::GlobPattern> Glob =
          llvm::expectedToOptional(llvm::GlobPattern::create(Pattern));
      return Pattern == F.Name || (Glob && (Glob->match(F.Name) || Glob->match(F.QualifiedName)));
    });
  }

  const Program &Prog;
  const PortOptions &Options;
  PortPlan &Plan;
  /// What keeps the whole file from becoming CUDA.
  std::optional<Diagnostic> Blocked;
};

/// Names each kernel for its function and its axes, as in `diffuse_j_i`.
void nameKernels(const Program &Prog, PortPlan &Plan) {
  auto Taken = Prog.Facts.Identifiers;
  for (const auto &Nest : Plan.Nests) {
    for (Kernel &K : Nest->Kernels) {
      std::string Name =
          llvm::StringRef(Nest->In->Name)
              .ltrim('~')
              .take_while([](char C) { return llvm::isAlnum(C) || C == '_' || !llvm::isASCII(C); })
              .str();
      for (const Node *N : K.Nodes)
        if (const Axis *A = K.axisOf(*N); A && A->Loops[0] == N)
          Name += "_" + N->Counted->Counter->Name;
      do
        K.Name = freshName(Name, Taken);
      while (!Taken.insert(K.Name + "_kernel").second);
    }
  }
}

} // namespace

PortPlan chooseNests(const Program &Prog, const PortOptions &Options) {
  PortPlan Plan;
  Chooser Choose(Prog, Options, Plan);
  for (const Function &F : Prog.Functions) {
    if (F.Body && F.Unportable.empty())
      llvm::move(Choose.choose(F, *F.Body, Options.Only.empty()), std::back_inserter(Plan.Nests));
    else if (F.Body)
      forEachStmt(*F.Body, [&](const Stmt &S) {
        if (S.IsLoop)
          Plan.Declined.insert({S.Where.Begin, {Diag::UnsupportedPlace, {F.Unportable}}});
      });
  }

  // A function that a kernel calls cannot launch kernels itself.
  llvm::DenseSet<const Function *> OnDevice;
  for (const auto &Nest : Plan.Nests)
    OnDevice.insert_range(Nest->Code.Callees);
  llvm::erase_if(Plan.Nests, [&](const auto &Nest) { return OnDevice.contains(Nest->In); });
  llvm::sort(Plan.Nests, [](const auto &A, const auto &B) {
    return A->Source->Where.Begin < B->Source->Where.Begin;
  });
  nameKernels(Prog, Plan);
  return Plan;
}

} // namespace cuport
