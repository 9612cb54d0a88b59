// `cuport build`: ports, compiles and links, and keeps only the executable.

#ifndef CUPORT_DRIVER_BUILDCOMMAND_H
#define CUPORT_DRIVER_BUILDCOMMAND_H

#include "Driver/Inputs.h"
#include "Driver/Installation.h"
#include "Driver/Invocation.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace cuport {

llvm::Error runBuild(const Invocation &Call, llvm::ArrayRef<Input> Inputs,
                     const Installation &Tools);

} // namespace cuport

#endif
