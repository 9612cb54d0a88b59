#include "Plan/Trees.h"

#include "Plan/Forks.h"

namespace cuport {
namespace {

/// The elements from First up to End, or through it, or else End of them. A null stands for 0.
struct Window {
  const Variable *First, *End;
  enum Form { UpTo, Through, Counted } Is;
};

class TreeProver {
public:
  TreeProver(const Scheduler &S, NestPlan &Plan)
      : Isl(S.Isl), Nest(S.Nest), Plan(Plan), F(*Plan.In) {
    std::vector<const Variable *> Integers;
    llvm::copy_if(F.Parameters, std::back_inserter(Integers),
                  [](const Variable *V) { return V->Ty->Is == Type::Integer && !V->IsReference; });
    for (const Window::Form Is : {Window::UpTo, Window::Counted, Window::Through})
      for (const Variable *End : Integers) {
        for (const Variable *First : Integers)
          if (First != End)
            Windows.push_back({First, End, Is});
        if (Is != Window::Counted)
          Windows.push_back({nullptr, End, Is});
      }
  }

  bool prove() {
    Guards AtRoot, Wanted = Plan.Needed;
    for (ArrayUse &Use : Plan.Deps.Arrays) {
      if (Use.Linked || Use.Array->Ty->isRow())
        return false;
      if (!Use.Writes && !Use.needsRange())
        continue;
      const auto Found = llvm::find_if(Windows, [&](const Window &W) { return holds(W, Use); });
      if (!Use.Shape || Found == Windows.end())
        return false;
      const auto [First, End] = rangeOf(*Found, nullptr);
      Invariant = Invariant && atMost(First, End);
      AtRoot.push_back(End - First);
      llvm::append_range(Wanted, std::exchange(Use.Needed, {}));
      Use.Range = Use.needsRange() ? std::optional(std::pair(First, End)) : std::nullopt;
      Use.Reads = true;
      Use.Loose = false;
    }
    // Only the first call is guarded.
    for (const Poly &Guard : Wanted) {
      if (!Guard.involves([&](const Symbol &Each) { return changes(Each); }))
        AtRoot.push_back(Guard);
      else if (!Isl.implies(Invariant, atMost(0, Guard)))
        return false;
    }
    Plan.Needed = std::move(AtRoot);
    return llvm::all_of(Plan.Captures, [&](const Capture &C) { return isHandedOn(C); });
  }

private:
  bool passesOn(const Variable &V) const {
    const size_t Position = llvm::find(F.Parameters, &V) - F.Parameters.begin();
    return Position == F.Parameters.size() || llvm::all_of(Plan.Code.Forks, [&](const Expr *Call) {
             return cuport::passesOn((*Call)[Position], V);
           });
  }

  /// Whether Each may differ from one call to another.
  bool changes(const Symbol &Each) const {
    const Object *Root = Each.Source;
    while (Root && Root->Parent)
      Root = Root->Parent;
    return Each.Is == Symbol::Element ||
           (Each.Is == Symbol::Parameter && !Each.Known && (!Root || !passesOn(*Root->Var)));
  }

  /// Whether a child's kernel can take C as its parent's does, with no array that the root lacks.
  bool isHandedOn(const Capture &C) const {
    const Variable *V = C.Source->Var;
    if (!V || C.Is == Capture::Constant || C.Is == Capture::Value)
      return V != nullptr;
    return (C.Is == Capture::Array || C.Is == Capture::View) &&
           (passesOn(*V) || (C.Use && V->Ty->Is == Type::Pointer));
  }

  /// What V is in the call that Made makes, or with null, in this one.
  Number valueOf(const Variable *V, const Fork *Made) const {
    if (!V)
      return {};
    return Made ? Made->Arguments.lookup(V)
                : Number{Nest.Symbols.parameter(&Nest.whole(*V), "", V->Ty), {}};
  }

  std::pair<Poly, Poly> rangeOf(const Window &W, const Fork *Made, const Poly &Offset = 0) const {
    const Poly First = valueOf(W.First, Made).Value + Offset, End = valueOf(W.End, Made).Value;
    return {First,
            W.Is == Window::Counted ? First + End : End + Offset + (W.Is == Window::Through)};
  }

