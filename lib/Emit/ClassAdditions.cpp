#include "Emit/ClassAdditions.h"

#include "Emit/RenderPort.h"

#include "llvm/ADT/StringExtras.h"

namespace cuport {

bool ClassAdditions::isUsedInClass(const Field &Member, const std::string &Accessor) const {
  const unsigned End = Member.Parent->BodyEnd;
  return llvm::any_of(
             Plan.Nests,
             [&](const auto &Nest) { return Nest->In->outermost().Home == Member.Parent->Bare; }) ||
         llvm::any_of(Plan.Transfers.Steps, [&](const Transfer &Step) {
           return llvm::StringRef(Step.Arguments).contains(Accessor) && Step.At->Where.Begin < End;
         });
}

void ClassAdditions::addAccessor(const Field &Member, const std::string &Name, bool Mutable) {
  const bool Early = isUsedInClass(Member, Name);
  const auto Add = [&](const std::string &Returned, const std::string &Qualifier) {
    Members[Member.Parent->BodyEnd].insert(
        "__host__ __device__ " +
        (Early ? "auto " + Name + "()" + Qualifier + " -> decltype((this->" + Member.Name + "))"
               : Returned + Name + "()" + Qualifier) +
        " { return " + Member.Name + "; }\n");
  };
  Add("const auto& ", " const");
  if (Mutable)
    Add("auto& ", "");
}

void ClassAdditions::addAssignment(const Type &Class, llvm::ArrayRef<const Field *> OnHost) {
  const std::string Other = fresh(Prog, "other"), Same = fresh(Prog, "Same");
  std::string Text =
      "template <class " + Same + "> void assign_for_gpu(const " + Same + "& " + Other + ") {\n";
  for (const Field *Each : Class.Fields)
    Text += Look.Unit +
            (llvm::is_contained(OnHost, Each) ? "cuport::discard(" : "cuport::assigning(") +
            Each->Name + ") = " + Other + "." + Each->Name + ";\n";
  Members[Class.BodyEnd].insert(Text + "}\n");
}

void ClassAdditions::listMembers(const Type &Owner) {
  // In a template, a member that is plain here may hold vectors elsewhere.
  const bool IsTemplate = llvm::StringRef(Owner.Name).contains('<');
  Lines Names;
  for (const Field *Each : Owner.Fields)
    if (!Each->Ty->Plain || (IsTemplate && Each->hasAddress()))
      Names.push_back(Each->Name);
  Members[Owner.BodyEnd].insert(
      "__host__ __device__ auto members_for_gpu() { return cuport::members(" +
      llvm::join(Names, ", ") + "); }\n");
}

void ClassAdditions::listAllMembers(const Type &T) {
  if (T.Is != Type::Record || !T.OwnsVectors)
    return;
  listMembers(*T.Bare);
  for (const Field *Each : T.Fields)
    listAllMembers(*Each->Ty);
}

void ClassAdditions::addAccessors(const NestPlan &Nest) {
  for (const Type *Owner : Nest.Code.Owners)
    listMembers(*Owner);
  for (const auto &[Member, Mutable] : Nest.Accessors)
    addAccessor(*Member->Selected, Member->Used.Accessor, Mutable);
  for (const auto &[Member, Name] : Nest.RouteAccessors)
    addAccessor(*Member, Name, /*Mutable=*/false);
}

void ClassAdditions::write(Rewriter &Out) const {
  for (const auto &[End, Added] : Members) {
    const std::string Indent = Look.indentAt(End);
    std::string Text = "\n" + Indent + "public: // for the GPU" +
                       reindent("\n" + llvm::join(Added, ""), "", Indent + Look.Unit);
    const bool NeedsCuda = llvm::any_of(Added, [](llvm::StringRef Member) {
      return Member.contains("cuport::") ||
             (Member.contains("__device__") && !Member.contains("__host__"));
    });
    if (NeedsCuda && Prog.Parts && Prog.Parts->Files[Prog.fileAt(End)].IsHeader)
      Text = "\n" + OnlyAsCuda.str() + Text + "#endif\n";
    Out.insert(Look.startsLine(End) ? Prog.lineStart(End) : End, Text, Rewriter::Declaration);
  }
}

} // namespace cuport
