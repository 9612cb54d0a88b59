// Runs the statements that accumulate, append or may fail.

#include "Analysis/Executor.h"
#include "Analysis/Folds.h"

#include "IR/Walk.h"

#include "llvm/Support/SaveAndRestore.h"

namespace cuport {
namespace {

/// What a runtime's result can hold.
constexpr uint64_t MaxCompanionBytes = 32;

bool agree(const Update &A, const Update &B) {
  return A.Source == B.Source ||
         (A.Is == B.Is && A.Logical == B.Logical && !A.isChoice() && !B.isChoice() &&
          (A.Is != Update::Constant || A.Amount->Value == B.Amount->Value));
}

/// Whether A is B, or one is a member of the other.
bool overlap(const Object &A, const Object &B) {
  const auto Holds = [](const Object &Outer, const Object *Inner) {
    while (Inner != &Outer && Inner->Is == Object::Member)
      Inner = Inner->Parent;
    return Inner == &Outer;
  };
  return Holds(A, &B) || Holds(B, &A);
}

/// The parameter `p`, if E is the number `*p`.
const Variable *pointerTo(const Expr &E) {
  const Variable *V = E.Is == Expr::Deref && E.Ty->isNumber() ? loadedVariable(E[0]) : nullptr;
  return V && V->Is == Variable::Parameter && V->isUnaliased() && V->Ty->From == Type::None &&
                 E.Where.editable()
             ? V
             : nullptr;
}

/// Whether S names Pointer only as `*Pointer`, and in statements that may be updates.
bool onlyUpdatesThrough(const Stmt &S, const Variable &Pointer) {
  llvm::DenseSet<const Expr *> InUpdates;
  forEachStmt(S, [&](const Stmt &Inner) {
    if (!matchUpdates(Inner).empty())
      forEachExpr(Inner, [&](const Expr &E) {
        if (pointerTo(E) == &Pointer)
          InUpdates.insert(&E[0][0]);
      });
  });
  bool Only = true;
  forEachExpr(S, [&](const Expr &E) { Only &= E.Named != &Pointer || InUpdates.contains(&E); });
  return Only;
}

} // namespace

Place Executor::peek(const Expr &E) {
  if (const Variable *V = rootVariable(E); V && Now.Cells.contains(V) && !Bindings.contains(V))
    return {};
  const llvm::SaveAndRestore Quiet(Recording, false);
  const llvm::SaveAndRestore Unchanged(Now);
  return place(E);
}

void Executor::distrust(const Object &O, Diagnostic Why, const Span &Where) {
  const Object *Root = &O;
  while (Root->Is == Object::Member && !Root->Selected->IsReference)
    Root = Root->Parent;
  if (Root->Var && Assignable.contains(Root->Var))
    Learnt.Ordinary.insert(Root->Var);
  else
    fail(std::move(Why), Where);
}

void Executor::noteAccumulation(const Update &U) {
  Result.Accumulations.push_back((Calls.empty() ? U.Source->Where : Calls.front()->Where).Begin);
}

void Executor::accumulate(const Expr &Target, const Update &U) {
  const Object &O = *place(Target).Outer;
  if (!Recording)
    return;
  CurrentNode->HasEffect = true;
  noteAccumulation(U);
  std::vector<const Update *> &All = Result.Reductions[&O];
  if (!All.empty() && !agree(*All[0], U))
    distrust(O, {Diag::CarriedScalar, {O.spelling()}}, Target.Where);
  All.push_back(&U);
  if (!U.Logical)
    return;
  // The guard reads the host's value, which is current only if no kernel can reach it.
  const Variable *Root = rootVariable(Target);
  if (!Root || !Root->isAutomatic() || Root->IsReference || !Root->Escapes.empty() || !inOwnText())
    return distrust(O, {Diag::CarriedScalar, {O.spelling()}}, Target.Where);
  const Poly Start = Symbols.parameter(&O, "", O.Ty);
  append(Result.Assumes, {{Start, {}}, {1 - Start, {}}});
}

/// Whether each thread can make its own choice, and the choices can be compared afterwards.
bool Executor::canChoose(const Update &U) {
  bool Can = Calls.empty() && U.Source->body().Where.editable() && (!U.Key || U.Key->Where.Exact);
  for (const Expr *Assignment : U.Companions) {
    const Type &T = *(*Assignment)[0].Ty;
    Can &= hasAddress((*Assignment)[0]) && peek((*Assignment)[0]).isOuterScalar() && T.Plain &&
           T.Size <= MaxCompanionBytes;
  }
  // The key of the best so far must be the one that it had when it won.
  if (U.Incumbent)
    forEachExpr(*U.Incumbent,
                [&](const Expr &E) { Can &= E.Is != Expr::Var || !Now.Cells.contains(E.Named); });
  return Can;
}

/// `p->sum += x` adds to a scalar, not to an array; `s.counts[k]++` to an array, not to a scalar.
void Executor::reshape(const Place &Target, const Expr &E) {
  const Expr *Base = &E;
  while (Base->Is == Expr::Member)
    Base = &(*Base)[0];
  if (Target.Is == Place::Element && Base != &E && Base->Is == Expr::Deref &&
      (*Base)[0].Is == Expr::Load && inOwnText()) {
    const Place Pointer = peek((*Base)[0][0]);
    if (Pointer.isOuterScalar() && Learnt.Reshaped.insert(Pointer.Outer))
      Pointer.Outer->PointsAtOne = true;
  } else if (Target.Is == Place::Invariant && !Target.Path.empty() &&
             Target.Outer->unit().Ty->Plain && Learnt.Reshaped.insert(&Target.Outer->unit())) {
    Target.Outer->unit().InPlace = true;
  }
}

/// No array can take a flag or a choice, so `*found = true` and `*where = i` set scalars.
void Executor::reshapeResults(const Update &U) {
  std::vector<const Expr *> Places;
  if (U.Target && (U.isChoice() || U.Is == Update::Constant || U.Logical))
    Places.push_back(U.Target);
  for (const Expr *Assignment : U.Companions)
    Places.push_back(&(*Assignment)[0]);
  for (const Expr *E : Places) {
    const Variable *V = Calls.empty() && !Nest.isImplied() ? pointerTo(*E) : nullptr;
    const Object *Pointer = V ? &Result.whole(*V) : nullptr;
    if (Pointer && !Pointer->PointsAtOne && onlyUpdatesThrough(Nest, *V) &&
        Learnt.Reshaped.insert(Pointer))
      Pointer->PointsAtOne = true;
  }
}

void Executor::evaluateUnread(const Expr &E, const Object &Folded) {
  llvm::SetVector<const Object *> Read;
  for (const Object &O : Result.Objects)
    if (O.Used.Loaded)
      Read.insert(&O);
  evaluate(E);
  for (const Object &O : Result.Objects)
    O.Used.Loaded &= !O.isWithin(Folded) || Read.contains(&O);
}

bool Executor::executeUpdate(const Stmt &S) {
  for (Update &Reading : matchUpdates(S)) {
    const Place Target = Reading.Target ? peek(*Reading.Target) : Place();
    if (Reading.Target)
      reshape(Target, *Reading.Target);
    reshapeResults(Reading);
    const bool InArray = Target.Is == Place::Element && !Reading.isChoice() &&
                         Reading.Is != Update::Constant && !Reading.Logical;
    if (!InArray && ((Reading.Target && !Target.isOuterScalar()) ||
                     (Reading.isChoice() && !canChoose(Reading))))
      continue;
    if (Reading.Target && !hasAddress(*Reading.Target))
      continue;
    const Update &U = Result.Updates.emplace_back(std::move(Reading));
    const bool Certain = S.Is == Stmt::Evaluate;
    const auto Inputs = [&] {
      for (const Expr *Input : U.Inputs)
        evaluate(*Input);
      return Value();
    };
    const bool AllEvaluated = Certain ? U.Is != Update::And && U.Is != Update::Or
                                      : U.Inputs[0] == S.Value || S.Value->Operator != Op::And;
    if (AllEvaluated)
      Inputs();
    else
      branch(Cond::unknown(), Inputs, [] { return Value(); });
    if (U.Incumbent) {
      evaluateUnread(*U.Incumbent, *peek((*U.Companions[0])[0]).Outer);
    }
    // Each place where the text names the target may need rewriting.
    if (U.Target)
      forEachExpr(S, [&](const Expr &E) {
        if (&E != U.Target && U.Assignment->Operator == Op::None && sameExpr(E, *U.Target))
          place(E);
      });
    if (InArray)
      record(place(*U.Target), *U.Target, /*Writes=*/true, &U);
    else if (U.Target)
      accumulate(*U.Target, U);
    const auto Companions = [&] {
      for (const Expr *Assignment : U.Companions) {
        evaluate((*Assignment)[1]);
        accumulate((*Assignment)[0], U);
      }
      return Value();
    };
    if (U.isChoice())
      branch(Cond::unknown(), Companions, [] { return Value(); });
    return true;
  }
  return false;
}

/// `total = total + p`, where each field of the record is a reduction.
bool Executor::executeFieldFolds(const Stmt &S) {
  if (S.Is != Stmt::Evaluate || S.Value->Is != Expr::Assign || S.Value->Operator != Op::None)
    return false;
  const Expr &Whole = (*S.Value)[0];
  const Variable *Root = rootVariable(Whole);
  const Place Target =
      Root && Root->isAutomatic() && Whole.Ty->Is == Type::Record && Whole.Ty->Plain ? peek(Whole)
                                                                                     : Place();
  std::vector<Update> Parts =
      Target.isOuterScalar() ? matchFieldFolds(S, Result.Touched) : std::vector<Update>();
  if (Parts.empty() ||
      llvm::any_of(Parts, [](const Update &Part) { return !hasAddress(*Part.Target); }))
    return false;

  // The old value is only folded, which does not count as a read.
  evaluateUnread((*S.Value)[1], *Target.Outer);
  for (Update &Part : Parts) {
    const Update &U = Result.Updates.emplace_back(std::move(Part));
    accumulate(*U.Target, U);
  }
  return true;
}

void Executor::checkAccumulators() {
  for (const auto &[Target, Updates] : Result.Reductions)
    for (const Object &Other : Result.Objects)
      if (overlap(Other, *Target) &&
          (Other.Used.Loaded || (&Other != Target && Result.Reductions.contains(&Other))))
        distrust(*Target, {Diag::CarriedScalar, {Target->spelling()}}, Updates[0]->Source->Where);
}

void Executor::check(const Cond &Holds, const Stmt *Branch, const Expr *Source) {
  if (!Recording || (!Now.Reachable && !Branch))
    return;
  Check &C =
      Result.Checks.emplace_back(Check{.Branch = Branch, .Source = Source, .At = CurrentNode});
  const Cond Under = path();
  C.Guardable = !Under.isOpaque() && !Holds.isOpaque();
  for (const Cond &Part :
       Holds.Is == Cond::And ? llvm::ArrayRef(Holds.Parts) : llvm::ArrayRef(Holds)) {
    C.Guardable &= Part.Is == Cond::NonNegative || Part.Is == Cond::Zero;
    C.Assumes.push_back({Part.Value, Under});
    if (Part.Is == Cond::Zero)
      C.Assumes.push_back({0 - Part.Value, Under});
  }
}

void Executor::executeFailure(const Stmt &S) {
  const Cond Taken = Now.Path.back();
  // A message for every thousandth iteration is no sign of a fault.
  if (S.Warns && !Taken.isOpaque() &&
      Taken.involves([](const Symbol &Each) { return Each.Varies; }))
    fail({Diag::OpaqueCall, {S.Value->Name, "print outside the loop"}}, S.Where);
  Now.Path.pop_back();
  check(!Taken, &S, nullptr);
  Now.Path.push_back(Taken);
  Now.Reachable = false;
}

void Executor::executeAppend(const Stmt &S) {
  const Expr &E = *S.Value;
  if (!peek(E[0]).isOuterScalar())
    return executeResize(E);
  const Place Vector = place(E[0]);
  for (const Expr *Operand : llvm::drop_begin(E.Operands))
    evaluate(*Operand);
  if (!Calls.empty() || !Vector.isOuterScalar() || !E[0].Ty->Element->Plain || !S.Where.editable())
    return fail(
        {Diag::Unsupported,
         {"this push_back, which is not to a vector of plain values that the loop itself names,"}},
        E.Where);
  if (!Recording)
    return;
  CurrentNode->HasEffect = true;
  Result.Appends.push_back({Vector.Outer, &S, CurrentLoop});
}

/// memset and memcpy touch each element in turn, like a loop that nothing else sees.
void Executor::executeFill(const Expr &E) {
  const Value To = evaluate(E[0]), From = evaluate(E[1]);
  const Number Bytes = subscript(E[2]);
  for (const size_t Side : {1, 0}) {
    if (Side == 1 && E.Name == "memset")
      continue;
    const Type *Element = E[Side].Ty->Is == Type::Pointer ? E[Side].Ty->Element : nullptr;
    if (!Element || !Element->Plain)
      return fail({Diag::Unsupported, {"this call of " + E.Name}}, E.Where);
    const Place Start = (Side == 0 ? To : From).Target;
    const auto Size = static_cast<int64_t>(Element->Size);
    // An element that is set in part keeps some of its value.
    const auto [Count, Rest] = Bytes.Value.divide(Size);
    const bool Whole = Rest == 0 && !Count.isOpaque();
    const Poly Position = Whole ? Symbols.counter("", nullptr) : Symbols.unknown(0);
    Now.Path.push_back(Whole ? atMost(0, Position) && less(Position, Count)
                             : less(Position, Symbols.quotient(Bytes.Value + Size - 1, Size)) &&
                                   Cond::unknown());
    const bool One = Bytes.Value.constant().value_or(Size + 1) <= Size;
    const Place Each = One ? Start : shifted(Start, {Position, Bytes.Assumes});
    Expr Touched = E[Side];
    Touched.Ty = Element;
    const Expr &Source = Result.Touched.emplace_back(std::move(Touched));
    if (Side == 0)
      store(Each, {}, Source);
    else
      load(Each, Source);
    Now.Path.pop_back();
  }
}

} // namespace cuport
