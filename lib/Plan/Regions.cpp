#include "Plan/Regions.h"

#include "IR/Walk.h"
#include "Plan/FreshNames.h"
#include "Plan/Lifetimes.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace cuport {
namespace {

/// A host loop as short as this marks each element that it touches, and leaves all else in place.
constexpr double MostMarkedRepeats = 32;

/// How often one run of S may run a statement inside it.
double mostRepeats(const Stmt &S) {
  double Inner = 1;
  for (const Stmt *Child : S.Children)
    Inner = std::max(Inner, mostRepeats(*Child));
  if (!S.IsLoop)
    return Inner;
  const auto Match = matchHeader(S);
  const auto *Header = std::get_if<LoopHeader>(&Match);
  const auto IsKnown = [](const Expr *E) {
    return E && withoutCasts(*E).Is == Expr::Integer && !withoutCasts(*E).IsTemplateArgument;
  };
  if (!Header || S.Range || !IsKnown(Header->First) || !IsKnown(Header->Limits[0].Bound))
    return HUGE_VAL;
  return Inner * std::abs(static_cast<double>(withoutCasts(*Header->Limits[0].Bound).Value) -
                          static_cast<double>(withoutCasts(*Header->First).Value));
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
  FunctionPlanner(const Program &Prog, PortPlan &Plan, const NestIndex &Index,
                  HostEffectFinder &Effects, const Function &F)
      : Prog(Prog), Out(Plan.Transfers), Effects(Effects), F(F), Names(Prog) {
    for (const NestPlan *Nest : Index.in(F)) {
      if (Nest->searches() || Nest->isTree())
        Out.Launches[Nest->Source] = {Names.take("gpu"), /*OwnRegion=*/true};
      else
        Nests[Nest->Source] = Nest;
      if (Nest->searches())
        Searches[Nest->Source] = Nest;
    }
  }

  void plan() {
    RegionState None;
    for (const Variable *V : F.Parameters)
      if (Effects.Resident.contains(&F) && Effects.Tracked.contains(V) && !F.Body->Children.empty())
        expire({V}, Effects.Held, F.Body->body(), /*After=*/false);
    // A constructor's own statements follow its initialisers.
    const Stmt &Body = F.IsConstructor ? *F.Body->Children.back() : *F.Body;
    if (F.Unstructured || Body.Is != Stmt::Block)
      planAlone(*F.Body);
    else
      planBlock(Body.Children, None, /*InBlock=*/true, Effects.Resident.contains(&F),
                Effects.Resident.contains(&F));
  }

  void planEachLaunchAlone() {
    for (const auto &[S, Nest] : Nests) {
      Out.Launches[S] = {Names.take("gpu"), /*OwnRegion=*/true};
      Out.Braced.insert(S);
    }
  }

private:
  bool launches(const Stmt &S) const {
    return !callsTo(S, Effects.Resident).empty() ||
           holds(S, [&](const Stmt &Inner) { return Nests.contains(&Inner); });
  }
  bool holdsSearch(const Stmt &S) const {
    return holds(S, [&](const Stmt &Inner) { return Searches.contains(&Inner); });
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
        Names.take(Variables.size() == 1 ? Variables[0]->Name + "_on_gpu" : "on_gpu");
    Out.Steps.push_back({Transfer::Expire, Guard, &At, nullptr, llvm::join(Vectors, ", "), After,
                         nullptr, Variables.vec()});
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
  void noteDying(const Stmt &S, std::vector<const Variable *> &Dying) const {
    for (const Variable *V : declaredBy(S)) {
      if (!V->Ty->endsQuietly() || Effects.extendsTemporary(*V))
        Dying.clear();
      else if (V->Is == Variable::Local && !V->IsReference && V->Ty->HasDestructor &&
               !V->Name.empty() && V->Name[0] != '[' && returnsOf(*V).empty())
        Dying.push_back(V);
    }
  }
  static bool canMark(const HostEffects &Found, const Stmt &S) {
    return llvm::all_of(llvm::concat<const Expr *const>(Found.Reads, Found.Writes, Found.Copied,
                                                        Found.Replaced, Found.Temporaries,
                                                        Found.Resized),
                        [&](const Expr *E) {
                          return E->Where.editable() && S.Where.contains(E->Where.Begin) &&
                                 !(E->Selected && !E->Selected->hasAddress());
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
    State.Name = Names.take("gpu");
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
  void announce(const HostEffects &Found, const Stmt &S, const RegionState &State) {
    for (const Expr *Call : State.MayHold ? Found.Announced : llvm::SetVector<const Expr *>()) {
      const bool IsTwin = Call->IsMessage || Call->Is == Expr::Fill;
      const Transfer::Kind Is = Call->IsMessage          ? Transfer::Message
                                : IsTwin                 ? Transfer::Bytes
                                : Call->Is == Expr::Free ? Transfer::Free
                                                         : Transfer::Assign;
      Out.Steps.push_back({Is, State.Name, &S, IsTwin ? Call : &(*Call)[0]});
      if (Is == Transfer::Assign)
        noteAssigned(*(*Call)[0].Ty);
    }
  }

  void noteAssigned(const Type &T) {
    std::vector<const Field *> OnHost;
    for (const Field *Each : T.Fields)
      if (!Each->Ty->Plain)
        Effects.canAssign(*Each->Ty) ? noteAssigned(*Each->Ty) : OnHost.push_back(Each);
    if (T.Is == Type::Record)
      Out.Assigned[T.Bare] = std::move(OnHost);
  }

  /// Whether S declares a vector that is a copy of Source, and that kernels may use.
  bool copiesForKernels(const Stmt &S, const Expr &Source) const {
    return !F.outermost().IsInstantiation && (S.Is == Stmt::Declare || S.Is == Stmt::Group) &&
           holds(S, [&](const Stmt &Part) {
             return Effects.Tracked.contains(Part.Declared) && Part.Value &&
                    Part.Value->Is == Expr::Allocate &&
                    Part.Value->Operands == std::vector{&Source} &&
                    holds(*F.Body, [&](const Stmt &User) {
                      return (User.Children.empty() || Nests.contains(&User)) &&
                             mentions(User, *Part.Declared) && launches(User);
                    });
           });
  }
  void mark(const HostEffects &Found, const Stmt &S, const RegionState &State) {
    announce(Found, S, State);
    for (const Expr *Place : State.MayBeNewer ? Found.Reads : std::vector<const Expr *>())
      Out.Steps.push_back({Transfer::Read, State.Name, &S, Place});
    for (const Expr *Place : State.MayHold ? Found.Writes : std::vector<const Expr *>())
      Out.Steps.push_back({Transfer::Write, State.Name, &S, Place});
    for (const Expr *Place : State.MayBeNewer ? Found.Copied : std::vector<const Expr *>())
      Out.Steps.push_back({copiesForKernels(S, *Place) ? Transfer::Copy : Transfer::ReadAll,
                           State.Name, &S, Place});
    for (const Expr *Place : State.MayHold ? Found.Replaced : std::vector<const Expr *>())
      Out.Steps.push_back({Transfer::Discard, State.Name, &S, Place});
    for (const Expr *Place : State.MayHold ? Found.Resized : std::vector<const Expr *>())
      Out.Steps.push_back({Transfer::Resize, State.Name, &S, Place});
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
      Out.Steps.back().Vector = &Vector;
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
    llvm::copy_if(
        Nest.Nest->Consulted, std::back_inserter(Site.FetchedElements),
        // No kernel changes the length of a row.
        [&](const Symbol *S) { return S->Alias.empty() && Effects.Written.mayHold(*S->Ty); });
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
    const auto EndOf = [&](llvm::function_ref<bool(const Stmt *)> Test) -> size_t {
      return List.rend() - llvm::find_if(llvm::reverse(List), Test);
    };
    const size_t EndOfLaunches = EndOf([&](const Stmt *S) { return launches(*S); }),
                 EndOfSearches = EndOf([&](const Stmt *S) { return holdsSearch(*S); }),
                 EndOfFrees =
                     EndOf([](const Stmt *S) { return S->Value && S->Value->Is == Expr::Free; });
    for (const auto &[Index, S] : llvm::enumerate(List)) {
      const bool Later = Index + 1 < EndOfLaunches;
      const bool Launches = launches(*S), Owns = declaresOwner(*S);
      if (State.Name.empty()) {
        const auto IsQuiet = [&](const Stmt *Next) { return Effects.allEffects(*Next).isNone(); };
        const NestPlan *Nest = Nests.lookup(S);
        if (Nest && !Later &&
            (!Inherits ||
             (llvm::all_of(List.drop_front(Index + 1), IsQuiet) && !siteOf(*Nest, "").fetches()))) {
          Out.Launches[S] = {Names.take("gpu"), /*OwnRegion=*/true};
          if (!InBlock)
            Out.Braced.insert(S);
          continue;
        }
        const bool Copies = Later && !Owns && S->Declared &&
                            llvm::any_of(Effects.allEffects(*S).Copied, [&](const Expr *Source) {
                              return copiesForKernels(*S, *Source);
                            });
        const bool Opens =
            Copies || (Inherits ? Launches || Owns || !Effects.allEffects(*S).isNone()
                                : Launches && !Owns &&
                                      (Later || S->IsLoop ||
                                       (S->Is != Stmt::If && S->Is != Stmt::Block &&
                                        callsTo(*S, Effects.Resident).size() > 1)));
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
      // What is freed need not come back either.
      planStatement(*S, State, InBlock,
                    More || Later || (S->Children.empty() && Index + 1 < EndOfFrees));
      std::vector<const Variable *> Plain;
      for (const Variable *V : declaredBy(*S)) {
        if (Effects.Tracked.contains(V) && V->Ty->Plain)
          Plain.push_back(V);
        else if (Effects.Tracked.contains(V) && !State.Name.empty() && (Later || State.MayHold))
          expire({V}, Effects.Held, *S, /*After=*/true);
      }
      if ((Inherits || !State.Name.empty()) && (Launches || Later || Index + 1 < EndOfSearches))
        expire(Plain, Effects.Held, *S, /*After=*/true);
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
    // The host touches no array unless the search ends early.
    if (const NestPlan *Search = Searches.lookup(&S);
        Search && More && State.MayHold && !F.outermost().IsInstantiation &&
        Search->Nest->root().Counted->Header->Limits.size() == 1) {
      Out.Launches[&S] = siteOf(*Search, State.Name);
      State.launched();
      State.MayBeSuspended = true;
      return;
    }
    HostEffects All = Effects.allEffects(S);
    // Nothing can go between the statements of one macro.
    All.Unknown |= !S.Where.editable() && (Launches || !All.isNone());
    if (!Launches && (All.isNone() || !State.MayHold))
      return;
    if (S.Is == Stmt::Block || S.Is == Stmt::If || (S.IsLoop && Launches))
      return planCompound(S, State, InBlock, More);

    const bool Repeats = mostRepeats(S) > MostMarkedRepeats;
    const bool Markable = canMark(All, S), IsSimple = S.Children.empty() || S.Is == Stmt::Group;
    const bool OnlyResizes = !All.Declares && All.Replaced.empty() && All.Temporaries.empty() &&
                             All.Copied.empty() && !Repeats && !Launches;
    All.Unknown |=
        (All.frees() || !All.Copied.empty()) && (!(IsSimple || OnlyResizes) || !Markable);
    // A clock is read only once the kernels are done, which cannot be said in mid-statement.
    All.Unknown |= All.ReadsClock && Launches;
    if (All.ReadsClock && !All.Unknown && State.MayHold && More)
      before(Transfer::Wait, S, State, InBlock);
    if (!All.Unknown && !All.HiddenReads && All.Resized.empty() && !Launches && More &&
        holds(S, [](const Stmt &Inner) { return Inner.IsLoop; }) &&
        markVectors(All, S, State, InBlock))
      return announce(All, S, State);
    const bool ReadsAll = All.HiddenReads || (!All.Reads.empty() && (Repeats || !Markable));
    if (All.Unknown || State.Name.empty() ||
        (!Launches && !More && (All.Announced.empty() || !All.Reads.empty())) ||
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
  FreshNames Names;
  llvm::MapVector<const Stmt *, const NestPlan *> Nests, Searches;
};

} // namespace

void planRegions(const Program &Prog, PortPlan &Plan, const NestIndex &Index,
                 HostEffectFinder &Effects, const Function &F, bool EachAlone) {
  FunctionPlanner Planner(Prog, Plan, Index, Effects, F);
  EachAlone ? Planner.planEachLaunchAlone() : Planner.plan();
}

} // namespace cuport
