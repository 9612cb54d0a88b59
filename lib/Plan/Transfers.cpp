#include "Plan/Transfers.h"

#include "Analysis/HostEffects.h"
#include "IR/Walk.h"
#include "Plan/Lifetimes.h"
#include "Plan/Regions.h"
#include "llvm/ADT/StringRef.h"

namespace cuport {
namespace {

enum class Within { TimeLoop, Main, Other };

/// The functions with no loops or launches that touch a few elements, and that only time loops
/// call, or `main` after one. Left alone, each call would move whole arrays.
FunctionSet findSteps(const Program &Prog, const NestIndex &Nests, const FunctionSet &Launchers,
                      HostEffectFinder Effects) {
  Effects.Isolated.insert_range(Launchers);
  FunctionSet Wanted, Refused;
  // The statements that use the value of such a call, as of a getter.
  std::vector<std::pair<const Stmt *, const Function *>> Uses;
  bool PastTimeLoop = false;
  const auto Scan = [&](const Stmt &S, Within Place, const auto &Next) -> void {
    if (S.IsLoop)
      Place = !Nests.at(S) && Nests.launches(S, Launchers) ? Within::TimeLoop : Within::Other;
    PastTimeLoop |= Place == Within::TimeLoop;
    for (const Expr *E : {S.Value, S.Step})
      if (E)
        forEachExpr(*E, [&](const Expr &Call) {
          if (Call.Is != Expr::Call)
            return;
          if (Place == Within::TimeLoop)
            Wanted.insert(Call.Callee);
          else if (Place == Within::Other || !PastTimeLoop)
            Refused.insert(Call.Callee);
          if (S.Is != Stmt::Evaluate || E != &Call)
            Uses.emplace_back(&S, Call.Callee);
        });
    for (const Stmt *Part : {S.Init, S.Element})
      if (Part)
        Next(*Part, Within::Other, Next);
    for (const Stmt *Child : S.Children)
      Next(*Child, Place, Next);
  };
  for (const Function &F : Prog.Functions) {
    PastTimeLoop = false;
    if (F.Body)
      Scan(*F.Body, F.IsMain ? Within::Main : Within::Other, Scan);
  }
  Wanted.remove_if([&](const Function *F) {
    if (Refused.contains(F) || Launchers.contains(F) || F->IsLambda || F->IsInstantiation ||
        F->RunsOnDevice || Nests.calls(*F) ||
        holds(*F->Body, [](const Stmt &S) { return S.IsLoop; }))
      return true;
    const HostEffects Own = Effects.allEffects(*F->Body);
    return Own.Unknown || Own.HiddenReads || Own.frees() ||
           (Own.Reads.empty() && Own.Writes.empty());
  });
  // Where the rest of a statement needs whole arrays, a call that launches would release them all.
  Effects.Resident = Wanted;
  for (const auto &[S, Callee] : Uses)
    if (const HostEffects Rest = Wanted.contains(Callee) ? Effects.ownEffects(*S) : HostEffects();
        Rest.Unknown || Rest.HiddenReads || Rest.ReadsClock)
      Wanted.remove(Callee);
  return Wanted;
}

/// A launcher is resident if it can be, and if some caller launches more than once around it.
void chooseResidents(const Program &Prog, const NestIndex &Nests, const FunctionSet &Launchers,
                     const std::set<unsigned> &Divided, HostEffectFinder &Effects) {
  const FunctionSet Steps = findSteps(Prog, Nests, Launchers, Effects);
  const auto Editable = [](const Function &F) {
    return F.Unportable.empty() && !F.Unstructured && F.Body->Is == Stmt::Block;
  };
  std::map<unsigned, FunctionSet> ByText;
  for (const Function &Each : Prog.Functions)
    if (Each.Body)
      ByText[Each.Body->Where.Begin].insert(&Each);
  const auto Want = [&](const Function *F) {
    const FunctionSet &Instances = ByText.at(F->Body->Where.Begin);
    // Where a tree stays on the host, its first call reads what the next ones write.
    const bool IsTree = llvm::any_of(Nests.in(*F), std::mem_fn(&NestPlan::isTree));
    if (!IsTree && Editable(*F) && !Divided.contains(F->Body->Where.Begin) &&
        llvm::all_of(F->Body->Children, [](const Stmt *S) { return S->Where.editable(); }) &&
        llvm::none_of(Instances, [&](const Function *Each) {
          return llvm::any_of(Each->Parameters, [&](const Variable *V) {
            return Effects.owns(*V) && !Effects.Tracked.contains(V);
          });
        }))
      Effects.Resident.insert_range(Instances);
  };
  for (const Function *F : Launchers) {
    const std::vector<const Function *> Called = callsTo(*F->Body, Launchers);
    const bool Repeats =
        holds(*F->Body, [&](const Stmt &S) { return S.IsLoop && !callsTo(S, Launchers).empty(); });
    if (F->Unportable.empty() && (Repeats || Called.size() + Nests.in(*F).size() > 1))
      llvm::for_each(Called, Want);
  }
  llvm::for_each(Steps, Want);
  for (size_t I = 0; I < Effects.Resident.size(); ++I)
    llvm::for_each(callsTo(*Effects.Resident[I]->Body, Launchers), Want);
  for (const Function *F : Launchers)
    if (!Effects.Resident.contains(F))
      Effects.Isolated.insert(F);
}

/// Whether the text of a copy or fill is one that the runtime's version can take the place of.
bool canRedirectCopy(const Program &Prog, const Expr &E) {
  if (!E.Where.editable() || Prog.inHeader(E.Where.Begin) ||
      Prog.Facts.Identifiers.contains("assign_for_gpu"))
    return false;
  // `(memcpy)(...)`, `p->assign(...)` and `v.operator=(w)` stay as they are.
  if (E.Is == Expr::Fill)
    return llvm::StringRef(Prog.text(E.Where)).split('(').first.rtrim().ends_with(E.Name);
  // A local class can have no member template.
  const auto Encloses = [&](const Function &F) {
    return F.Body && F.Body->Where.contains(E[0].Ty->BodyEnd);
  };
  if (!E[0].Where.editable() ||
      (E[0].Ty->Is == Type::Record && llvm::any_of(Prog.Functions, Encloses)))
    return false;
  const llvm::StringRef Rest = Prog.text(E[0].Where.End, E.Where.End);
  return Rest.ltrim().starts_with(E.Name == "assign" ? "." : "=");
}

bool canAnnounce(const Program &Prog, const NestIndex &Nests, const Expr &E) {
  const Span &Where = E.IsMessage || E.Is == Expr::Fill ? E.Where : E[0].Where;
  if (!E.IsMessage && E.Is != Expr::Free && !canRedirectCopy(Prog, E))
    return false;
  // Code that is out of sight may replace operator new, so that malloc does not know the size.
  return Where.editable() && (E.Name != "delete[]" || Prog.Closed) &&
         llvm::none_of(Prog.Respellings,
                       [&](const Respelling &Call) { return Call.Where.contains(Where.Begin); }) &&
         llvm::none_of(Prog.Functions, [&](const Function &F) {
           return F.Body && F.Body->Where.contains(Where.Begin) &&
                  (F.RunsOnDevice || Nests.calls(F));
         });
}

/// A call whose loop stays on the host is put back as it was, so its steps go before it.
void moveOutOfCalls(const Program &Prog, PortPlan &Plan) {
  std::vector<Transfer> &Steps = Plan.Transfers.Steps;
  for (const Respelling &Call : Prog.Respellings) {
    if (!Prog.Original || Plan.keeps(Call))
      continue;
    const auto First =
        llvm::find_if(Prog.Stmts, [&](const Stmt &S) { return S.Where.Begin == Call.Where.Begin; });
    const auto IsInside = [&](const Transfer &Step) {
      return Call.Where.contains(Step.At->Where.Begin);
    };
    Plan.Transfers.Braced.remove_if([&](const Stmt *S) {
      return Call.Where.contains(S->Where.Begin) && S->Where.Begin != Call.Where.Begin;
    });
    // Only a guard that stands first is needed, and its name does not stand for a region.
    llvm::erase_if(Steps, [&](const Transfer &Step) {
      return IsInside(Step) && Step.Is == Transfer::Expire && !Step.Place &&
             Step.At->Where.Begin != Call.Where.Begin;
    });
    const auto Inside = llvm::make_filter_range(Steps, [&](const Transfer &Step) {
      return IsInside(Step) && (Step.Is != Transfer::Expire || Step.Place);
    });
    const bool OnlyReads = llvm::all_of(Inside, [](const Transfer &Step) {
      return Step.Is == Transfer::Open || Step.Is == Transfer::Sync || Step.Is == Transfer::Read ||
             Step.Is == Transfer::ReadAll;
    });
    for (Transfer &Step : Inside)
      Step = {Step.Is == Transfer::Open ? Transfer::Open
              : OnlyReads               ? Transfer::Sync
                                        : Transfer::Release,
              Step.Region, &*First};
    if (!Inside.empty() && First->Where.End == Call.Where.End && First->Is == Stmt::Block)
      Plan.Transfers.Braced.insert(&*First);
  }
}

} // namespace

FunctionSet findLaunchers(const Program &Prog, const PortPlan &Plan) {
  FunctionSet Launchers;
  for (const auto &Nest : Plan.Nests)
    Launchers.insert(Nest->In);
  llvm::DenseMap<const Function *, FunctionSet> Callers;
  for (const Function &F : Prog.Functions)
    if (F.Body)
      forEachExpr(*F.Body, [&](const Expr &E) { E.Callee &&Callers[E.Callee].insert(&F); });
  for (size_t I = 0; I < Launchers.size(); ++I)
    Launchers.insert_range(Callers[Launchers[I]]);
  return Launchers;
}

void planTransfers(const Program &Prog, PortPlan &Plan) {
  ElementTypes Held(Prog.StrictAliasing), Written(Prog.StrictAliasing);
  for (const auto &Nest : Plan.Nests) {
    for (const Append &Each : Nest->Nest->Appends)
      for (ElementTypes *Types : {&Held, &Written})
        Types->add(*Each.Vector->Ty->Element, /*BehindPointer=*/false);
    for (const ArrayUse &Use : Nest->Deps.Arrays) {
      const bool BehindPointer = Use.needsRange() || Use.Array->Parent->Ty->From == Type::StdSpan;
      Held.add(Use, BehindPointer, /*OnlyWritten=*/false);
      Written.add(Use, BehindPointer, /*OnlyWritten=*/true);
    }
  }
  const FunctionSet Launchers = findLaunchers(Prog, Plan);
  std::set<unsigned> LaunchingTexts;
  for (const Function *F : Launchers)
    LaunchingTexts.insert(F->Body->Where.Begin);
  const NestIndex Nests(Plan);
  llvm::SetVector<const Variable *> Tracked = findTracked(Prog, Plan);
  // A guard drops only a record's vectors.
  Tracked.remove_if(
      [&](const Variable *V) { return V->Ty->Is == Type::Record && Held.mayHold(*V->Ty); });
  // The instantiations of a template share its text, and so must agree on where regions open.
  for (std::set<unsigned> Divided;;) {
    Plan.Transfers = {};
    HostEffectFinder Effects(Held, Written);
    for (const auto &Nest : Plan.Nests)
      if (Nest->searches() || Nest->isTree())
        Effects.Searches.insert(Nest->Source);
    Effects.Tracked = Tracked;
    Effects.CanAnnounce = [&](const Expr &E) { return canAnnounce(Prog, Nests, E); };
    chooseResidents(Prog, Nests, Launchers, Divided, Effects);
    std::map<unsigned, std::set<std::pair<unsigned, std::string>>> Regions;
    const size_t Before = Divided.size();
    for (const Function &F : Prog.Functions) {
      const unsigned Text = F.Body ? F.Body->Where.Begin : Nowhere;
      if (!Effects.Resident.contains(&F) &&
          (!F.Unportable.empty() || !LaunchingTexts.contains(Text)))
        continue;
      const size_t First = Plan.Transfers.Steps.size();
      planRegions(Prog, Plan, Nests, Effects, F, /*EachAlone=*/Divided.contains(Text));
      std::set<std::pair<unsigned, std::string>> Opened;
      for (const Transfer &Step : llvm::drop_begin(Plan.Transfers.Steps, First))
        if (Step.Is == Transfer::Open || Step.Is == Transfer::Expire ||
            Step.Is == Transfer::Discard || Step.Is == Transfer::Resize ||
            Step.Is == Transfer::ReadAll || !Step.Arguments.empty())
          Opened.emplace(Step.At->Where.Begin, Step.Region + Step.Arguments);
      if (Regions.try_emplace(Text, Opened).first->second != Opened)
        Divided.insert(Text);
    }
    if (Divided.size() != Before)
      continue;
    llvm::copy_if(Tracked, std::back_inserter(Plan.Transfers.Untouched), [&](const Variable *V) {
      return V->Ty->isFlatVector() && isLeftUntouched(Prog, Nests, Launchers, *V);
    });
    return moveOutOfCalls(Prog, Plan);
  }
}

} // namespace cuport
