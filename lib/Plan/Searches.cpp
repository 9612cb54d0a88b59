#include "Plan/Searches.h"

#include "IR/Walk.h"

namespace cuport {
namespace {

/// Whether A keeps within the rows and arrays inside its element, whatever the data.
bool staysInside(const Access &A, const Scheduler &S) {
  for (const auto &[Position, Step] : llvm::drop_begin(llvm::enumerate(A.Path))) {
    if (!Step.Row && !Step.Index.isOpaque())
      continue;
    if (!Step.Count && (!Step.Row || Step.Row->Is != Type::Container))
      return false;
    const Poly Size = Step.Row
                          ? S.Nest.rowSize(*A.Array, llvm::ArrayRef(A.Path).take_front(Position))
                          : Poly(int64_t(Step.Count));
    if (!S.Isl.implies(A.Under, atMost(0, Step.Index) && less(Step.Index, Size)))
      return false;
  }
  return true;
}

/// Whether Loop runs while a variable is not 0, and takes a bit or a digit off it each time.
bool wearsDown(const Stmt &Loop) {
  const Expr *Test = Loop.Value ? &withoutCasts(*Loop.Value) : nullptr;
  const auto Known = [](const Expr &E) {
    return withoutCasts(E).Is == Expr::Integer ? withoutCasts(E).Value : -1;
  };
  const bool Compares = Test && Test->Is == Expr::Binary &&
                        llvm::is_contained({Op::Greater, Op::NotEqual}, Test->Operator) &&
                        Known((*Test)[1]) == 0;
  const Variable *V = Test ? loadedVariable(withoutCasts(Compares ? (*Test)[0] : *Test)) : nullptr;
  if (!V || V->Ty->Is != Type::Integer || !V->isUnaliased() ||
      findJump(Loop.body(), Stmt::Continue))
    return false;
  const auto Shrinks = [&](const Expr &E) {
    if (E.Is != Expr::Assign || E[0].Named != V || E.Operands.size() != 2)
      return false;
    const Expr &By = withoutCasts(E[1]);
    return (E.Operator == Op::Divide && Known(By) > 1) ||
           (E.Operator == Op::ShiftRight && Known(By) > 0 &&
            (!V->Ty->Signed || Test->Operator == Op::Greater)) ||
           (E.Operator == Op::BitAnd && By.Is == Expr::Binary && By.Operator == Op::Subtract &&
            loadedVariable(withoutCasts(By[0])) == V && Known(By[1]) == 1);
  };
  unsigned Changes = Loop.Step && assignedVariables(*Loop.Step).contains(V),
           Steps = Loop.Step && Shrinks(*Loop.Step);
  for (const Stmt *S : statementsOf(Loop.body())) {
    Changes += assignedVariables(*S).contains(V);
    Steps += S->Is == Stmt::Evaluate && Shrinks(*S->Value);
  }
  return Steps != 0 && Steps == Changes;
}

/// Data past the exit could keep some loops going for ever.
bool mustEnd(const Loop &L, const Trace &Nest) {
  return L.Regular || wearsDown(*L.Source) ||
         (L.Header && !L.Stride && !L.distance().involves([&](const Symbol &S) {
           return S.Is == Symbol::Unknown &&
                  llvm::none_of(Nest.RowSizes,
                                [&](const LoadedValue &Each) { return Each.Value == &S; });
         }));
}

/// Threads also run iterations that the original never reaches, which must be harmless.
bool guardOverrun(const Scheduler &S, NestPlan &Plan) {
  for (const Access &A : S.Nest.Accesses) {
    const Object &Holder = *A.Array->Parent;
    if ((A.Path[0].Index.isOpaque() && Holder.Ty->Is == Type::Pointer) ||
        (A.OfTable && (A.Source->Ty->Is != Type::Container || A.Source->Ty->From == Type::StdSpan ||
                       Holder.Ty->Is == Type::Pointer)) ||
        !staysInside(A, S))
      return false;
    if (Holder.Ty->Is == Type::Pointer || Holder.InPlace)
      continue;
    // A string's terminator can be read.
    const Poly Size = Holder.Ty->Count
                          ? Poly(int64_t(Holder.Ty->Count))
                          : Poly(S.Nest.Symbols.parameter(&Holder, ".size()", nullptr)) +
                                (Holder.Ty->From == Type::String ? 1 : 0);
    if (!S.Layouts.guarantee({{A.Path[0].Index, {}}, {Size - 1 - A.Path[0].Index, {}}}, A.Under,
                             Plan.Needed))
      return false;
  }

  return S.Nest.Accesses.empty() ||
         llvm::all_of(S.Nest.Loops, [&](const Loop &L) { return mustEnd(L, S.Nest); });
}

/// Whether the host's loop can start at any iteration.
bool canResume(const Loop &Root) {
  const Stmt &Source = *Root.Source;
  const LoopHeader &Header = *Root.Header;
  if (Source.OverIota)
    return false;
  if (Source.Range)
    return Root.HeaderVariables.empty() && Source.Range->Ty->From == Type::Vector &&
           Source.Range->Where.editable();
  return !Root.Stride &&
         llvm::all_of(llvm::make_first_range(Root.ClosedForms),
                      [&](const Variable *V) { return V == Header.Counter; }) &&
         (Header.First ? Header.First->Where.editable() : !Source.Init);
}

} // namespace

std::optional<Diagnostic> planSearch(const Scheduler &S, NestPlan &Plan) {
  const Node &Root = S.Nest.root();
  const Stmt &Jump = *statementsOf(*Plan.Code.Exits[0]).back();
  const Axis Only{.Loops = {&Root}, .Distance = Root.Counted->distance()};
  if (llvm::any_of(S.Nest.Nodes, [](const Node &N) { return N.HasEffect; }) ||
      !S.Nest.Prerequisites.empty() || S.Legal.checkScalars(Only, allNodes(S.Nest)) ||
      !canResume(*Root.Counted) || !guardOverrun(S, Plan))
    return Diagnostic{Diag::EarlyExit,
                      {Jump.Is == Stmt::Break ? "break" : "return"},
                      {{Jump.Where.Begin, "it is here"}}};
  Plan.Kernels = {{.Nodes = allNodes(S.Nest), .Axes = {Only}, .Strided = true}};
  Plan.KeepsOriginal = true;
  estimateWork(S, Plan.Kernels[0]);
  return std::nullopt;
}

} // namespace cuport
