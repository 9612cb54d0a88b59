// All that cuport decides about a file: which nests become which kernels, what those take, and
// where data moves. The emitter follows it and decides nothing.

#ifndef CUPORT_PLAN_PLAN_H
#define CUPORT_PLAN_PLAN_H

#include "Analysis/Dependences.h"
#include "Analysis/DeviceCode.h"
#include "IR/Walk.h"

#include <map>

namespace cuport {

using NodeSet = llvm::SetVector<const Node *>;

/// Loops whose iterations go to different threads. Where there are several, they have the same
/// counter and bounds, and one thread takes the same iteration of each.
struct Axis {
  enum Direction { X, Y, Z };
  std::vector<const Node *> Loops;
  Direction Along = X;
  /// The greatest distance that the counter goes.
  Poly Distance;
  /// Whether it is interchanged with the sequential loops around it. It then goes directly inside
  /// the axis before it, or around everything.
  bool Hoisted = false;

  const Loop &loop() const { return *Loops.front()->Counted; }
  /// The one of Loops that is or holds N; null if none does.
  const Node *around(const Node &N) const;
};

/// A schedule for a nest in which every loop carries dependences: launch w runs the iterations with
/// `Skew * outer + MiddleSkew * middle + inner == w`, a counter being negated if it goes down.
struct Wavefront {
  int64_t Skew = 1, MiddleSkew = 1;
  /// Null in a nest of two loops.
  const Node *Middle = nullptr;
  /// With a middle loop: the most that it and the inner one add to w, and the most outer iterations
  /// that one launch has work for.
  Poly Reach, Front;
  Axis Inner;
  /// The value of the inner counter at which each statement outside the inner loops runs.
  llvm::MapVector<const Node *, Poly> Positions;
  Poly First, Last;
  /// Whether a block runs a stretch of diagonals in each launch.
  bool InStages = false;

  /// What the loops around the inner one add to w.
  Poly outerPart(const Loop &Outer) const;
};

/// Operations, as a number times polynomials and the lengths of rows.
struct Work {
  /// The iterations assumed of a loop that ends when its data says so.
  static constexpr double UnknownTrips = 32;

  double Scale = 0;
  std::vector<Poly> Factors;
  /// Tables, each with the number of subscripts that lead to the row.
  std::vector<std::pair<const Object *, size_t>> Rows = {};

  /// The number times those factors that are known, and the least that rows count for.
  double fixedPart() const;
};

/// A loop whose iterations share one running value: a variable, the element that the iteration
/// before wrote, or the end of a vector.
struct Scan {
  Update::Kind Is = Update::Sum;
  const Type *Ty = nullptr;
  const Variable *Running = nullptr;
  const Access *Previous = nullptr, *Next = nullptr;
  const Object *Appended = nullptr;
  /// The most elements that can be appended.
  Poly Most = {};
  /// If the body runs only once, the most elements that a thread holds back from one iteration.
  size_t HeldBack = 0;
  /// The statements that contribute. An Update without a Source is a part of its statement.
  llvm::MapVector<const Stmt *, Update> Contributions = {};
  /// The statements that the first pass runs.
  llvm::SetVector<const Stmt *> Kept = {};
};

/// How threads share an array that their subscripts do not divide among them.
struct Sharing {
  enum Kind {
    Rising,   ///< They keep to windows, given that Index never decreases.
    Spaced,   ///< They keep to windows that start at Index, given that those do not meet.
    Distinct, ///< They keep to their own elements, given that Index has no repeats.
    Apart,    ///< They read through Index, given that it leads outside all that they write.
    Scratch,  ///< Each has a copy, of End elements, that lasts an iteration of Scope.
    Own,      ///< Each accumulates in a copy of the elements from First to End.
    PerBlock, ///< They accumulate atomically, in a copy for each block where that fits.
    Atomic,
    Promised, ///< They keep to their own elements, by the user's word.
  };
  Kind Is = Atomic;
  const Object *Index = nullptr;
  const Node *Scope = nullptr;
  /// Whether the thread with the last iteration uses the array itself.
  bool KeepsLast = false;
  /// Whether a thread's scratch copy is a variable of the kernel.
  bool OnStack = false;
  /// Whether that is one element, since an iteration uses no other.
  bool OneElement = false;
  /// Whether -1 may repeat in a Distinct index.
  bool SkipsAbsent = false;
  Poly First = {}, End = {};
  llvm::SetVector<const Update *> Updates = {};
  /// For spaced windows, those at the positions from First to End: their lengths, or their one
  /// length.
  const Object *Lengths = nullptr;
  Poly Length = {};

