#include "Emit/Instances.h"

#include "Emit/Writer.h"
#include "IR/Generalize.h"
#include "IR/Walk.h"

namespace cuport {
namespace {

/// The number of functions that have a loop at Offset.
size_t countInstances(const Program &Prog, unsigned Offset) {
  return llvm::count_if(Prog.Functions, [&](const Function &F) {
    return F.Body && F.Body->Where.contains(Offset) &&
           holds(*F.Body, [&](const Stmt &S) { return S.IsLoop && S.Where.Begin == Offset; });
  });
}

/// Keeps tiles, their slices, and calls of a library, only where all the instantiations have them.
void reconcileTiles(llvm::ArrayRef<NestPlan *> Instances) {
  for (const NestPlan *Nest : Instances)
    for (NestPlan *Other : Instances)
      for (auto [Model, K] : llvm::zip(Nest->Kernels, Other->Kernels))
        if (!Model.Tiles) {
          K.Tiles.reset();
        } else if (K.Tiles) {
          K.Tiles->InSlices &= Model.Tiles->InSlices;
          if (!Model.Tiles->Library)
            K.Tiles->Library.reset();
        }
}

/// Where the instantiations differ only in how careful they are, all become as careful as any.
void reconcile(llvm::ArrayRef<NestPlan *> Instances) {
  std::set<std::string> Overlapping;
  std::set<std::string> Mutable;
  for (const NestPlan *Nest : Instances) {
    for (const Capture &C : Nest->Captures) {
      if (C.Is == Capture::Value &&
          llvm::any_of(Nest->Overlapping, [&](const Object *O) { return O->isWithin(*C.Source); }))
        Overlapping.insert(C.Name);
      if (C.Mutable && (C.Is == Capture::Array || C.Is == Capture::View))
        Mutable.insert(C.Name);
    }
  }
  for (NestPlan *Nest : Instances) {
    Nest->KeepsOriginal =
        llvm::any_of(Instances, [](const NestPlan *Each) { return Each->KeepsOriginal; });
    for (Capture &C : Nest->Captures) {
      C.Mutable |= Mutable.contains(C.Name);
      if (!Overlapping.contains(C.Name) || !Nest->Results.empty())
        continue;
      llvm::erase_if(Nest->Overlapping, [&](const Object *O) { return O->isWithin(*C.Source); });
      Nest->Overlapping.push_back(C.Source);
    }
    // An estimate need not be exact.
    for (auto [K, Model] : llvm::zip(Nest->Kernels, Instances[0]->Kernels)) {
      K.PerThread = Model.PerThread;
      K.InPatches = Model.InPatches;
      if (K.Teams && Model.Teams) {
        K.Teams->AlongRows = Model.Teams->AlongRows;
        K.Teams->Trips = Model.Teams->Trips;
        K.Teams->InnermostTrips = Model.Teams->InnermostTrips;
      }
      K.RowsPerThread =
          K.Axes.size() == Model.Axes.size() && !K.Strided ? Model.RowsPerThread : K.RowsPerThread;
    }
  }
}

std::optional<Diagnostic> compare(const Program &Prog, llvm::ArrayRef<NestPlan *> Instances,
                                  const PortOptions &Options) {
  const Style Look(Prog);
  const Rewriter Source(Prog);
  const NestWriter W{Prog, Look, *Instances[0], Source, Options.KeepFallback};
  const std::vector<const NestPlan *> All(Instances.begin(), Instances.end());
  const std::optional<NestText> Common = writeNest(W, All, {}), First = writeNest(W, All[0], {});
  for (NestPlan *Nest : Instances)
    Nest->NamesArguments = Common != First;
  const std::optional<NestText> Text = writeNest(W, All, {});
  if (Text && !Text->Unpassable.empty())
    return Diagnostic{Diag::NotVisible, {"the argument for " + Text->Unpassable}};
  if (!Text || Instances.size() < countInstances(Prog, Instances[0]->Source->Where.Begin))
    return Diagnostic{Diag::Instances, {Instances[0]->In->Name}};
  return std::nullopt;
}

} // namespace

std::optional<NestText> writeNest(const NestWriter &Model,
                                  llvm::ArrayRef<const NestPlan *> Instances,
                                  const LaunchSite &Site) {
  std::vector<InstanceText> Definitions, Members, Launches;
  std::string Unpassable;
  for (const NestPlan *Nest : Instances) {
    const NestWriter W{Model.Prog, Model.Look, *Nest, Model.Source, Model.KeepFallback};
    std::vector<KernelText> Kernels;
    Definitions.push_back({Nest->In, ""});
    Members.push_back({Nest->In, ""});
    for (const Kernel &K : Nest->Kernels) {
      const KernelText &Text = Kernels.emplace_back(writeKernel(W, K));
      Definitions.back().Text += Text.Definitions;
      Members.back().Text += Text.Member;
      Unpassable = std::max(Unpassable, Text.Unpassable);
    }
    Launches.push_back({Nest->In, writeLaunch(W, Site, Kernels)});
  }
  const std::optional<std::string> Definition = generalize(Definitions),
                                   Member = generalize(Members), Launch = generalize(Launches);
  if (!Definition || !Member || !Launch)
    return std::nullopt;
  return NestText{*Definition, *Member, *Launch, Unpassable};
}

void dropDivergentNests(const Program &Prog, PortPlan &Plan, const PortOptions &Options) {
  std::map<unsigned, std::vector<NestPlan *>> ByOffset;
  for (const auto &Nest : Plan.Nests)
    if (Nest->In->outermost().IsInstantiation)
      ByOffset[Nest->Source->Where.Begin].push_back(Nest.get());
  for (const auto &[Offset, Instances] : ByOffset) {
    reconcileTiles(Instances);
    reconcile(Instances);
    if (const std::optional<Diagnostic> Why = compare(Prog, Instances, Options)) {
      forEachStmt(*Instances[0]->Source,
                  [&](const Stmt &S) { Plan.Declined.insert({S.Where.Begin, *Why}); });
      llvm::erase_if(Plan.Nests,
                     [&](const auto &Nest) { return Nest->Source->Where.Begin == Offset; });
    }
  }
}

} // namespace cuport
