// Finds the files of the program, and the flags that each is compiled with.

#ifndef CUPORT_DRIVER_INPUTS_H
#define CUPORT_DRIVER_INPUTS_H

#include "Driver/Flags.h"
#include "Driver/Invocation.h"

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace cuport {

struct Input {
  std::string Path;
  CompilerFlags Flags;
  /// Whether the program is known to have code in other files.
  bool HasOtherFiles = false;
};

/// At least one file, and none twice.
llvm::Expected<std::vector<Input>> findInputs(const Invocation &Call);

} // namespace cuport

#endif
