// Runs other programs, and spells their command lines for a shell.

#include "Driver/Process.h"

#include "Driver/Failure.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace cuport {

std::string shellQuote(StringRef Word) {
  auto IsPlain = [](char C) { return isAlnum(C) || StringRef("%+,-./:=@_").contains(C); };
  if (!Word.empty() && all_of(Word, IsPlain))
    return Word.str();
  return "'" + join(split(Word, '\''), "'\\''") + "'";
}

std::string shellSpelling(const CommandLine &Command) {
  std::vector<std::string> Words;
  transform(Command, std::back_inserter(Words), shellQuote);
  return join(Words, " ");
}

Error runCommand(const CommandLine &Command) {
  SmallVector<StringRef> Words(Command.begin(), Command.end());
  std::string Why;
  bool NeverRan = false;
  int Status = sys::ExecuteAndWait(Words.front(), Words, /*Env=*/std::nullopt, /*Redirects=*/{},
                                   /*SecondsToWait=*/0, /*MemoryLimit=*/0, &Why, &NeverRan);
  if (NeverRan)
    return fail(Failure::MissingTool, "cannot run '" + Words.front() + "': " + Why);
  if (Status == 0)
    return Error::success();
  if (Status > 0)
    Why = "exit status " + std::to_string(Status);
  return fail(Failure::BuildFailed, sys::path::filename(Words.front()) + " failed: " + Why);
}

} // namespace cuport
