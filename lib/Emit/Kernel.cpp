// Writes the functions of a kernel. Where the same loops serve the host too, they stand once:
//
//   static __host__ __device__ void scale_i(float* a, int n) { for (int i : grid_x(0, n)) ... }
//   static __global__ void scale_i_kernel(float* __restrict__ a, int n) { scale_i(a, n); }
//
// Loops that need their class become one of its members, which the kernel calls on a mirror.

#include "Emit/Writer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace cuport {
namespace {

class KernelWriter {
public:
  KernelWriter(const NestWriter &W, const Kernel &K)
      : W(W), K(K), Top(W.Plan.In->outermost()), Names(W.Plan), Loops(writeLoops(W, K, Names)),
        Frame(writeFrame(W, K, Loops, Names)) {
    Text.Planned = &K;
    Text.Parameters = Frame.Parameters;
    Text.Body = K.Name;
    Text.Entry = K.Name + (W.Plan.launchesChildren()          ? "_parent"
                           : W.sharesBody() || W.Plan.InClass ? "_kernel"
                                                              : "");
  }

  KernelText write() {
    Lines Body = W.sharesBody() ? Lines() : Frame.Unpacked;
    llvm::append_range(Body, Frame.Locals);
    Body.push_back(Loops.Text);
    if (W.Plan.InClass)
      writeInClass(Body);
    else
      writeFree(Body);
    return std::move(Text);
  }

private:
  std::string comment() const {
    Lines Counters;
    for (const Axis &A : K.Axes)
      Counters.push_back(A.loop().Counter->Name);
    const std::string Index =
        Counters.size() == 1 ? Counters[0] : "(" + llvm::join(Counters, ", ") + ")";
    std::string Words = "// From " + W.Plan.In->Name + ": ";
    if (K.isSequential())
      return Words +
             (W.Plan.Source->isImplied() ? "one thread runs this" : "one thread runs the loop") +
             ", so that its data stays on the GPU.\n";
    if (K.Scans && K.Scans->HeldBack != 0)
      Words += "the threads share the iterations of " + Index + ", and append in their order";
    else if (K.Scans)
      Words += "a prefix sum over " + Index +
               ". The first pass only finds what each iteration contributes";
    else if (W.Plan.searches())
      Words += "the threads look for the first " + Index + " that leaves the loop";
    else if (K.Wave && K.Wave->InStages)
      Words += "one thread for each " + Index +
               ", and a launch runs a stretch of diagonals in each block";
    else if (K.Wave)
      Words += std::string("one launch for each diagonal, one ") +
               (K.Teams ? "team of threads" : "thread") + " for each " + Index;
    else if (K.Pivot)
      Words += "one block for each " + Counters[0] +
               ". Rows and columns run before, at and after the pivot, in turn";
    else if (K.Tiles)
      Words += "each thread takes a tile of " + Index + ", whose points share their loads";
    else if (K.BlockPerRow)
      Words += "one block for each " + Counters[0] + ", whose threads share " + Counters[1];
    else if (W.Plan.isFused())
      Words += "a thread takes the same " + Index + " in each of " +
               std::to_string(K.Axes[0].Loops.size()) + " loops";
    else if (W.Plan.Source->isImplied())
      Words += "the whole chain, each of whose loops becomes a child";
    else if (K.sharesRoot())
      Words += "a team of threads takes each " + Index + ", and shares the loop that was around it";
    else if (K.Teams)
      Words += "a team of threads takes each " + Index + ", and shares its inner loops";
    else
      Words += "the threads share the iterations of " + Index;
    return Words + (W.sharesBody() ? ". Called on the host, it runs them all.\n" : ".\n");
  }

  Lines each(std::string KernelParameter::*Form, size_t Skip = 0) const {
    Lines Found;
    for (const KernelParameter &P : llvm::drop_begin(Frame.Parameters, Skip))
      if (!(P.*Form).empty())
        Found.push_back(P.*Form);
    return Found;
  }

  /// Inner, with what only the kernel runs around it.
  Lines framed(Lines Inner) const {
    for (const std::string &Call : llvm::reverse(Frame.Around))
      Inner = {W.compound(Call, Inner, /*Braces=*/true) + ");"};
    Inner.insert(Inner.begin(), Frame.Before.begin(), Frame.Before.end());
    llvm::append_range(Inner, Frame.After);
    return Inner;
  }

  std::string signature(const std::string &Head, const Lines &Parameters,
                        const std::string &Tail) const {
    return wrapList("", Head + "(", Parameters, ")" + Tail, W.Look.Unit + W.Look.Unit);
  }

  std::string define(const std::string &Head, const Lines &Parameters, const Lines &Body,
                     const std::string &Tail = "") const {
    return W.compound(signature(Head, Parameters, Tail), Body, /*Braces=*/true) + "\n";
  }

