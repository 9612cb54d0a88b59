// Reads each input alone, and then ports as one text those that keep their meaning when joined.

#include "Driver/Program.h"

#include "Driver/Failure.h"
#include "Driver/Join.h"
#include "Driver/Paths.h"
#include "Driver/Progress.h"
#include "Driver/RenderFiles.h"
#include "Driver/Tokens.h"
#include "Plan/ChooseNests.h"

#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/Regex.h"

#include <filesystem>

using namespace llvm;

namespace cuport {
namespace {

/// Each try parses all the sources again, so after these they are ported one by one.
constexpr unsigned MostTries = 8;

using Group = std::vector<size_t>;

Error doesNotCompile(const Input &File) {
  return fail(Failure::PortFailed, "'" + File.Path + "' does not compile");
}

/// Refuses what Clang cannot read, and the line ends that no edit would follow.
Error checkEncoding(const Input &File, StringRef Text) {
  if (const char *Name = clang::SrcMgr::ContentCache::getInvalidBOM(Text))
    return fail(Failure::UnreadableInput,
                "'" + File.Path + "' is in " + Name + "; convert it to UTF-8");
  if (Text.count('\r') > 2 * Text.count('\n'))
    return fail(Failure::UnreadableInput,
                "the lines of '" + File.Path + "' end in CR alone; convert them to LF or CRLF");
  return Error::success();
}

class ProgramPorter {
public:
  ProgramPorter(ArrayRef<Input> Inputs, const Invocation &Call)
      : Inputs(Inputs), Call(Call), Outlines(Inputs.size()), StaysAsItIs(Inputs.size()) {
    Unmatched.insert(Call.Port.Only.begin(), Call.Port.Only.end());
    Unmatched.insert(Call.Port.Skip.begin(), Call.Port.Skip.end());
  }

  Expected<PortedProgram> run(const Installation &Tools) {
    for (const Input &File : Inputs)
      if (Error Problem = read(File, Tools))
        return Problem;
    if (Error Problem = outline())
      return Problem;
    if (Error Problem = findRoot())
      return Problem;
    MapVector<std::string, Group, std::map<std::string, unsigned>> Groups;
    const std::set<size_t> Rivals = findRivals();
    for (const size_t I : seq(Inputs.size()))
      if (!StaysAsItIs[I] && !Rivals.contains(I))
        Groups[dialectOf(I)].push_back(I);
    for (const Group &Each : drop_begin(make_second_range(Groups), Groups.empty() ? 0 : 1))
      Out.Files[Each[0]].Remarks.push_back({"this file is analysed apart from '" +
                                                Inputs[Groups.front().second[0]].Path +
                                                "', which has another language or standard, so "
                                                "data returns to the host for calls between them",
                                            "separate-file"});
    for (const size_t I : Rivals) {
      Out.Files[I].Remarks.push_back({"this file is analysed apart from others, since another "
                                      "defines a function that it defines too",
                                      "separate-file"});
      Groups[Inputs[I].Path] = {I};
    }
    Progress Bar("Porting", Inputs.size());
    for (const Group &Each : make_second_range(Groups))
      if (Error Problem = port(Each, 0, Bar))
        return Problem;
    for (const std::string &Pattern :
         Inputs[0].HasOtherFiles || HasEarlierPort ? std::set<std::string>() : Unmatched)
      Out.Files[0].Remarks.push_back(
          {"'" + Pattern + "', for --only or --skip, names no function or loop of the files given" +
               (StringRef(Pattern).contains(',') ? "; repeat the option for each name" : ""),
           "unmatched-name"});
    return std::move(Out);
  }

private:
  Error read(const Input &File, const Installation &Tools) {
    ErrorOr<std::unique_ptr<MemoryBuffer>> Buffer = MemoryBuffer::getFile(File.Path);
    if (!Buffer)
      return fail(Failure::UnreadableInput,
                  "cannot read '" + File.Path + "': " + Buffer.getError().message());
    const std::string Text = (*Buffer)->getBuffer().str();
    if (Error Problem = checkEncoding(File, Text))
      return Problem;
    ProgramFile &Added = Out.Files.emplace_back(ProgramFile{File, {Text}, Text});
    for (const std::string &Flag : File.Flags.Foreign)
      if (Noted.insert(Flag).second)
        Added.Remarks.push_back({"only the host compiler is given '" + Flag + "'", "dropped-flag"});
    if (isCudaFile(File.Path) && includesRuntime(Text)) {
      if (Call.Do != Action::Build)
        Added.Remarks.push_back(
            {"this file is a port already, and stays as it is", "already-ported"});
      Added.Port = {Text, /*Changed=*/true, /*IsCuda=*/true,
                    launchesChildren(Text) || Inputs.size() > 1};
      HasEarlierPort = true;
      StaysAsItIs[Sources.size()] = true;
      Sources.push_back({File.Path, File.Flags.forCompiling()});
      return Error::success();
    }
    if (isCudaFile(File.Path) && Call.Do == Action::Build && Call.BuildFor != Target::GPU)
      return fail(Failure::CudaInput,
                  "'" + File.Path + "' is CUDA, and the emulation runs only cuport's own kernels");
    return sourceOf(File, Tools).moveInto(Sources.emplace_back());
  }