  bool replacesArray() const { return Is == Scratch || Is == Own || Is == PerBlock; }
};

/// What the iterations of a shared loop accumulate into.
struct Fold {
  const Expr *Target;
  Update::Kind Is;
  /// For an element of an array, the places that name it. A variable stands in for it there, and
  /// the leader adds that to it afterwards.
  std::vector<const Expr *> Uses = {};
  /// For an extreme, the places that are set with it. The first of equal values wins.
  std::vector<const Expr *> Companions = {};
  /// Whether Target is no place, but the key that follows from the companions, as `a[best]` does.
  bool ByKey = false;

  /// Target if it is a place, and then the companions.
  std::vector<const Expr *> places() const;
};

/// What a team, or a pool of streams, does about one statement.
struct TeamStep {
  const Stmt *At = nullptr;
  /// The call whose body holds it; null in the nest's own text.
  const Expr *Within = nullptr;
  bool InBlock = true;
  /// A loop that the team shares, and whether that holds more of them.
  bool Shares = false, Splits = false;
  std::vector<Fold> Folds = {};
  /// The value of that loop's counter at which its body does nothing.
  const Expr *Except = nullptr;
  /// The calls that are given the team, and whether they become statements of their own.
  std::vector<const Expr *> Calls = {};
  bool HoistsCalls = false;
  /// Whether the iteration may pause in the loop or the calls.
  bool MayPause = false;
  /// Whether only the leader runs it, and whether the others must then wait for that.
  bool Leads = false, Syncs = false;

  /// Whether the leader writes an array in it, or right after it.
  bool leaderWrites() const;
  bool isAlike(const TeamStep &Other) const;
  /// The 64-bit words that its folds take.
  unsigned words() const;
};

/// The threads that run each point of a kernel's axes, and share the loops inside it.
struct Team {
  /// A statement comes after those inside it.
  std::vector<TeamStep> Steps;
  /// The most iterations of a shared loop, and of one inside it; empty if only the kernel can tell.
  std::optional<Poly> Trips = 0, InnermostTrips = 0;
  bool AlongRows = false;
  /// Whether its kernel can do with few registers, and if so, whether it may be larger than an
  /// ordinary block.
  bool Light = false, Wide = false;
  /// Whether all teams pass the same barriers, so that those of a block can be woven together.
  bool Uniform = false;
  /// How often an iteration may pause, and the words of those loops.
  unsigned Pauses = 0, Folds = 0;
  /// Whether the kernel launches its own helpers.
  bool Children = false;
  /// In a tree of calls, the statement after which a call waits for its children, if it has to.
  const Stmt *Joins = nullptr;

