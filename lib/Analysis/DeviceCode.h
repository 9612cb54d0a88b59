// Decides whether a statement, with all that it calls, can be compiled for the device.

#ifndef CUPORT_ANALYSIS_DEVICECODE_H
#define CUPORT_ANALYSIS_DEVICECODE_H

#include "Analysis/Variables.h"

#include "llvm/ADT/MapVector.h"

#include <variant>

namespace cuport {

struct DeviceCode {
  /// The functions that it calls, however indirectly.
  llvm::SetVector<const Function *> Callees;
  std::vector<const Expr *> Calls;
  /// The globals that each callee uses, itself or through its calls.
  llvm::MapVector<const Function *, VariableSet> Globals;
  /// The tables that a callee copies instead, since it cannot be given them.
  llvm::MapVector<const Function *, VariableSet> Tables;
  /// The declarations from before it that its kernels repeat, in order: of lambdas, of formulas and
  /// of names for rows.
  std::vector<const Stmt *> Repeated;
  /// The variables declared in it or its callees whose type is an iterator by name.
  std::vector<const Variable *> Iterators;
  /// What must be rewritten in its text and theirs.
  std::vector<Edit> Edits;
  /// The branches by which a search leaves it, which only the host runs.
  std::vector<const Stmt *> Exits;
  /// The callees that call themselves, and those calls.
  llvm::SetVector<const Function *> Recursive;
  llvm::SetVector<const Expr *> RecursiveCalls;
  /// Where it is all of its function, the calls by which that divides its work.
  llvm::SetVector<const Expr *> Forks;
  /// The vectors from before it that each iteration starts afresh.
  VariableSet Renewed;
  /// The classes of its own objects that hold vectors.
  llvm::SetVector<const Type *> Owners;
  /// The runtime's headers that its edits need.
  std::set<std::string> Headers;
  bool UsesComplex = false, CapturesThis = false;
  /// Whether it calls a function of the runtime that may raise the alarm.
  bool MayFail = false;
};

/// Nest is a statement of F. Its kernels are to repeat the declarations in Repeated.
std::variant<DeviceCode, Diagnostic> checkDeviceCode(const Program &Prog, const Function &F,
                                                     const Stmt &Nest,
                                                     llvm::ArrayRef<const Stmt *> Repeated = {});

/// Whether F can gain parameters that have defaults.
bool canTakeParameters(const Program &Prog, const Function &F);

/// Whether a recursive call's Argument is the function's own Parameter, unchanged.
bool passesOn(const Expr &Argument, const Variable &Parameter);

/// Whether it is that pointer, plus or minus something.
bool movesOn(const Expr &Argument, const Variable &Parameter);

/// What keeps values of type T off the device, in a few words.
std::string whyNotPlain(const Type &T);

} // namespace cuport

#endif
