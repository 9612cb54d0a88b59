// Prints the IR as stable text, for `--dump=ir`.

#ifndef CUPORT_IR_PRINTER_H
#define CUPORT_IR_PRINTER_H

#include "IR/Program.h"

#include "llvm/Support/raw_ostream.h"

namespace cuport {

void printProgram(const Program &Prog, llvm::raw_ostream &OS);

} // namespace cuport

#endif
