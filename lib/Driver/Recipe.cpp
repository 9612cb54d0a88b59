// Spells the user's flags and cuport's own for nvcc and for the host compiler.

#include "Driver/Recipe.h"

#include "Driver/Paths.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace cuport {
namespace {

/// nvcc splits an option's value at commas, and removes quotes and backslashes from it.
std::string escapeForNvcc(StringRef Value) {
  std::string Escaped;
  for (char C : Value) {
    if (StringRef(",\"\\").contains(C))
      Escaped += '\\';
    Escaped += C;
  }
  return Escaped;
}

/// A command for nvcc or for the host compiler.
class CompilerCall {
public:
  CompilerCall(const Installation &Tools, bool UseNvcc) : IsNvcc(UseNvcc) {
    if (!IsNvcc) {
      add({Tools.HostCompiler});
      return;
    }
    // One pass of the device compiler gives code for both generations, and PTX for later ones.
    add({Tools.Nvcc.empty() ? "nvcc" : Tools.Nvcc, "-ccbin", Tools.HostCompiler, "-arch=compute_80",
         "-code=sm_80,sm_90,compute_80"});
  }

  void add(ArrayRef<std::string> More) { append_range(Words, More); }

  /// Adds flags in the host compiler's spelling. nvcc hands them on through a shell.
  void addHostFlags(ArrayRef<std::string> Flags) {
    for (const std::string &Flag : Flags)
      if (IsNvcc)
        add({"-Xcompiler", escapeForNvcc(shellQuote(Flag))});
      else
        add({Flag});
  }

