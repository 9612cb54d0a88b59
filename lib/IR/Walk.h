// Traversals of statements and expressions, and simple questions about their shape.

#ifndef CUPORT_IR_WALK_H
#define CUPORT_IR_WALK_H

#include "IR/Program.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SetVector.h"

namespace cuport {

/// These visit a node before what it contains, and do not follow calls.
void forEachStmt(const Stmt &S, llvm::function_ref<void(const Stmt &)> Visit);
void forEachExpr(const Expr &E, llvm::function_ref<void(const Expr &)> Visit);
void forEachExpr(const Stmt &S, llvm::function_ref<void(const Expr &)> Visit);

/// The same, but not inside the branches that fail, which the device does not compile.
void forEachStmtOnDevice(const Stmt &S, llvm::function_ref<void(const Stmt &)> Visit);

/// Adds the operands of comma operators; nothing if E is null.
void splitCommas(const Expr *E, std::vector<const Expr *> &Parts);
/// Whether E changes nothing, even through its calls.
bool isPure(const Expr &E);
using FunctionSet = llvm::SetVector<const Function *>;

/// Fills in the Calls of every function.
void findCalls(Program &Prog);

/// Whether Test holds for Outer or a statement inside it.
bool holds(const Stmt &Outer, llvm::function_ref<bool(const Stmt &)> Test);
/// The callees of S that are among Wanted, once for each call.
std::vector<const Function *> callsTo(const Stmt &S, const FunctionSet &Wanted);
bool contains(const Stmt &Outer, const Stmt &Inner);
bool mentions(const Expr &E, const Variable &V);
bool mentions(const Stmt &S, const Variable &V);
/// Whether E assigns, or calls anything but a <cmath> function.
bool mayHaveEffects(const Expr &E);
/// Whether two expressions are written alike.
bool sameExpr(const Expr &A, const Expr &B);

/// The lvalues in S that are written like Place.
std::vector<const Expr *> mentionsOf(const Stmt &S, const Expr &Place);

/// Whether E gives a vector variable new contents, whatever it held.
bool renews(const Expr &E);

/// False for a bit-field or a packed member.
bool hasAddress(const Expr &E);

const Expr &withoutCasts(const Expr &E);
/// E before the conversions that its text does not spell.
const Expr &asWritten(const Expr &E);
/// The variable whose value E is, or null.
const Variable *loadedVariable(const Expr &E);
/// The variable that the lvalue E is, or is a field of; null if it is reached through a pointer.
Variable *rootVariable(const Expr &E);
/// The member of its object that F returns a reference to, if that is all that it does; or null.
const Expr *returnedMember(const Function &F);

/// The statements of a block, or S alone.
std::vector<const Stmt *> statementsOf(const Stmt &S);
/// A statement of kind Jump in Body that belongs to the loop around Body, or null.
const Stmt *findJump(const Stmt &Body, Stmt::Kind Jump);
/// A `break` or `return` that leaves Loop, or null.
const Stmt *findExit(const Stmt &Loop);

} // namespace cuport

#endif
