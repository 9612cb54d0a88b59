#include "Emit/RenderPort.h"

#include "Emit/Writer.h"

#include "llvm/Support/raw_ostream.h"

namespace cuport {
namespace {

class PortRenderer {
public:
  PortRenderer(const Program &Prog, const PortPlan &Plan, const PortOptions &Options)
      : Prog(Prog), Plan(Plan), Options(Options), Look(Prog), Out(Prog) {}

  std::string render() {
    editExpressions();
    const Rewriter Source = Out;
    include();
    // Of two braces that close together, the inner one comes first.
    std::vector<const Stmt *> Braced(Plan.Transfers.Braced.begin(), Plan.Transfers.Braced.end());
    std::ranges::sort(Braced, std::greater(), [](const Stmt *S) { return S->Where.Begin; });
    for (const Stmt *S : Braced)
      brace(*S);
    for (const Transfer &Step : Plan.Transfers.Steps)
      announce(Step);
    for (const auto &Nest : Plan.Nests)
      port(*Nest, Source);
    if (!Options.LineDirectives)
      keepLineNumbers();
    return Out.render(0, Prog.Text.size(), [&](const Edit &E) { return finish(E); });
  }

private:
  void editExpressions() {
    Out.add(Prog.Facts.Pins);
    std::vector<Edit> Edits;
    std::set<unsigned> Declarations;
    for (const auto &Nest : Plan.Nests) {
      for (const Edit &E : llvm::concat<const Edit>(Nest->Code.Edits, Nest->CalleeEdits))
        if (!llvm::is_contained(Edits, E))
          Edits.push_back(E);
      for (const Function *Callee : Nest->Code.Callees)
        if (!Callee->RunsOnDevice)
          Declarations.insert(Callee->Declarations.begin(), Callee->Declarations.end());
    }
    Out.add(Edits);
    for (const unsigned Offset : Declarations)
      Out.insert(Offset, "__host__ __device__ ", Rewriter::Statement);
  }

  void include() {
    const bool Reduces =
        llvm::any_of(Plan.Nests, [](const auto &Nest) { return !Nest->Nest->Reductions.empty(); });
    const unsigned Offset = Prog.Facts.IncludeOffset;
    const bool Alone = Prog.Facts.Directives.empty() || Prog.Facts.Directives[0].Offset > Offset;
    if (Options.LineDirectives)
      Out.insert(Prog.lineStart(0), "\n", Rewriter::Declaration);
    Out.insert(Offset,
               std::string(Look.startsLine(Offset) ? "" : "\n") + "#include <cuport/" +
                   (Reduces ? "reduce" : "cuport") + (Alone ? ".h>\n\n" : ".h>\n"),
               Rewriter::Declaration);
  }

  /// The indentation that S has in the port.
  std::string indentOf(const Stmt &S) const {
    const unsigned Begin = S.Where.Begin;
    std::string Indent = Look.indentAt(Begin);
    for (const Stmt *Outer : Plan.Transfers.Braced)
      if (Outer->Where.contains(Begin) && !Look.startsLine(Outer->Where.Begin) &&
          Prog.lineOf(Outer->Where.Begin) == Prog.lineOf(Begin))
        Indent += Look.Unit;
    return Indent;
  }

  void brace(const Stmt &S) {
    const unsigned Begin = Look.beforeLoopHints(S.Where.Begin);
    const unsigned After = llvm::StringRef(Prog.text(0, Begin)).rtrim().size();
    const llvm::StringRef Before = Prog.text(Prog.lineStart(After), After);
    std::string Outer = indentOf(S);
    if (!Look.startsLine(S.Where.Begin)) {
      Out.insert(After, " {\n" + Outer, Rewriter::Declaration);
      if (After != Begin)
        Out.replace(After, Begin, "");
      Outer.resize(Outer.size() - Look.Unit.size());
    } else if (Before.contains("//") || Before.contains('#')) {
      Outer = Look.indentAt(After);
      Out.insert(Prog.lineStart(Begin), Outer + "{\n", Rewriter::Declaration);
    } else {
      Outer = Look.indentAt(After);
      Out.insert(After, " {", Rewriter::Declaration);
    }
    Out.insert(Look.afterComment(S.Where.End), "\n" + Outer + "}", Rewriter::Close);
  }

