// `cuport FILE...`: writes the port, and says how to build it.

#ifndef CUPORT_DRIVER_PORTCOMMAND_H
#define CUPORT_DRIVER_PORTCOMMAND_H

#include "Driver/Inputs.h"
#include "Driver/Installation.h"
#include "Driver/Invocation.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace cuport {

llvm::Error runPort(const Invocation &Call, llvm::ArrayRef<Input> Inputs,
                    const Installation &Tools);

} // namespace cuport

#endif
