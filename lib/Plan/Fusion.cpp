#include "Plan/Fusion.h"

#include "IR/Enclose.h"
#include "Plan/Captures.h"
#include "Plan/InStep.h"
#include "Plan/PlanNest.h"
#include "Plan/Products.h"
#include "Plan/Share.h"
#include "llvm/ADT/StringRef.h"

namespace cuport {
namespace {

/// A longer kernel runs short of registers.
constexpr size_t MostFused = 4;

/// Whether S gives a constant to a local number.
bool startsNumber(const Program &Prog, const Stmt &S) {
  const bool Assigns =
      S.Is == Stmt::Evaluate && S.Value->Is == Expr::Assign && S.Value->Operator == Op::None;
  const Variable *V = Assigns ? (*S.Value)[0].Named : S.Declared;
  const Expr *Value = Assigns ? &(*S.Value)[1] : S.Value;
  return V && Value && V->Is == Variable::Local && V->Ty->isNumber() && !V->Ty->Const &&
         V->isUnaliased() && S.Where.editable() &&
         llvm::is_contained({Expr::Integer, Expr::Literal}, withoutCasts(*Value).Is) &&
         llvm::none_of(mentionsIn(Prog, S.Where),
                       [&](const Mention &M) { return M.Var && M.Var != V; });
}

bool isPlain(const NestPlan &Nest) {
  const Kernel &K = Nest.main();
  return Nest.Kernels.size() == 1 && !K.isSequential() && !K.inWaves() && !K.Scans && !K.Teams &&
         !K.Tiles && !K.BlockPerRow && (!K.UnrollsRows || K.InPatches) && K.Specialised.empty() &&
         !Nest.MayFail && !Nest.searches() && Nest.Shared.empty() && Nest.Inspected.empty() &&
         Nest.Code.Repeated.empty() && Nest.Nest->MaybeNull.empty() &&
         Nest.Nest->Prerequisites.empty() && Nest.Nest->LocalBlocks.empty() &&
         llvm::none_of(Nest.Captures, [](const Capture &C) {
           return C.takesLastFromThread() || C.Final || !C.Pending.empty();
         });
}

/// Whether each iteration of Nest writes one element of an array that dies with it, and then uses
/// no other.
bool isTemporary(const NestPlan &Nest, const ArrayUse &Use) {
  const Object &Holder = *Use.Array->Parent;
  const Capture *C = Nest.capture(Holder);
  if (!C || C->Is != Capture::Array || !Use.Array->Ty->isNumber() || !diesWithNest(Holder, Nest))
    return false;
  const Kernel &K = Nest.main();
  const Access &First = *Use.Accesses.front();
  size_t Subscripted = 0;
  forEachExpr(*Nest.Source, [&](const Expr &E) {
    Subscripted += E.Is == Expr::Index && E[0].Is == Expr::Data && E[0][0].Named == Holder.Var;
  });
  const auto InOwnText = [&](const Access &A) {
    return !A.Through && !A.Path[0].Index.isOpaque() && A.In->At == K.Axes.back().around(*A.At) &&
           A.In->At->Counted == A.In;
  };
  return First.Writes && !First.Accumulates && First.Doubts == 0 &&
         First.Under == First.In->Inside && Subscripted == C->Offsets.size() &&
         llvm::all_of(Nest.Nest->Accesses, [&](const Access &A) {
           return A.Array != Use.Array || (InOwnText(A) && isSamePlace(K, A, First));
         });
}

class Fuser {
public:
  Fuser(Program &Prog, const PortOptions &Options, PortPlan &Plan)
      : Prog(Prog), Options(Options), Plan(Plan) {
    for (const std::unique_ptr<NestPlan> &Nest : Plan.Nests)
      if (!Nest->Source->isImplied() && isPlain(*Nest) &&
          llvm::none_of(Prog.Respellings, [&](const Respelling &Call) {
            return Call.Where.contains(Nest->Source->Where.Begin);
          }))
        Plain[Nest->Source] = Nest.get();
  }