  void precede(const Stmt &S, const std::string &Text) {
    const unsigned Begin = Look.beforeLoopHints(S.Where.Begin);
    if (Begin != S.Where.Begin)
      Out.insert(Begin, indentOf(S) + Text + "\n", Rewriter::Statement);
    else if (Look.startsLine(Begin) || Plan.Transfers.Braced.contains(&S))
      Out.insert(Begin, Text + "\n" + indentOf(S), Rewriter::Statement);
    else
      Out.insert(Begin, Text + " ", Rewriter::Statement);
  }

  void announce(const Transfer &Step) {
    if (Step.Place) {
      Out.insert(Step.Place->Where.Begin, Step.Region + "." + nameOf(Step.Is) + "(",
                 Rewriter::OpenInner);
      Out.insert(Step.Place->Where.End, ")", Rewriter::Close);
    } else if (Step.Is == Transfer::Open) {
      precede(*Step.At, "cuport::region " + Step.Region + ";");
    } else {
      precede(*Step.At, Step.Region + "." + nameOf(Step.Is) + "();");
    }
  }

  void port(const NestPlan &Nest, const Rewriter &Source) {
    auto Taken = Prog.Facts.Identifiers;
    const std::string Launch = freshName(Taken.contains("d") ? "dev" : "d", Taken);
    const NestWriter W{
        Prog, Look, Nest, Source, Options.KeepFallback, Launch, freshName("wave", Taken)};
    std::vector<KernelText> Kernels;
    for (const Kernel &K : Nest.Kernels) {
      Kernels.push_back(writeKernel(W, K));
      Out.insert(Look.beforeDeclaration(Nest.In->TopLevelBegin), Kernels.back().Definitions,
                 Rewriter::Declaration);
    }
    const Span &Where = Nest.Source->Where;
    if (const unsigned Hints = Look.beforeLoopHints(Where.Begin); Hints != Where.Begin)
      Out.replace(Hints, Prog.lineStart(Where.Begin), "");
    const std::string Text = writeLaunch(W, Plan.Transfers.Launches.at(Nest.Source), Kernels);
    Out.replace(Where.Begin, Look.afterComment(Where.End),
                reindent(Text, "", indentOf(*Nest.Source)));
  }

  /// `__LINE__` must give what it gave in the original.
  void keepLineNumbers() {
    std::set<unsigned> Starts;
    for (const unsigned Use : Prog.Facts.LineUses)
      Starts.insert(Prog.lineStart(Use) + Look.indentAt(Use).size());
    for (const unsigned Start : Starts)
      Out.insert(Start, "#line " + std::to_string(Prog.lineOf(Start)) + "\n" + Look.indentAt(Start),
                 Rewriter::Statement);
  }

  std::string finish(const Edit &E) const {
    const bool MovesLines =
        llvm::StringRef(E.Text).contains('\n') || Prog.lineOf(E.Begin) != Prog.lineOf(E.End);
    std::string Text = E.Text;
    if (Options.LineDirectives && MovesLines) {
      llvm::raw_string_ostream OS(Text);
      OS << "\n#line " << Prog.lineOf(E.End) << " \"";
      OS.write_escaped(Prog.Path) << "\"\n";
    }
    return Look.withLineEnds(Text);
  }

  const Program &Prog;
  const PortPlan &Plan;
  const PortOptions &Options;
  const Style Look;
  Rewriter Out;
};

} // namespace

std::string renderPort(const Program &Prog, const PortPlan &Plan, const PortOptions &Options) {
  return Plan.Nests.empty() ? Prog.Text : PortRenderer(Prog, Plan, Options).render();
}

} // namespace cuport
