#include "Plan/Pauses.h"

#include "IR/Walk.h"
#include "Plan/Passing.h"

namespace cuport {
namespace {

/// Whether every access that is repeated before the last pause sees what it saw the first time.
bool replaysAlike(const Trace &Nest, llvm::ArrayRef<PlacedStep> Steps, size_t End) {
  const Access *const Last = Nest.Accesses.data() + End;
  return llvm::none_of(commonReads(Nest, Steps), [&](const Access *Read) {
    // What a split loop does is not repeated.
    const bool InLoop = llvm::any_of(Steps, [&](const PlacedStep &Each) {
      return Each.Step.Splits && Read->In && Read->In->isInside(*Each.Source->Runs);
    });
    // In a loop that the whole team runs, a write may come before the read in the text.
    const Access *First = Read;
    while (First != Nest.Accesses.data() && First->In && First->In->Parent && First[-1].In &&
           First[-1].In->Parent)
      --First;
    return !InLoop && Read < Last &&
           std::any_of(First, Last, [&](const Access &A) { return overwrites(A, *Read); });
  });
}

} // namespace

bool overwrites(const Access &Write, const Access &Read) {
  const bool OnceEach = Write.In == Read.In && Write.In && !Write.In->Parent &&
                        Write.Assumes.empty() && Read.Assumes.empty();
  return Write.Writes && Write.Array == Read.Array && !inDisjointFields(Write, Read) &&
         !(OnceEach && (Write.Path[0].Index - Read.Path[0].Index).constant().value_or(0) != 0);
}

std::vector<const Access *> commonReads(const Trace &Nest, llvm::ArrayRef<PlacedStep> Steps) {
  llvm::DenseSet<const Access *> Own;
  for (const PlacedStep &Each : Steps)
    for (const Access &A : Nest.accessesOf(*Each.Source))
      if (Each.Step.Shares ? !Each.Step.Splits && A.In && A.In->isInside(*Each.Source->Runs)
                           : Each.Step.Leads && Each.Step.Calls.empty())
        Own.insert(&A);
  std::vector<const Access *> Reads;
  for (const Access &A : Nest.Accesses)
    if (!A.Writes && !A.OfTable && !Own.contains(&A))
      Reads.push_back(&A);
  return Reads;
}

void planPauses(const Scheduler &S, const NestPlan &Plan, std::vector<PlacedStep> &Steps,
                Team &Made) {
  // Paused iterations come back in any order, which would break a choice's ties otherwise.
  if (Plan.Nest->makesChoice())
    return;
  size_t End = 0;
  unsigned Pauses = 0, Folds = 0;
  for (const PlacedStep &Each : Steps) {
    const TeamStep &Step = Each.Step;
    if (Each.InSplit || (!Step.Shares && Step.Calls.empty()))
      continue;
    if (Each.Repeats ||
        llvm::any_of(Step.Calls, [&](const Expr *Call) { return !canReturnEarly(S.Prog, *Call); }))
      return;
    if (!Step.Shares)
      continue;
    // Helpers come in no fixed order, and so add nothing to the nest's own reductions.
    if (Each.Source->End.Accumulation != Each.Source->Begin.Accumulation)
      return;
    End = std::max(End, Each.Source->End.Access);
    ++Pauses;
    Folds += Step.words();
  }
  if (!replaysAlike(*Plan.Nest, Steps, End))
    return;

  Made.Pauses = Pauses;
  Made.Folds = Folds;
  for (PlacedStep &Each : Steps) {
    TeamStep &Step = Each.Step;
    if (Each.InSplit || (!Step.Shares && Step.Calls.empty()))
      continue;
    const bool IsWhole = Step.Calls.size() == 1 && &withoutCasts(*Step.At->Value) == Step.Calls[0];
    Step.HoistsCalls |= !Step.Shares && !IsWhole;
    // There is nothing to leave out after the last statement of an iteration.
    const bool IsLast =
        Step.Shares && !Step.Within && !Step.leaderWrites() &&
        Step.At == statementsOf(Plan.main().Axes.back().loop().Source->body()).back();
    Step.MayPause = !IsLast && !(IsWhole && Step.At->Is == Stmt::Return);
  }
}

} // namespace cuport
