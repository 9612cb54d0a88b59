#include "Plan/InnerLoops.h"

#include "Analysis/HostEffects.h"
#include "IR/Walk.h"
#include "Plan/Strides.h"

namespace cuport {
namespace {

/// Whether the text of E means the same as a `long` as it does as a value of type To.
bool keepsValue(const Expr &E, const Type &To) {
  const Expr &Written = asWritten(E);
  const Type &From = *Written.Ty;
  if (!E.Where.editable() || From.Is != Type::Integer || From.IsEnum ||
      Written.Is == Expr::Aggregate || Written.Operator == Op::Comma || !isPure(E))
    return false;
  return To.Size == 8 ||
         (Written.Is == Expr::Integer && Written.Value >= 0 && Written.Value <= INT32_MAX) ||
         (From.Size <= To.Size && From.Signed == To.Signed) ||
         (From.Size < To.Size && !From.Signed);
}

/// Whether `counter + offset < bound` means the same as `counter < bound - offset`, in longs.
bool canMoveOffset(const Limit &Test, const Variable &Counter) {
  const Expr &Sum = withoutCasts(*Test.Tested);
  return Sum.Operator == Op::Add && Sum.Ty->Bare == Counter.Ty->Bare &&
         (Sum.Ty->Signed || Sum.Ty->Size == 8) && keepsValue(*Test.Offset, *Sum.Ty) &&
         !mentions(*Test.Offset, Counter);
}

/// Whether C is between accesses to `a[base + k]`, with k the counter of L. isl cannot tell that a
/// loaded base is the same in both.
bool keepsToOwnElement(const Conflict &C, const Loop &L) {
  const auto Moves = [&](const Symbol &Each) { return Each.Varies && Each.Id >= L.Counter->Id; };
  return C.First->Path == C.Second->Path && C.First->Assumes.empty() && C.Second->Assumes.empty() &&
         llvm::any_of(
             C.First->Path,
             [&](const PathStep &Step) { return !(Step.Index - *L.Counter).involves(Moves); }) &&
         llvm::count_if(C.First->Path,
                        [&](const PathStep &Step) { return Step.Index.involves(Moves); }) == 1;
}

/// Whether E is a variable, or a public field of one that is a number of its own.
bool isNamedPlace(const Expr &E) {
  return E.Is == Expr::Var ||
         (E.Is == Expr::Member && E.Selected->IsPublic && E.Selected->hasAddress() &&
          !E.Selected->IsReference && E.Selected->Size == E.Ty->Size &&
          (E.Selected->Size != E.Selected->Parent->Size ||
           E.Selected->Parent->Fields.size() == 1) &&
          isNamedPlace(E[0]));
}

/// Whether the key of U's best so far can be written in the header of Loop, which assigns Changed,
/// and be read after it.
bool canRepeatKey(const Update &U, const Stmt &Loop, VariableSet Changed) {
  for (const Expr *Assignment : U.Companions)
    Changed.remove(rootVariable((*Assignment)[0]));
  bool Can = U.Incumbent->Where.editable() && U.Incumbent->Ty->isNumber() &&
             U.Incumbent->Ty->Size <= 8 && asWritten(*U.Incumbent).Ty->Size <= 8;
  forEachExpr(*U.Incumbent, [&](const Expr &E) {
    Can &= E.Is != Expr::Call && (E.Is != Expr::Var || (!Changed.contains(E.Named) &&
                                                        !Loop.Where.contains(E.Named->DeclaredAt)));
  });
  return Can;
}

/// What U folds, if a team can combine that. Loop is the shared one.
std::optional<Fold> foldOf(const Update &U, const Stmt &Loop, const VariableSet &Changed,
                           bool ExactFP) {
  if ((U.Key ? !canRepeatKey(U, Loop, Changed) : !U.Target) || U.RestartsOnNaN || U.Logical ||
      (U.isChoice() ? U.TakesTies : ExactFP && !U.Target->Ty->isIntegral()))
    return std::nullopt;
  Fold Made{.Target = U.Key ? U.Incumbent : U.Target, .Is = U.Is, .ByKey = U.Key != nullptr};
  std::vector<const Expr *> Inputs = U.Inputs;
  for (const Expr *Assignment : U.Companions) {
    Made.Companions.push_back(&(*Assignment)[0]);
    Inputs.push_back(&(*Assignment)[1]);
  }
  const auto CanFold = [&](const Expr *Place) {
    return isNamedPlace(*Place) && Place->Where.editable() && Place->Ty->isNumber() &&
           !Place->Ty->IsEnum && !Place->Ty->Volatile && Place->Ty->Size <= 8 &&
           !Loop.Where.contains(rootVariable(*Place)->DeclaredAt) &&
           llvm::none_of(
               Inputs, [&](const Expr *Input) { return mentions(*Input, *rootVariable(*Place)); });
  };
  // A thread makes choices that the original would not have.
  if (!llvm::all_of(Made.places(), CanFold) ||
      (U.isChoice() && !llvm::all_of(Inputs, [](const Expr *Input) { return isPure(*Input); })))
    return std::nullopt;
  return Made;
}

bool overlap(const Fold &A, const Fold &B) {
  return llvm::any_of(A.places(), [&](const Expr *Left) {
    return llvm::any_of(B.places(), [&](const Expr *Right) { return sameExpr(*Left, *Right); });
  });
}

} // namespace

InnerLoops::InnerLoops(const Scheduler &S, const NestPlan &Plan, const Kernel &K,
                       const PortOptions &Options)
    : S(S), Options(Options), Hoisted(K.Axes[0].Hoisted ? &K.Axes[0].loop() : nullptr) {
  llvm::copy_if(Plan.Deps.Conflicts, std::back_inserter(Conflicts), [&](const Conflict &C) {
    return !Plan.Shared.contains(C.First->Array) && K.Nodes.contains(C.First->At) &&
           K.Nodes.contains(C.Second->At);
  });
  for (const auto &[Array, How] : Plan.Shared)
    if (How.Is != Sharing::Atomic && How.Is != Sharing::PerBlock)
      findConflicts(*Plan.use(*Array), S.Nest, S.Isl, Conflicts);
}

std::optional<Poly> InnerLoops::trips(const Loop &L) const {
  if (!L.Header || L.Stride || L.distance().isOpaque())
    return std::nullopt;
  Guards Unused;
  const std::optional<Poly> Distance =
      L.distance().varies() ? S.Layouts.bounded({{L.distance(), L.Outside}}, Unused).high()
                            : L.distance();
  return Distance ? std::optional(S.Nest.Symbols.quotient(*Distance, std::abs(L.step())))
                  : std::nullopt;
}

bool InnerLoops::isShort(const Loop &L) const {
  const std::optional<Poly> Trips = trips(L);
  return Trips && knownValue(*Trips).value_or(MinThreads) < MinThreads;
}

bool InnerLoops::isWindow(const Loop &L) const {
  const Loop &Root = *S.Nest.root().Counted;
  if (!L.Regular || L.Parent != &Root || L.distance().varies())
    return false;
  const Poly Ends = L.First + L.End - L.step();
  return (Ends == 0 || Ends == Poly(*Root.Counter) * 2) && !knownValue(Root.distance()) &&
         llvm::any_of(S.Nest.Accesses, [&](const Access &A) {
           return A.In == &L && strideOf(A, L) == Stride::Adjacent &&
                  (Ends != 0 || strideOf(A, Root) == Stride::Adjacent);
         });
}

VariableSet InnerLoops::outputs(const Visit &V) const {
  VariableSet Own, Others;
  for (const CellWrite &Each :
       llvm::ArrayRef(S.Nest.CellWrites).slice(V.Begin.Write, V.End.Write - V.Begin.Write))
    if (!Own.contains(Each.Var))
      (Each.Declares ? Own : Others).insert(Each.Var);
  return Others;
}

bool InnerLoops::hasPlainHeader(const Visit &V, const Function &F) const {
  const Stmt &Source = *V.Source;
  if (!V.Runs->Header || Source.Is != Stmt::For || !Source.Where.editable() ||
      !Source.Header.editable() || findExit(Source))
    return false;
  if (Source.Range)
    return Source.Init->Declared && Source.Range->Where.editable() &&
           Source.Range->Ty->Is == Type::Container && Source.Range->Ty->isRow() &&
           Source.Range->Ty->From != Type::UniquePointer;

  const LoopHeader &Header = *V.Runs->Header;
  const Variable &Counter = *Header.Counter;
  const Limit &Test = Header.Limits[0];
  if (!Header.First || Header.Limits.size() > 1 || !Header.MoreTests.empty() || Header.Stride ||
      !Header.OtherSteps.empty() || Header.StepStatement || Header.StepsInTest || Header.walks() ||
      (Test.Offset && !canMoveOffset(Test, Counter)) || !Test.Bound || Counter.Ty->Size < 4 ||
      Counter.Ty->IsEnum)
    return false;
  const bool Declares = Source.Init->Declared == &Counter;
  const bool Assigns = Source.Init->Is == Stmt::Evaluate &&
                       Source.Init->Value->Is == Expr::Assign && Counter.Owner == &F &&
                       Counter.Escapes.empty() && !isLiveAfter(S.Prog, F, Source, Counter);
  return (Declares || Assigns) && !mentions(*Header.First, Counter) &&
         !mentions(*Test.Bound, Counter) && keepsValue(*Header.First, *Counter.Ty) &&
         keepsValue(*Test.Bound, *Test.Tested->Ty);
}

/// That two iterations belong to one run of L.
Cond InnerLoops::inOneRun(const Loop &L) const {
  Cond Same;
  for (const Loop *Outer = L.Parent; Outer; Outer = Outer->Parent)
    Same = Same && equal(*Outer->Counter, S.Nest.Symbols.twin(*Outer->Counter));
  if (Hoisted)
    Same = Same && equal(*Hoisted->Counter, S.Nest.Symbols.twin(*Hoisted->Counter));
  return Same;
}

/// Whether Read is of nothing that the same run of the loop V writes.
bool InnerLoops::missesWrites(const Visit &V, const Access &Read) const {
  const llvm::ArrayRef<Access> All = S.Nest.accessesOf(V);
  return llvm::none_of(Conflicts, [&](const Conflict &C) {
    const Access *Other = C.First == &Read ? C.Second : C.First;
    return (C.First == &Read || C.Second == &Read) && Other >= All.begin() && Other < All.end() &&
           S.Isl.possible(C.Both, inOneRun(*V.Runs));
  });
}

/// Whether V only adds to the elements of Sum's array that it writes, and Sum's element can be
/// named after V too.
bool InnerLoops::foldsElement(const Visit &V, const Access &Sum, std::vector<Fold> &Folds) const {
  if (!Sum.Accumulates || (Options.ExactFP && !Sum.Source->Ty->isIntegral()))
    return false;
  const Expr &Target = *Sum.Accumulates->Target;
  if (llvm::any_of(Folds, [&](const Fold &Each) {
        return !Each.Uses.empty() && sameExpr(*Each.Target, Target);
      }))
    return true;
  const Span &Loop = V.Source->Where;
  const VariableSet Changed = outputs(V);
  bool Steady = isPure(Target) && Target.Ty->isNumber() && Target.Ty->Is != Type::Bool &&
                Target.Ty->Size <= 8;
  forEachExpr(Target, [&](const Expr &E) {
    Steady &= !E.Named || (Hoisted && Hoisted->counts(E.Named)) ||
              (!Loop.contains(E.Named->DeclaredAt) && !Changed.contains(E.Named));
  });
  Fold Element{&Target, Update::Sum};
  for (const Access &A : S.Nest.accessesOf(V)) {
    if (A.Array != Sum.Array || A.OfTable || A.Summary || inDisjointFields(A, Sum))
      continue;
    if (!A.Writes && missesWrites(V, A))
      continue;
    const Update *U = A.Accumulates;
    if (!U || U->Is != Update::Sum || !Loop.contains(U->Source->Where.Begin) ||
        U->Source->Is != Stmt::Evaluate)
      return false;
    if (sameExpr(*U->Target, Target))
      llvm::append_range(Element.Uses, mentionsOf(*U->Source, Target));
  }
  // What the subscripts read must not change either.
  for (const Access &A : S.Nest.accessesOf(V))
    Steady &= A.Writes || !Target.Where.contains(offsetOf(A)) ||
              llvm::none_of(S.Nest.accessesOf(V), [&](const Access &Other) {
                return Other.Writes && Other.Array == A.Array && !A.OfTable;
              });
  if (!Steady || llvm::any_of(Element.Uses, [](const Expr *E) { return !E->Where.editable(); }))
    return false;
  Folds.push_back(std::move(Element));
  return true;
}

bool InnerLoops::arraysAreIndependent(const Visit &V, std::vector<Fold> &Folds) const {
  const Loop &L = *V.Runs;
  const auto IsInside = [&](const Access &A) { return A.In && A.In->isInside(L); };
  const llvm::ArrayRef<Access> All = S.Nest.accessesOf(V);
  // The header is read once, and by every thread.
  for (const Access &A : All)
    if (!IsInside(A) && !A.OfTable && llvm::any_of(All, [&](const Access &Other) {
          return Other.Writes && Other.Array == A.Array && !inDisjointFields(A, Other);
        }))
      return false;

  const Cond Apart = !equal(*L.Counter, S.Nest.Symbols.twin(*L.Counter)) && inOneRun(L);
  return llvm::none_of(Conflicts, [&](const Conflict &C) {
    return IsInside(*C.First) && IsInside(*C.Second) && !keepsToOwnElement(C, L) &&
           S.Isl.possible(C.Both, Apart) &&
           !(foldsElement(V, *C.First, Folds) && foldsElement(V, *C.Second, Folds));
  });
}

/// Adds the parts of Sum that V accumulates into. False if V does anything else with it.
bool InnerLoops::findFolds(const Visit &V, const Variable &Sum, std::vector<Fold> &Folds) const {
  VariableSet Changed = outputs(V);
  Changed.insert(V.Runs->Header->Counter);
  const auto Take = [&](const Stmt &Source) {
    for (const Update &U : matchUpdates(Source)) {
      const std::optional<Fold> Made = foldOf(U, *V.Source, Changed, Options.ExactFP);
      if (!Made || llvm::none_of(Made->places(),
                                 [&](const Expr *Place) { return rootVariable(*Place) == &Sum; }))
        continue;
      const auto Known =
          llvm::find_if(Folds, [&](const Fold &Each) { return overlap(Each, *Made); });
      // A choice is met once for each variable that it sets, and must be all that sets them.
      if (Known != Folds.end())
        return U.isChoice() || !Known->Companions.empty()
                   ? Known->Target == Made->Target
                   : Known->Is == U.Is && U.Is != Update::Constant;
      Folds.push_back(*Made);
      return true;
    }
    return false;
  };
  const auto Check = [&](const auto &Self, const Stmt &Source) -> bool {
    if (!mentions(Source, Sum) || Take(Source))
      return true;
    return llvm::none_of(std::array{Source.Value, Source.Step, Source.Range},
                         [&](const Expr *E) { return E && mentions(*E, Sum); }) &&
           llvm::none_of(std::array{Source.Init, Source.Element},
                         [&](const Stmt *Part) { return Part && mentions(*Part, Sum); }) &&
           llvm::all_of(Source.Children, [&](const Stmt *Child) { return Self(Self, *Child); });
  };
  return Check(Check, *V.Source);
}

const Expr *InnerLoops::skippedValue(const Visit &V) const {
  const std::vector<const Stmt *> Body = statementsOf(V.Source->body());
  if (V.Source->Range || V.Runs->step() != 1 || !V.Runs->Header->StepName.empty() || Body.empty() ||
      Body[0]->Is != Stmt::If || Body[0]->Init || Body[0]->Children.size() != 1)
    return nullptr;
  const Expr &Test = *Body[0]->Value;
  const std::vector<const Stmt *> Then = statementsOf(Body[0]->body());
  const bool Skips = Test.Operator == Op::Equal ? Then.size() == 1 && Then[0]->Is == Stmt::Continue
                                                : Test.Operator == Op::NotEqual && Body.size() == 1;
  if (Test.Is != Expr::Binary || !Skips)
    return nullptr;
  const Variable &Counter = *V.Runs->Header->Counter;
  const auto Named = [](const Expr &E) {
    return E.Is == Expr::Load && E[0].Is == Expr::Var ? E[0].Named : nullptr;
  };
  const size_t Side = Named(Test[0]) == &Counter ? 1 : 0;
  const Variable *Other = Named(Test[Side]);
  const bool Fits = Named(Test[1 - Side]) == &Counter && Other &&
                    Other->Ty->Bare == Counter.Ty->Bare && Other->isAutomatic() &&
                    !Other->IsReference && Test[Side].Where.editable() &&
                    !V.Source->Where.contains(Other->DeclaredAt) && !outputs(V).contains(Other);
  return Fits ? &Test[Side] : nullptr;
}

bool InnerLoops::boundMayChange(const Visit &V) const {
  ElementTypes Written(S.Prog.StrictAliasing);
  for (const Access &A : S.Nest.accessesOf(V))
    if (A.Writes)
      Written.add(*A.Source->Ty, /*BehindPointer=*/true);
  bool May = false;
  forEachExpr(*V.Source->Value, [&](const Expr &E) {
    const Variable *Root = E.Is == Expr::Load ? rootVariable(E[0]) : nullptr;
    const bool Reads = E.Is == Expr::Call ||
                       (E.Is == Expr::Load && (!Root || !Root->isAutomatic() || Root->IsReference));
    May |= Reads && E.Ty->isIntegral() && Written.mayHold(*E.Ty);
  });
  return May;
}

std::variant<std::vector<Fold>, std::string> InnerLoops::share(const Visit &V,
                                                               const Function &F) const {
  if (isShort(*V.Runs))
    return "it is shorter than a warp";
  if (isWindow(*V.Runs))
    return "it runs over a window around each element, of which there are more";
  if (!hasPlainHeader(V, F))
    return "it does not just count from one bound to another";
  const Stmt &Source = *V.Source;
  std::vector<Fold> Folds;
  for (const Variable *Each : outputs(V)) {
    if (Each == V.Runs->Header->Counter)
      continue;
    // A pointer to it that is made after the loop must not get back there.
    const Loop *Around = V.Runs->Parent;
    const bool Recurs = !Around || (Around->Source->Where.contains(Source.Where.Begin) &&
                                    !Around->Source->Where.contains(Each->DeclaredAt));
    if (Each->Owner != &F || !Each->isAutomatic() || Each->IsReference || Each->Captured ||
        mentions(*Source.Value, *Each) || llvm::any_of(Each->Escapes, [&](unsigned At) {
          return At < Source.Where.Begin || (At >= Source.Where.End && Recurs);
        }))
      return "'" + Each->Name + "' may carry a value between its iterations";
    if (isLiveAfter(S.Prog, F, Source.body(), *Each) && !findFolds(V, *Each, Folds))
      return "'" + Each->Name + "' depends on the order of its iterations";
  }
  if (!arraysAreIndependent(V, Folds))
    return "one of its iterations may write what another uses";
  return Folds;
}

} // namespace cuport