  /// A file that stands alone is spared a parse.
  bool needsOutlines() const {
    const auto IsSearchPath = [](StringRef Flag) { return Flag.starts_with("-I"); };
    return Inputs.size() > 1 || Inputs[0].isC() || !Inputs[0].Flags.OwnStandard.empty() ||
           !Call.DependencyFile.empty() ||
           (writesTree() && (StringRef(Out.Files[0].Written).contains("include \"") ||
                             any_of(Inputs[0].Flags.Preprocessor, IsSearchPath)));
  }
  bool writesTree() const {
    return Call.Do != Action::Port || !Call.OutputRoot.empty() || Call.ShowsDiff;
  }

  Error outline() {
    if (!needsOutlines())
      return Error::success();
    std::vector<std::string> Messages(Inputs.size());
    {
      Progress Bar("Reading", Inputs.size());
      parallelFor(0, Inputs.size(), [&](size_t I) {
        if (!Out.Files[I].Port.Changed)
          Messages[I] = outline(I);
        else if (!Call.OutputRoot.empty())
          Outlines[I] = listHeaders(Sources[I]);
        Bar.advance();
      });
    }
    for (const size_t I : seq(Inputs.size())) {
      if (!Outlines[I] && !Out.Files[I].Port.Changed) {
        errs() << Messages[I];
        return doesNotCompile(Inputs[I]);
      }
      if (!Outlines[I])
        continue;
      for (const auto &[Path, File] : Outlines[I]->Files) {
        Includers[Path].push_back(I);
        if (Path == Outlines[I]->Source || !writesTree())
          continue;
        if (Headers.try_emplace(Path, Out.Files.size()).second)
          Out.Files.push_back(
              {{tidyPath(*File.Spellings.begin())}, {File.Text}, File.Text, /*IsHeader=*/true});
        ProgramFile &Header = Out.Files[Headers.at(Path)];
        for (const std::string &Spelling : File.Spellings)
          if (const std::string Alias = absolutePath(Spelling);
              Alias != placeOf(Header.Source.Path) && realPath(Alias) == Path)
            Header.Aliases.insert(Alias);
      }
    }
    return Error::success();
  }

  /// Returns Clang's errors.
  std::string outline(size_t I) {
    std::string Messages;
    raw_string_ostream OS(Messages);
    SourceFile File = Sources[I];
    File.Messages = &OS;
    Outlines[I] = outlineFile(File);
    const std::string First = StringRef(Messages).split("error: ").second.split('\n').first.str();
    std::vector<ProgramFile::Remark> &Remarks = Out.Files[I].Remarks;
    CompilerFlags &Flags = Out.Files[I].Source.Flags;
    if (File.Is == SourceFile::CAsCxx && (!Outlines[I] || !Outlines[I]->OtherwiseInC.empty())) {
      Remarks.push_back(
          {"this file is compiled as it is, since " +
               (Outlines[I] ? Outlines[I]->OtherwiseInC + " means something else in C++"
                            : "it is not valid C++: " + First),
           "plain-c"});
      File.Is = Sources[I].Is = SourceFile::PlainC;
    } else if (!Outlines[I] && File.Is == SourceFile::Cxx && !Flags.OwnStandard.empty()) {
      Remarks.push_back({"this file is compiled as it is, since a port would be " + Flags.Standard +
                             ", and it is valid only as " + Flags.OwnStandard + ": " + First,
                         "standard"});
      Flags.Standard = Flags.OwnStandard;
    } else {
      if (!Flags.OwnStandard.empty() && Flags.Standard.ends_with("20"))
        Remarks.push_back({"nvcc cannot compile " + Flags.OwnStandard +
                               ", so this file is read and built as " + Flags.Standard,
                           "standard"});
      return Messages;
    }
    Messages.clear();
    StaysAsItIs[I] = true;
    File.Flags = Flags.forCompiling(/*AsC=*/File.Is == SourceFile::PlainC);
    Outlines[I] = outlineFile(File);
    return Messages;
  }

