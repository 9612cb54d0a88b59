#include "Emit/Includes.h"

namespace cuport {

std::set<std::string> runtimeHeaders(const Program &Prog, const PortPlan &Plan, unsigned File) {
  const auto IsHere = [&](unsigned Offset) {
    return Offset != Nowhere && Prog.fileAt(Offset) == File;
  };
  const auto IsAtomic = [](const auto &Each) {
    return Each.second.Is == Sharing::Atomic || Each.second.Is == Sharing::PerBlock;
  };
  const auto IsVector = [](const auto &Each) {
    return Each.second.Is == Sharing::Scratch && Each.first->Parent->Used.Mirrored;
  };
  std::set<std::string> Headers;
  for (const auto &Nest : Plan.Nests) {
    // A class declares the kernel's parameters too.
    const bool Holds = IsHere(Nest->Source->Where.Begin) ||
                       (Nest->InClass && IsHere(Nest->In->outermost().Class->BodyEnd));
    if (llvm::any_of(Nest->Code.Owners, [&](const Type *T) { return IsHere(T->BodyEnd); }))
      Headers.insert("own");
    if (!Holds && llvm::none_of(Nest->Code.Callees, [&](const Function *F) {
          return llvm::any_of(F->Declarations, IsHere);
        }))
      continue;
    Headers.insert(Nest->Code.Headers.begin(), Nest->Code.Headers.end());
    const bool Launches = IsHere(Nest->Source->Where.Begin);
    const std::pair<const char *, bool> Needs[] = {
        {"atomic", llvm::any_of(Nest->Shared, IsAtomic)},
        {"local", !Nest->Nest->LocalBlocks.empty() || llvm::any_of(Nest->Shared, IsVector)},
        {"reduce", Launches && Nest->reduces()},
        {"scan", Holds && Nest->main().Scans.has_value()},
        {"tile",
         Holds && llvm::any_of(Nest->Kernels, [](const Kernel &K) { return K.Tiles.has_value(); })},
        {"blas",
         Launches && llvm::any_of(Nest->Kernels,
                                  [](const Kernel &K) { return K.Tiles && K.Tiles->Library; })},
        {"search", Holds && Nest->searches()},
        {Nest->isTree() ? "tree" : "team",
         llvm::any_of(Nest->Kernels, [](const Kernel &K) { return K.Teams.has_value(); })}};
    for (const auto &[Name, Needed] : Needs)
      if (Needed)
        Headers.insert(Name);
  }
  if (llvm::any_of(Plan.Nests, [](const auto &Nest) { return Nest->Code.UsesComplex; }))
    Headers.insert("complex");
  if (llvm::any_of(Plan.Transfers.Untouched,
                   [&](const Variable *V) { return IsHere(V->DeclaredAt); }))
    Headers.insert("zeros");
  if (llvm::any_of(Plan.Transfers.Steps, [&](const Transfer &Step) {
        return Step.Is == Transfer::Message && IsHere(Step.Place->Where.Begin);
      }))
    Headers.insert("mpi");
  if (!Plan.Pools.empty())
    Headers.insert("stream_pool");
  // All others include the main header.
  if (llvm::all_of(Headers, [](const std::string &Name) {
        return Name == "complex" || Name == "math" || Name == "characters";
      }))
    Headers.insert("cuport");
  return Headers;
}

std::string includeLines(const std::set<std::string> &Headers) {
  std::string Text;
  for (const std::string &Name : Headers)
    Text += "#include <cuport/" + Name + ".h>\n";
  return Text;
}

} // namespace cuport
