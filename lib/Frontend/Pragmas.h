// Reads the pragmas that bear on loops: cuport's own, OpenMP's, and compilers' hints.

#ifndef CUPORT_FRONTEND_PRAGMAS_H
#define CUPORT_FRONTEND_PRAGMAS_H

#include "IR/Program.h"

namespace cuport {

/// Completes Prog's pragmas, of which only the start and the target are known, and drops the
/// others. OpenMP's are promises only with OpenMP on.
void readPragmas(Program &Prog, bool OpenMP);

/// Adds as hints the uses of `_Pragma` that stand directly before a loop.
void readPragmaOperators(Program &Prog);

} // namespace cuport

#endif