  Error findRoot() {
    Out.Root =
        Call.InputRoot.empty() ? realPath(directoryOf(Inputs[0].Path)) : realPath(Call.InputRoot);
    for (const Input &File : Inputs)
      for (; !isWithin(placeOf(File.Path), Out.Root); Out.Root = directoryOf(Out.Root))
        if (!Call.InputRoot.empty())
          return fail(Failure::Usage, "'" + File.Path + "' is not under '" + Call.InputRoot + "'");
    // As where `src` stands beside `include`.
    const std::string Beside = resolvePath(directoryOf(Out.Root), "include");
    if (Call.InputRoot.empty() && Out.Root != "/" && Beside != Out.Root &&
        any_of(make_first_range(Headers), [&](StringRef Path) { return isWithin(Path, Beside); }))
      Out.Root = directoryOf(Out.Root);
    return Error::success();
  }

  /// The sources that define a function which another defines too, and a third needs. Only the
  /// linker knows which of them that one gets.
  std::set<size_t> findRivals() const {
    std::map<StringRef, Group> Definers;
    std::set<StringRef> Needed;
    for (const auto &[I, Shape] : enumerate(Outlines)) {
      if (!Shape)
        continue;
      for (const std::string &Symbol : Shape->Defines)
        Definers[Symbol].push_back(I);
      Needed.insert(Shape->Needs.begin(), Shape->Needs.end());
    }
    std::set<size_t> Rivals;
    for (const auto &[Symbol, Each] : Definers)
      if (Each.size() > 1 && Needed.contains(Symbol))
        Rivals.insert(Each.begin(), Each.end());
    std::erase_if(Rivals, [&](size_t I) { return StaysAsItIs[I]; });
    return Rivals;
  }

  /// Only sources of one dialect are joined.
  std::string dialectOf(size_t I) const {
    const SourceFile &File = Sources[I];
    if (File.Is == SourceFile::Cuda)
      return File.Path;
    std::string Key = File.Is == SourceFile::Cxx ? "C++" : "C";
    for (const StringRef Flag : File.Flags)
      if (Flag.starts_with("-std=") || Flag == "-fopenmp" || Flag == "-fno-strict-aliasing")
        Key += Flag;
    return Key;
  }

  PortOptions optionsFor(const Group &Members) const {
    PortOptions Options = Call.Port;
    // A function of C cannot gain a parameter with a default.
    Options.HasOtherFiles = Members.size() < Inputs.size() ||
                            (Members.size() > 1 && Inputs[Members[0]].isC()) ||
                            any_of(Members, [&](size_t I) { return Inputs[I].HasOtherFiles; });
    Options.LineDirectives = Call.Do == Action::Build;
    return Options;
  }

  std::vector<PortedFile> portParsed(Program &Prog, const Group &Members) {
    std::erase_if(Unmatched, [&](const std::string &Each) { return namesAnything(Prog, Each); });
    return portText(Prog, optionsFor(Members), outs());
  }

  Error port(const Group &Members, unsigned Tries, Progress &Bar) {
    if (!Outlines[Members[0]] || Sources[Members[0]].Is == SourceFile::Cuda)
      return portAlone(Members[0], Bar);
    const Joined Parts = join(Members);
    if (Parts.Files.size() == 1)
      return portAlone(Members[0], Bar);
    std::vector<const Meaning *> Alone;
    for (const size_t I : Members)
      Alone.push_back(&Outlines[I]->Means);
    const JoinedParse Parsed = parseJoined(Parts, commandFor(Members, Parts), Alone);
    if (Parsed.Prog) {
      for (const auto &[File, Port] : zip_equal(Parts.Files, portParsed(*Parsed.Prog, Members)))
        take(File.IsHeader ? Headers.at(realPath(File.Path)) : Members[&File - Parts.Files.data()],
             Port);
      Bar.advance(Members.size());
      return Error::success();
    }
    if (Members.size() == 1)
      return portAlone(Members[0], Bar);

    std::vector<Group> Smaller(2);
    const bool GivesUp = Tries == MostTries || Parsed.Strangers.size() == Members.size();
    for (const auto &[Position, I] : enumerate(Members)) {
      const bool Leaves = GivesUp || Parsed.Strangers.contains(Position);
      (GivesUp ? Smaller.emplace_back() : Smaller[Leaves]).push_back(I);
      if (Leaves && Noted.insert(Inputs[I].Path).second)
        Out.Files[I].Remarks.push_back({"this file is analysed apart from others, since their "
                                        "macros or definitions would change its meaning",
                                        "separate-file"});
    }
    for (const Group &Each : Smaller)
      if (Error Problem = Each.empty() ? Error::success() : port(Each, Tries + 1, Bar))
        return Problem;
    return Error::success();
  }

