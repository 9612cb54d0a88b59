// Runs a nest on symbols to make its Trace. ExecuteStmt.cpp has control flow, ExecuteLoop.cpp
// loops, ExecutePlace.cpp lvalues, ExecuteMemory.cpp loads, stores and calls, ExecuteUpdate.cpp
// reductions and checks, ExecuteLocals.cpp its own memory, ExecuteOwners.cpp copies and moves of
// that, ExecutePointers.cpp inexact pointers, ExecuteFacts.cpp what holds on entry, and
// ExecuteArithmetic.cpp values.
//
// Each loop's body runs once, for an arbitrary iteration: what the loop assigns is forgotten on
// entry, unless it has a closed form. Whatever is not understood becomes an unknown, so the trace
// has every access that can happen, and perhaps more.

#ifndef CUPORT_ANALYSIS_EXECUTOR_H
#define CUPORT_ANALYSIS_EXECUTOR_H

#include "Analysis/Trace.h"

namespace cuport {

struct Value;

/// Where an lvalue is.
struct Place {
  enum Kind {
    Lost,      ///< Not known; an access makes the nest fail.
    Scratch,   ///< A temporary or a literal.
    Invariant, ///< Outer, or the part of it at Path, which the nest must not change.
    Cell,      ///< The variable Var, which the nest declares or assigns, or its part at Path.
    Element,   ///< The part at Path of the array Outer.
  };
  Kind Is = Lost;
  const Object *Outer = nullptr;
  const Variable *Var = nullptr;
  std::vector<PathStep> Path = {};
  Assumptions Assumes = {};
  /// The integer that a temporary holds, and whether it wraps.
  std::optional<Number> Held = {};
  bool HeldWraps = false;
  /// After a cast to a pointer to rows, how many elements at Path one of those rows is.
  int64_t Scale = 1;
  /// What the span in a variable or temporary looks at.
  std::shared_ptr<const Value> Window = nullptr;

  bool isOuterScalar() const { return Is == Invariant && Path.empty(); }
};

struct Value {
  enum Kind {
    Other,   ///< Nothing is known. As a pointer, it is lost.
    Integer, ///< Exact.
    Pointer, ///< To Target.
    Null,    ///< A pointer that leads nowhere.
    Copy,    ///< Of the record Target.Outer.
    Window,  ///< A span of Exact elements from Target.
  };
  Kind Is = Other;
  Number Exact = {};
  /// Whether the integer is right only modulo the range of its unsigned type, or the
  /// pointer may be null instead.
  bool Wraps = false;
  Place Target = {};

  static Value of(const Poly &P, Assumptions Assumes = {}) {
    return {Integer, {P, std::move(Assumes)}};
  }
  static Value wrapping(const Poly &P) { return {Integer, {P, {}}, /*Wraps=*/true}; }
  static Value pointerTo(Place P) { return {.Is = Pointer, .Target = std::move(P)}; }
  static Value null() { return {.Is = Null, .Target = {.Is = Place::Scratch}}; }
};

/// A run starts from hopeful guesses, and is repeated until it has none to take back.
struct Lessons {
  /// The variables from outside that are assigned other than as accumulators.
  VariableSet Ordinary;
  /// The arrays that are written, each with the field that is, or null for all.
  llvm::SetVector<std::pair<const Object *, const Field *>> Written;
  /// The pointers to records that are followed whatever the branches do.
  llvm::SetVector<const Object *> Followed, Reshaped;

  /// The nest's own vectors whose size may change.
  VariableSet Resized;
  /// Where a pointer variable leads in one call: the first place, and any of another shape.
  std::map<std::pair<const Variable *, const Expr *>, std::vector<Place>> Targets;

