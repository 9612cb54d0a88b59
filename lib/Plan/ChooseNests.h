// Chooses the loops of a file that become kernels, trying each from the outside in.

#ifndef CUPORT_PLAN_CHOOSENESTS_H
#define CUPORT_PLAN_CHOOSENESTS_H

#include "Plan/Plan.h"
#include "Support/Options.h"

namespace cuport {

/// The plan, but for its transfers.
PortPlan chooseNests(Program &Prog, const PortOptions &Options);

/// Whether `--only` and `--skip` let all of F be ported.
bool isSelected(const PortOptions &Options, const Function &F);

/// Whether Pattern, as `--only` and `--skip` take it, names a function or a loop of Prog.
bool namesAnything(const Program &Prog, llvm::StringRef Pattern);

} // namespace cuport

#endif