  void fuse() {
    FunctionSet Functions;
    for (const std::unique_ptr<NestPlan> &Nest : Plan.Nests)
      if (const Function *F = Nest->In;
          !F->outermost().IsInstantiation && !F->Unstructured && !Plan.Copies.contains(F))
        Functions.insert(F);
    for (const Function *F : Functions) {
      std::vector<const Stmt *> Blocks;
      forEachStmt(*F->Body,
                  [&](const Stmt &S) { S.Is == Stmt::Block ? Blocks.push_back(&S) : void(); });
      for (const Stmt *Block : Blocks)
        for (size_t First = 0; First < Block->Children.size(); ++First)
          if (Plain.contains(Block->Children[First]))
            fuseFrom(*F, *Block, First);
    }
  }

private:
  static bool meet(const NestPlan &A, const NestPlan &B) {
    return A.InClass == B.InClass && A.main().Axes.size() == B.main().Axes.size() &&
           llvm::any_of(A.Deps.Arrays, [&](const ArrayUse &One) {
             return llvm::any_of(B.Deps.Arrays, [&](const ArrayUse &Other) {
               return Other.Reads && One.Array->spelling() == Other.Array->spelling();
             });
           });
  }

  /// Whether S could stand before the statements that it follows, and they still mean the same.
  bool canRaise(const Stmt &S, llvm::ArrayRef<const Stmt *> Earlier) const {
    if (!startsNumber(Prog, S))
      return false;
    const std::string &Name = (S.Declared ? S.Declared : (*S.Value)[0].Named)->Name;
    // A member is no mention.
    bool Hides = false;
    for (const Stmt *Each : Earlier)
      forEachExpr(*Each, [&](const Expr &E) {
        Hides |= E.Name == Name || (E.Selected && E.Selected->Name == Name) ||
                 (E.Callee && E.Callee->Name == Name);
      });
    return !Hides && !llvm::StringRef(Prog.text(S.Where)).contains('\n') &&
           llvm::none_of(mentionsIn(Prog, {Earlier[0]->Where.Begin, S.Where.Begin}),
                         [&](const Mention &M) { return M.Name == Name; });
  }

  /// Whether nothing stands between the statements that the IR leaves out, such as a type's
  /// declaration.
  bool isWhole(llvm::ArrayRef<const Stmt *> Run) const {
    const Span Where{Run.front()->Where.Begin, Run.back()->Where.End};
    return llvm::none_of(Prog.Facts.Directives,
                         [&](const Directive &D) { return Where.contains(D.Offset); }) &&
           llvm::none_of(Prog.Facts.Pragmas,
                         [&](const Pragma &P) { return Where.contains(P.Target); }) &&
           llvm::all_of(llvm::zip(Run, Run.drop_front()), [&](const auto &Pair) {
             return !llvm::StringRef(
                         Prog.text(std::get<0>(Pair)->Where.End, std::get<1>(Pair)->Where.Begin))
                         .contains(';');
           });
  }

  void fuseFrom(const Function &F, const Stmt &Block, size_t First) {
    const std::vector<const Stmt *> Rest = llvm::ArrayRef(Block.Children).drop_front(First);
    std::vector<const NestPlan *> Loops;
    std::vector<size_t> Lengths;
    for (const auto &[Index, S] : llvm::enumerate(Rest)) {
      const NestPlan *Next = Plain.lookup(S);
      if (!Next && canRaise(*S, llvm::ArrayRef(Rest).take_front(Index)))
        continue;
      if (!Next || Loops.size() == MostFused ||
          (!Loops.empty() &&
           llvm::none_of(Loops, [&](const NestPlan *Each) { return meet(*Each, *Next); })))
        break;
      Loops.push_back(Next);
      Lengths.push_back(Index + 1);
    }
    for (; Loops.size() > 1; Loops.pop_back())
      if (const auto Run = llvm::ArrayRef(Rest).take_front(Lengths[Loops.size() - 1]);
          isWhole(Run) && tryRun(F, Block, First, Run, Loops))
        return;
  }