  bool holds(const Window &W, const ArrayUse &Use) const {
    const auto [First, End] = rangeOf(W, nullptr);
    const Cond Given = atMost(First, End);
    // Bounds the wrong way round would hold only of calls that do nothing.
    if (llvm::none_of(Use.Accesses,
                      [&](const Access *A) { return Isl.possible(Given && A->Under); }))
      return false;
    for (const Access *A : Use.Accesses)
      if (!Isl.implies(Given && A->Under,
                       atMost(First, A->Path[0].Index) && less(A->Path[0].Index, End)))
        return false;
    const Variable *Holder = Use.Array->Parent->Var;
    std::vector<std::pair<Poly, Poly>> Parts;
    for (const Fork &Made : Nest.Forks) {
      Number Offset;
      if (Holder && !passesOn(*Holder) && (Offset = valueOf(Holder, &Made)).Base != Use.Array)
        return false;
      const Cond Here = Given && Made.Under;
      for (const Number &Each : {Offset, valueOf(W.First, &Made), valueOf(W.End, &Made)})
        for (const Assumption &A : Each.Assumes)
          if (!Isl.implies(Here && A.Under, atMost(0, A.NonNegative)))
            return false;
      const auto [From, To] = rangeOf(W, &Made, Offset.Value);
      if (!Isl.implies(Here, atMost(First, From) && atMost(From, To) && atMost(To, End)))
        return false;
      for (const auto &[Other, Part] : llvm::zip(Nest.Forks, Parts))
        if (Use.Writes &&
            !Isl.implies(Here && Other.Under, atMost(Part.second, From) || atMost(To, Part.first)))
          return false;
      Parts.emplace_back(From, To);
    }
    return true;
  }

  Solver &Isl;
  Trace &Nest;
  NestPlan &Plan;
  const Function &F;
  /// The guesses, with the tighter first.
  std::vector<Window> Windows;
  /// What holds in every call.
  Cond Invariant;
};

} // namespace

bool proveTree(const Scheduler &S, NestPlan &Plan) {
  const std::vector<const Stmt *> Group = findForkGroup(Plan);
  const Type &Returned = *Plan.Code.Forks[0]->Ty;
  const auto InGroup = [&](const Access &A) {
    const unsigned At = (A.Through ? A.Through : A.Source)->Where.Begin;
    return Group.front()->Where.Begin <= At && At < Group.back()->Where.End;
  };
  return !Group.empty() && !Plan.InClass && Plan.Shared.empty() && Plan.Results.empty() &&
         S.Nest.Checks.empty() && !Plan.In->ReturnsReference &&
         (Returned.Is == Type::Void || (Returned.isNumber() && !Returned.IsEnum)) &&
         llvm::none_of(S.Nest.Accesses, InGroup) && TreeProver(S, Plan).prove();
}

bool planJoin(const Scheduler &S, const NestPlan &Plan, llvm::ArrayRef<PlacedStep> Steps,
              Team &Made) {
  const Stmt &Last = *findForkGroup(Plan).back();
  const bool IsVoid = Plan.Code.Forks[0]->Ty->Is == Type::Void;
  const bool Ends = Last.Is == Stmt::Return || (IsVoid && endsFunction(Plan.Source->body(), Last));
  Made.Joins = Ends ? nullptr : &Last;
  for (const PlacedStep &Each : Steps) {
    if (Each.Repeats && !Each.Step.Folds.empty())
      return false;
    Made.Folds += Each.Step.words();
  }
  if (Ends && IsVoid)
    return true;
  Cond Always;
  for (const Poly &Guard : Plan.Needed)
    Always = Always && atMost(0, Guard);
  return llvm::none_of(commonReads(S.Nest, Steps), [&](const Access *Read) {
    return Plan.use(*Read->Array)->Writes && llvm::any_of(S.Nest.Forks, [&](const Fork &Each) {
             return Read < S.Nest.Accesses.data() + Each.After &&
                    S.Isl.possible(Always && Read->Under && Each.Under);
           });
  });
}

} // namespace cuport
