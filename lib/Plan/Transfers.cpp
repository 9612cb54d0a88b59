#include "Plan/Transfers.h"

#include "Analysis/HostEffects.h"
#include "IR/Walk.h"

namespace cuport {
namespace {

using FunctionSet = llvm::SetVector<const Function *>;

bool holds(const Stmt &Outer, llvm::function_ref<bool(const Stmt &)> Test) {
  bool Found = false;
  forEachStmt(Outer, [&](const Stmt &S) { Found |= Test(S); });
  return Found;
}

/// The callees of S that are among Wanted, once for each call.
std::vector<const Function *> callsTo(const Stmt &S, const FunctionSet &Wanted) {
  std::vector<const Function *> Called;
  forEachExpr(S, [&](const Expr &E) {
    if (Wanted.contains(E.Callee))
      Called.push_back(E.Callee);
  });
  return Called;
}

/// What is known of the current region at some point of a function.
struct RegionState {
  /// Empty where no region is in use, and so nothing is on the device.
  std::string Name;
  bool MayHold = false, MayBeNewer = false, MayBeSuspended = false;

  void launched() { *this = {Name, true, true, false}; }
  void released() { *this = {Name, false, false, true}; }
  void merge(const RegionState &Other) {
    MayHold |= Other.MayHold;
    MayBeNewer |= Other.MayBeNewer;
    MayBeSuspended |= Other.MayBeSuspended;
  }
};

class FunctionPlanner {
public:
  FunctionPlanner(const Program &Prog, PortPlan &Plan, HostEffectFinder &Effects, const Function &F)
      : Out(Plan.Transfers), Effects(Effects), F(F), Names(Prog.Facts.Identifiers) {
    for (const auto &Nest : Plan.Nests) {
      if (Nest->In == &F && Nest->searches())
        Out.Launches[Nest->Source] = {freshName("gpu", Names), /*OwnRegion=*/true};
      else if (Nest->In == &F)
        Nests[Nest->Source] = Nest.get();
    }
  }

  void plan() {
    RegionState None;
    if (F.Unstructured || F.Body->Is != Stmt::Block)
      planAlone(*F.Body);
    else
      planBlock(F.Body->Children, None, /*InBlock=*/true, Effects.Resident.contains(&F),
                Effects.Resident.contains(&F));
  }

  void planEachLaunchAlone() {
    for (const auto &[S, Nest] : Nests) {
      Out.Launches[S] = {freshName("gpu", Names), /*OwnRegion=*/true};
      Out.Braced.insert(S);
    }
  }

private:
  bool launches(const Stmt &S) const {
    return !callsTo(S, Effects.Resident).empty() ||
           holds(S, [&](const Stmt &Inner) { return Nests.contains(&Inner); });
  }
  bool declaresOwner(const Stmt &S) const {
    return S.Is == Stmt::Group
               ? llvm::any_of(S.Children, [&](const Stmt *Child) { return declaresOwner(*Child); })
               : S.Declared && Effects.owns(*S.Declared);
  }
  static bool canMark(const HostEffects &Found, const Stmt &S) {
    return llvm::all_of(llvm::concat<const Expr *const>(Found.Reads, Found.Writes),
                        [&](const Expr *E) {
                          return E->Where.editable() && S.Where.contains(E->Where.Begin) &&
                                 !(E->Selected && E->Selected->IsBitField);
                        });
  }
  /// Whether a statement can be put before each of the statements directly inside S.
  static bool canEditInside(const Stmt &S) {
    return S.Where.editable() && llvm::all_of(S.Children, [&](const Stmt *Child) {
             return Child->Where.editable() && Child->Where.Begin > S.Where.Begin &&
                    (Child->Is != Stmt::Block || canEditInside(*Child));
           });
  }