  std::string entryHead(const std::string &Name) const {
    return std::string("static __global__ void ") +
           (K.Scans                     ? "__launch_bounds__(cuport::scan_block) "
            : K.Teams && K.Teams->Light ? "__launch_bounds__(cuport::widest_team) "
                                        : "") +
           Name;
  }

  /// A kernel that only makes one call is kept short.
  std::string defineEntry(const std::string &Name, const Lines &Parameters,
                          const Lines &Body) const {
    const std::string Head = entryHead(Name);
    if (Body.size() > 1 || llvm::StringRef(Body[0]).contains('\n'))
      return define(Head, Parameters, Body);
    const std::string OneLine = signature(Head, Parameters, " { " + Body[0] + " }");
    return (llvm::StringRef(OneLine).contains('\n')
                ? signature(Head, Parameters, "") + "\n{ " + Body[0] + " }"
                : OneLine) +
           "\n";
  }

  /// The parameters of a device function that a kernel hands its own to.
  Lines handedOn(size_t Skip) const {
    Lines Parameters = each(&KernelParameter::InKernel, Skip);
    for (std::string &Parameter : Parameters)
      if (llvm::StringRef Rest = Parameter; Rest.consume_front("const __grid_constant__ "))
        Parameter = "const " + Rest.rsplit(' ').first.str() + "& " + Rest.rsplit(' ').second.str();
    return Parameters;
  }

  /// The loops, then the three kernels that run parts of them.
  void writeFamily(Lines Body, const std::string &Header, const std::string &Instance) {
    const std::string Team = W.fresh("team"), Child = W.fresh("child");
    Lines Before, After, Arguments = each(&KernelParameter::Name);
    if (W.sharesBody()) {
      Text.Definitions +=
          define("static __host__ __device__ void " + K.Name, each(&KernelParameter::InBody), Body);
      Before = Frame.Before;
      After = Frame.After;
    } else {
      Body.insert(Body.begin(), Frame.Before.begin(), Frame.Before.end());
      if (!Frame.After.empty())
        Body.push_back(W.compound("if (!" + Team + ".is_helper())", Frame.After, /*Braces=*/false));
      Lines Parameters = handedOn(0);
      Parameters.back() = Frame.Parameters.back().InBody;
      Text.Definitions += define("static __device__ void " + K.Name, Parameters, Body);
    }
    Before.push_back(
        Text.Body + "(" +
        llvm::join(W.sharesBody() ? each(&KernelParameter::FromKernel) : Arguments, ", ") + ");");
    Arguments.back() = Child + ".team()";
    const std::string Indent = W.Look.Unit + W.Look.Unit;
    const std::string Launch =
        W.compound("if (auto " + Child + " = " + Team + ".child())",
                   {reindent(wrapList(Indent,
                                      K.Name + "_child" + Instance + "<<<" + Child + ".grid, " +
                                          Child + ".block, 0, cudaStreamFireAndForget>>>(",
                                      Arguments, ");", Indent + Indent),
                             Indent, "")},
                   /*Braces=*/false);
    const auto Define = [&](const std::string &Comment, const std::string &Role, bool Launches,
                            bool Finishes) {
      Lines Inside = Before;
      if (Launches)
        Inside.push_back(Launch);
      if (Finishes)
        llvm::append_range(Inside, After);
      Text.Definitions +=
          Comment + Header + defineEntry(K.Name + Role, each(&KernelParameter::InKernel), Inside);
    };
    Define("// The child runs the inner loops at which its parent's iterations have paused.\n",
           "_child", false, false);
    Define("// The parent runs each iteration up to its first long inner loop.\n", "_parent", true,
           true);
    Define("// The continuation takes them up again, once all children are done.\n",
           "_continuation", K.Teams->Pauses > 1, true);
    Text.Continuation = K.Name + "_continuation" + Instance;
  }

  void writeFree(const Lines &Body) {
    const std::string All =
        llvm::join(each(&KernelParameter::InKernel), " ") + " " + llvm::join(framed(Body), " ");
    Lines Declarations, Arguments;
    for (const TemplateParameter &P : llvm::reverse(Top.TemplateParameters)) {
      if (!(W.Plan.NamesArguments && P.Passable) &&
          !llvm::Regex("(^|[^[:alnum:]_])" + llvm::Regex::escape(P.Name) + "([^[:alnum:]_]|$)")
               .match(All + " " + llvm::join(Declarations, " ")))
        continue;
      Declarations.insert(Declarations.begin(), P.Declaration);
      Arguments.insert(Arguments.begin(), P.Name);
      Text.Unpassable = P.Passable ? Text.Unpassable : P.Name;
    }
    const std::string Header =
        Arguments.empty() ? "" : "template <" + llvm::join(Declarations, ", ") + ">\n";
    const std::string Instance = Arguments.empty() ? "" : "<" + llvm::join(Arguments, ", ") + ">";
    Text.Body += Instance;
    Text.Definitions = comment() + Header;
    if (W.Plan.launchesChildren())
      writeFamily(Body, Header, Instance);
    else if (W.sharesBody())
      Text.Definitions +=
          define("static __host__ __device__ void " + K.Name, each(&KernelParameter::InBody),
                 Body) +
          Header +
          defineEntry(Text.Entry, each(&KernelParameter::InKernel),
                      framed({Text.Body + "(" +
                              llvm::join(each(&KernelParameter::FromKernel), ", ") + ");"}));
    else
      Text.Definitions += define(entryHead(K.Name), each(&KernelParameter::InKernel), framed(Body));
    Text.Entry += Instance;
  }