  size_t size() const {
    size_t Size =
        Ordinary.size() + Written.size() + Followed.size() + Reshaped.size() + Resized.size();
    for (const auto &Each : Targets)
      Size += Each.second.size();
    return Size;
  }
};

/// The type of what is at P, if that lies outside the nest.
const Type *typeAt(const Place &P);
/// An integer, or a pointer's last subscript.
Number numberOf(const Value &V);
/// Whether a kernel can work V out from its numberOf.
bool hasFormula(const Value &V);
/// An integer or pointer of type T, moved on.
Value advanced(Value V, const Type &T, const Number &By);
/// Whether V, of type T, is an unsigned 64-bit value that wraps, and its formula is its value as a
/// long.
bool isLongView(const Value &V, const Type &T);
/// Whether V, of type T, may be 2^63 or more, with no guard to rule that out.
bool mayBeHuge(const Value &V, const Type &T);
/// Whether the host bounds all the data in P before the launch.
bool isInspected(const Poly &P);
/// That A is less than B. Each is exact, or a long view.
Cond below(const Value &A, const Value &B);

class Executor {
public:
  Executor(const Program &Prog, const Function &In, const Stmt &Nest, const DeviceCode &Code,
           TraceOptions Options, Lessons &Learnt, Trace &Result)
      : Prog(Prog), In(In), Nest(Nest), Code(Code), Options(Options), Learnt(Learnt),
        Result(Result), Symbols(Result.Symbols) {}

  /// Returns what stopped it, if anything did.
  std::optional<Diagnostic> run();

private:
  struct Slot {
    Value Held;
    std::vector<Definition> From;
  };
  struct State {
    llvm::MapVector<const Variable *, Slot> Cells;
    /// What holds here, in the order in which it became known.
    std::vector<Cond> Path;
    bool Reachable = true;
  };
  /// The states in which jumps leave a loop's body or a function.
  struct Exits {
    std::vector<std::pair<State, Value>> Taken;
    const Loop *Around = nullptr;
  };

  // ExecuteStmt.cpp
  void fail(Diagnostic Why, const Span &Where);
  Cond path(size_t From = 0) const;
  unsigned doubts() const { return llvm::count_if(Now.Path, std::mem_fn(&Cond::isOpaque)); }
  void assume(const Cond &C);
  void execute(const Stmt &S);
  void perform(const Stmt &S);
  void declare(const Variable &V, const Expr *Init);
  void executeSwitch(const Stmt &S);
  void leave(Exits *To, Value With);
  Value branch(const Cond &If, llvm::function_ref<Value()> Then, llvm::function_ref<Value()> Else);
  /// Merges the jumps in Taken into the current state, whose path had Base entries when they split.
  Value rejoin(Exits &From, size_t Base, Value Fallen);
  void join(const Cond &If, State Other);
  Value join(const Cond &If, const Value &A, const Value &B);
  void summarizeWrites(size_t Then, size_t Else, const Cond &ThenPath, const Cond &ElsePath);

  // ExecuteFacts.cpp
  void learnFacts();
  void learnCopies();
  /// The outcome of a test of a local variable that is set once, to a constant.
  std::optional<bool> fixedOutcome(const Expr &Test) const;

  // ExecuteSentinels.cpp
  /// The value of S, which comes from outside, or else from the expression Text.
  Value given(const Symbol &S, const Expr *Text = nullptr);
  void noteCompared(const Poly &A, const Poly &B = 0, bool InOrder = true);
  /// Makes N assume that what it is made of is small, so that only a subscript or bound needs a
  /// guard.
  void noteDivided(Number &N);
  bool isSuspect(const Symbol &S) const;
  /// For what would make a loop endless if it were that large.
  void noteCount(const Poly &Count);
  void guardSentinels();
  /// The true value of a long view.
  Number unwrapped(const Number &View);
  /// V as a long view, or else exact.
  Value comparable(const Value &V, const Type &T);
  /// The minimum or maximum E, of which some operand mayBeHuge.
  Value extreme(const Expr &E, llvm::ArrayRef<Value> Operands);

