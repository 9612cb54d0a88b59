// Reads cuport's command line.

#ifndef CUPORT_TOOL_COMMANDLINE_H
#define CUPORT_TOOL_COMMANDLINE_H

#include "Driver/Invocation.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <optional>

namespace cuport {

/// Reads the words after the program's name. `--help` and `--version` are answered here, on
/// standard output, and give no invocation.
llvm::Expected<std::optional<Invocation>> parseCommandLine(llvm::ArrayRef<const char *> Words);

} // namespace cuport

#endif
