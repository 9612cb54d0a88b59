#include "Plan/Accessors.h"

#include "llvm/ADT/StringRef.h"

namespace cuport {

std::string accessorName(const Field &Member) {
  return llvm::StringRef(Member.Name).trim('_').str() + "_for_gpu";
}

bool canGainAccessor(const Program &Prog, const Field &Member) {
  return Member.Parent->BodyEnd != Nowhere &&
         !Prog.Facts.Identifiers.contains(accessorName(Member));
}

std::optional<Diagnostic> nameAccessors(const Program &Prog, NestPlan &Plan) {
  const Trace &Nest = *Plan.Nest;
  const Function &Top = Plan.In->outermost();
  const auto Hidden = [&](const Field &Member) {
    return Diagnostic{
        Diag::NotVisible, {Member.Name}, {{Plan.Source->Where.Begin, "it is used here"}}};
  };
  for (const Object &O : Nest.Objects) {
    const Field *Member = O.Selected;
    if (Member && Member->Parent->BodyEnd != Nowhere &&
        !Prog.reaches(Plan.Source->Where.Begin, Member->Parent->BodyEnd))
      return Hidden(*Member);
    const bool IsResult = llvm::any_of(Plan.Results, [&](const Result &R) {
      return R.Target->isWithin(O) && R.Holder->Source != &O && O.isWithin(*R.Holder->Source);
    });
    if (!Member || Member->IsPublic || O.Used.Accessible || Member->Parent->Bare == Top.Home ||
        (Top.Class && Top.Class->Bare == Member->Parent->Bare && (!IsResult || Plan.InClass)))
      continue;
    const Function *Getter = Member->Getter;
    if (Getter && !O.Parent->Ty->hides(*Member->Parent, Getter->Name) && !IsResult &&
        Plan.Code.Callees.contains(Getter) &&
        (Getter->ReturnsReference ||
         (O.Ty->isNumber() && !llvm::is_contained(Plan.Overlapping, &O)))) {
      O.Used.Accessor = Getter->Name;
      continue;
    }
    O.Used.Accessor = accessorName(*Member);
    Plan.Accessors.push_back({&O, IsResult});
    if (!canGainAccessor(Prog, *Member))
      return Hidden(*Member);
  }
  for (const ArrayUse &Use : Plan.Deps.Arrays)
    for (const Route &Each : Use.Routes)
      for (const Field *Member : llvm::concat<const Field *const>(Each.Fields, Each.Length)) {
        if (Member->IsPublic)
          continue;
        Plan.RouteAccessors[Member] = accessorName(*Member);
        if (!canGainAccessor(Prog, *Member))
          return Hidden(*Member);
      }
  return std::nullopt;
}

} // namespace cuport
