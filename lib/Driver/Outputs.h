// Writes a run's output files: all of them or none, and never over an input.

#ifndef CUPORT_DRIVER_OUTPUTS_H
#define CUPORT_DRIVER_OUTPUTS_H

#include "Driver/Inputs.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace cuport {

struct OutputFile {
  /// "-" is standard output.
  std::string Path;
  llvm::StringRef Contents;
  bool IsExecutable = false;
};

/// Fails if `Path` is, by any name, a source file or a file that is linked in.
llvm::Error checkNotInput(llvm::StringRef Path, llvm::ArrayRef<Input> Inputs);

/// Creates the directories that are missing. No reader sees a file half written.
llvm::Error writeOutputs(llvm::ArrayRef<OutputFile> Files, llvm::ArrayRef<Input> Inputs);

} // namespace cuport

#endif
