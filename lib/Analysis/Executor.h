// Runs a nest on symbols to make its Trace. ExecuteStmt.cpp has control flow, ExecuteLoop.cpp
// loops, ExecuteMemory.cpp lvalues and calls, and ExecuteArithmetic.cpp values.
//
// Each loop's body runs once, for an arbitrary iteration: what the loop assigns is forgotten on
// entry, unless it has a closed form. Whatever is not understood becomes an unknown, so the trace
// has every access that can happen, and perhaps more.

#ifndef CUPORT_ANALYSIS_EXECUTOR_H
#define CUPORT_ANALYSIS_EXECUTOR_H

#include "Analysis/Trace.h"

namespace cuport {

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
  /// The integer that a temporary holds.
  std::optional<Number> Held = {};
};

struct Value {
  enum Kind {
    Other,   ///< Nothing is known. As a pointer, it is lost.
    Integer, ///< Exact.
    Pointer, ///< To Target.
    Copy,    ///< Of the record Target.Outer.
  };
  Kind Is = Other;
  Number Exact = {};
  /// Whether the integer is right only modulo the range of its unsigned type.
  bool Wraps = false;
  Place Target = {};

  static Value of(const Poly &P, Assumptions Assumes = {}) {
    return {Integer, {P, std::move(Assumes)}};
  }
  static Value pointerTo(Place P) { return {.Is = Pointer, .Target = std::move(P)}; }
};

class Executor {
public:
  Executor(const Program &Prog, const Stmt &Nest, bool KeepNames, Trace &Result)
      : Prog(Prog), Nest(Nest), KeepNames(KeepNames), Result(Result), Symbols(Result.Symbols) {}

  /// Returns what stopped it, if anything did.
  std::optional<Diagnostic> run(const Function &F);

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
  void assume(const Cond &C);
  void execute(const Stmt &S);
  void declare(const Variable &V, const Expr *Init);
  void executeSwitch(const Stmt &S);
  void leave(Exits *To, Value With);
  Value branch(const Cond &If, llvm::function_ref<Value()> Then, llvm::function_ref<Value()> Else);
  /// Merges the jumps in Taken into the current state, whose path had Base entries when they split.
  Value rejoin(Exits &From, size_t Base, Value Fallen);
  void join(const Cond &If, State Other);
  Value join(const Cond &If, const Value &A, const Value &B);
  void summarizeWrites(size_t Then, size_t Else, const Cond &ThenPath, const Cond &ElsePath);

  // ExecuteLoop.cpp
  void learnFacts(const Function &F);
  void executeNode(const Stmt &S);
  void executeLoop(const Stmt &S);
  std::optional<Cond> findRange(Loop &L, const Value &Start, Assumptions &Assumes);
  void findClosedForms(Loop &L, const State &Before, const VariableSet &Changed,
                       llvm::MapVector<const Variable *, Number> &Strides);
  void iterate(const Loop &L, bool AsNodes);
  VariableSet changedBy(const VariableSet &Assigned) const;
  void forget(const VariableSet &Changed);

  // ExecuteMemory.cpp
  Place place(const Expr &E);
  Place variable(const Variable &V, const Span &Where);
  Place member(const Expr &E);
  Place dereference(const Expr &E);
  Place firstElement(Place Array, const Expr &E);
  Place shifted(Place P, Number By);
  Value load(const Place &P, const Expr &E);
  Value loadElement(const Place &P, const Expr &E);
  void store(const Place &P, const Value &V, const Expr &E);
  void record(const Place &P, const Expr &E, bool Writes);
  void noteRead(const Variable &V, const Span &Where);
  void define(const Variable &V, Value Held, bool Whole);
  void bind(const Variable &Reference, Place P, const Expr &Source, const Function *Callee);
  /// For a function that returns a reference, a pointer to what it returns.
  Value call(const Expr &E);

  // ExecuteArithmetic.cpp
  Value evaluate(const Expr &E);
  Value compute(const Expr &E);
  Cond condition(const Expr &E);
  Cond compare(const Expr &E);
  Value constant(const Expr &E);
  Value assign(const Expr &E, Place &Target);
  Value arithmetic(Op Operator, const Value &A, const Value &B, const Type &T);
  Value divide(Op Operator, const Value &A, const Value &B, const Type &T);
  Value convert(Value V, const Type &From, const Type &To);
  Value anyValue(const Type &T);
  /// The integer that V, of type T, really is.
  Number exact(const Value &V, const Type &T);
  Number subscript(const Expr &E);
  bool isInvariantText(const Expr &E) const;

  const Program &Prog;
  const Stmt &Nest;
  const bool KeepNames;
  Trace &Result;
  SymbolTable &Symbols;

  State Now;
  std::optional<Diagnostic> Failure;
  llvm::DenseMap<const Variable *, Place> Bindings;
  /// The cells that some pointer may reach.
  VariableSet Addressed;
  /// The pointers that the nest has followed by now, whatever its branches do.
  llvm::SetVector<const Object *> Followed;
  std::vector<const Expr *> Calls;
  Node *CurrentNode = nullptr;
  Loop *CurrentLoop = nullptr;
  Exits *Continues = nullptr, *Returns = nullptr;
  /// Off while a body runs only to find out how its variables move.
  bool Recording = true;
  /// How many branches, calls and jumps stand between the root and here.
  unsigned Conditions = 0;
  unsigned Steps = 0;
};

void append(Assumptions &To, const Assumptions &More);

} // namespace cuport

#endif