  const TeamStep *stepAt(unsigned Offset) const;
};

/// An array, used as a matrix.
struct Matrix {
  const Object *Array = nullptr;
  /// In numbers: where the first element in use lies, and the steps from there.
  Poly First = {}, RowStride = {}, ColumnStride = {}, BatchStride = {};
};

/// A product of values that the host can work out.
struct Scale {
  bool Negative = false;
  std::vector<const Expr *> Factors = {};
};

/// `C = Alpha * A * B + Beta * C`.
struct Product {
  Matrix A, B, C;
  Scale Alpha;
  /// Empty if C is overwritten.
  std::optional<Scale> Beta;
  /// The elements of C that are computed. A triangle includes the diagonal.
  enum Part { Whole, Lower, Upper } Covers = Whole;
};

/// A value of each step that a block loads once for a whole row, or column, of its tiles.
struct SharedLoad {
  /// They are all written alike.
  std::vector<const Expr *> Loads = {};
  /// The declarations that they name.
  NodeSet Needs = {};
};

/// Each thread takes a small tile of the last two axes, whose points go through the one loop inside
/// them together, and so share their loads. A point keeps one number from step to step.
struct Tiling {
  const Node *Steps = nullptr;
  /// The statements that a point runs before that loop, in it and after it. A declaration may be in
  /// several.
  NodeSet Before = {}, During = {}, After = {};
  /// The number: a variable, or the element that these expressions in the loop name.
  const Variable *Kept = nullptr;
  std::vector<const Expr *> Element = {};
  /// The bounds of the inner axis over all rows, and which of those points exist.
  Poly First = {}, End = {};
  Cond Exists = {};
  /// Whether the element may not exist unless the loop runs.
  bool NeedsStep = false;
  /// Whether the steps only add to the number, and several blocks may each take a slice of them.
  bool InSlices = false;
  /// Both have loads, or neither.
  SharedLoad OfRow = {}, OfColumn = {};
  /// What the kernel computes, if a library can do it instead.
  std::optional<Product> Library = {};
};

/// The elements that a thread fetches for later iterations of a loop that it runs in order.
struct Prefetch {
  const Stmt *Walk = nullptr;
  /// The loop whose body begins with that: Walk, or an axis inside it.
  const Stmt *Holder = nullptr;
  std::vector<const Expr *> Elements = {};
  /// Those of Walk's body that they name.
  std::vector<const Stmt *> Declarations = {};
  /// Whether each is next to that of the iteration before.
  bool AlongRow = false;
};

struct Kernel {
  /// As launches are counted.
  std::string Name;
  /// The part of the nest that it runs.
  NodeSet Nodes;
  /// Outermost first.
  std::vector<Axis> Axes;
  std::optional<Wavefront> Wave;
  /// Where the two axes are cut. A launch runs the rows on one side of it, and the block of a row
  /// runs the columns a side at a time.
  std::optional<Poly> Pivot;
  std::optional<Scan> Scans;
  std::optional<Team> Teams;
  /// Laid over a plan that is right without it.
  std::optional<Tiling> Tiles;
  std::vector<Prefetch> Prefetches;
  /// Whether the grid is kept small, and its threads stride through the iterations.
  bool Strided = false;
  /// Whether each outer iteration has a block, whose threads meet before they share the inner loop.
  bool BlockPerRow = false;
  /// The adjacent iterations of the Y axis that one thread takes.
  unsigned RowsPerThread = 1;
  /// Whether those are unrolled so that they share loads, and the loops inside that are as well.
  bool UnrollsRows = false;
  std::vector<const Stmt *> Unrolled;
  /// Whether, in a large grid, a thread takes a run of the Z axis, or several iterations of X.
  bool Marches = false, TakesSeveral = false;
  /// The values of these variables for which it has a version of its own.
  llvm::MapVector<const Variable *, std::vector<int64_t>> Specialised;
  /// Whether a warp takes a patch of the X and Y axes, rather than a piece of a row.
  bool InPatches = false;
  /// The variables to set from their closed forms at the start of each iteration of an axis.
  std::vector<std::pair<const Node *, const Variable *>> Restored;

  Work PerThread;

  /// Whether it is launched once for each wave.
  bool inWaves() const { return Wave || Pivot; }
  /// Whether one thread runs it all.
  bool isSequential() const { return Axes.empty(); }
  /// Whether its one axis has moved out of the root, and a team shares the root instead.
  bool sharesRoot() const { return Teams && Axes[0].Hoisted; }
  /// The axis that N is a loop of, or null.
  const Axis *axisOf(const Node &N) const;
  /// Whether Offset is in the text that it runs.
  bool runs(unsigned Offset) const;
};

/// How a kernel gets something from outside the nest.
struct Capture {
  enum Kind {
    Value,    ///< A copy.
    Array,    ///< A pointer to its elements.
    View,     ///< A cuport::span of its elements.
    Mirror,   ///< A copy whose pointers lead to the device's arrays.
    InPlace,  ///< A pointer to plain data that is too large to copy, or is written.
    Scanned,  ///< The running value or the vector of a scan.
    Constant, ///< Declared again, because it must be known at compile time.
    Private,  ///< Declared again, because each iteration sets it before use.
    Reduced,
  };
  Kind Is = Value;
  const Object *Source = nullptr;
  std::string Name;
  /// For a value, its type; for an array, that of an element.
  const Type *Ty = nullptr;
  /// Where the nest mentions it.
  std::vector<unsigned> Offsets;
  /// Null for an array that is not touched.
  const ArrayUse *Use = nullptr;
  /// Whether the array's elements, or the record's members, must not be const.
  bool Mutable = false;
  /// What a mirror's pointers and references lead to, parents first.
  std::vector<const Object *> Parts;
  /// For a private: the parameter that gives its value on entry, if that is used; the one that
  /// takes its last value, if that is wanted; or else a formula for its last value.
  std::string EntryName, ResultName;
  bool ReadsEntry = false;
  std::optional<Poly> Final;
  /// For a value that an earlier nest leaves on the device, the name of what stands for it.
  std::string Pending;

