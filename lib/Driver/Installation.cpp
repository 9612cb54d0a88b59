// Finds the libraries beside the command, and takes the rest from the build's configuration.

#include "Driver/Installation.h"

#include "Driver/Paths.h"

namespace cuport {

Installation findInstallation(const char *Argv0) {
  static int AddressInExecutable;
  std::string Command = llvm::sys::fs::getMainExecutable(Argv0, &AddressInExecutable);
  return {.HostCompiler = CUPORT_HOST_COMPILER,
          .Nvcc = CUPORT_NVCC,
          .Headers = resolvePath(CUPORT_RUNTIME_DIR, "include"),
          .EmulationHeaders = resolvePath(CUPORT_RUNTIME_DIR, "emulate/include"),
          .Libraries = resolvePath(directoryOf(directoryOf(Command)), "lib")};
}

} // namespace cuport
