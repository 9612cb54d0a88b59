// All that cuport decides about a file: which nests become which kernels, what those take, and
// where data moves. The emitter follows it and decides nothing.

#ifndef CUPORT_PLAN_PLAN_H
#define CUPORT_PLAN_PLAN_H

#include "Analysis/Dependences.h"
#include "Analysis/DeviceCode.h"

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

/// A schedule for a nest in which both loops carry dependences: launch w runs the iterations with
/// `Skew * outer + inner == w`, a counter being negated if it goes down.
struct Wavefront {
  int64_t Skew = 1;
  Axis Inner;
  /// The value of the inner counter at which each statement outside the inner loops runs.
  llvm::MapVector<const Node *, Poly> Positions;
  Poly First, Last;
};

/// Operations, as a number times polynomials.
struct Work {
  double Scale = 0;
  std::vector<Poly> Factors;
};

struct Kernel {
  /// As launches are counted.
  std::string Name;
  /// The part of the nest that it runs.
  NodeSet Nodes;
  /// Outermost first.
  std::vector<Axis> Axes;
  std::optional<Wavefront> Wave;
  /// Whether each outer iteration has a block, whose threads meet before they share the inner loop.
  bool BlockPerRow = false;
  /// The adjacent iterations of the Y axis that one thread takes.
  unsigned RowsPerThread = 1;
  /// The variables to set from their closed forms at the start of each iteration of an axis.
  std::vector<std::pair<const Node *, const Variable *>> Restored;
  std::vector<const Variable *> Reductions;
  Work PerThread;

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
  /// For an array that is overwritten whole, the range.
  std::optional<std::pair<Poly, Poly>> Overwritten;
  /// Whether the array's elements must stay non-const for the text to keep its meaning.
  bool Mutable = false;
  /// Whether a value could lie inside an array that the nest writes.
  bool MayOverlap = false;
  /// For a private: the parameter that gives its value on entry, if that is used; the one that
  /// takes its last value, if that is wanted; or else a formula for its last value.
  std::string EntryName, ResultName;
  bool ReadsEntry = false;
  std::optional<Poly> Final;

  bool takesLastFromThread() const { return Is == Private && !ResultName.empty(); }
};

struct NestPlan {
  const Function *In = nullptr;
  const Stmt *Source = nullptr;
  std::unique_ptr<Trace> Nest;
  DeviceCode Code;
  Dependences Deps;
  std::vector<Kernel> Kernels;
  /// The kernel that does the most.
  size_t Main = 0;
  std::vector<Capture> Captures;
  /// What to rewrite in the kernels' copy of the text.
  std::vector<Edit> MemberEdits;
  /// What to rewrite in the callees' signatures.
  std::vector<Edit> CalleeEdits;
  Guards Needed;
  /// Whether the host needs the original loop, because the kernel's text would not do there.
  bool KeepsOriginal = false;

  const Kernel &main() const { return Kernels[Main]; }
  const Capture *capture(const Object &Source) const;
};

/// A step that keeps host and device in agreement.
struct Transfer {
  enum Kind {
    Open,    ///< Declare the region before At.
    Resume,  ///< Let the calls in At leave their arrays on the device.
    Sync,    ///< Make the host current before At, which only reads.
    Release, ///< Bring everything back before At, which may do anything.
    Read,    ///< Fetch the one element Place.
    Write,   ///< The same, and mark the device's copy as stale.
  };
  Kind Is = Open;
  std::string Region;
  const Stmt *At = nullptr;
  const Expr *Place = nullptr;
};

/// The runtime's word for a step.
const char *nameOf(Transfer::Kind Is);

/// The region that a nest is launched in.
struct LaunchSite {
  std::string Region;
  /// Whether the region serves this launch alone.
  bool OwnRegion = false;
  /// The scalars that the launch reads, and which an earlier kernel may have written.
  std::vector<const Capture *> Fetched;
};

struct TransferPlan {
  std::vector<Transfer> Steps;
  std::map<const Stmt *, LaunchSite> Launches;
  /// The statements that need braces to make room for more.
  llvm::SetVector<const Stmt *> Braced;
};

struct PortPlan {
  /// In source order.
  std::vector<std::unique_ptr<NestPlan>> Nests;
  /// Why each loop that was tried stays on the host, by its offset.
  std::map<unsigned, Diagnostic> Declined;
  TransferPlan Transfers;
};

/// Base, or else Base_2 and so on: the first that Taken does not have. It is added to Taken.
std::string freshName(const std::string &Base, std::set<std::string, std::less<>> &Taken);

} // namespace cuport

#endif
