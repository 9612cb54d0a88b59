// What one loop nest does, found by running it on symbols and seeing through its calls: its loops,
// the array elements it touches, and how values flow through its scalars.

#ifndef CUPORT_ANALYSIS_TRACE_H
#define CUPORT_ANALYSIS_TRACE_H

#include "Analysis/LoopHeader.h"
#include "Analysis/Reductions.h"
#include "Analysis/Symbols.h"
#include "Analysis/Variables.h"

#include "llvm/ADT/MapVector.h"

#include <memory>

namespace cuport {

/// Something that exists before the nest starts, named by a path such as `model->grid.cells`.
struct Object {
  enum Kind {
    Whole,    ///< The variable Var.
    Member,   ///< The field Selected of Parent.
    Pointee,  ///< The one record that Parent points at.
    Elements, ///< All that Parent holds or points at. Ty is the type of one element.
  };
  Kind Is = Whole;
  const Object *Parent = nullptr;
  const Variable *Var = nullptr;
  const Field *Selected = nullptr;
  const Type *Ty = nullptr;

  /// Whether it is a record, or points at one, whose members go to a kernel one by one.
  bool isSplit() const;
  /// The object that a kernel takes as a parameter in order to use this one.
  const Object &unit() const;
  /// How the host writes it.
  std::string spelling() const;
};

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
};

/// A field, or else a subscript.
struct PathStep {
  const Field *Selected = nullptr;
  Poly Index = {};
  /// The length of the array, unless this is a path's first step.
  uint64_t Count = 0;
  /// Whether pointer arithmetic made it, so that it may run past Count.
  bool Loose = false;
  bool operator==(const PathStep &) const = default;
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
  /// With a header: the counter starts at First and stops short of End.
  Poly First, End;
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
  /// How far the counter goes, in its own direction.
  Poly distance() const { return step() > 0 ? End - First : First - End; }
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

struct Trace {
  SymbolTable Symbols;
  std::deque<Object> Objects;
  std::deque<Loop> Loops;
  /// The root comes first, and the order is that of the text.
  std::deque<Node> Nodes;
  std::vector<Access> Accesses;
  std::vector<ScalarRead> ScalarReads;
  llvm::MapVector<const Variable *, llvm::SetVector<const Node *>> ScalarWrites;
  /// The scalars from outside the nest that it assigns, reductions apart.
  VariableSet Assigned;
  llvm::MapVector<const Variable *, Reduction> Reductions;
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
  /// The parameters of callees that are bound to containers.
  llvm::MapVector<const Variable *, const Function *> ViewParameters;
  /// Where the text names a member of a split object.
  std::vector<std::pair<const Expr *, const Object *>> MemberUses;
  /// The arrays whose first element gives a parameter, as in `config->size`.
  llvm::SetVector<const Object *> Consulted;
  /// The loops that must run at least once before the nest follows its pointers to records.
  llvm::SetVector<const Loop *> Prerequisites;
  bool UsesNamedConstants = false;

  const Node &root() const { return Nodes.front(); }
  const Object &object(const Object &Wanted);
  const Object &whole(const Variable &V) { return object({.Var = &V, .Ty = V.Ty}); }
  const Object &elements(const Object &Of) {
    return object({.Is = Object::Elements, .Parent = &Of, .Ty = Of.Ty->Element});
  }
};

/// Runs Nest, a loop of F that passed checkDeviceCode. With KeepNames, constants and the fields
/// behind pointers stay symbols, so that bounds and guards are written with the user's names;
/// without, the analysis knows their values or nothing.
std::variant<std::unique_ptr<Trace>, Diagnostic> traceNest(const Program &Prog, const Function &F,
                                                           const Stmt &Nest, bool KeepNames);

} // namespace cuport

#endif
