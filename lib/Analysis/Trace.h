// What one loop nest does, found by running it on symbols and seeing through its calls: its loops,
// the array elements it touches, and how values flow through its scalars.

#ifndef CUPORT_ANALYSIS_TRACE_H
#define CUPORT_ANALYSIS_TRACE_H

#include "Analysis/DeviceCode.h"
#include "Analysis/LoopHeader.h"
#include "Analysis/Objects.h"
#include "Analysis/Symbols.h"
#include "Analysis/Updates.h"
#include "Analysis/Variables.h"
#include "IR/Walk.h"

#include "llvm/ADT/MapVector.h"

#include <memory>

namespace cuport {

/// A value that must not be negative where Under holds, or the analysis is wrong: it took an
/// unsigned or narrowed value for the mathematical one.
struct Assumption {
  Poly NonNegative;
  Cond Under;
  bool operator==(const Assumption &) const = default;
};
using Assumptions = std::vector<Assumption>;

/// An integer, and what must hold for it to be the one that the program computes.
struct Number {
  Poly Value;
  Assumptions Assumes;
  /// For a pointer, the array of which Value is the subscript.
  const Object *Base = nullptr;
};

/// A field, or else a subscript.
struct PathStep {
  const Field *Selected = nullptr;
  Poly Index = {};
  /// The length of the array, unless this is a path's first step.
  uint64_t Count = 0;
  /// Whether pointer arithmetic made it, so that it may run past Count.
  bool Loose = false;
  /// The pointer or container, if this subscript leaves an element for the row that it leads to.
  const Type *Row = nullptr;

  bool operator==(const PathStep &Other) const {
    return Selected == Other.Selected && Index == Other.Index;
  }
};

struct Node;

struct Loop {
  const Stmt *Source = nullptr;
  /// The loop around it, which for a callee's loop may be a caller's.
  const Loop *Parent = nullptr;
  /// The innermost node that holds it, or its own.
  const Node *At = nullptr;
  /// In a loop that does not count, the number of iterations so far.
  const Symbol *Counter = nullptr;
  std::optional<LoopHeader> Header;
  /// With a header: the counter starts at First and stops short of End. A pointer is counted by its
  /// distance from where it starts.
  Poly First, End;
  /// The size of a step that is known only at run time.
  std::optional<Poly> Stride;
  /// Whether First and End are known on entry, from parameters and outer counters.
  bool Regular = false;
  /// What holds on entry, and in an iteration.
  Cond Outside, Inside;
  /// The values, at the start of an iteration, of the other variables that move with the counter.
  llvm::MapVector<const Variable *, Number> ClosedForms;
  /// The variables besides the counter that the header sets.
  VariableSet HeaderVariables;
  /// The variables that every iteration assigns.
  VariableSet AlwaysAssigned;
  /// Loads, stores and arithmetic in one iteration, not counting inner loops.
  unsigned Operations = 0;

  int64_t step() const { return Header ? Header->Step : 1; }
  /// Whether V is the counter itself.
  bool counts(const Variable *V) const {
    return Header && Header->Counter == V && !Header->walks();
  }
  /// How far the counter goes, in its own direction.
  Poly distance() const { return step() > 0 ? End - First : First - End; }
  bool isInside(const Loop &Outer) const {
    return this == &Outer || (Parent && Parent->isInside(Outer));
  }
  /// With a header: whether it may end before its counter gets to the limit.
  bool endsEarly() const { return findExit(*Source) || !Header->MoreTests.empty(); }
  bool isRectangular() const { return Regular && !First.varies() && !End.varies(); }
};

/// The nest as a tree. An inner node is a regular loop that always runs to its end. Every other
/// statement in the body of such a loop is a leaf, with all that it holds and calls.
struct Node {
  const Stmt *Source = nullptr;
  const Node *Parent = nullptr;
  std::vector<const Node *> Children;
  /// Null for a leaf.
  const Loop *Counted = nullptr;
  /// Its position in the text.
  unsigned Order = 0;
  /// Whether this leaf writes an array or adds to a reduction.
  bool HasEffect = false;
  /// The most loops that are around any part of it.
  unsigned Depth = 0;
  bool HoldsLoop = false;