  void before(Transfer::Kind Is, const Stmt &S, const RegionState &State, bool InBlock) {
    Out.Steps.push_back({Is, State.Name, &S});
    if (!InBlock)
      Out.Braced.insert(&S);
  }
  void open(const Stmt &S, RegionState &State, bool InBlock) {
    State.Name = freshName("gpu", Names);
    State.launched();
    before(Transfer::Open, S, State, InBlock);
  }
  void release(const Stmt &S, RegionState &State, bool InBlock) {
    if (State.MayHold)
      before(Transfer::Release, S, State, InBlock);
    State.released();
  }
  void resume(const Stmt &S, RegionState &State, bool InBlock) {
    if (State.MayBeSuspended)
      before(Transfer::Resume, S, State, InBlock);
    State.launched();
  }
  void mark(const HostEffects &Found, const Stmt &S, const RegionState &State) {
    for (const Expr *Place : State.MayBeNewer ? Found.Reads : std::vector<const Expr *>())
      Out.Steps.push_back({Transfer::Read, State.Name, &S, Place});
    for (const Expr *Place : State.MayHold ? Found.Writes : std::vector<const Expr *>())
      Out.Steps.push_back({Transfer::Write, State.Name, &S, Place});
  }

  LaunchSite siteOf(const NestPlan &Nest, const std::string &Region) const {
    LaunchSite Site{Region};
    llvm::copy_if(Nest.Copied, std::back_inserter(Site.Fetched),
                  [&](const Object *O) { return mayLieIn(Effects.Written, *O); });
    llvm::copy_if(Nest.Nest->Consulted, std::back_inserter(Site.FetchedElements),
                  [&](const Symbol *S) { return Effects.Written.mayHold(*S->Ty); });
    return Site;
  }

  /// For code where jumps may cross a declaration: each loop has a region to itself.
  void planAlone(const Stmt &S) {
    RegionState None;
    if (Nests.contains(&S) ||
        (S.IsLoop && !S.IsOpenMP && S.Where.editable() && !holds(S, [](const Stmt &Inner) {
           return Inner.Is == Stmt::Other || Inner.Is == Stmt::Case;
         })))
      return planBlock({&S}, None, /*InBlock=*/false, false, false);
    planChildrenAlone(S);
  }
  void planChildrenAlone(const Stmt &S) {
    if (S.IsOpenMP)
      return;
    for (const Stmt *Child : S.Children) {
      if (launches(*Child))
        planAlone(*Child);
      if (Nests.contains(Child) && S.Is == Stmt::Block)
        Out.Braced.remove(Child);
    }
  }

  /// More says that launches may follow these statements; Inherits, that the caller's may precede.
  void planBlock(llvm::ArrayRef<const Stmt *> List, RegionState &State, bool InBlock, bool More,
                 bool Inherits) {
    const std::string Outer = State.Name;
    for (const auto &[Index, S] : llvm::enumerate(List)) {
      const llvm::ArrayRef<const Stmt *> Rest = List.drop_front(Index + 1);
      const bool Later = llvm::any_of(Rest, [&](const Stmt *Next) { return launches(*Next); });
      const bool Launches = launches(*S), Owns = declaresOwner(*S);
      if (State.Name.empty()) {
        const bool Quiet = !Inherits || llvm::all_of(Rest, [&](const Stmt *Next) {
          return Effects.allEffects(*Next).isNone();
        });
        const NestPlan *Nest = Nests.lookup(S);
        if (Nest && !Later && Quiet && (!Inherits || !siteOf(*Nest, "").fetches())) {
          Out.Launches[S] = {freshName("gpu", Names), /*OwnRegion=*/true};
          if (!InBlock)
            Out.Braced.insert(S);
          continue;
        }
        const bool Opens = Inherits ? Launches || Owns || !Effects.allEffects(*S).isNone()
                                    : Launches && !Owns &&
                                          (Later || S->IsLoop ||
                                           (S->Is != Stmt::If && S->Is != Stmt::Block &&
                                            callsTo(*S, Effects.Resident).size() > 1));
        if (Opens)
          open(*S, State, InBlock);
      }
      if (Owns && (Later || Launches)) {
        // What this declares dies before the current region would end, so it gets its own.
        release(*S, State, InBlock);
        State = {};
        Inherits = false;
        continue;
      }
      planStatement(*S, State, InBlock, More || Later);
    }
    if (State.Name != Outer)
      State = {Outer, false, false, true};
  }

