#include "Plan/Extents.h"

#include "IR/Walk.h"

namespace cuport {
namespace {

class SizeFinder {
public:
  SizeFinder(const Program &Prog, std::vector<Edit> &Edits) : Prog(Prog), Edits(Edits) {}

  /// The arguments of `cuport::sized` for a local pointer that is set once; empty if there are
  /// none.
  std::string ofLocal(const Variable &V) const {
    const Expr *Value = onlyValue(V);
    if (!Value)
      return "";
    bool Steady = Value->Where.Exact;
    forEachExpr(*Value, [&](const Expr &E) {
      Steady &= E.Is != Expr::Index && E.Is != Expr::Deref && E.Is != Expr::Call &&
                E.Is != Expr::Assign && E.Is != Expr::Opaque && E.Is != Expr::Size &&
                (!E.Named || E.Named->IsAllocation ||
                 (isUnique(*E.Named, *V.Owner) && E.Named->Escapes.empty() &&
                  E.Named->Ty->isNumber() && !E.Named->IsReference &&
                  (!E.Named->Assigned || isSetBefore(*E.Named, *V.Owner, Value->Where.Begin))));
    });
    return Steady && Value->Is == Expr::Allocate && !Value->Name.empty()
               ? V.Name + ", " + Value->Name
               : "";
  }

  /// Makes the callers of V's function say what they know of it. False if none knows anything.
  bool askCallers(const Variable &V) {
    if (V.Is != Variable::Parameter || V.Assigned || V.IsReference || !Asked.insert(&V))
      return false;
    const size_t Position = V.position();
    bool Known = false;
    for (const Expr &Call : llvm::make_pointee_range(V.Owner->Calls))
      if (Call[Position].Where.editable())
        Known |= announce(Call[Position]);
    return Known;
  }

private:
  bool isUnique(const Variable &V, const Function &F) const {
    return llvm::none_of(Prog.Variables, [&](const Variable &Other) {
      return &Other != &V && Other.Owner == &F && Other.Name == V.Name;
    });
  }

  /// Whether all assignments to the local V come before Offset, outside any loop.
  static bool isSetBefore(const Variable &V, const Function &F, unsigned Offset) {
    return V.Owner == &F && V.isAutomatic() && !F.Unstructured &&
           llvm::none_of(F.Body->Children, [&](const Stmt *S) {
             return S->Where.End > Offset && assignedVariables(*S).contains(&V);
           });
  }

  static const Expr *onlyValue(const Variable &V) {
    if (V.Is != Variable::Local || V.IsReference || !V.Escapes.empty() || !V.Declaration)
      return nullptr;
    std::vector<const Expr *> Values;
    if (V.Declaration->Value)
      Values.push_back(V.Declaration->Value);
    forEachExpr(*V.Owner->Body, [&](const Expr &E) {
      if (llvm::any_of(E.Operands,
                       [&](const Expr *Operand) {
                         return Operand->Is == Expr::Var && Operand->Named == &V;
                       }) &&
          E.Is != Expr::Load)
        Values.push_back(E.Is == Expr::Assign && E.Operator == Op::None ? &E[1] : &E);
    });
    return Values.size() == 1 ? Values[0] : nullptr;
  }

  bool announce(const Expr &Argument) {
    const Span &Where = Argument.Where;
    const Expr *Data = &Argument;
    if (Data->Is == Expr::Address && (*Data)[0].Is == Expr::Index &&
        withoutCasts((*Data)[0][1]).Is == Expr::Integer && withoutCasts((*Data)[0][1]).Value == 0)
      Data = &(*Data)[0][0];
    const Variable *V = loadedVariable(*Data);
    std::string Sized = V && V->Ty->From == Type::None ? ofLocal(*V) : "";
    if (Data->Is == Expr::Data && (*Data)[0].Where.editable() && (*Data)[0].Is != Expr::Deref &&
        (*Data)[0].Is != Expr::Temporary && isPure(*Data) && (*Data)[0].Is != Expr::Literal)
      Sized = Prog.text((*Data)[0].Where);
    if (Sized.empty())
      return V && askCallers(*V);
    Edits.push_back({Where.Begin, Where.End, "cuport::sized(" + Sized + ").data()"});
    return true;
  }

  const Program &Prog;
  std::vector<Edit> &Edits;
  VariableSet Asked;
};

class Inspector {
public:
  explicit Inspector(NestPlan &Plan) : Plan(Plan) {}

  /// Lists what P needs, each after what its own range needs. False if that goes in a circle.
  bool inspect(const Poly &P) {
    return !P.involves([&](const Symbol &S) { return S.Inspects && !inspect(S); });
  }

  bool inspect(const std::optional<std::pair<Poly, Poly>> &Range) {
    return !Range || (inspect(Range->first) && inspect(Range->second));
  }

private:
  bool inspect(const Symbol &S) {
    if (Plan.Inspected.contains(S.Inspects))
      return true;
    const ArrayUse &Use = *Plan.use(*S.Inspects);
    if (!Started.insert(S.Inspects) || !Use.isInspectable() || (Use.needsRange() && !Use.Range) ||
        !inspect(Use.Range) ||
        !llvm::all_of(Use.InnerRanges, [&](const auto &Range) { return inspect(Range); }))
      return false;
    Plan.Inspected[S.Inspects] = S.Alias;
    return true;
  }

  NestPlan &Plan;
  llvm::SetVector<const Object *> Started;
};

} // namespace

std::optional<Diagnostic> planExtents(const Program &Prog, NestPlan &Plan, bool FromCallers) {
  SizeFinder Sizes(Prog, Plan.HostEdits);
  Inspector Order(Plan);
  const auto FindSize = [&](const ArrayUse &Use) {
    const Variable *V = Use.Array->Parent->Var;
    if (!V || Use.Array->Ty->isRow() || V->Ty->From != Type::None ||
        Plan.Nest->Assigned.contains(V))
      return false;
    const std::string Local = Sizes.ofLocal(*V);
    if (!Local.empty())
      Plan.Sized.push_back(Local);
    return !Local.empty() || Sizes.askCallers(*V);
  };
  for (ArrayUse &Use : Plan.Deps.Arrays) {
    for (const Route &Each : Use.Routes)
      if (Each.Row->Is == Type::Pointer && Each.Length.empty() &&
          (!Each.Range || !Order.inspect(Each.Range)))
        return unknownExtent(Prog, Use);
    if ((Use.Loose || (FromCallers && Use.needsRange() && !Use.Range)) && FindSize(Use)) {
      Use.Range.reset();
      Use.OverwrittenIf.reset();
      continue;
    }
    if ((Use.needsRange() && !Use.Range) || Use.InnerRanges.size() != Use.levelsWithRanges() ||
        !Order.inspect(Use.Range) ||
        !llvm::all_of(Use.InnerRanges, [&](const auto &Range) { return Order.inspect(Range); }))
      return unknownExtent(Prog, Use);
  }
  for (const Poly &Guard : Plan.Needed)
    if (!Order.inspect(Guard))
      return Diagnostic{Diag::TooComplex, {"index arrays that lead to one another"}};
  return std::nullopt;
}

} // namespace cuport
