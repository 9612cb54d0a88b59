#include "Plan/Chains.h"

#include "IR/Walk.h"
#include "Plan/Lifetimes.h"
#include "Plan/Transfers.h"
#include "Plan/Verdicts.h"

#include "llvm/ADT/StringExtras.h"

namespace cuport {
namespace {

constexpr size_t MaxSteps = 100, Streams = 4;

using StepsByStatement = llvm::DenseMap<const Stmt *, std::vector<const Transfer *>>;

class ChainWalker {
public:
  ChainWalker(const Program &Prog, const PortPlan &Plan, const NestIndex &Nests,
              const StepsByStatement &Steps, const FunctionSet &Launchers, const Function &Root)
      : Prog(Prog), Plan(Plan), Nests(Nests), Steps(Steps), Launchers(Launchers),
        Report{positionOf(Prog, Root.Body->Where.Begin), Root.Name} {
    Calls.insert(&Root);
    walk(*Root.Body);
  }

  unsigned stages() const { return StreamOf.size(); }
  ChainReport take() { return std::move(Report); }

private:
  struct Array {
    bool OnDevice = false, Newer = false;
    unsigned Writer = 0;
    std::vector<unsigned> Readers;
  };

  /// What ends with a block.
  struct Scope {
    std::vector<const Variable *> Dying;
    bool HasRegion = false, IsRoot = false;
  };

  void add(ChainStep Step) {
    Report.Cut |= Report.Steps.size() == MaxSteps;
    if (!Report.Cut)
      Report.Steps.push_back(std::move(Step));
  }

  /// A copy that no stage's data goes into is an upload.
  void copy(unsigned Offset, const std::string &Text, const std::set<unsigned> &From) {
    add({.Where = positionOf(Prog, Offset),
         .After = {From.begin(), From.end()},
         .Text = "copy " + Text,
         .Uploads = From.empty()});
  }

  std::string nameOf(const Variable &V) const {
    const auto Bound = Names.find(&V);
    return Bound != Names.end() ? Bound->second : V.Name;
  }

  std::string nameOf(const Object &O) const {
    if (O.Var)
      return nameOf(*O.Var);
    return nameOf(*O.Parent) + (O.Selected ? "." + O.Selected->Name : "");
  }

  /// The array that E is, holds or points into.
  std::string nameOf(const Expr &E) const {
    if (E.Is == Expr::Var)
      return nameOf(*E.Named);
    if (E.Is == Expr::Member)
      return nameOf(E[0]) +
             (E[0].Is == Expr::Index && !E.Ty->isRow() ? "" : "." + E.Selected->Name);
    if (E.Callee)
      if (const Stmt *Only = E.Callee->Body->Children.size() == 1 && E.Operands.size() == 1
                                 ? &E.Callee->Body->body()
                                 : nullptr;
          Only && Only->Is == Stmt::Return && Only->Value && Only->Value->Is == Expr::Member)
        return nameOf(E[0]) + "." + Only->Value->Selected->Name;
    const bool IsNew =
        E.Is == Expr::Call || E.Is == Expr::Allocate || E.Is == Expr::Select || E.Operands.empty();
    return IsNew ? Prog.quote(E.Where) : nameOf(E[0]);
  }

  void fetchAll(unsigned Offset, const std::string &Cause, bool Drops) {
    std::vector<std::string> Newer;
    std::set<unsigned> Writers;
    for (auto &[Name, Each] : Arrays) {
      if (std::exchange(Each.Newer, false)) {
        Newer.push_back(Name);
        Writers.insert(Each.Writer);
      }
      Each.OnDevice &= !Drops;
    }
    if (!Newer.empty())
      copy(Offset, llvm::join(Newer, ", ") + " to the host: " + Cause, Writers);
  }

