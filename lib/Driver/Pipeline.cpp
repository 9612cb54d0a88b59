#include "Driver/Pipeline.h"

#include "Driver/RenderFiles.h"
#include "Driver/Tokens.h"
#include "Emit/Dumps.h"
#include "Emit/Instances.h"
#include "Emit/RenderPort.h"
#include "IR/Enclose.h"
#include "IR/Printer.h"
#include "Plan/Chains.h"
#include "Plan/ChooseNests.h"
#include "Plan/LookAhead.h"
#include "Plan/Pools.h"
#include "Plan/TimeLoops.h"
#include "Plan/Transfers.h"
#include "Plan/Verdicts.h"
#include "llvm/ADT/StringMap.h"

namespace cuport {
namespace {

/// The user's macros that stand in Text after `.` or `::`, each with that token.
std::set<std::pair<std::string, std::string>> macrosAsMembers(const Program &Prog,
                                                              const std::string &Text) {
  std::set<std::pair<std::string, std::string>> Found;
  llvm::StringRef Before;
  for (const RawToken &Token : tokenize(Text)) {
    if ((Before == "." || Before == "::") && Prog.Facts.UserMacros.contains(Token.Spelling))
      Found.emplace(Token.Spelling, Before);
    Before = Token.Spelling;
  }
  return Found;
}

/// A macro that would replace one of the runtime's names in Port; empty if there is none.
std::string findCapturingMacro(const Program &Prog, const std::string &Port) {
  const std::string &Written = Prog.Original ? Prog.Original->Text : Prog.Text;
  if (Prog.Facts.UserMacros.empty() || Port == Written)
    return "";
  if (Prog.Facts.UserMacros.contains("cuport"))
    return "cuport";
  const auto Own = macrosAsMembers(Prog, Written);
  for (const auto &Each : macrosAsMembers(Prog, Port))
    if (!Own.contains(Each))
      return Each.first;
  return "";
}

std::vector<PortedFile> portAsWritten(Program &Prog, const PortOptions &Options,
                                      llvm::raw_ostream &DumpStream) {
  Prog.Closed = !Options.HasOtherFiles && !(Prog.Parts && Prog.LacksBodies) &&
                llvm::any_of(Prog.Functions, [](const Function &F) { return F.IsMain; });
  findEscapes(Prog);
  findCalls(Prog);
  if (Options.Dump == Stage::IR)
    printProgram(Prog, DumpStream);

  StatementOrder AsWritten(Prog);
  PortPlan Plan = chooseNests(Prog, Options);
  dropDivergentNests(Prog, Plan, Options);
  planPools(Prog, Options, Plan);
  if (Options.Dump == Stage::Accesses)
    printAccesses(Prog, Plan, DumpStream);
  if (Options.Dump == Stage::Kernels)
    printKernels(Prog, Plan, DumpStream);

  // What host code must announce depends on all the arrays that any kernel of the file holds.
  planTransfers(Prog, Plan);
  widenRanges(Prog, Plan);
  if (Options.KeepFallback)
    findTimeLoops(Prog, Plan);
  if (Options.Dump == Stage::Transfers)
    printTransfers(Prog, Plan, DumpStream);

  Rendered Port = renderPort(Prog, Plan, Options);
  if (const std::string Macro = Prog.Facts.Unpinnable ? "" : findCapturingMacro(Prog, Port.Text);
      !Macro.empty()) {
    Prog.Facts.Unpinnable = {Diag::NameClash, {Macro}};
    AsWritten.restore();
    return portAsWritten(Prog, Options, llvm::nulls());
  }
  std::vector<PortedFile> Files =
      Prog.Parts ? renderFiles(Prog, Plan, Options, Port.Text)
                 : std::vector{PortedFile{Port.Text, !Plan.empty(), !Plan.empty() || Prog.IsCuda}};
  const bool Relocatable =
      Prog.LaunchesChildren || llvm::any_of(Plan.Nests, [&](const auto &Nest) {
        return Nest->launchesChildren() || llvm::any_of(Nest->Code.Callees, [&](const Function *F) {
                 return F->Body->Where.inFile() &&
                        !Prog.reaches(Nest->Source->Where.Begin, F->Body->Where.Begin);
               });
      });
  llvm::StringMap<PortedFile *> ByPath;
  for (const auto &[Index, File] : llvm::enumerate(Files)) {
    File.Relocatable = Relocatable;
    ByPath[Prog.Parts ? Prog.Parts->Files[Index].Path : Prog.Path] = &File;
  }
  for (LoopReport &Loop : reportLoops(Prog, Plan)) {
    if (Loop.HeadsNest)
      for (const std::string &Kernel : Loop.Kernels)
        Loop.Code += Port.Kernels[Kernel];
    ByPath.at(Loop.Where.File)->Loops.push_back(std::move(Loop));
  }
  for (ChainReport &Chain : reportChains(Prog, Plan))
    ByPath.at(Chain.Where.File)->Chains.push_back(std::move(Chain));
  for (const Note &Each : Prog.LaunchFaults)
    Files.front().Warnings.push_back({positionOf(Prog, Each.Offset), Each.Text});
  return Files;
}

} // namespace

std::vector<PortedFile> portText(Program &Prog, const PortOptions &Options,
                                 llvm::raw_ostream &DumpStream) {
  const auto Placed = [&](Program &Each) {
    return llvm::count_if(portAsWritten(Each, Options, llvm::nulls()).front().Loops,
                          [](const LoopReport &Loop) { return Loop.Place != Placement::Host; });
  };
  // Another file would still see the bits.
  const bool Retypes = Prog.InBytes && Placed(*Prog.InBytes) > Placed(Prog) && Prog.Closed;
  return portAsWritten(Retypes ? *Prog.InBytes : Prog, Options, DumpStream);
}

} // namespace cuport
