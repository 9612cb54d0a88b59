// Takes each file's flags from the command line, from a compilation database, or from both.

#include "Driver/Inputs.h"

#include "Driver/Failure.h"
#include "Driver/Paths.h"

#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <set>

using namespace llvm;
using namespace clang::tooling;

namespace cuport {
namespace {

constexpr StringLiteral DatabaseName = "compile_commands.json";

Expected<std::unique_ptr<CompilationDatabase>> readDatabase(StringRef Path) {
  auto CannotLoad = [&](const std::string &Why) {
    return fail(Failure::BadDatabase, "cannot load '" + Path + "': " + Why);
  };
  ErrorOr<std::unique_ptr<MemoryBuffer>> Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return CannotLoad(Buffer.getError().message());
  // Clang's reader accepts a file that was cut short, and returns the entries before the cut.
  StringRef Text = (*Buffer)->getBuffer();
  if (Error Problem =
          json::parse(json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text)).takeError())
    return CannotLoad(toString(std::move(Problem)));
  std::string Why;
  auto Database = JSONCompilationDatabase::loadFromFile(Path, Why, JSONCommandLineSyntax::Gnu);
  if (!Database)
    return CannotLoad(Why);
  return expandResponseFiles(std::move(Database), vfs::createPhysicalFileSystem());
}

/// Reads each compilation database once.
class Databases {
public:
  Expected<const CompilationDatabase &> load(StringRef Path) {
    std::unique_ptr<CompilationDatabase> &Slot = Loaded[Path];
    if (!Slot)
      if (Error Problem = readDatabase(Path).moveInto(Slot))
        return Problem;
    return *Slot;
  }

private:
  StringMap<std::unique_ptr<CompilationDatabase>> Loaded;
};

/// The database that `-p` names, either itself or by its directory.
std::string namedDatabase(const Invocation &Call) {
  return sys::fs::is_regular_file(Call.Database) ? Call.Database
                                                 : resolvePath(Call.Database, DatabaseName);
}

/// The database to look `File` up in; empty if there is none.
std::string databaseFor(StringRef File, const Invocation &Call) {
  if (!Call.Database.empty())
    return namedDatabase(Call);
  if (Call.CompilerFlags)
    return "";
  std::string Absolute = absolutePath(File);
  for (StringRef Directory = sys::path::parent_path(Absolute); !Directory.empty();
       Directory = sys::path::parent_path(Directory))
    if (std::string Path = resolvePath(Directory, DatabaseName); sys::fs::exists(Path))
      return Path;
  return "";
}

Error addDatabaseFlags(Input &File, const Invocation &Call, Databases &Known) {
  std::string Path = databaseFor(File.Path, Call);
  if (Path.empty())
    return Error::success();
  Expected<const CompilationDatabase &> Database = Known.load(Path);
  if (!Database)
    return Database.takeError();
  std::vector<CompileCommand> Commands = Database->getCompileCommands(absolutePath(File.Path));
  // A database that merely lies above the file need not know it.
  if (Commands.empty() && Call.Database.empty())
    return Error::success();
  if (Commands.empty())
    return fail(Failure::BadDatabase, "'" + File.Path + "' is not listed in '" + Path + "'");
  File.HasOtherFiles = Database->getAllFiles().size() > 1;
  return File.Flags.addCommand(Commands.front().CommandLine, Commands.front().Directory);
}

Expected<std::vector<std::string>> listFiles(const Invocation &Call, Databases &Known) {
  if (!Call.Files.empty())
    return Call.Files;
  Expected<const CompilationDatabase &> Database = Known.load(namedDatabase(Call));
  if (!Database)
    return Database.takeError();
  std::vector<std::string> Files = Database->getAllFiles();
  if (Files.empty())
    return fail(Failure::BadDatabase, "'" + namedDatabase(Call) + "' lists no files");
  sort(Files);
  return Files;
}

Expected<sys::fs::UniqueID> identify(StringRef Path) {
  sys::fs::file_status Status;
  if (std::error_code Code = sys::fs::status(Path, Status))
    return fail(Failure::UnreadableInput, "cannot read '" + Path + "': " + Code.message());
  if (!sys::fs::is_regular_file(Status))
    return fail(Failure::UnreadableInput, "'" + Path + "' is not a regular file");
  return Status.getUniqueID();
}

} // namespace

Expected<std::vector<Input>> findInputs(const Invocation &Call) {
  Databases Known;
  Expected<std::vector<std::string>> Paths = listFiles(Call, Known);
  if (!Paths)
    return Paths.takeError();

  std::vector<Input> Inputs;
  std::set<sys::fs::UniqueID> Seen;
  for (const std::string &Path : *Paths) {
    Expected<sys::fs::UniqueID> Identity = identify(Path);
    if (!Identity)
      return Identity.takeError();
    if (!Seen.insert(*Identity).second)
      continue;
    Input &File = Inputs.emplace_back(Input{Path});
    if (Error Problem = addDatabaseFlags(File, Call, Known))
      return Problem;
    if (Call.CompilerFlags)
      if (Error Problem = File.Flags.addUserFlags(*Call.CompilerFlags))
        return Problem;
  }
  for (Input &File : Inputs)
    File.HasOtherFiles |= Inputs.size() > 1 || !File.Flags.linkedFiles().empty();
  return Inputs;
}

} // namespace cuport
