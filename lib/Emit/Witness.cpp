#include "Emit/Witness.h"

#include "Emit/Operands.h"

#include "Verify/Description.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace cuport {
namespace {

ValueLayout layoutOf(const Type &T) {
  if (T.isNumber() && T.Size <= sizeof(uint64_t))
    return {T.Is == Type::Floating ? ValueLayout::Floating
            : T.Signed             ? ValueLayout::Signed
                                   : ValueLayout::Unsigned,
            T.Size};
  if (T.Is == Type::Complex)
    return {ValueLayout::Record,
            T.Size,
            {{ValueLayout::Floating, T.Size / 2, {}, ".real()"},
             {ValueLayout::Floating, T.Size / 2, {}, ".imag()", T.Size / 2}}};
  if (T.isInlineArray() && T.Element->Size != 0)
    return {ValueLayout::Array, T.Size, {layoutOf(*T.Element)}};
  ValueLayout Made{T.Is == Type::Record ? ValueLayout::Record : ValueLayout::Opaque, T.Size};
  // The offset of an inherited field is known only in the first base of a plain record.
  bool InFirstBase = T.Plain;
  uint64_t End = 0;
  for (const Field *F : T.Fields) {
    const bool IsOwn = !F->Parent || F->Parent->Bare == T.Bare;
    InFirstBase &= F->Offset >= End;
    if (!F->Ty || F->IsBitField || F->IsReference || F->Size != F->Ty->Size || F->Offset < End ||
        !(IsOwn || InFirstBase))
      continue;
    ValueLayout &Member = Made.Parts.emplace_back(layoutOf(*F->Ty));
    Member.Name = F->Name.empty() ? "" : "." + F->Name;
    Member.Offset = F->Offset;
    End = F->Offset + F->Size;
  }
  return Made;
}

std::vector<Operand> dataOf(const NestWriter &W) {
  std::vector<Operand> All = listOperands(W, /*Forwards=*/false);
  llvm::erase_if(All, [](const Operand &Each) { return !Each.Element; });
  const std::optional<Scan> &Found = W.Plan.main().Scans;
  if (Found && Found->Running)
    All.push_back({"cuport::reduce(" + Found->Running->Name + ")",
                   Found->Running->Ty,
                   {Found->Running->Name}});
  if (Found && Found->Appended)
    All.push_back({"cuport::grows(" + Found->Appended->spelling() + ")",
                   Found->Appended->Ty->Element,
                   {Found->Appended->spelling()},
                   /*IsIndexed=*/true});
  return All;
}

std::string describe(const NestWriter &W, llvm::ArrayRef<const NestPlan *> Instances) {
  NestDescription Nest{!W.Plan.searches()};
  for (const Operand &Each : dataOf(W))
    Nest.Arrays.push_back({Each.Path, Each.IsIndexed});
  for (const NestPlan *Instance : Instances)
    for (auto [Array, Each] :
         llvm::zip(Nest.Arrays, dataOf({W.Prog, W.Look, *Instance, W.Source, W.KeepFallback})))
      Array.Elements.push_back(layoutOf(*Each.Element));
  std::string Literal;
  llvm::raw_string_ostream(Literal).write_escaped(llvm::formatv("{0}", toJSON(Nest)).str());
  return '"' + Literal + '"';
}

} // namespace

std::string writeWitness(const NestWriter &W, llvm::ArrayRef<const NestPlan *> Instances) {
  Lines Arguments = {'"' + W.Plan.main().Name + '"', describe(W, Instances)};
  for (const Operand &Each : dataOf(W))
    Arguments.push_back(Each.Text);
  Lines Conditions = {"true"};
  if (const Cond Runs = prerequisitesOf(W.Plan); !Runs.isTrue())
    Conditions.push_back(FormulaWriter()(Runs));
  llvm::append_range(Conditions, writePointerTests(W.Plan));
  const std::string Name = W.fresh("cuport_witness");
  return "cuport::detail::witness " + Name + "; if ((" + llvm::join(Conditions, ") && (") +
         ")) { " + llvm::join(writeInspections(W), " ") + Name + ".watch(" +
         llvm::join(Arguments, ", ") + "); }";
}

} // namespace cuport
