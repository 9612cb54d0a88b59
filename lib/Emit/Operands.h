// Writes the arguments of `acquire` that name a nest's data, and what must be worked out for them.

#ifndef CUPORT_EMIT_OPERANDS_H
#define CUPORT_EMIT_OPERANDS_H

#include "Emit/Writer.h"

namespace cuport {

struct Operand {
  std::string Text;
  /// The type of what it lists in the end. Null for a guard, scratch space or a pending value.
  const Type *Element = nullptr;
  /// The user's words before each subscript of an element, or else the name of its one value.
  Lines Path = {};
  bool IsIndexed = false;
};

/// The arrays, last values and reductions. `Forwards` lets results stay on the device.
std::vector<Operand> listOperands(const NestWriter &W, bool Forwards,
                                  const std::string &Asker = "cuport::");

/// The declarations that the operands' ranges use. Asker qualifies the questions about index
/// arrays.
Lines writeInspections(const NestWriter &W, const std::string &Asker = "cuport::");

/// What must hold before those ranges can be worked out.
Cond prerequisitesOf(const NestPlan &Plan);
/// A test of each pointer that the launch follows, though the loop may not.
Lines writePointerTests(const NestPlan &Plan);

} // namespace cuport

#endif
