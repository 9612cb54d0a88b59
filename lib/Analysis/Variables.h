// What happens to variables: which ones a statement assigns, whose address escapes, and which are
// still needed after a statement.

#ifndef CUPORT_ANALYSIS_VARIABLES_H
#define CUPORT_ANALYSIS_VARIABLES_H

#include "IR/Program.h"

#include "llvm/ADT/SetVector.h"

namespace cuport {

using VariableSet = llvm::SetVector<const Variable *>;

/// Fills in the Escapes of variables and fields.
void findEscapes(Program &Prog);

/// The variables that S may change by name, or through a reference or pointer that S makes. Changes
/// that callees make to globals are not included.
VariableSet assignedVariables(const Stmt &S);
VariableSet assignedVariables(const Expr &E);

/// Whether the value that V has when S ends may be read. S is a statement of F.
bool isLiveAfter(const Program &Prog, const Function &F, const Stmt &S, const Variable &V);

} // namespace cuport

#endif
