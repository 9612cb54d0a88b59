// Prints what the planner found and decided, as stable text for `--dump`.

#ifndef CUPORT_EMIT_DUMPS_H
#define CUPORT_EMIT_DUMPS_H

#include "Plan/Plan.h"

#include "llvm/Support/raw_ostream.h"

namespace cuport {

void printAccesses(const Program &Prog, const PortPlan &Plan, llvm::raw_ostream &OS);
void printKernels(const Program &Prog, const PortPlan &Plan, llvm::raw_ostream &OS);
void printTransfers(const Program &Prog, const PortPlan &Plan, llvm::raw_ostream &OS);

} // namespace cuport

#endif
