// Decides whether a statement, with all that it calls, can be compiled for the device.

#ifndef CUPORT_ANALYSIS_DEVICECODE_H
#define CUPORT_ANALYSIS_DEVICECODE_H

#include "IR/Program.h"

#include "llvm/ADT/SetVector.h"

#include <variant>

namespace cuport {

struct DeviceCode {
  /// The functions that it calls, however indirectly.
  llvm::SetVector<const Function *> Callees;
  /// What must be rewritten in its text and theirs.
  std::vector<Edit> Edits;
};

std::variant<DeviceCode, Diagnostic> checkDeviceCode(const Program &Prog, const Stmt &Nest);

/// What keeps values of type T off the device, in a few words.
std::string whyNotPlain(const Type &T);

} // namespace cuport

#endif