  void transfer(const Transfer &Step) {
    const unsigned Offset = Step.Place ? Step.Place->Where.Begin : Step.At->Where.Begin;
    if (Step.Is == Transfer::Open) {
      Scopes.back().HasRegion = true;
      Scopes.back().IsRoot |= !InRegion;
    }
    if (Step.Is == Transfer::Open || Step.Is == Transfer::Resume || Step.Is == Transfer::Release)
      InRegion = Step.Is != Transfer::Release;
    if (Step.Is == Transfer::Release)
      fetchAll(Offset, "the host code from here on may use any array", /*Drops=*/true);
    if (Step.Is == Transfer::Sync)
      fetchAll(Offset, "this statement may read any array", /*Drops=*/false);
    llvm::append_range(Scopes.back().Dying, Step.Variables);
    const Expr *Place = Step.Place ? Step.Place : Step.Vector;
    if (!Place || Step.Is == Transfer::Discard || Step.Is == Transfer::Free ||
        Step.Is == Transfer::Message || Step.Is == Transfer::Assign || Step.Is == Transfer::Bytes ||
        Step.Is == Transfer::Copy)
      return;
    const std::string Name = nameOf(*Place);
    Array &Touched = Arrays[Name];
    const bool IsElement = Step.Is == Transfer::Read || Step.Is == Transfer::Write;
    if (Touched.Newer && Step.Is != Transfer::Expire)
      copy(Offset,
           (IsElement ? "one element of " : "") + Name + " to the host: " +
               (Step.Is == Transfer::Read || Step.Is == Transfer::ReadAll ? "it is read here"
                                                                          : "it is changed here"),
           {Touched.Writer});
    Touched.Newer &= IsElement;
    Touched.OnDevice &= IsElement || Step.Is == Transfer::ReadAll;
  }

  /// As the runtime chooses: the stream whose latest stage it follows, or else the idlest.
  unsigned chooseStream(const NestPlan &Nest, const std::set<unsigned> &After) const {
    if (Nest.reduces() || Nest.MayFail || Nest.main().Scans || Nest.searches())
      return 0;
    for (const unsigned Stage : llvm::reverse(After))
      if (Latest[StreamOf[Stage - 1]] == Stage)
        return StreamOf[Stage - 1];
    return llvm::min_element(Latest) - Latest.begin();
  }

  void launch(const NestPlan &Nest) {
    const unsigned Offset = Nest.Source->Where.Begin, Stage = stages() + 1;
    std::vector<std::string> Reads, Writes, Uploads, Parts;
    std::set<unsigned> After;
    for (const ArrayUse &Use : Nest.Deps.Arrays) {
      if (const Sharing How = Nest.Shared.lookup(Use.Array);
          How.Is == Sharing::Scratch && !How.KeepsLast)
        continue;
      const std::string Name = nameOf(*Use.Array);
      Array &Each = Arrays[Name];
      if (!std::exchange(Each.OnDevice, true) && !Use.Overwritten)
        Uploads.push_back(Name);
      After.insert(Each.Writer);
      if (Use.Reads)
        Reads.push_back(Name);
      Each.Readers.push_back(Stage);
      if (!Use.Writes)
        continue;
      After.insert(Each.Readers.begin(), Each.Readers.end());
      Each = {true, true, Stage, {}};
      Writes.push_back(Name);
    }
    for (const Capture &C : Nest.Captures)
      if (!C.Pending.empty()) {
        After.insert(Arrays[C.Pending].Writer);
        Reads.push_back(C.Name);
      }
    After.erase(0);
    After.erase(Stage);
    if (!Uploads.empty())
      copy(Offset,
           llvm::join(Uploads, ", ") + " to the GPU: " + Nest.main().Name +
               " is the first to need " + (Uploads.size() == 1 ? "it" : "them"),
           {});
    if (!Reads.empty())
      Parts.push_back("reads " + llvm::join(Reads, ", "));
    if (!Writes.empty())
      Parts.push_back("writes " + llvm::join(Writes, ", "));
    const unsigned Stream = StreamOf.emplace_back(chooseStream(Nest, After));
    Latest[Stream] = Stage;
    add({positionOf(Prog, Offset),
         Stage,
         Nest.main().Name,
         Stream + 1,
         {After.begin(), After.end()},
         llvm::join(Parts, "; ")});
    for (const Result &R : Nest.Results)
      if (!R.Pending.empty())
        Arrays[R.Pending].Writer = Stage;
      else
        copy(Offset, R.Target->spelling() + " to the host: it is the loop's result", {Stage});
    InRegion |= !Plan.Transfers.Launches.at(Nest.Source).OwnRegion;
    if (!InRegion)
      fetchAll(Offset, "no region is open around this loop", /*Drops=*/true);
  }

  /// Follows the calls in E. Target names what its value goes to, if anything.
  void evaluate(const Expr &E, const std::string &Target) {
    const bool Passes = E.Hands == Expr::Made || E.Owns == Expr::Holds || E.Is == Expr::Temporary;
    for (const Expr *Operand : E.Operands)
      evaluate(*Operand, E.Hands == Expr::MoveAssigned ? nameOf(E[0]) : Passes ? Target : "");
    if (E.Is == Expr::Swap && E[0].Is == Expr::Var && E[1].Is == Expr::Var && E[0].Ty->isRow()) {
      Array &First = Arrays[nameOf(E[0])];
      std::swap(First, Arrays[nameOf(E[1])]);
    }
    if (!Launchers.contains(E.Callee) || !Calls.insert(E.Callee))
      return;
    for (const auto &[Parameter, Argument] : llvm::zip(E.Callee->Parameters, E.Operands)) {
      std::string Name = nameOf(*Argument);
      Names[Parameter] = std::move(Name);
    }
    Results.push_back(Target.empty() ? Prog.quote(E.Where) : Target);
    walk(*E.Callee->Body);
    Results.pop_back();
    Calls.pop_back();
  }

