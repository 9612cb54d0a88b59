#include "Plan/ChooseNests.h"

#include "IR/Walk.h"
#include "Plan/Copies.h"
#include "Plan/Forwarding.h"
#include "Plan/FreshNames.h"
#include "Plan/Fusion.h"
#include "Plan/InStep.h"
#include "Plan/LikelyValues.h"
#include "Plan/ParentChains.h"
#include "Plan/PlanNest.h"
#include "Plan/Prefetches.h"
#include "Plan/Schedule.h"
#include "Plan/Stages.h"
#include "Plan/Teams.h"
#include "Support/Words.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"

namespace cuport {
namespace {

using Nests = std::vector<std::unique_ptr<NestPlan>>;

/// So few threads are no quicker than a few cores. An inner loop of this length gains far more.
constexpr int64_t FewThreads = 256, LongInnerLoop = 16384;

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
         llvm::any_of(Inner, [](const auto &Each) { return !Each->reduces(); });
}

/// Whether L is as long in each outer iteration, or falls short of a size by what varies, as in
/// `i + lag < n`.
bool reachesParameter(const Loop &L) {
  const Poly Distance = L.distance();
  return L.isRectangular() ||
         (L.Header && !L.First.varies() && llvm::any_of(Distance.terms(), [](const auto &Term) {
            return Term.second > 0 && !Term.first.empty() && !Poly(Term.first, 1).varies();
          }));
}

bool names(llvm::StringRef Pattern, const Function &F) {
  const std::optional<llvm::GlobPattern> Glob =
      llvm::expectedToOptional(llvm::GlobPattern::create(Pattern));
  return Pattern == F.Name || (Glob && (Glob->match(F.Name) || Glob->match(F.QualifiedName)));
}

bool names(llvm::StringRef Pattern, const Program &Prog, const Function &F, const Stmt &Loop) {
  const auto [File, Line] = Pattern.rsplit(':');
  const llvm::StringRef Path = Prog.pathAt(Loop.Where.Begin);
  if (unsigned Number = 0; llvm::to_integer(Line, Number, 10))
    return Number == Prog.sourcePosition(Loop.Where.Begin).first &&
           (File == Path || Path.ends_with(("/" + File).str()) ||
            llvm::sys::fs::equivalent(File, Path));
  return names(Pattern, F);
}

class Chooser {
public:
  Chooser(const Program &Prog, const PortOptions &Options, PortPlan &Plan)
      : Prog(Prog), Options(Options), Plan(Plan), Blocked(Prog.Facts.Unpinnable) {}

  bool isBlocked() const { return Blocked.has_value(); }

