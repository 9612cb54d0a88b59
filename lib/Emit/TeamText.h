// Writes the steps of a team or a pool into the text of a loop, or of a function that it calls.

#ifndef CUPORT_EMIT_TEAMTEXT_H
#define CUPORT_EMIT_TEAMTEXT_H

#include "Emit/Writer.h"

namespace cuport {

/// A team or a pool, and what it takes to write its steps.
struct Passed {
  const Program &Prog;
  const Style &Look;
  std::string Type, Name;
  llvm::ArrayRef<TeamStep> Steps;
  /// The function of its loop, and what its callees are given besides it.
  const Function &In;
  const DeviceCode *Code = nullptr;

  static Passed teamOf(const NestWriter &W, const Team &Teams);
};

void writeStep(const Passed &Own, const TeamStep &Step, Rewriter &Text);

struct StepLines {
  Lines Before, After;
};
/// The same, but leaves it to the caller to put these around the statement.
StepLines rewriteStep(const Passed &Own, const TeamStep &Step, Rewriter &Text);

/// Gives Callee the parameter that takes it.
void addParameter(const Passed &Own, const Function &Callee, Rewriter &Text);

} // namespace cuport

#endif