  bool isInside(const Node &Outer) const {
    return this == &Outer || (Parent && Parent->isInside(Outer));
  }
};

struct Access {
  /// An Elements object.
  const Object *Array = nullptr;
  std::vector<PathStep> Path;
  bool Writes = false;
  /// Whether it only states that both branches of an `if` make this write.
  bool Summary = false;
  const Node *At = nullptr;
  /// What holds when it happens.
  Cond Under;
  Assumptions Assumes;
  const Expr *Source = nullptr;
  /// The call in the nest's own text through which it happens, if any.
  const Expr *Through = nullptr;
  /// The innermost loop around it.
  const Loop *In = nullptr;
  /// For a write that only folds a value in, and so reads too.
  const Update *Accumulates = nullptr;
  /// Whether it only finds a row of a table, and touches nothing in it.
  bool OfTable = false;
  /// How many of the branches around it depend on data.
  unsigned Doubts = 0;
};

/// A place where the original may stop with an error.
struct Check {
  /// A branch that fails; or else an assertion or a call of `at`.
  const Stmt *Branch = nullptr;
  const Expr *Source = nullptr;
  /// If it is Guardable, what keeps it from failing.
  Assumptions Assumes = {};
  bool Guardable = false;
  Node *At = nullptr;
};

/// A push_back.
struct Append {
  const Object *Vector;
  const Stmt *Source;
  const Loop *In;
};

/// A call by which the nest's function hands part of its work to itself.
struct Fork {
  const Expr *Source;
  Cond Under;
  /// The accesses that come before it.
  size_t After;
  /// What the parameters get that are integers, or pointers into an array.
  llvm::MapVector<const Variable *, Number> Arguments = {};
};

/// Memory that an iteration allocates for itself.
struct LocalBlock {
  Number Bytes;
  Cond Under;
};

/// The value of an element of an array of integers that the nest does not write.
struct LoadedValue {
  const Object *Array;
  std::vector<PathStep> Path;
  const Symbol *Value;
  /// Whether the host can look through the array, or the one row of a table that holds the value.
  bool Inspectable = false;
};

/// A step of a scalar from outside the nest.
struct Increment {
  const Variable *Var;
  Cond Under;
  Poly Before, After;
  const Loop *In;
};

/// Where a scalar's value may come from.
struct Definition {
  /// Null for the value from before the nest.
  const Node *At = nullptr;
  /// Whether it is any write in an earlier iteration of the loop At.
  bool Carried = false;
  bool operator==(const Definition &) const = default;
};

struct ScalarRead {
  const Variable *Var;
  const Node *At;
  std::vector<Definition> From;
  Span Where;
};

/// An assignment to a variable of the nest or of a callee.
struct CellWrite {
  const Variable *Var;
  bool Declares;
};

/// One run of a statement. A call's body is a child of the statement that makes the call.
struct Visit {
  const Stmt *Source = nullptr;
  /// The call, for a function's body; the loop, for a loop.
  const Expr *Call = nullptr;
  const Loop *Runs = nullptr;
  std::vector<const Visit *> Children = {};