  bool takesLastFromThread() const { return Is == Private && !ResultName.empty(); }
};

/// A scalar or member that threads accumulate into.
struct Result {
  const Object *Target;
  /// What it is, or is a member of.
  const Capture *Holder;
  std::vector<const Update *> Updates;
  /// The kernel's parameter.
  std::string Name;
  /// If it stays on the device for the nests that follow, the name of what stands for it.
  std::string Pending = {};
};

/// What passes between a nest's function and its kernels.
struct Interface {
  /// Whether the loops become a member function of that function's class.
  bool InClass = false;
  std::vector<Capture> Captures = {};
  std::vector<Result> Results = {};
  /// The values that the launch reads, and those of them that could lie in an array that it writes.
  std::vector<const Object *> Copied = {}, Overlapping = {};
  /// The vectors that must not be the one that it appends to, where no overlap would show that.
  std::vector<const Object *> NotAppended = {};
  /// The private members that need a function to reach them, and whether it must allow changes.
  std::vector<std::pair<const Object *, bool>> Accessors = {};
  /// The same for those on a route.
  llvm::MapVector<const Field *, std::string> RouteAccessors = {};
  /// The lambdas and type aliases from before the nest that a kernel declares again.
  std::vector<Span> Prelude = {};
  /// What to rewrite in the kernels' copy of the text.
  std::vector<Edit> KernelEdits = {};
  /// Types that the program does not spell.
  std::deque<Type> Types = {};
};

struct NestPlan : Interface {
  const Function *In = nullptr;
  const Stmt *Source = nullptr;
  std::unique_ptr<Trace> Nest;
  DeviceCode Code;
  Dependences Deps;
  llvm::MapVector<const Object *, Sharing> Shared;
  /// The arrays that may be one and the same.
  llvm::SetVector<const Object *> InStep;
  std::vector<Kernel> Kernels;
  /// The kernel that does the most.
  size_t Main = 0;
  /// Why no team shares an inner loop, by its offset, where that is known.
  std::map<unsigned, std::string> Unshared;
  /// What to rewrite in the callees and the callers.
  std::vector<Edit> HostEdits;
  Guards Needed;
  /// The index arrays whose values bound others, in the order to look at them, with a name for
  /// each.
  llvm::MapVector<const Object *, std::string> Inspected;
  /// The arguments of `cuport::sized` for local pointers that have no range.
  std::vector<std::string> Sized;
  /// The bytes that a thread's own memory is known to need, and whether it may need more.
  Poly LocalBytes;
  bool NeedsSpareBytes = false;
  /// Whether the host needs the original loop, because the kernel's text would not do there.
  bool KeepsOriginal = false;
  /// Whether a kernel may give up, so that the host runs the loop from the start.
  bool MayFail = false;
  /// Whether its text names types that differ between the instantiations of its function.
  bool NamesArguments = false;

  const Kernel &main() const { return Kernels[Main]; }
  /// The function whose text holds S: a callee, or else In.
  const Function &functionOf(const Stmt &S) const;
  const Capture *capture(const Object &Source) const;
  const ArrayUse *use(const Object &Array) const;
  /// Null unless C is an array that is shared in some special way.
  const Sharing *sharing(const Capture &C) const;
  /// Whether it leaves a scalar or a few elements, which the host must wait for.
  bool reduces() const;
  bool launchesChildren() const { return main().Teams && main().Teams->Children; }
  bool searches() const { return !Code.Exits.empty(); }
  /// Whether it is all of a function that divides its work by calling itself.
  bool isTree() const { return !Code.Forks.empty(); }
  /// Whether it is several loops that share their axes.
  bool isFused() const {
    return Source->isImplied() && !main().isSequential() && !main().axisOf(Nest->root());
  }
};

/// A step that keeps host and device in agreement.
struct Transfer {
  enum Kind {
    Open,     ///< Declare the region before At.
    Resume,   ///< Let the calls in At leave their arrays on the device.
    Sync,     ///< Make the host current before At, which only reads.
    Release,  ///< Bring everything back before At, which may do anything.
    Read,     ///< Fetch the one element Place.
    Write,    ///< The same, and mark the device's copy as stale.
    ReadAll,  ///< Fetch the vector Place, or else Arguments before At.
    WriteAll, ///< The same, and mark the device's copy as stale.
    Wait,     ///< Wait for the kernels before At, which reads a clock.
    Discard,  ///< Drop the elements of Place, which is assigned others.
    Expire, ///< Drop the vectors Arguments, or the temporary Place, when they end. Region names the
            ///< guard.
    Keep,   ///< Cancel that before At, which returns the vector.
    Free,   ///< Drop the allocation that the pointer Place starts.
    Message, ///< Make the call Place of MPI through the runtime.
    Resize,  ///< Fetch and drop the vector Place, if the call made on it changes its length.
    Assign,  ///< Give Place its new contents on the side where they are.
    Bytes,   ///< Do so for the call Place of memcpy or memset.
    Copy,    ///< Do so for the new vector that is a copy of Place.

  };
  Kind Is = Open;
  std::string Region;
  const Stmt *At = nullptr;
  const Expr *Place = nullptr;
  std::string Arguments = {};
  /// Whether it follows At.
  bool After = false;
  /// What Arguments spells.
  const Expr *Vector = nullptr;
  std::vector<const Variable *> Variables = {};
};

/// The runtime's word for a step.
const char *nameOf(Transfer::Kind Is);

/// The region that a nest is launched in.
struct LaunchSite {
  std::string Region;
  /// Whether the region serves this launch alone.
  bool OwnRegion = false;
  /// The scalars that the launch reads, and which an earlier kernel may have written.
  std::vector<const Object *> Fetched;
  std::vector<const Symbol *> FetchedElements;

