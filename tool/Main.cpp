// The cuport command.

#include "CommandLine.h"

#include "Driver/Driver.h"
#include "Driver/Failure.h"

#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"

using namespace llvm;
using namespace cuport;

namespace {

Error run(ArrayRef<const char *> Words) {
  Expected<std::optional<Invocation>> Parsed = parseCommandLine(Words.drop_front());
  if (!Parsed)
    return Parsed.takeError();
  if (const std::optional<Invocation> &Call = *Parsed)
    return runInvocation(*Call, findInstallation(Words.front()));
  return Error::success();
}

/// Left to the stream's destructor, a full disk would be reported as a crash.
Error flushOutput() {
  outs().flush();
  std::error_code Code = outs().error();
  outs().clear_error();
  if (Code)
    return fail(Failure::UnwritableOutput, "cannot write to standard output: " + Code.message());
  return Error::success();
}

} // namespace

int main(int Argc, const char **Argv) {
  InitLLVM Init(Argc, Argv);
  setBugReportMsg("cuport crashed. Please report it, with the input and the text below.\n");
  Error Problem = run(ArrayRef(Argv, Argc));
  return reportFailure(joinErrors(std::move(Problem), flushOutput()), errs());
}
