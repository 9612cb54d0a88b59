// Writes every output beside its destination first, and renames them once all have been written.

#include "Driver/Outputs.h"

#include "Driver/Failure.h"
#include "Driver/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
namespace fs = sys::fs;

namespace cuport {
namespace {

Error cannotWrite(StringRef Path, std::error_code Code) {
  return fail(Failure::UnwritableOutput, "cannot write '" + Path + "': " + Code.message());
}

std::error_code writeAndClose(raw_fd_ostream &OS, StringRef Contents) {
  OS << Contents;
  OS.close();
  std::error_code Code = OS.error();
  OS.clear_error();
  return Code;
}

/// Writes to something that a rename must not replace, such as a pipe or /dev/null.
std::error_code writeInPlace(const OutputFile &File) {
  std::error_code Code;
  raw_fd_ostream OS(File.Path, Code);
  return Code ? Code : writeAndClose(OS, File.Contents);
}

/// Files that wait to be renamed. Unless they are, they and their new directories are removed.
class Transaction {
public:
  Transaction() = default;
  Transaction(const Transaction &) = delete;
  Transaction &operator=(const Transaction &) = delete;
  ~Transaction() {
    for (const std::string &Path : reverse(Created))
      std::ignore = fs::remove(Path);
  }

  std::error_code stage(const OutputFile &File) {
    // A symbolic link stays, and the file that it points to is replaced.
    SmallString<128> Destination, Temporary;
    if (fs::real_path(File.Path, Destination))
      Destination = File.Path;
    if (std::error_code Code = createDirectory(directoryOf(Destination)))
      return Code;
    int Descriptor = -1;
    unsigned Mode = File.IsExecutable ? fs::all_all : fs::all_read | fs::all_write;
    if (std::error_code Code = fs::createUniqueFile(Destination + ".tmp-%%%%%%", Descriptor,
                                                    Temporary, fs::OF_None, Mode))
      return Code;
    sys::RemoveFileOnSignal(Temporary);
    Created.emplace_back(Temporary);
    Renames.emplace_back(Temporary, Destination);
    raw_fd_ostream OS(Descriptor, /*shouldClose=*/true);
    return writeAndClose(OS, File.Contents);
  }

  Error commit() {
    for (const auto &[Temporary, Destination] : Renames)
      if (std::error_code Code = fs::rename(Temporary, Destination))
        return cannotWrite(Destination, Code);
    Created.clear();
    return Error::success();
  }

private:
  std::error_code createDirectory(const std::string &Path) {
    if (Path == "." || fs::exists(Path))
      return {};
    if (std::error_code Code = createDirectory(directoryOf(Path)))
      return Code;
    Created.push_back(Path);
    return fs::create_directory(Path, /*IgnoreExisting=*/true, fs::all_all);
  }

  std::vector<std::string> Created;
  std::vector<std::pair<std::string, std::string>> Renames;
};

} // namespace

Error checkNotInput(StringRef Path, ArrayRef<Input> Inputs) {
  // The path may lead through a directory that is yet to be created, and back out of it.
  std::string Existing = fs::exists(Path) ? Path.str() : absolutePath(Path);
  if (Path == "-" || !fs::exists(Existing))
    return Error::success();
  auto IsSame = [&](const std::string &Other) { return fs::equivalent(Existing, Other); };
  for (const Input &File : Inputs)
    if (IsSame(File.Path) || any_of(File.Flags.linkedFiles(), IsSame))
      return fail(Failure::WouldOverwrite, "the output '" + Path + "' is one of the inputs");
  return Error::success();
}

Error writeOutputs(ArrayRef<OutputFile> Files, ArrayRef<Input> Inputs) {
  StringSet<> Paths;
  for (const OutputFile &File : Files) {
    if (Error Problem = checkNotInput(File.Path, Inputs))
      return Problem;
    if (!Paths.insert(File.Path).second)
      return fail(Failure::WouldOverwrite, "two ports would be written to '" + File.Path + "'");
  }

  Transaction Pending;
  for (const OutputFile &File : Files) {
    if (File.Path == "-") {
      outs() << File.Contents;
      continue;
    }
    bool IsSpecial = fs::exists(File.Path) && !fs::is_regular_file(File.Path);
    if (std::error_code Code = IsSpecial ? writeInPlace(File) : Pending.stage(File))
      return cannotWrite(File.Path, Code);
  }
  return Pending.commit();
}

} // namespace cuport