  /// The nests in S, whose loops may have been selected by one around them.
  Nests choose(const Function &F, const Stmt &S, bool Selected) {
    if (!S.IsLoop || !S.Where.inFile())
      return chooseInside(F, S, Selected);
    Selected |= matches(Options.Only, F, S);
    bool HoldsSkipped = false;
    forEachStmt(S, [&](const Stmt &Inner) {
      HoldsSkipped |= Inner.IsLoop &&
                      (matches(Options.Skip, F, Inner) || findPragma(Prog, Inner, Pragma::Host) ||
                       findPragma(Prog, Inner, Pragma::Unknown));
    });
    if (const Pragma *Odd = findPragma(Prog, S, Pragma::Unknown))
      return declineAll(S, {Diag::UnknownPragma, {Odd->Text}});
    if (findPragma(Prog, S, Pragma::Host))
      return declineAll(S, {Diag::KeptByPragma, {"'#pragma cuport host'"}});
    if (matches(Options.Skip, F, S))
      return declineAll(S, Blocked.value_or(Diagnostic{Diag::NotSelected}));
    if (!Selected || HoldsSkipped || Blocked) {
      decline(S, Blocked.value_or(Diagnostic{Diag::NotSelected}));
      return chooseInside(F, S, Selected);
    }

    NestOutcome Outcome = planNest(Prog, F, S, Options);
    if (Outcome.Plan && !Outcome.Plan->launchesChildren())
      if (const std::optional<int64_t> Threads = tooFewThreads(*Outcome.Plan))
        Outcome = {nullptr, Diagnostic{Diag::TooShort, {std::to_string(*Threads)}}};
    if (Outcome.Obstacle) {
      const bool Contradicts =
          findPragma(Prog, S, Pragma::Parallel) && (Outcome.Obstacle->Kind == Diag::Dependence ||
                                                    Outcome.Obstacle->Kind == Diag::CarriedScalar);
      decline(S, Contradicts ? Diagnostic{Diag::BrokenPromise,
                                          {Outcome.Obstacle->message()},
                                          Outcome.Obstacle->Notes}
                             : *Outcome.Obstacle);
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

  Nests declineAll(const Stmt &S, const Diagnostic &Why) {
    forEachStmt(S, [&](const Stmt &Inner) { Inner.IsLoop ? decline(Inner, Why) : void(); });
    return {};
  }

  /// Their number, if so.
  std::optional<int64_t> tooFewThreads(const NestPlan &Nest) const {
    const Kernel &K = Nest.main();
    std::optional<int64_t> Threads = fixedThreads(K);
    if (Threads && *Threads < MinThreads)
      return Threads;
    if (!Threads && K.Axes.size() == 1)
      Threads = likelyLength(K.Axes[0].loop());
    return Threads && *Threads < FewThreads && wastesInnerLoops(Nest) ? Threads : std::nullopt;
  }

  /// Whether the deepest statements of Outer all stand in long loops that could be nests
  /// themselves, and that each thread would run alone.
  bool wastesInnerLoops(const NestPlan &Outer) const {
    const Kernel &K = Outer.main();
    if (K.Teams || K.Tiles || findPragma(Prog, *Outer.Source, Pragma::Parallel))
      return false;
    const auto CouldBeNest = [&](const Loop &L) {
      const Function &In = Outer.functionOf(*L.Source);
      if (!L.Parent || !reachesParameter(L) || (L.At->Counted == &L && K.axisOf(*L.At)) ||
          likelyLength(L).value_or(LongInnerLoop) < LongInnerLoop || !In.Unportable.empty() ||
          !isSelected(Options, In))
        return false;
      const NestOutcome Inner = planNest(Prog, In, *L.Source, Options);
      return Inner.Plan && !Inner.Obstacle;
    };
    const auto Depth = [](const Loop &Innermost) {
      unsigned Count = 0;
      for (const Loop *L = &Innermost; L; L = L->Parent)
        ++Count;
      return Count;
    };
    const std::deque<Loop> &Loops = Outer.Nest->Loops;
    const unsigned Deepest = Depth(*std::ranges::max_element(Loops, {}, Depth));
    return llvm::all_of(Loops, [&](const Loop &Innermost) {
      const Loop *L = &Innermost;
      while (Depth(Innermost) == Deepest && L && !CouldBeNest(*L))
        L = L->Parent;
      return L != nullptr;
    });
  }

  /// Whether launching Inner from a loop on the host beats Outer, whose root is not parallel.
  static bool prefers(const Nests &Inner, const NestPlan &Outer) {
    // A launch for each element's own sum costs far more than a launch for each diagonal.
    const auto SumsIntoArray = [](const auto &Each) {
      return llvm::any_of(llvm::make_second_range(Each->Shared),
                          [](const Sharing &How) { return !How.Updates.empty(); });
    };
    const Kernel &K = Outer.main();
    if (K.Wave && K.Wave->Middle && llvm::all_of(Inner, [](const auto &Each) {
          return Each->main().Wave && !Each->main().Wave->Middle;
        }))
      return false;

    // In a triangle the inner loops are as long as the root: a launch for each of its iterations is
    // cheap, and a launch for each diagonal of each is not.
    const Symbol *Root = Outer.Nest->root().Counted->Counter;
    const bool IsTriangle = llvm::any_of(Outer.Nest->Loops, [&](const Loop &L) {
      return L.Regular && L.distance().involves([&](const Symbol &Each) { return &Each == Root; });
    });
    const auto HasWaves = [](const auto &Each) { return Each->main().Wave.has_value(); };
    if (K.Wave)
      return coversDeepest(Inner, Outer) && llvm::none_of(Inner, SumsIntoArray) &&
             !(IsTriangle && llvm::any_of(Inner, HasWaves));
    return llvm::any_of(Inner, [&](const auto &Each) {
      return Each->main().Axes.size() > K.Axes.size() ||
             (IsTriangle && Each->main().Teams && K.Axes.size() == 1 && !K.Teams);
    });
  }

  Nests chooseInside(const Function &F, const Stmt &S, bool Selected) {
    if (S.IsOpenMP)
      return declineAll(S.body(), {Diag::KeptByPragma, {"the OpenMP loop around it"}});
    Nests All;
    for (const Stmt *Child : S.Children)
      llvm::move(choose(F, *Child, Selected), std::back_inserter(All));
    return All;
  }

  /// Whether a pattern names the function, or the line on which the loop starts.
  bool matches(const std::vector<std::string> &Patterns, const Function &F,
               const Stmt &Loop) const {
    return llvm::any_of(Patterns, [&](llvm::StringRef Each) { return names(Each, Prog, F, Loop); });
  }

  const Program &Prog;
  const PortOptions &Options;
  PortPlan &Plan;
  /// What keeps the whole file from becoming CUDA.
  std::optional<Diagnostic> Blocked;
};

/// Names each kernel for its function and its axes, as in `diffuse_j_i`.
void nameKernels(const Program &Prog, PortPlan &Plan) {
  FreshNames Taken(Prog);
  const NestPlan *Previous = nullptr;
  for (const auto &Nest : Plan.Nests) {
    // The instantiations of a template share its kernels.
    const NestPlan *Twin = std::exchange(Previous, Nest.get());
    for (auto [Index, K] : llvm::enumerate(Nest->Kernels)) {
      if (Twin && Twin->Source->Where.Begin == Nest->Source->Where.Begin &&
          Index < Twin->Kernels.size()) {
        K.Name = Twin->Kernels[Index].Name;
        continue;
      }
      std::string Name = llvm::StringRef(Nest->In->Name).ltrim('~').take_while(isWordPart).str();
      for (const Node *N : K.Nodes)
        if (const Axis *A = K.axisOf(*N); A ? A->Loops[0] == N : K.isSequential() && !N->Parent)
          Name += "_" + (N->Source->isImplied() ? (Nest->isTree() ? "call"
                                                   : A            ? "chain"
                                                                  : "statements")
                                                : N->Counted->Counter->Name);
      // nvcc takes no other letters.
      std::erase_if(Name, [](char C) { return !llvm::isASCII(C); });
      Name = llvm::isAlpha(Name[0]) || Nest->In->Name[0] == '_' ? Name : "loop" + Name;
      do
        K.Name = Taken.take(Name);
      while (!Taken.claim(K.Name + "_kernel"));
    }
  }
}

} // namespace

bool isSelected(const PortOptions &Options, const Function &F) {
  const auto Names = [&](const std::string &Pattern) { return names(Pattern, F); };
  return (Options.Only.empty() || llvm::any_of(Options.Only, Names)) &&
         llvm::none_of(Options.Skip, Names);
}

bool namesAnything(const Program &Prog, llvm::StringRef Pattern) {
  return llvm::any_of(Prog.Functions, [&](const Function &F) {
    return F.Body && (names(Pattern, F) || holds(*F.Body, [&](const Stmt &S) {
                        return S.IsLoop && S.Where.inFile() && names(Pattern, Prog, F, S);
                      }));
  });
}

PortPlan chooseNests(Program &Prog, const PortOptions &Options) {
  PortPlan Plan;
  Chooser Choose(Prog, Options, Plan);
  for (const Function &F : Prog.Functions) {
    if (std::unique_ptr<NestPlan> Parent = F.Body && F.Unportable.empty() && !Choose.isBlocked()
                                               ? planParentChain(Prog, F, Options)
                                               : nullptr)
      Plan.Nests.push_back(std::move(Parent));
    else if (F.Body && F.Unportable.empty())
      llvm::move(Choose.choose(F, *F.Body, Options.Only.empty()), std::back_inserter(Plan.Nests));
    else if (F.Body)
      forEachStmt(*F.Body, [&](const Stmt &S) {
        if (S.IsLoop)
          Plan.Declined.insert({S.Where.Begin, {Diag::UnsupportedPlace, {F.Unportable}}});
      });
  }

  addSequentialStages(Prog, Options, Plan);

  planCopies(Prog, Plan);
  // Any other function that a kernel calls cannot launch kernels itself.
  llvm::DenseSet<unsigned> OnDevice;
  for (const auto &Nest : Plan.Nests)
    for (const Function *Callee : Nest->Code.Callees)
      if (Callee->Body->Where.inFile() && !Plan.Copies.contains(Callee))
        OnDevice.insert(Callee->Body->Where.Begin);
  llvm::erase_if(Plan.Nests, [&](const auto &Nest) {
    const bool Called = OnDevice.contains(Nest->In->Body->Where.Begin) ||
                        OnDevice.contains(Nest->In->outermost().Body->Where.Begin);
    if (Called)
      Plan.Declined.insert({Nest->Source->Where.Begin, {Diag::CalledByKernel, {Nest->In->Name}}});
    return Called;
  });
  llvm::stable_sort(Plan.Nests, [](const auto &A, const auto &B) {
    return A->Source->Where.Begin < B->Source->Where.Begin;
  });
  forwardResults(Prog, Options, Plan);
  // After that, since a wait for a reduced value costs more than a pass saves.
  fuseNests(Prog, Options, Plan);
  findInStep(Prog, Plan);
  reconcileTeams(Plan);
  planPrefetches(Prog, Plan);
  nameKernels(Prog, Plan);
  return Plan;
}

} // namespace cuport