  /// Positions in the trace's lists.
  struct Mark {
    size_t Access = 0, Accumulation = 0, Write = 0;
  };
  Mark Begin = {}, End = {};
  /// As for an access, on entry.
  unsigned Doubts = 0;
};

struct Trace {
  SymbolTable Symbols;
  std::deque<Object> Objects;
  std::deque<Loop> Loops;
  /// The root comes first, and the order is that of the text.
  std::deque<Node> Nodes;
  std::vector<Access> Accesses;
  /// The root comes first.
  std::deque<Visit> Visits;
  std::vector<CellWrite> CellWrites;
  std::vector<ScalarRead> ScalarReads;
  llvm::MapVector<const Variable *, llvm::SetVector<const Node *>> ScalarWrites;
  /// The scalars from outside the nest that it assigns, reductions apart.
  VariableSet Assigned;
  /// The scalars and members from outside that it only accumulates into.
  llvm::MapVector<const Object *, std::vector<const Update *>> Reductions;
  std::deque<Update> Updates;
  std::vector<Increment> Increments;
  std::vector<Check> Checks;
  std::vector<Append> Appends;
  std::vector<Fork> Forks;
  std::vector<LocalBlock> LocalBlocks;
  /// Whether those may not be freed in the reverse order, so that their sum is not enough.
  bool LocalsMayOverflow = false;
  /// Where it changes the size of a vector of its own, or swaps two.
  llvm::SetVector<const Expr *> Resizes;
  /// Where its text accumulates, or calls something that does.
  std::vector<unsigned> Accumulations;
  std::vector<LoadedValue> LoadedValues;
  /// The lengths of the containers inside elements, which no nest can change.
  std::vector<LoadedValue> RowSizes;
  /// Stand for what has no text, such as the elements that memcpy and memset touch.
  std::deque<Expr> Touched;
  /// What those scalars end as, where a formula gives it.
  llvm::MapVector<const Variable *, Number> Finals;
  /// What the loops' bounds rest on.
  Assumptions Assumes;
  /// What the host loops around the nest guarantee.
  Cond Facts;
  /// The factors of products, among which the strides of flattened arrays are found.
  std::vector<Poly> Factors;
  /// The containers that it asks for more than their elements.
  llvm::SetVector<const Object *> Viewed;
  /// The operands of the library's members that the device cannot call, with what they are if that
  /// is an object from outside.
  std::vector<std::pair<const Expr *, const Object *>> LibraryUses;
  /// Where the text names a member of a split object, or the number that one points at.
  std::vector<std::pair<const Expr *, const Object *>> MemberUses;
  /// The elements of arrays that give parameters, as in `config->size` or `start[level]`.
  llvm::SetVector<const Symbol *> Consulted;
  /// The loops that must run at least once before the nest follows its pointers to records.
  llvm::SetVector<const Loop *> Prerequisites;
  /// Those pointers.
  llvm::SetVector<const Object *> FollowedInLoops;
  /// The parameters that point at one object, and that it may never follow.
  llvm::SetVector<const Object *> MaybeNull;
  bool UsesNamedConstants = false;
  /// Whether the root's test compares pointers that the device holds apart.
  bool RootTestIsForeign = false;

  /// The length of the row at Path.
  const Symbol &rowSize(const Object &Array, llvm::ArrayRef<PathStep> Path);
  llvm::ArrayRef<Access> accessesOf(const Visit &V) const {
    return llvm::ArrayRef(Accesses).slice(V.Begin.Access, V.End.Access - V.Begin.Access);
  }
  bool makesChoice() const {
    return llvm::any_of(Reductions, [](const auto &Each) { return Each.second[0]->isChoice(); });
  }
  const Node &root() const { return Nodes.front(); }
  const Object &object(const Object &Wanted);
  const Object &whole(const Variable &V) { return object({.Var = &V, .Ty = V.Ty}); }
  const Object &elements(const Object &Of) {
    return object(
        {.Is = Object::Elements, .Parent = &Of, .Ty = Of.InPlace ? Of.Ty : Of.Ty->Element});
  }
};

struct TraceOptions {
  /// Whether constants and the fields behind pointers stay symbols, so that bounds and guards are
  /// written with the user's names. If not, the analysis knows their values or nothing.
  bool KeepNames = true;
  /// Whether what an array of integers holds is bounded by looking at it before the launch.
  bool BoundsFromData = false;
};

/// Runs Nest, a loop of F.
std::variant<std::unique_ptr<Trace>, Diagnostic> traceNest(const Program &Prog, const Function &F,
                                                           const Stmt &Nest, const DeviceCode &Code,
                                                           TraceOptions Options);

} // namespace cuport

#endif