  // ExecuteLoop.cpp
  void executeNode(const Stmt &S);
  void executeLoop(const Stmt &S);
  std::optional<Cond> findRange(Loop &L, const Value &Start, Assumptions &Assumes);
  std::optional<Poly> findEnd(const Loop &L, const Limit &Each, Assumptions &Assumes,
                              Assumptions &Needed);
  std::optional<Poly> findDistance(const Loop &L, const Place &Start, Assumptions &Assumes);
  void findClosedForms(Loop &L, const State &Before, const VariableSet &Changed,
                       llvm::MapVector<const Variable *, Number> &Strides);
  void iterate(const Loop &L, bool AsNodes);
  void boundPositions(const Loop &L, const State &Before, const VariableSet &Changed);
  void boundCounts(const Loop &L, const State &Before, const VariableSet &Changed);
  VariableSet changedBy(const VariableSet &Assigned) const;
  void forget(const VariableSet &Changed);

  // ExecuteUpdate.cpp
  /// Where E is, if that is not in a variable of the nest. It leaves no trace.
  Place peek(const Expr &E);
  /// Runs S if it accumulates into an array or into a scalar from outside.
  bool executeUpdate(const Stmt &S);
  /// Evaluates E, whose reads of Folded do not count.
  void evaluateUnread(const Expr &E, const Object &Folded);
  bool executeFieldFolds(const Stmt &S);
  bool canChoose(const Update &U);
  void reshape(const Place &Target, const Expr &E);
  void reshapeResults(const Update &U);
  void noteAccumulation(const Update &U);
  void accumulate(const Expr &Target, const Update &U);
  /// O is no accumulator: the next run takes it as an ordinary variable, if it is one.
  void distrust(const Object &O, Diagnostic Why, const Span &Where);
  void checkAccumulators();
  void check(const Cond &Holds, const Stmt *Branch, const Expr *Source);
  void executeFailure(const Stmt &S);
  void executeAppend(const Stmt &S);
  void executeFill(const Expr &E);

  // ExecuteLocals.cpp
  void noteLocalBytes(Number Count, uint64_t Size);
  Number readWhole(const Place &Whole, const Expr &E);
  Number fillLocal(llvm::ArrayRef<const Expr *> Arguments, const Type &T);
  /// For a vector, its size.
  Value allocate(const Expr &E);
  void executeFree(const Expr &E);
  bool isLocalVector(const Place &P) const;
  void changeLocal(const Place &P, const Expr &E);
  void renew(const Expr &E);
  void executeResize(const Expr &E);

  // ExecuteOwners.cpp
  /// Follows the definition of a variable that owns vectors.
  void initialise(const Variable &V, const Value &Held);
  Value copyOwned(const Place &From, const Expr &E);
  Value executeOwnership(const Expr &E, Place &Target);

  // ExecutePointers.cpp
  std::vector<Place> &targetsOf(const Variable &V);
  void notePointer(const Variable &V, const Value &Held);
  /// Stands for all that V may hold.
  Value anyValueOf(const Variable &V);
  /// A pointer that L only moves along stays in its row.
  void keepRows(const Loop &L, const State &Before, const VariableSet &Changed);
  Value outside(const Loop &L, Value V);
  Value within(const Expr &E);

  // ExecutePlace.cpp
  Place place(const Expr &E);
  Place outer(const Object &O);
  Place element(const Expr &E);
  /// Notes that code needs O as an object of its own type.
  void needWhole(const Object &O);
  void noteLibraryUse(const Expr &E, const Place &Of);
  bool inOwnText() const;
  Place variable(const Variable &V, const Span &Where);
  Place member(const Expr &E);
  Place dereference(const Expr &E);
  Place firstElement(Place Array, const Expr &E);
  bool enterRow(Place &Holder, const Expr &E);
  Place shifted(Place P, Number By);
  // ExecuteMemory.cpp
  Value load(const Place &P, const Expr &E);
  Value loadOuter(const Object &O, const Expr &E);
  bool isBeforeIterations() const {
    return CurrentNode && !CurrentLoop && Conditions == 0 && Jumps == 0;
  }
  const Symbol &rowSize(const Place &P, const Type &T);
  Value size(const Place &P, const Expr &Container, const Type &T);
  Value closure(const Expr &E);
  Value window(const Expr &E);
  Value windowOn(const Place &Whole, const Expr &Container);
  Value loadElement(const Place &P, const Expr &E);
  /// Some value from Table, which may be null.
  Value anyElement(const Variable *Table, const Type &T);
  void store(const Place &P, const Value &V, const Expr &E);
  void record(const Place &P, const Expr &E, bool Writes, const Update *Accumulates = nullptr);
  void noteRead(const Variable &V, const Span &Where);
  void define(const Variable &V, Value Held, bool Whole);
  void bind(const Variable &Reference, Place P);
  /// For a function that returns a reference, a pointer to what it returns.
  Value call(const Expr &E);
  Value fork(const Expr &E);

