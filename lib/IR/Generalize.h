// Finds the one text that serves all instantiations of a template: `Star<T>`, given `Star<float>`
// and `Star<double>`.
#ifndef CUPORT_IR_GENERALIZE_H
#define CUPORT_IR_GENERALIZE_H

#include "IR/Program.h"

#include "llvm/ADT/ArrayRef.h"

namespace cuport {

/// Whether C can be part of a name or a number.
bool isWordPart(char C);

struct InstanceText {
  const Function *In;
  std::string Text;
};

/// Empty if the texts differ in more than their template arguments.
std::optional<std::string> generalize(llvm::ArrayRef<InstanceText> Instances);

} // namespace cuport

#endif
