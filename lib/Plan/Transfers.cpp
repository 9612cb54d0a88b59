#include "Plan/Transfers.h"

#include "Analysis/HostEffects.h"
#include "IR/Walk.h"
#include "Plan/Lifetimes.h"
#include "llvm/ADT/StringExtras.h"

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
      : Prog(Prog), Out(Plan.Transfers), Effects(Effects), F(F), Names(Prog.Facts.Identifiers) {
    for (const auto &Nest : Plan.Nests) {
      if (Nest->In == &F && Nest->searches())
        Out.Launches[Nest->Source] = {freshName("gpu", Names), /*OwnRegion=*/true};
      else if (Nest->In == &F)
        Nests[Nest->Source] = Nest.get();
    }
  }

  void plan() {
    RegionState None;
    for (const Variable *V : F.Parameters)
      if (Effects.Resident.contains(&F) && Effects.Tracked.contains(V) && !F.Body->Children.empty())
        expire({V}, Effects.Held, F.Body->body(), /*After=*/false);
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
  static std::vector<const Variable *> declaredBy(const Stmt &S) {
    std::vector<const Variable *> All;
    if (S.Declared)
      All.push_back(S.Declared);
    for (const Stmt *Child : S.Children)
      if (S.Is == Stmt::Group)
        llvm::append_range(All, declaredBy(*Child));
    return All;
  }

  /// Whether S declares something that no region may outlast.
  bool declaresOwner(const Stmt &S) const {
    return llvm::any_of(declaredBy(S), [&](const Variable *V) {
      return Effects.owns(*V) && !Effects.Tracked.contains(V);
    });
  }

  /// Declares a guard for those vectors in Variables that Arrays may hold. False if there are none.
  bool expire(llvm::ArrayRef<const Variable *> Variables, const ElementTypes &Arrays,
              const Stmt &At, bool After) {
    std::vector<std::string> Vectors;
    for (const Variable *V : Variables)
      llvm::append_range(Vectors, vectorsIn(Prog, *V, Arrays, Out));
    if (Vectors.empty())
      return false;
    const std::string Guard =
        freshName(Variables.size() == 1 ? Variables[0]->Name + "_on_gpu" : "on_gpu", Names);
    Out.Steps.push_back({Transfer::Expire, Guard, &At, nullptr, llvm::join(Vectors, ", "), After});
    for (const Stmt *Return : returnsOf(*Variables[0])) {
      Out.Steps.push_back({Transfer::Keep, Guard, Return});
      if (!holds(*F.Body, [&](const Stmt &S) {
            return S.Is == Stmt::Block && llvm::is_contained(S.Children, Return);
          }))
        Out.Braced.insert(Return);
    }
    return true;
  }

  /// Adds what S declares to the variables that nothing can read once their block's last statement
  /// is done.
  static void noteDying(const Stmt &S, std::vector<const Variable *> &Dying) {
    for (const Variable *V : declaredBy(S)) {
      if (!V->Ty->endsQuietly())
        Dying.clear();
      else if (V->Is == Variable::Local && !V->IsReference && V->Ty->HasDestructor &&
               !V->Name.empty() && V->Name[0] != '[' && returnsOf(*V).empty())
        Dying.push_back(V);
    }
  }
  static bool canMark(const HostEffects &Found, const Stmt &S) {
    return llvm::all_of(llvm::concat<const Expr *const>(Found.Reads, Found.Writes, Found.Copied,
                                                        Found.Replaced, Found.Temporaries),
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
    for (const Expr *Place : State.MayBeNewer ? Found.Copied : std::vector<const Expr *>())
      Out.Steps.push_back({Transfer::ReadAll, State.Name, &S, Place});
    for (const Expr *Place : State.MayHold ? Found.Replaced : std::vector<const Expr *>())
      Out.Steps.push_back({Transfer::Discard, State.Name, &S, Place});
    for (const Expr *Place : State.MayHold ? Found.Temporaries : std::vector<const Expr *>())
      Out.Steps.push_back({Transfer::Expire, State.Name, &S, Place});
  }

  /// Fetches the vectors that a loop on the host touches, and no others. False if they have no
  /// names.
  bool markVectors(const HostEffects &Found, const Stmt &S, const RegionState &State,
                   bool InBlock) {
    const auto Read = vectorsAround(Found.Reads, S), Written = vectorsAround(Found.Writes, S);
    if (!Read || !Written)
      return false;
    const auto Add = [&](Transfer::Kind Is, const Expr &Vector) {
      before(Is, S, State, InBlock);
      Out.Steps.back().Arguments = Prog.quote(Vector.Where);
    };
    for (const Expr *Vector : *Read)
      if (State.MayBeNewer &&
          llvm::none_of(*Written, [&](const Expr *Other) { return sameExpr(*Other, *Vector); }))
        Add(Transfer::ReadAll, *Vector);
    for (const Expr *Vector : *Written)
      Add(Transfer::WriteAll, *Vector);
    return true;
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
    std::vector<const Variable *> Dying;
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
        // The region need not bring back what dies with it, as long as it is not released first.
        if (Opens && expire(Dying, Effects.Written, *S, /*After=*/false))
          More = true;
      }
      noteDying(*S, Dying);
      if (Owns && (Later || Launches)) {
        // What this declares dies before the current region would end, so it gets its own.
        release(*S, State, InBlock);
        State = {};
        Inherits = false;
        continue;
      }
      planStatement(*S, State, InBlock, More || Later);
      for (const Variable *V : declaredBy(*S))
        if (Effects.Tracked.contains(V) && !State.Name.empty() && (Later || State.MayHold))
          expire({V}, Effects.Held, *S, /*After=*/true);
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
    const bool Markable = canMark(All, S), IsSimple = S.Children.empty() || S.Is == Stmt::Group;
    All.Unknown |= (All.frees() || !All.Copied.empty()) && (!IsSimple || !Markable);
    // A clock is read only once the kernels are done, which cannot be said in mid-statement.
    All.Unknown |= All.ReadsClock && Launches;
    if (All.ReadsClock && !All.Unknown && State.MayHold && More)
      before(Transfer::Wait, S, State, InBlock);
    if (!All.Unknown && !All.HiddenReads && !Launches && More && Repeats &&
        markVectors(All, S, State, InBlock))
      return;
    const bool ReadsAll = All.HiddenReads || (!All.Reads.empty() && (Repeats || !Markable));
    if (All.Unknown || State.Name.empty() || (!Launches && !More) ||
        (Launches && (ReadsAll || !S.Children.empty()) && S.Is != Stmt::Group) ||
        (Launches && ReadsAll) || (!All.Writes.empty() && (Repeats || !Markable))) {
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
    if (Header.Unknown || Header.HiddenReads || Header.ReadsClock || !canMark(Header, S) ||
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

  const Program &Prog;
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
          return llvm::any_of(Each->Parameters, [&](const Variable *V) {
            return Effects.owns(*V) && !Effects.Tracked.contains(V);
          });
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
    const auto IsInside = [&](const Transfer &Step) {
      return Call.Where.contains(Step.At->Where.Begin);
    };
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
    Effects.Tracked = findTracked(Prog, Plan);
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
        if (Step.Is == Transfer::Open || Step.Is == Transfer::Expire ||
            Step.Is == Transfer::Discard || !Step.Arguments.empty())
          Opened.emplace(Step.At->Where.Begin, Step.Region + Step.Arguments);
      if (Regions.try_emplace(Text, Opened).first->second != Opened)
        Divided.insert(Text);
    }
    if (Divided.size() == Before)
      return moveOutOfCalls(Prog, Plan);
  }
}

} // namespace cuport