  /// Respells Parameters so that the class can declare them. Returns the template's head, if that
  /// takes one.
  std::string avoidLateTypes(Lines &Parameters) const {
    Lines Unknown;
    for (std::string &Parameter : Parameters)
      // A longer name may hold a shorter one.
      for (const auto &[Name, Spelling] : llvm::reverse(Frame.LateTypes)) {
        const llvm::Regex Use("(^|[ <])" + llvm::Regex::escape(Name) + "([ *&>,])");
        if (!Use.match(Parameter))
          continue;
        if (Spelling.empty())
          Unknown.push_back(W.fresh("Type" + std::to_string(Unknown.size() + 1)));
        Parameter = Use.sub("\\g<1>" + (Spelling.empty() ? Unknown.back() : Spelling) + "\\g<2>",
                            Parameter);
      }
    return Unknown.empty() ? "" : "template <class " + llvm::join(Unknown, ", class ") + ">\n";
  }

  void writeInClass(Lines Body) {
    Lines Parameters = each(&KernelParameter::InBody);
    const std::string Callee = Frame.Parameters[0].Name + "->" + K.Name + "(";
    Lines Entry = framed({Callee + llvm::join(each(&KernelParameter::FromKernel), ", ") + ");"});
    if (!W.sharesBody()) {
      Parameters = handedOn(1);
      Entry = {Callee + llvm::join(each(&KernelParameter::Name, 1), ", ") + ");"};
      Body = framed(Body);
    }
    const std::string Space = W.sharesBody() ? "__host__ __device__ void " : "__device__ void ";
    const std::string Const = Top.Parameters[0]->Ty->Const ? " const" : "";
    if (Top.Qualifier.empty()) {
      Text.Member = comment() + define(Space + K.Name, Parameters, Body, Const);
    } else {
      const std::string Template = avoidLateTypes(Parameters);
      Text.Member = Template + signature(Space + K.Name, Parameters, Const + ";") + "\n";
      Text.Definitions =
          comment() + Template + define(Space + Top.Qualifier + K.Name, Parameters, Body, Const);
    }
    if (!Frame.TypeParameters.empty())
      Text.Definitions += "template <class " + llvm::join(Frame.TypeParameters, ", class ") + ">\n";
    Text.Definitions += defineEntry(Text.Entry, each(&KernelParameter::InTemplate), Entry);
    if (!Frame.TypeParameters.empty())
      Text.Entry += "<" + llvm::join(Frame.TypeArguments, ", ") + ">";
  }

  const NestWriter &W;
  const Kernel &K;
  const Function &Top;
  KernelNames Names;
  const KernelLoops Loops;
  const KernelFrame Frame;
  KernelText Text;
};

/// nvcc can declare a kernel with a parameter of an unnamed type only through an alias.
void aliasUnnamedTypes(const NestWriter &W, std::string &Definitions) {
  static const llvm::Regex Unnamed("decltype\\(::([[:alnum:]_]+)\\)");
  std::set<std::string> Aliases;
  for (llvm::SmallVector<llvm::StringRef> Match; Unnamed.match(Definitions, &Match);) {
    const std::string Alias = W.fresh(Match[1].str() + "_type");
    Aliases.insert("using " + Alias + " = " + Match[0].str() + ";\n");
    Definitions = Unnamed.sub(Alias, Definitions);
  }
  Definitions.insert(0, llvm::join(Aliases, ""));
}

} // namespace

KernelText writeKernel(const NestWriter &W, const Kernel &K) {
  KernelText Text = W.Plan.isTree() ? writeTreeKernel(W, K) : KernelWriter(W, K).write();
  aliasUnnamedTypes(W, Text.Definitions);
  for (const std::string &Namespace : llvm::reverse(W.Plan.In->outermost().Namespaces))
    Text.Definitions =
        "namespace " + Namespace + " {\n" + Text.Definitions + "} // namespace " + Namespace + "\n";
  Text.Definitions += "\n";
  return Text;
}

} // namespace cuport