  void planBody(const Stmt &Body, RegionState &State, bool More) {
    planBlock(statementsOf(Body), State, Body.Is == Stmt::Block, More, /*Inherits=*/false);
  }

  void planStatement(const Stmt &S, RegionState &State, bool InBlock, bool More) {
    const bool Launches = launches(S);
    if (const NestPlan *Nest = Nests.lookup(&S)) {
      Out.Launches[&S] = State.MayHold ? siteOf(*Nest, State.Name) : LaunchSite{State.Name};
      if (!InBlock)
        Out.Braced.insert(&S);
      return State.launched();
    }
    HostEffects All = Effects.allEffects(S);
    // Nothing can go between the statements of one macro.
    All.Unknown |= !S.Where.editable() && (Launches || !All.isNone());
    if (!Launches && (All.isNone() || !State.MayHold))
      return;
    if (S.Is == Stmt::Block || S.Is == Stmt::If || (S.IsLoop && Launches))
      return planCompound(S, State, InBlock, More);

    const bool Repeats = holds(S, [](const Stmt &Inner) { return Inner.IsLoop; });
    const bool ReadsAll = All.HiddenReads || (!All.Reads.empty() && (Repeats || !canMark(All, S)));
    if (All.Unknown || State.Name.empty() || (!Launches && !More) ||
        (Launches && (ReadsAll || !S.Children.empty()) && S.Is != Stmt::Group) ||
        (Launches && ReadsAll) || (!All.Writes.empty() && (Repeats || !canMark(All, S)))) {
      release(S, State, InBlock);
      return planChildrenAlone(S);
    }
    if (Launches)
      resume(S, State, InBlock);
    if (ReadsAll && std::exchange(State.MayBeNewer, false))
      before(Transfer::Sync, S, State, InBlock);
    mark(All, S, State);
  }

  void planCompound(const Stmt &S, RegionState &State, bool InBlock, bool More) {
    HostEffects Header = Effects.ownEffects(S);
    for (const Stmt *Part : {S.Init, S.Element})
      if (Part)
        Header.add(Effects.allEffects(*Part));
    const bool BodyMayRelease = S.IsLoop && holds(S, [&](const Stmt &Inner) {
                                  return Effects.ownEffects(Inner).Unknown || declaresOwner(Inner);
                                });
    if (S.IsOpenMP)
      return release(S, State, InBlock);
    if (!canEditInside(S)) {
      release(S, State, InBlock);
      return planChildrenAlone(S);
    }
    if (Header.Unknown || Header.HiddenReads || !canMark(Header, S) ||
        (S.Init && declaresOwner(*S.Init))) {
      release(S, State, InBlock);
      for (const Stmt *Child : S.Is == Stmt::Block ? std::vector{&S} : S.Children) {
        RegionState None;
        planBody(*Child, None, /*More=*/false);
      }
      return;
    }
    if (!State.Name.empty() && (S.IsLoop || Header.CallsResident))
      resume(S, State, InBlock);
    mark(Header, S, State);
    if (S.Is == Stmt::Block)
      return planBody(S, State, More);

    // A loop's body is planned once, for the worst that an earlier iteration can leave.
    State.MayBeSuspended |= BodyMayRelease;
    RegionState After = S.Children.size() == 1 ? State : RegionState{State.Name};
    for (const Stmt *Child : S.Children) {
      RegionState Inside = State;
      planBody(*Child, Inside, More || S.IsLoop);
      After.merge(Inside);
    }
    State = After;
  }