  bool tryRun(const Function &F, const Stmt &Block, size_t First, llvm::ArrayRef<const Stmt *> Run,
              llvm::ArrayRef<const NestPlan *> Loops) {
    std::vector<const Stmt *> Raised, Enclosed;
    for (const Stmt *S : Run)
      (S->IsLoop ? Enclosed : Raised).push_back(S);
    const Stmt &Once = encloseInLoop(Prog, F, Enclosed);
    std::vector Reordered = Raised;
    Reordered.push_back(&Once);
    Rearrangement Change(Prog, Block, First, Run.size(), Reordered);
    std::vector<std::pair<Span, const Stmt *>> Moved;
    for (const Stmt *S : Raised) {
      Moved.emplace_back(S->Where, &Once);
      Change.raise(*S, Once.Where.Begin);
    }

    std::unique_ptr<NestPlan> Fused = plan(F, Once, Loops);
    if (!Fused)
      return false;
    Change.keep();
    llvm::append_range(Plan.Raised, Moved);
    *llvm::find_if(Plan.Nests, [&](const auto &Nest) { return Nest.get() == Loops[0]; }) =
        std::move(Fused);
    llvm::erase_if(Plan.Nests, [&](const auto &Nest) {
      return llvm::is_contained(Loops.drop_front(), Nest.get());
    });
    for (const Stmt *S : Enclosed)
      Plain.erase(S);
    return true;
  }

  /// Whether the loops may ever be given one array under two names, which only each alone could
  /// take.
  bool mayOverlap(const NestPlan &Fused) const {
    return llvm::any_of(Fused.Deps.Arrays, [&](const ArrayUse &A) {
      return A.Writes && llvm::any_of(Fused.Deps.Arrays, [&](const ArrayUse &B) {
               return &A != &B && arePassedAlike(Prog, A.Array->Parent->Var, B.Array->Parent->Var);
             });
    });
  }

  std::unique_ptr<NestPlan> plan(const Function &F, const Stmt &Once,
                                 llvm::ArrayRef<const NestPlan *> Loops) const {
    const auto Fits = [&](const std::unique_ptr<NestPlan> &Nest) {
      return Nest && isPlain(*Nest) && Nest->main().Axes.size() == Loops[0]->main().Axes.size() &&
             llvm::all_of(Nest->main().Axes,
                          [&](const Axis &A) { return A.Loops.size() == Loops.size(); });
    };
    const auto Temporaries = [](const NestPlan &Nest) {
      return llvm::make_filter_range(
          Nest.Deps.Arrays, [&Nest](const ArrayUse &Use) { return isTemporary(Nest, Use); });
    };
    // Where the headers stay, the host runs the same text. But a thread that takes many iterations
    // would then finish one loop before it began the next.
    std::unique_ptr<NestPlan> Fused = planFused(Prog, F, Once, Options, /*Merges=*/false);
    if (!Fits(Fused) || mayOverlap(*Fused))
      return nullptr;
    if (Fused->main().Strided || !Temporaries(*Fused).empty()) {
      Fused = planFused(Prog, F, Once, Options, /*Merges=*/true);
      if (!Fits(Fused) || !llvm::all_of(Fused->main().Axes, std::mem_fn(&Axis::Hoisted)))
        return nullptr;
      for (const ArrayUse &Use : Temporaries(*Fused))
        Fused->Shared[Use.Array] = {.Is = Sharing::Scratch, .OnStack = true, .OneElement = true};
    }
    // A result that stays on the device keeps its name.
    for (const NestPlan *Each : Loops)
      for (const Result &Earlier : Each->Results) {
        if (Earlier.Pending.empty())
          continue;
        if (Each != Loops.back() || Fused->Results.size() != Each->Results.size() ||
            !Fused->Shared.empty())
          return nullptr;
        for (Result &R : Fused->Results)
          R.Pending = R.Target->Var == Earlier.Target->Var ? Earlier.Pending : R.Pending;
      }
    return Fused;
  }

  Program &Prog;
  const PortOptions &Options;
  PortPlan &Plan;
  llvm::DenseMap<const Stmt *, const NestPlan *> Plain;
};

} // namespace

void fuseNests(Program &Prog, const PortOptions &Options, PortPlan &Plan) {
  Fuser(Prog, Options, Plan).fuse();
}

} // namespace cuport