  /// Whether Flag defines a plain macro that some of Members lack, and so belongs in the text.
  bool isOwnMacro(const std::string &Flag, const Group &Members) const {
    static const Regex Plain(
        R"(^-D[[:alnum:]_]+(=(-?[.0-9][-+.[:alnum:]]*|"[^"\\[:cntrl:]]*"|float|double|int|long|true|false))?$)");
    return Plain.match(Flag) && any_of(Members, [&](size_t I) {
             return !is_contained(Inputs[I].Flags.Preprocessor, Flag);
           });
  }

  Joined join(const Group &Members) const {
    std::vector<Member> All;
    for (const size_t I : Members) {
      All.push_back({Inputs[I].Path, &*Outlines[I]});
      for (const std::string &Flag : Inputs[I].Flags.Preprocessor)
        if (const auto [Name, Value] = StringRef(Flag).drop_front(2).split('=');
            isOwnMacro(Flag, Members))
          All.back().Defines.push_back((Name + " " + (Value.empty() ? "1" : Value)).str());
    }
    return joinSources(All, [&](const std::string &Header) {
      return Headers.contains(Header) && !HasEarlierPort && isWithin(Header, Out.Root) &&
             std::ranges::includes(Members, Includers.at(Header));
    });
  }

  /// The first member's flags, with the search paths and remaining macros of all.
  SourceFile commandFor(const Group &Members, const Joined &Parts) const {
    SourceFile All = Sources[Members[0]];
    All.Path = "/cuport/joined.cpp";
    const auto Add = [&](const std::string &Flag) {
      if (!is_contained(All.Flags, Flag))
        All.Flags.push_back(Flag);
    };
    for (const Joined::File &File : Parts.Files)
      Add("-iquote" + directoryOf(File.Path));
    for (const size_t I : Members)
      for_each(Inputs[I].Flags.Preprocessor, Add);
    erase_if(All.Flags, [&](const std::string &Flag) { return isOwnMacro(Flag, Members); });
    return All;
  }

  Error portAlone(size_t I, Progress &Bar) {
    const std::unique_ptr<Program> Prog = parseFile(Sources[I]);
    if (!Prog)
      return doesNotCompile(Inputs[I]);
    take(I, portParsed(*Prog, {I}).front());
    Bar.advance();
    return Error::success();
  }

  void take(size_t I, const PortedFile &Port) {
    ProgramFile &File = Out.Files[I];
    File.Port = Port;
    if (StringRef(File.Written).starts_with(ByteOrderMark) &&
        !StringRef(Port.Text).starts_with(ByteOrderMark))
      File.Port.Text.insert(0, ByteOrderMark);
    if (!File.IsHeader && File.Source.isC() && Port.IsCuda)
      File.Port.Text = withCLinkage(File.Port.Text);
  }

  ArrayRef<Input> Inputs;
  const Invocation &Call;
  PortedProgram Out;
  std::vector<SourceFile> Sources;
  std::vector<std::optional<Outline>> Outlines;
  /// Whether each input is a port already, or cannot be one. Threads set it, so it holds no bools.
  std::vector<char> StaysAsItIs;
  /// By real path: each header's index in the program's files, and the inputs that read each file.
  std::map<std::string, size_t> Headers;
  std::map<std::string, Group> Includers;
  /// The flags and files that have had their remark.
  std::set<std::string> Noted;
  /// The patterns of `--only` and `--skip` that have named nothing so far.
  std::set<std::string> Unmatched;
  bool HasEarlierPort = false;
};

} // namespace

std::string forwardTo(const ProgramFile &Header, const std::string &Alias) {
  return "#include \"" +
         std::filesystem::path(placeOf(Header.Source.Path))
             .lexically_relative(directoryOf(Alias))
             .string() +
         "\"\n";
}

Expected<SourceFile> sourceOf(const Input &File, const Installation &Tools) {
  SourceFile Source{File.Path, File.Flags.forCompiling(),
                    File.isC() ? SourceFile::CAsCxx : SourceFile::Cxx};
  if (!isCudaFile(File.Path))
    return Source;
  if (Tools.Nvcc.empty())
    return fail(Failure::MissingTool,
                "'" + File.Path + "' is CUDA; install the CUDA toolkit and rebuild cuport");
  Source.Is = SourceFile::Cuda;
  if (Error Problem = findCudaToolkit(Tools).moveInto(Source.CudaToolkit))
    return Problem;
  return Source;
}

Expected<PortedProgram> portProgram(ArrayRef<Input> Inputs, const Invocation &Call,
                                    const Installation &Tools) {
  return ProgramPorter(Inputs, Call).run(Tools);
}

} // namespace cuport
