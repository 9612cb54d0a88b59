#include "Emit/Dumps.h"

#include "Emit/Formula.h"

namespace cuport {
namespace {

void printTitle(const Program &Prog, const NestPlan &Nest, llvm::raw_ostream &OS) {
  OS << "nest in " << Nest.In->Name << ", line " << Prog.lineOf(Nest.Source->Where.Begin) << '\n';
}

void printArray(const ArrayUse &Use, llvm::raw_ostream &OS) {
  const FormulaWriter Formula;
  OS << "  array " << Use.Array->spelling();
  if (Use.Range)
    OS << " from " << Formula(Use.Range->first) << " to " << Formula(Use.Range->second);
  OS << '\n';
  for (const auto &[Index, A] : llvm::enumerate(Use.Accesses)) {
    OS << (A->Writes ? "    write " : "    read ");
    for (const Poly &Subscript :
         Use.Shape ? Use.Shape->Subscripts[Index] : std::vector{A->Path[0].Index})
      OS << '[' << Formula(Subscript) << ']';
    for (const PathStep &Step : llvm::drop_begin(A->Path))
      OS << (Step.Selected ? "." + Step.Selected->Name : "[" + Formula(Step.Index) + "]");
    OS << '\n';
  }
}

void printKernel(const Kernel &K, llvm::raw_ostream &OS) {
  OS << "  kernel " << K.Name << '\n';
  for (const Axis &A : K.Axes)
    OS << "    " << A.loop().Counter->Name << " along " << "xyz"[A.Along]
       << (A.Hoisted ? ", hoisted\n" : "\n");
  if (K.Wave)
    OS << "    " << K.Wave->Inner.loop().Counter->Name << " in waves, skew " << K.Wave->Skew
       << '\n';
  if (K.Teams)
    OS << "    teams share " << llvm::count_if(K.Teams->Steps, std::mem_fn(&TeamStep::Shares))
       << " loops, and pause at " << K.Teams->Pauses
       << (K.Teams->Children ? " for children\n" : "\n");
  if (K.Tiles)
    OS << "    tiles step through " << K.Tiles->Steps->Counted->Counter->Name
       << (K.Tiles->InSlices ? " in slices" : "")
       << (K.Tiles->Library ? ", or a library does\n" : "\n");
  if (K.Tiles && !K.Tiles->OfRow.Loads.empty())
    OS << "    two loads in shared memory\n";
  if (K.BlockPerRow)
    OS << "    a block for each row\n";
}

} // namespace

void printAccesses(const Program &Prog, const PortPlan &Plan, llvm::raw_ostream &OS) {
  for (const auto &Nest : Plan.Nests) {
    printTitle(Prog, *Nest, OS);
    for (const ArrayUse &Use : Nest->Deps.Arrays)
      printArray(Use, OS);
    for (const Poly &Guard : Nest->Needed)
      OS << "  guard " << FormulaWriter()(atMost(0, Guard)) << '\n';
  }
}

void printKernels(const Program &Prog, const PortPlan &Plan, llvm::raw_ostream &OS) {
  for (const auto &Nest : Plan.Nests) {
    printTitle(Prog, *Nest, OS);
    for (const Kernel &K : Nest->Kernels)
      printKernel(K, OS);
    for (const Result &R : Nest->Results)
      OS << "    reduces " << R.Target->spelling() << '\n';
  }
}

void printTransfers(const Program &Prog, const PortPlan &Plan, llvm::raw_ostream &OS) {
  std::multimap<unsigned, std::string> Lines;
  for (const Transfer &Step : Plan.Transfers.Steps)
    Lines.emplace(Step.At->Where.Begin,
                  nameOf(Step.Is) + (Step.Place               ? " " + Prog.quote(Step.Place->Where)
                                     : Step.Arguments.empty() ? ""
                                                              : " " + Step.Arguments));
  for (const auto &Nest : Plan.Nests)
    Lines.emplace(Nest->Source->Where.Begin, "launch " + Nest->main().Name);
  for (const auto &[Offset, Text] : Lines)
    OS << "line " << Prog.lineOf(Offset) << ": " << Text << '\n';
}

} // namespace cuport