  bool fetches() const { return !Fetched.empty() || !FetchedElements.empty(); }
};

struct TransferPlan {
  std::vector<Transfer> Steps;
  std::map<const Stmt *, LaunchSite> Launches;
  /// The loops around launches that tell the runtime how far they have got.
  llvm::SetVector<const Stmt *> TimeLoops;
  /// The statements that need braces to make room for more.
  llvm::SetVector<const Stmt *> Braced;
  /// The private members that need a function to reach them.
  llvm::MapVector<const Field *, std::string> Accessors;
  /// The classes that are assigned a member at a time, each with its vectors that stay on the host.
  llvm::MapVector<const Type *, std::vector<const Field *>> Assigned;
  /// The vectors that start as zeros, and whose elements the host may never touch.
  std::vector<const Variable *> Untouched;
};

/// What a kernel of the user's may do through one of its parameters.
struct KernelUse {
  size_t Parameter;
  bool Writes;
  /// In terms of the other parameters; empty for all of the allocation.
  std::optional<std::pair<Poly, Poly>> Range = {};
};

struct KernelEffects {
  std::vector<KernelUse> Uses;
  /// Owns the symbols of the ranges.
  std::shared_ptr<Trace> Run;
};

/// A loop on the host whose iterations go to a pool of streams.
struct PoolPlan {
  const Function *In = nullptr;
  const Stmt *Source = nullptr;
  std::string Name = {};
  /// Whether its iterations wait for the device, so that it runs twice.
  bool Waits = false;
  struct Launch {
    const Stmt *At;
    KernelEffects Effects;
  };
  std::vector<Launch> Launches = {};
  /// The call with no body that the user promises is independent, if that is what it overlaps.
  const Expr *Promised = nullptr;
  /// The calls of CUDA that the pool makes instead.
  std::vector<const Expr *> Operations = {};
  /// The calls that are given the pool, and the statements after which the first pass moves on.
  std::vector<TeamStep> Steps = {};
  FunctionSet Wrappers = {};
};

struct PortPlan {
  /// In source order.
  std::vector<std::unique_ptr<NestPlan>> Nests;
  /// Why each loop that was tried stays on the host, by its offset.
  std::map<unsigned, Diagnostic> Declined;
  std::vector<PoolPlan> Pools;
  TransferPlan Transfers;
  /// The declarations that have moved into kernels.
  llvm::SetVector<const Stmt *> Sunk;
  /// The statements between fused loops, each with the nest before which it now stands.
  std::vector<std::pair<Span, const Stmt *>> Raised;
  /// The functions that both launch kernels and are called by one, with the name of the copy that
  /// kernels call.
  llvm::MapVector<const Function *, std::string> Copies;

  bool empty() const { return Nests.empty() && Pools.empty(); }
  /// Whether the port needs the loop that a call was written out as.
  bool keeps(const Respelling &Call) const;
};

/// A kernel that is sure to have fewer threads than a warp is not worth a launch.
constexpr int64_t MinThreads = 32;

/// The number of threads, if it is known.
std::optional<int64_t> fixedThreads(const Kernel &K);

/// The pragma of that kind that stands before Loop, or null.
const Pragma *findPragma(const Program &Prog, const Stmt &Loop, Pragma::Kind Is);

} // namespace cuport

#endif
