#include "Plan/Lifetimes.h"

#include "IR/Walk.h"
#include "Plan/Accessors.h"
#include "Plan/Captures.h"
#include "llvm/ADT/StringRef.h"

namespace cuport {
namespace {

/// The flat vector of which Place is an element, or part of one.
const Expr *vectorOf(const Expr &Place) {
  if (Place.Is == Expr::Member && !Place.Selected->IsReference)
    return vectorOf(Place[0]);
  if (Place.Is != Expr::Index || Place[0].Is != Expr::Data)
    return nullptr;
  const Expr &Array = Place[0][0];
  return Array.Ty->isInlineArray() ? vectorOf(Array) : Array.Ty->isFlatVector() ? &Array : nullptr;
}

} // namespace

llvm::SetVector<const Variable *> findTracked(const Program &Prog, const PortPlan &Plan) {
  const NestIndex Nests(Plan);
  const auto IsPlain = [](const Variable &V) {
    return V.Is == Variable::Local && V.Ty->Plain &&
           (V.Ty->isNumber() ? !V.Escapes.empty() : V.Ty->isInlineArray()) &&
           !V.Owner->outermost().IsInstantiation;
  };
  const auto CanTrack = [&](const Variable *V) {
    // A call that is put back takes with it whatever was written into it.
    return V && V->isAutomatic() && !V->IsReference && (V->Ty->holdsFlatVectors() || IsPlain(*V)) &&
           !V->Name.empty() && V->Name[0] != '[' &&
           llvm::none_of(Prog.Respellings,
                         [&](const Respelling &Call) {
                           return Prog.Original && Call.Where.contains(V->DeclaredAt) &&
                                  !Plan.keeps(Call);
                         }) &&
           llvm::all_of(returnsOf(*V), [&](const Stmt *S) {
             return S->Value->isMoved() && S->Where.editable() &&
                    Nests.around(S->Where.Begin).empty();
           });
  };
  llvm::SetVector<const Variable *> Tracked;
  for (const Function &F : Prog.Functions) {
    if (!F.Body || F.Unstructured)
      continue;
    Tracked.insert_range(llvm::make_filter_range(F.Parameters, CanTrack));
    forEachStmt(*F.Body, [&](const Stmt &S) {
      if (S.Is != Stmt::Block ||
          llvm::any_of(S.Children, [](const Stmt *Each) { return Each->Is == Stmt::Case; }))
        return;
      for (const Stmt *Child : S.Children)
        if (Child->Where.editable() && (Child->Is == Stmt::Declare || Child->Is == Stmt::Group))
          forEachStmt(*Child, [&](const Stmt &Part) {
            if (CanTrack(Part.Declared))
              Tracked.insert(Part.Declared);
          });
    });
  }
  return Tracked;
}

bool isLeftUntouched(const Program &Prog, const NestIndex &Nests, const FunctionSet &Launchers,
                     const Variable &V) {
  const Expr *Made = V.Declaration ? V.Declaration->Value : nullptr;
  const Type &Element = *V.Ty->Element;
  if (!Made || Made->Is != Expr::Allocate || Made->Operands.empty() || Made->Operands.size() > 2 ||
      !(*Made)[0].Ty->isIntegral() || withoutCasts((*Made)[0]).Is == Expr::Integer ||
      !Element.isNumber() || Element.Is == Type::Bool || Element.IsEnum ||
      V.Owner->outermost().IsInstantiation || !Launchers.contains(V.Owner) ||
      llvm::any_of(Made->Operands,
                   [](const Expr *E) { return !E->Where.editable() || !isPure(*E); }) ||
      !llvm::StringRef(Prog.text(V.DeclaredAt, (*Made)[0].Where.Begin)).rtrim().ends_with("("))
    return false;
  if (Made->Operands.size() == 2 &&
      llvm::StringRef(Prog.text((*Made)[1].Where)).rtrim("fFuUlL").find_first_not_of("0.") !=
          llvm::StringRef::npos)
    return false;
  const auto InNest = [&](unsigned Offset) { return !Nests.around(Offset).empty(); };
  // The device has seldom started by the time that `main` makes its vectors.
  bool OnDevice = false, OnHost = V.Owner->IsMain || InNest(V.DeclaredAt);
  forEachExpr(*V.Owner->Body, [&](const Expr &E) {
    if (InNest(E.Where.Begin))
      OnDevice |= E.Named == &V;
    else if (E.Is == Expr::Call || E.Is == Expr::Index)
      (Launchers.contains(E.Callee) ? OnDevice : OnHost) |= mentions(E, V);
  });
  return OnDevice && !OnHost;
}

std::vector<const Stmt *> returnsOf(const Variable &V) {
  std::vector<const Stmt *> Found;
  if (V.Is == Variable::Local && V.Owner && V.Owner->Body && !V.Ty->isNumber())
    forEachStmt(*V.Owner->Body, [&](const Stmt &S) {
      if (S.Is == Stmt::Return && S.Value && S.Value->Ty->Bare == V.Ty->Bare &&
          llvm::any_of(S.Value->Operands, [&](const Expr *E) { return E->Named == &V; }))
        Found.push_back(&S);
    });
  return Found;
}

std::vector<std::string> vectorsIn(const Program &Prog, const Variable &V,
                                   const ElementTypes &Arrays, TransferPlan &Out) {
  // The instantiations of a template must agree.
  const auto IsWanted = [&](const Type &T) {
    return T.isFlatVector() && (V.Owner->outermost().IsInstantiation || Arrays.mayHold(*T.Element));
  };
  if (V.Ty->Plain ? Arrays.mayHold(V) : IsWanted(*V.Ty))
    return {V.Name};
  std::vector<std::string> Members;
  std::vector<const Field *> Way;
  const auto Collect = [&](const Type &Holder, const std::string &Name, const auto &Next) -> void {
    for (const Field *Each : Holder.Fields) {
      if (Each->IsReference ||
          (!Each->IsPublic && (Each->Parent->BodyEnd == Nowhere ||
                               Prog.Facts.Identifiers.contains(accessorName(*Each)))))
        continue;
      const std::string Member =
          Name + "." + (Each->IsPublic ? Each->Name : accessorName(*Each) + "()");
      Way.push_back(Each);
      if (IsWanted(*Each->Ty)) {
        Members.push_back(Member);
        for (const Field *Step : Way)
          if (!Step->IsPublic)
            Out.Accessors[Step] = accessorName(*Step);
      } else if (Each->Ty->Is == Type::Record && Each->Ty->HasDestructor) {
        Next(*Each->Ty, Member, Next);
      }
      Way.pop_back();
    }
  };
  if (V.Ty->endsQuietly())
    Collect(*V.Ty, V.Name, Collect);
  return Members;
}

std::optional<std::vector<const Expr *>> vectorsAround(llvm::ArrayRef<const Expr *> Places,
                                                       const Stmt &S) {
  // A swap, here or in a callee, would give a vector other elements.
  bool Swaps = false;
  forEachExpr(S, [&](const Expr &E) {
    Swaps |= (E.Is == Expr::Swap && !E[0].Ty->Plain) || (E.Is == Expr::Call && E.Callee->Changes);
  });
  std::vector<const Expr *> Vectors;
  for (const Expr *Place : Places) {
    const Expr *Vector = vectorOf(*Place);
    const Variable *Root = Vector ? rootVariable(*Vector) : nullptr;
    if (Swaps || !Root || S.Where.contains(Root->DeclaredAt) || !Vector->Where.Exact)
      return std::nullopt;
    if (llvm::none_of(Vectors, [&](const Expr *Known) { return sameExpr(*Known, *Vector); }))
      Vectors.push_back(Vector);
  }
  return Vectors;
}

} // namespace cuport