  TransferPlan &Out;
  HostEffectFinder &Effects;
  const Function &F;
  std::set<std::string, std::less<>> Names;
  llvm::MapVector<const Stmt *, const NestPlan *> Nests;
};

/// A launcher is resident if it can be, and if some caller launches more than once around it.
void chooseResidents(const Program &Prog, const PortPlan &Plan, const FunctionSet &Launchers,
                     const std::set<unsigned> &Divided, HostEffectFinder &Effects) {
  const auto Editable = [](const Function &F) {
    return F.Unportable.empty() && !F.Unstructured && F.Body->Is == Stmt::Block;
  };
  const auto Want = [&](const Function *F) {
    FunctionSet Instances;
    for (const Function &Each : Prog.Functions)
      if (Each.Body && Each.Body->Where.Begin == F->Body->Where.Begin)
        Instances.insert(&Each);
    if (Editable(*F) && !Divided.contains(F->Body->Where.Begin) &&
        llvm::all_of(F->Body->Children, [](const Stmt *S) { return S->Where.editable(); }) &&
        llvm::none_of(Instances, [&](const Function *Each) {
          return llvm::any_of(Each->Parameters,
                              [&](const Variable *V) { return Effects.owns(*V); });
        }))
      Effects.Resident.insert_range(Instances);
  };
  for (const Function *F : Launchers) {
    const std::vector<const Function *> Called = callsTo(*F->Body, Launchers);
    const auto Own = llvm::count_if(Plan.Nests, [&](const auto &Nest) { return Nest->In == F; });
    const bool Repeats =
        holds(*F->Body, [&](const Stmt &S) { return S.IsLoop && !callsTo(S, Launchers).empty(); });
    if (F->Unportable.empty() && (Repeats || Called.size() + Own > 1))
      llvm::for_each(Called, Want);
  }
  for (size_t I = 0; I < Effects.Resident.size(); ++I)
    llvm::for_each(callsTo(*Effects.Resident[I]->Body, Launchers), Want);
  for (const Function *F : Launchers)
    if (!Effects.Resident.contains(F))
      Effects.Isolated.insert(F);
}

/// A call whose loop stays on the host is put back as it was, so its steps go before it.
void moveOutOfCalls(const Program &Prog, PortPlan &Plan) {
  std::vector<Transfer> &Steps = Plan.Transfers.Steps;
  for (const Respelling &Call : Prog.Respellings) {
    if (!Prog.Original || Plan.keeps(Call))
      continue;
    const auto First =
        llvm::find_if(Prog.Stmts, [&](const Stmt &S) { return S.Where.Begin == Call.Where.Begin; });
    const auto Inside = llvm::make_filter_range(
        Steps, [&](const Transfer &Step) { return Call.Where.contains(Step.At->Where.Begin); });
    const bool OnlyReads = llvm::all_of(Inside, [](const Transfer &Step) {
      return Step.Is == Transfer::Open || Step.Is == Transfer::Sync || Step.Is == Transfer::Read;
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
  for (size_t Known = 0; std::exchange(Known, Launchers.size()) != Launchers.size();)
    for (const Function &F : Prog.Functions)
      if (F.Body && !Launchers.contains(&F) && !callsTo(*F.Body, Launchers).empty())
        Launchers.insert(&F);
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
  // The instantiations of a template share its text, and so must agree on where regions open.
  for (std::set<unsigned> Divided;;) {
    Plan.Transfers = {};
    HostEffectFinder Effects(Held, Written);
    for (const auto &Nest : Plan.Nests)
      if (Nest->searches())
        Effects.Searches.insert(Nest->Source);
    chooseResidents(Prog, Plan, Launchers, Divided, Effects);
    std::map<unsigned, std::set<std::pair<unsigned, std::string>>> Regions;
    const size_t Before = Divided.size();
    for (const Function &F : Prog.Functions) {
      const unsigned Text = F.Body ? F.Body->Where.Begin : Nowhere;
      if (!F.Unportable.empty() || llvm::none_of(Launchers, [&](const Function *Each) {
            return Each->Body->Where.Begin == Text;
          }))
        continue;
      const size_t First = Plan.Transfers.Steps.size();
      FunctionPlanner Planner(Prog, Plan, Effects, F);
      Divided.contains(Text) ? Planner.planEachLaunchAlone() : Planner.plan();
      std::set<std::pair<unsigned, std::string>> Opened;
      for (const Transfer &Step : llvm::drop_begin(Plan.Transfers.Steps, First))
        if (Step.Is == Transfer::Open)
          Opened.emplace(Step.At->Where.Begin, Step.Region);
      if (Regions.try_emplace(Text, Opened).first->second != Opened)
        Divided.insert(Text);
    }
    if (Divided.size() == Before)
      return moveOutOfCalls(Prog, Plan);
  }
}

} // namespace cuport
