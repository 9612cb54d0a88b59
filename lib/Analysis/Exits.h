// Finds the branches by which a search leaves its loop.

#ifndef CUPORT_ANALYSIS_EXITS_H
#define CUPORT_ANALYSIS_EXITS_H

#include "IR/Program.h"

namespace cuport {

/// The branches that end in a `break` from Loop or a `return`. Empty unless every such jump ends
/// one.
std::vector<const Stmt *> findExitBranches(const Stmt &Loop);

} // namespace cuport

#endif