  void declare(const Variable &V, const Expr *Value) {
    std::string Name = Calls.size() > 1 ? Calls.back()->Name + "'s " + V.Name : V.Name;
    if (!Results.empty() && !returnsOf(V).empty())
      Name = Results.back();
    else if (Value && (V.IsReference || V.Ty->Is == Type::Pointer) && Value->Is != Expr::Allocate)
      Name = nameOf(*Value);
    Names[&V] = std::move(Name);
  }

  void leave(const Scope &Ended, unsigned Offset) {
    for (const Variable *V : Ended.Dying)
      for (auto &[Name, Each] : Arrays)
        if (const std::string Own = nameOf(*V);
            returnsOf(*V).empty() && (Name == Own || Name.starts_with(Own + ".")))
          Each.OnDevice = Each.Newer = false;
    if (Ended.IsRoot)
      fetchAll(Offset, "the region ends", /*Drops=*/true);
    if (Ended.HasRegion)
      InRegion = !Ended.IsRoot;
  }

  void walk(const Stmt &S) {
    if (Report.Cut || S.Fails)
      return;
    if (S.Declared)
      declare(*S.Declared, S.Value);
    const auto Transfers = [&](bool Marks) {
      for (const Transfer *Step : Steps.lookup(&S))
        if ((Step->Place != nullptr) == Marks)
          transfer(*Step);
    };
    Transfers(/*Marks=*/false);
    if (const NestPlan *Nest = Nests.at(S))
      return launch(*Nest);
    if (S.Value)
      evaluate(*S.Value, S.Declared                                 ? nameOf(*S.Declared)
                         : S.Is == Stmt::Return && !Results.empty() ? Results.back()
                                                                    : "");
    Transfers(/*Marks=*/true);
    if (const Expr *Given =
            S.Value && S.Value->Hands == Expr::Moved ? S.Value->Operands[0] : nullptr;
        Given && (S.Declared || !Results.empty())) {
      Array Moved = std::exchange(Arrays[nameOf(*Given)], {});
      Arrays[S.Declared ? nameOf(*S.Declared) : Results.back()] = std::move(Moved);
    }
    if (S.Is != Stmt::Group)
      Scopes.emplace_back();
    for (const Stmt *Child : S.Children)
      walk(*Child);
    if (S.Is != Stmt::Group)
      leave(Scopes.pop_back_val(), S.Where.End - 1);
  }

  const Program &Prog;
  const PortPlan &Plan;
  const NestIndex &Nests;
  const StepsByStatement &Steps;
  const FunctionSet &Launchers;
  ChainReport Report;
  FunctionSet Calls;
  /// What the value of each call under way is called.
  std::vector<std::string> Results;
  llvm::DenseMap<const Variable *, std::string> Names;
  std::map<std::string, Array> Arrays;
  llvm::SmallVector<Scope> Scopes = {Scope()};
  /// The stream of each stage, and the latest stage of each stream.
  std::vector<unsigned> StreamOf;
  std::array<unsigned, Streams> Latest{};
  bool InRegion = false;
};

} // namespace

std::vector<ChainReport> reportChains(const Program &Prog, const PortPlan &Plan) {
  const FunctionSet Launchers = findLaunchers(Prog, Plan);
  FunctionSet Called;
  for (const Function *F : Launchers)
    for (const Function *Callee : callsTo(*F->Body, Launchers))
      if (Callee != F)
        Called.insert(Callee);
  const NestIndex Nests(Plan);
  StepsByStatement Steps;
  for (const Transfer &Step : Plan.Transfers.Steps)
    Steps[Step.At].push_back(&Step);
  std::vector<ChainReport> Chains;
  for (const Function &F : Prog.Functions) {
    if (!Launchers.contains(&F) || Called.contains(&F) || !F.Body->Where.inFile())
      continue;
    if (ChainWalker Walker(Prog, Plan, Nests, Steps, Launchers, F); Walker.stages() > 1)
      Chains.push_back(Walker.take());
  }
  return Chains;
}

} // namespace cuport