  // ExecuteArithmetic.cpp
  Value evaluate(const Expr &E);
  Value compute(const Expr &E);
  Cond condition(const Expr &E);
  Cond compare(const Expr &E);
  std::optional<Cond> rangeTest(const Expr &E, const Value &Position, const Value &Count);
  Value constant(const Expr &E);
  Value assign(const Expr &E, Place &Target);
  Value arithmetic(Op Operator, const Value &A, const Value &B, const Type &T);
  const Symbol *blockNumber(const Poly &Counter, const Poly &Size);
  Value divide(Op Operator, const Value &A, const Value &B, const Type &T);
  Value convert(Value V, const Type &From, const Type &To);
  Value anyValue(const Type &T);
  Number anyNumber(const Type &T);
  /// The integer that V, of type T, really is.
  Number exact(const Value &V, const Type &T);
  Number subscript(const Expr &E);
  bool isInvariantText(const Expr &E) const;

  const Program &Prog;
  const Function &In;
  const Stmt &Nest;
  const DeviceCode &Code;
  const TraceOptions Options;
  Lessons &Learnt;
  Trace &Result;
  SymbolTable &Symbols;

  State Now;
  std::optional<Diagnostic> Failure;
  llvm::DenseMap<const Variable *, Place> Bindings;
  /// The cells that some pointer may reach.
  VariableSet Addressed;
  /// The variables from outside that the nest assigns and a thread could have its own copy of.
  VariableSet Assignable;
  /// The pointers to records that it has followed by now.
  llvm::SetVector<const Object *> Visited;
  /// What stops the run, unless a lesson later in it says otherwise.
  std::optional<Diagnostic> Doubt;
  /// The sizes with which its own vectors were made.
  llvm::DenseMap<const Variable *, Number> Sizes;
  /// Each counter's blockNumber.
  llvm::DenseMap<const Symbol *, const Symbol *> BlockNumbers;
  /// The unsigned 64-bit values that are `given`.
  llvm::MapVector<const Symbol *, const Expr *> Unsigned;
  /// The symbols that it compares or divides, with whether it tests their order; and those that
  /// count.
  llvm::DenseMap<const Symbol *, bool> Compared;
  llvm::DenseSet<const Symbol *> Counts;
  /// The symbols that it compares with data.
  llvm::DenseSet<const Symbol *> Thresholds;

  std::vector<const Expr *> Calls;
  Node *CurrentNode = nullptr;
  Loop *CurrentLoop = nullptr;
  Visit *CurrentVisit = nullptr;
  Exits *Continues = nullptr, *Returns = nullptr;
  /// Off while a body runs only to find out how its variables move.
  bool Recording = true;
  /// On for the declarations that kernels repeat. Their text counts, but they make no accesses.
  bool InPrelude = false;
  /// How many branches stand between the root and here, and how many returns in the calls under
  /// way.
  unsigned Conditions = 0, Jumps = 0;
  unsigned Steps = 0;
};

void append(Assumptions &To, const Assumptions &More);
/// Whether two places differ at most in their subscripts.
bool sameShape(const Place &A, const Place &B);
/// Whether they lie in the same array, and in the same row if it is a table.
bool inOneArray(const Place &A, const Place &B);
/// That of `size()`.
const Type &lengthType();

} // namespace cuport

#endif
