// Sends each input through the pipeline.

#include "Driver/Program.h"

#include "Driver/Failure.h"
#include "Driver/Paths.h"
#include "Driver/Tokens.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace cuport {
namespace {

/// The only CUDA that cuport takes is its own output, to build it as it is.
Expected<ProgramFile> readEarlierPort(const Input &File, const Invocation &Call) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> Buffer = MemoryBuffer::getFile(File.Path);
  if (!Buffer)
    return fail(Failure::UnreadableInput,
                "cannot read '" + File.Path + "': " + Buffer.getError().message());
  std::string Text = (*Buffer)->getBuffer().str();
  if (!includesRuntime(Text))
    return fail(Failure::CudaInput, "'" + File.Path + "' is CUDA, and cuport reads only C++");
  if (Call.Do != Action::Build)
    return fail(Failure::CudaInput,
                "'" + File.Path + "' is already a port; 'cuport build' compiles it as it is");
  return ProgramFile{File, {.Text = std::move(Text), .Changed = true}};
}

Expected<ProgramFile> portInput(const Input &File, const Invocation &Call) {
  PortOptions Options = Call.Port;
  Options.HasOtherFiles = File.HasOtherFiles;
  Options.LineDirectives = Call.Do == Action::Build;
  Expected<PortedFile> Port =
      portFile({File.Path, absolutePath("."), File.Flags.forCompiling()}, Options, outs());
  if (!Port)
    return fail(Failure::PortFailed, toString(Port.takeError()));
  return ProgramFile{File, std::move(*Port)};
}

} // namespace

Expected<std::vector<ProgramFile>> portProgram(ArrayRef<Input> Inputs, const Invocation &Call) {
  std::vector<ProgramFile> Files;
  for (const Input &File : Inputs) {
    Expected<ProgramFile> Result =
        isCudaFile(File.Path) ? readEarlierPort(File, Call) : portInput(File, Call);
    if (!Result)
      return Result.takeError();
    Files.push_back(std::move(*Result));
  }
  return Files;
}

} // namespace cuport