  const bool IsNvcc;
  CommandLine Words;
};

bool isEmulated(Target BuildFor) {
  return BuildFor == Target::Emulation || BuildFor == Target::RaceDetection;
}

/// Adds the flags that both compiling and linking need.
void addCommonFlags(CompilerCall &Call, ArrayRef<std::string> UserFlags, const Recipe &Build) {
  if (none_of(UserFlags, [](StringRef Flag) { return Flag.starts_with("-O"); }))
    Call.add({"-O3"});
  if (isEmulated(Build.BuildFor))
    Call.add({"-pthread"});
  if (Build.BuildFor == Target::RaceDetection)
    Call.add({"-fsanitize=thread", "-g"});
  Call.addHostFlags(UserFlags);
  if (Build.ExactFP)
    Call.addHostFlags({"-ffp-contract=off"});
}

void addNvccSource(CompilerCall &Call, const Unit &File, const Recipe &Build) {
  // nvcc has no name for the GNU dialects.
  StringRef Version = StringRef(File.Flags.Standard).split("++").second;
  Call.add({"-std=c++" + Version.str(), "--expt-relaxed-constexpr", "-Werror",
            "cross-execution-space-call"});
  if (Build.ExactFP)
    Call.add({"-fmad=false"});
  if (File.Relocatable)
    Call.add({"-rdc=true"});
  // Through -Xcompiler, a file would be included again when nvcc compiles its own output.
  for (const std::string &Header : File.Flags.ForcedIncludes)
    Call.add({"-include", escapeForNvcc(Header)});
  if (!isCudaFile(File.Source))
    Call.add({"-x", "cu"});
  Call.add({File.Source});
}

void addHostSource(CompilerCall &Call, const Unit &File) {
  if (!File.IsC || !File.Flags.CStandard.empty())
    Call.add({"-std=" + (File.IsC ? File.Flags.CStandard : File.Flags.Standard)});
  for (const std::string &Header : File.Flags.ForcedIncludes)
    Call.add({"-include", Header});
  Call.add({"-x", File.IsC ? "c" : "c++", File.Source});
}

/// All of the command that compiles `File`, but for its output.
CompilerCall startCompiling(const Unit &File, const Recipe &Build, const Installation &Tools) {
  CompilerCall Call(Tools, File.IsCuda && Build.BuildFor == Target::GPU);
  if (!File.Beside.empty())
    Call.addHostFlags({"-iquote" + File.Beside});
  if (directoryOf(File.Source) != directoryOf(File.Original))
    Call.addHostFlags({"-iquote" + directoryOf(File.Original)});
  if (File.IsCuda)
    Call.addHostFlags({"-I" + Tools.Headers});
  if (File.IsCuda && isEmulated(Build.BuildFor))
    Call.add({"-I" + Tools.EmulationHeaders, "-DCUPORT_EMULATE"});
  Call.addHostFlags(File.Flags.Preprocessor);
  addCommonFlags(Call, File.Flags.Common, Build);
  Call.addHostFlags(File.Flags.Foreign);
  if (Call.IsNvcc)
    addNvccSource(Call, File, Build);
  else
    addHostSource(Call, File);
  return Call;
}

/// The runtime is linked whole, so that it writes its statistics even if nothing calls it.
void addRuntime(CompilerCall &Call, Target BuildFor, const Installation &Tools) {
  if (BuildFor == Target::Host)
    return;
  std::string Library =
      resolvePath(Tools.Libraries, BuildFor == Target::GPU         ? "libcuport_runtime.a"
                                   : BuildFor == Target::Emulation ? "libcuport_emulate.a"
                                                                   : "libcuport_emulate_races.a");
  if (Call.IsNvcc)
    Call.add({"-cudart=static", "-Xlinker",
              "--whole-archive," + escapeForNvcc(shellQuote(Library)) + ",--no-whole-archive"});
  else
    Call.add({"-Wl,--whole-archive", Library, "-Wl,--no-whole-archive"});
}

/// The flags of one kind from all units. Units mostly agree, so equal lists count once.
std::vector<std::string> mergeFlags(const Recipe &Build,
                                    std::vector<std::string> CompilerFlags::*Kind) {
  std::vector<ArrayRef<std::string>> Seen;
  std::vector<std::string> Merged;
  for (const Unit &File : Build.Units) {
    ArrayRef<std::string> Flags = File.Flags.*Kind;
    if (is_contained(Seen, Flags))
      continue;
    Seen.push_back(Flags);
    append_range(Merged, Flags);
  }
  return Merged;
}

bool linksDeviceCode(const Recipe &Build) {
  return Build.BuildFor == Target::GPU &&
         any_of(Build.Units, [](const Unit &File) { return File.Relocatable; });
}

/// The runtime sizes the stack of a kernel that recurses, so the linker need not warn of it.
constexpr const char *NoStackWarning = "-Xnvlink=--suppress-stack-size-warning";

CommandLine finishLinking(CompilerCall Call, const Recipe &Build, const Installation &Tools) {
  if (Call.IsNvcc && linksDeviceCode(Build))
    Call.add({NoStackWarning});
  addRuntime(Call, Build.BuildFor, Tools);
  // nvcc puts what it hands on ahead of the objects, where a library would resolve nothing.
  for (const std::string &Flag : mergeFlags(Build, &CompilerFlags::Link))
    if (Flag.starts_with("-l") || !Flag.starts_with("-"))
      Call.add({Flag});
    else
      Call.addHostFlags({Flag});
  Call.add({"-o", Build.Executable});
  return Call.Words;
}

/// Device code is linked here, so that any host linker can take the result.
std::vector<CommandLine> mergeObjects(const Recipe &Build, const Installation &Tools) {
  const std::string Linked = Build.Executable + "-device.o";
  CompilerCall Device(Tools, /*UseNvcc=*/true), Host(Tools, /*UseNvcc=*/false);
  Device.add({"-dlink", NoStackWarning, "-Xcompiler", "-fPIC", "-o", Linked});
  Host.add({"-r", "-nostdlib", "-o", Build.Executable});
  for (const Unit &File : Build.Units) {
    Device.add({File.Object});
    Host.add({File.Object});
  }
  if (!linksDeviceCode(Build))
    return {Host.Words};
  Host.add({Linked});
  return {Device.Words, Host.Words};
}

/// Whether one compiler can take the only unit all the way. nvcc's `-x` would apply to the
/// linker's inputs too.
bool takesOneCommand(const Recipe &Build) {
  const Unit &File = Build.Units.front();
  return Build.Units.size() == 1 && !Build.Executable.empty() && !Build.ObjectOnly &&
         (Build.BuildFor != Target::GPU || (File.IsCuda && isCudaFile(File.Source)));
}

} // namespace

Unit unitFor(const ProgramFile &File, std::string Source, std::string Object) {
  return {std::move(Source),
          std::move(Object),
          File.Source.Path,
          File.Source.Flags,
          File.Port.IsCuda,
          File.Port.Relocatable,
          File.Source.isC() && !File.Port.IsCuda};
}

std::vector<CommandLine> buildCommands(const Recipe &Build, const Installation &Tools) {
  if (takesOneCommand(Build)) {
    CompilerCall Call = startCompiling(Build.Units.front(), Build, Tools);
    if (!Call.IsNvcc)
      Call.add({"-x", "none"});
    return {finishLinking(Call, Build, Tools)};
  }

  std::vector<CommandLine> Commands;
  CompilerCall Link(Tools, Build.BuildFor == Target::GPU);
  addCommonFlags(Link, mergeFlags(Build, &CompilerFlags::Common), Build);
  Link.addHostFlags(mergeFlags(Build, &CompilerFlags::Foreign));
  for (const Unit &File : Build.Units) {
    CompilerCall Call = startCompiling(File, Build, Tools);
    Call.add({"-c", "-o", File.Object});
    Commands.push_back(Call.Words);
    Link.add({File.Object});
  }
  if (Build.ObjectOnly)
    append_range(Commands, mergeObjects(Build, Tools));
  else if (!Build.Executable.empty())
    Commands.push_back(finishLinking(Link, Build, Tools));
  return Commands;
}

} // namespace cuport
