#include "Emit/RenderPort.h"

#include "Emit/Writer.h"

#include "Emit/ClassAdditions.h"
#include "Emit/Includes.h"
#include "Emit/Instances.h"
#include "Emit/PoolText.h"
#include "Emit/PrefetchText.h"
#include "Emit/TeamText.h"
#include "Emit/Witness.h"
#include "Plan/Captures.h"
#include "Plan/Copies.h"
#include "Plan/NestIndex.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace cuport {
namespace {

class PortRenderer {
public:
  PortRenderer(const Program &Prog, const PortPlan &Plan, const PortOptions &Options)
      : Prog(Prog), Plan(Plan), Options(Options), Nests(Plan), Look(Prog), Out(Prog),
        Added(Prog, Plan, Look) {}

  Rendered render() {
    editExpressions();
    editForTeams();
    prefetchInCallees();
    writePools(Prog, Look, Plan, Out);
    restoreCalls();
    if (!Prog.Parts)
      include();
    copyFunctions();
    const auto Raised = cutRaised();
    const Rewriter Source = Out;
    for (const NestPlan *Nest : distinctNests())
      unfold(*Nest);
    // Of two braces that close together, the inner one comes first.
    for (const Stmt *S : Plan.Transfers.Braced)
      Braced[S->Where.Begin] = S;
    for (const auto &[Begin, S] : llvm::reverse(Braced))
      brace(*S);
    for (const Stmt *Loop : Plan.Transfers.TimeLoops)
      reportProgress(*Loop);
    // The instantiations of a template ask for the same edits.
    std::set<std::tuple<Transfer::Kind, unsigned, unsigned, std::string>> Announced;
    std::vector<const Transfer *> Brackets;
    for (const Transfer &Step : Plan.Transfers.Steps)
      if (const Span &Where = Step.Place ? Step.Place->Where : Step.At->Where;
          Announced.emplace(Step.Is, Where.Begin, Step.Place ? Where.End : 0, Step.Arguments)
              .second)
        (Step.Place && Step.Is != Transfer::Message && Step.Is != Transfer::Bytes)
            ? Brackets.push_back(&Step)
            : announce(Step);
    for (const Transfer *Step : Brackets)
      if (llvm::is_contained({Transfer::Expire, Transfer::Discard, Transfer::ReadAll}, Step->Is))
        Added.listAllMembers(*Step->Place->Ty);
    enclose(std::move(Brackets));
    for (const auto &[Member, Name] : Plan.Transfers.Accessors)
      Added.addAccessor(*Member, Name, /*Mutable=*/false);
    for (const auto &[Class, OnHost] : Plan.Transfers.Assigned)
      Added.addAssignment(*Class, OnHost);
    restoreRaised(Raised);
    for (const NestPlan *Nest : distinctNests())
      port(*Nest, Source);
    for (const Stmt *S : Plan.Sunk)
      remove(S->Where.Begin, Look.afterComment(S->Where.End));
    for (const Variable *V : Plan.Transfers.Untouched)
      leaveUntouched(*V);
    return finish();
  }

  Rendered renderReference() {
    editExpressions();
    restoreCalls();
    if (!Prog.Parts)
      include();
    copyFunctions();
    const auto Raised = cutRaised();
    const Rewriter Source = Out;
    restoreRaised(Raised);
    for (const NestPlan *Nest : distinctNests()) {
      const Span &Where = Nest->Source->Where;
      Added.addAccessors(*Nest);
      removePragmas(Where);
      Out.insert(
          Where.Begin,
          "{ " +
              writeWitness({Prog, Look, *Nest, Source, /*KeepFallback=*/true}, instancesOf(*Nest)) +
              " ",
          Rewriter::Statement);
      Out.insert(Where.End, " }", Rewriter::Close);
    }
    return finish();
  }

  std::string renderPins() const {
    const Program &Written = Prog.Original ? *Prog.Original : Prog;
    return pinned(Written).render(0, Written.Text.size());
  }

private:
  Rendered finish() {
    Added.write(Out);
    if (!Options.LineDirectives || Prog.Original)
      keepLineNumbers();
    return {Out.render(0, Prog.Text.size(), [&](const Edit &E) { return finish(E); }),
            std::move(Kernels)};
  }

  /// Of each nest in a template, the first instantiation.
  std::vector<const NestPlan *> distinctNests() const {
    std::set<unsigned> Seen;
    std::vector<const NestPlan *> Distinct;
    for (const auto &Nest : Plan.Nests)
      if (Seen.insert(Nest->Source->Where.Begin).second)
        Distinct.push_back(Nest.get());
    return Distinct;
  }

  std::vector<const NestPlan *> instancesOf(const NestPlan &Nest) const {
    std::vector<const NestPlan *> Instances;
    for (const NestPlan *Each : Nests.around(Nest.Source->Where.Begin))
      if (Each->Source->Where.Begin == Nest.Source->Where.Begin)
        Instances.push_back(Each);
    return Instances;
  }

  /// A text with the edits that keep its meaning under CUDA.
  Rewriter pinned(const Program &Text) const {
    Rewriter Pinned(Text);
    Pinned.add(Text.Facts.Pins);
    if (uses([](const NestPlan &Nest) { return Nest.Code.UsesComplex; }))
      Pinned.add(Text.Facts.ComplexEdits);
    return Pinned;
  }

  void editExpressions() {
    Out = pinned(Prog);
    std::vector<Edit> Edits;
    std::set<std::tuple<unsigned, unsigned, std::string, bool>> Made;
    std::set<unsigned> Declarations;
    for (const auto &Nest : Plan.Nests) {
      for (const Edit &E : Nest->HostEdits)
        if (Made.emplace(E.Begin, E.End, E.Text, E.Wraps).second)
          Edits.push_back(E);
      for (const Function *Callee : Nest->Code.Callees)
        if (!Callee->RunsOnDevice)
          Declarations.insert(Callee->Declarations.begin(), Callee->Declarations.end());
    }
    Out.add(Edits);
    for (const unsigned Offset : Declarations)
      Out.insert(Offset, "__host__ __device__ ", Rewriter::Statement);
  }

  /// Writes the teams' steps into the functions that they call.
  void editForTeams() {
    std::set<unsigned> Done;
    for (const auto &Nest : Plan.Nests) {
      if (!Nest->main().Teams)
        continue;
      const Passed Team =
          Passed::teamOf({Prog, Look, *Nest, Out, Options.KeepFallback}, *Nest->main().Teams);
      std::set<unsigned> Own;
      for (const TeamStep &Step : Nest->main().Teams->Steps) {
        const Function *Callee = Step.Within ? Step.Within->Callee : nullptr;
        if (!Callee || Done.contains(Callee->Body->Where.Begin))
          continue;
        if (Own.insert(Callee->Body->Where.Begin).second)
          addParameter(Team, *Callee, Out);
        writeStep(Team, Step, Out);
      }
      Done.merge(Own);
    }
  }

  void prefetchInCallees() {
    std::set<unsigned> Done;
    for (const auto &Nest : Plan.Nests)
      for (const Kernel &K : Nest->Kernels)
        for (const Prefetch &P : K.Prefetches)
          if (!Nest->Source->Where.contains(P.Walk->Where.Begin) &&
              Done.insert(P.Walk->Where.Begin).second)
            insertPrefetch(Prog, Look, P, Out);
  }

  /// What was done to a function for the device goes to its copy, and is undone in the original.
  void copyFunctions() {
    for (const auto &[F, Name] : Plan.Copies) {
      const unsigned Begin = F->TopLevelBegin, End = F->Body->Where.End, At = findName(Prog, *F);
      Out.replace(At, At + F->Name.size(), Name);
      const std::string Copy =
          "// The copy of " + F->Name + " that kernels call.\n" + Out.render(Begin, End) + "\n\n";
      Out.adopt(pinned(Prog), Begin, End);
      Out.insert(Look.beforeDeclaration(Begin), Copy, Rewriter::Declaration);
    }
  }

  bool uses(llvm::function_ref<bool(const NestPlan &)> Test) const {
    return llvm::any_of(Plan.Nests, [&](const auto &Nest) { return Test(*Nest); });
  }

  void include() {
    const unsigned Offset = Prog.Facts.IncludeOffset;
    const bool Alone = Prog.Facts.Directives.empty() || Prog.Facts.Directives[0].Offset > Offset;
    if (Options.LineDirectives)
      Out.insert(Prog.lineStart(0), "\n", Rewriter::Declaration);
    Out.insert(Offset,
               (Look.startsLine(Offset) ? "" : "\n") + includeLines(runtimeHeaders(Prog, Plan, 0)) +
                   (Alone ? "\n" : ""),
               Rewriter::Declaration);
  }

  /// The indentation that S has in the port.
  std::string indentOf(const Stmt &S) const {
    const unsigned Begin = S.Where.Begin;
    if (Unfolded.contains(Begin))
      return Unfolded.at(Begin);
    std::string Indent = Look.indentAt(Begin);
    for (const auto &[Start, Outer] :
         llvm::make_range(Braced.lower_bound(Prog.lineStart(Begin)), Braced.upper_bound(Begin)))
      if (Outer->Where.contains(Begin) && !Look.startsLine(Start))
        Indent += Look.Unit;
    return Indent;
  }

  /// Gives a line to each statement of a function that was written on one, around Nest.
  void unfold(const NestPlan &Nest) {
    const Stmt &Body = *Nest.In->Body;
    const auto IsInside = [&](const Span &Where) { return Body.Where.contains(Where.Begin); };
    // Other edits take the space between statements with them, and `__LINE__` would need a
    // directive before each.
    if (!llvm::is_contained(Body.Children, Nest.Source) || !Nest.Code.Repeated.empty() ||
        Nests.in(*Nest.In).size() != 1 ||
        llvm::any_of(Prog.Facts.LineUses, [&](unsigned Use) { return Body.Where.contains(Use); }) ||
        llvm::any_of(llvm::make_first_range(Plan.Raised), IsInside) ||
        llvm::any_of(Plan.Sunk, [&](const Stmt *S) { return IsInside(S->Where); }) ||
        llvm::any_of(Prog.Facts.LocalTypes, [&](const auto &T) { return IsInside(T.Where); }) ||
        llvm::any_of(Prog.Respellings, [&](const Respelling &Each) {
          return IsInside(Each.Where) && !Plan.keeps(Each);
        }))
      return;
    const std::vector<Span> Gaps = Look.gapsOfOneLiner(Body);
    const std::string Outer = Look.indentAt(Body.Where.Begin);
    for (const Span &Gap : Gaps) {
      Unfolded[Gap.End] = &Gap == &Gaps.back() ? Outer : Outer + Look.Unit;
      Out.insert(Gap.Begin, "\n" + Unfolded[Gap.End], Rewriter::Declaration);
      if (Gap.Begin != Gap.End)
        Out.replace(Gap.Begin, Gap.End, "");
    }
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
    else if (Look.startsLine(Begin) || Braced.contains(Begin) || Unfolded.contains(Begin))
      Out.insert(Begin, Text + "\n" + indentOf(S), Rewriter::Statement);
    else
      Out.insert(Begin, Text + " ", Rewriter::Statement);
  }

  /// The steps that go around expressions, of which one may hold another.
  void enclose(std::vector<const Transfer *> Steps) {
    std::ranges::stable_sort(Steps, std::greater(), [](const Transfer *Step) {
      return Step->Place->Where.End - Step->Place->Where.Begin;
    });
    for (const Transfer *Step : Steps) {
      const bool IsFree = !llvm::is_contained(
          {Transfer::Read, Transfer::Write, Transfer::ReadAll, Transfer::WriteAll}, Step->Is);
      Out.insert(Step->Place->Where.Begin,
                 (IsFree ? "cuport::" : Step->Region + ".") + nameOf(Step->Is) + "(",
                 Rewriter::OpenInner);
    }
    for (const Transfer *Step : llvm::reverse(Steps))
      Out.insert(Step->Place->Where.End, Step->Is == Transfer::Expire ? ").get()" : ")",
                 Rewriter::Close);
  }

  void announce(const Transfer &Step) {
    if (Step.Is == Transfer::Message) {
      Out.insert(Step.Place->Where.Begin, "cuport::", Rewriter::OpenInner);
    } else if (Step.Is == Transfer::Bytes) {
      const unsigned Begin = Step.Place->Where.Begin;
      Out.replace(Begin, Prog.Text.find('(', Begin), "cuport::" + Step.Place->Name);
    } else if (Step.Is == Transfer::Open) {
      precede(*Step.At, "cuport::region " + Step.Region + ";");
    } else if (Step.Is != Transfer::Expire) {
      precede(*Step.At, Step.Region + "." + nameOf(Step.Is) + "(" + Step.Arguments + ");");
    } else if (const std::string Guard =
                   "cuport::expiring " + Step.Region + "(" + Step.Arguments + ");";
               Step.After) {
      Out.insert(Look.afterComment(Step.At->Where.End), "\n" + indentOf(*Step.At) + Guard,
                 Rewriter::Close);
    } else {
      precede(*Step.At, Guard);
    }
  }

  void reportProgress(const Stmt &Loop) {
    const LoopHeader Header = std::get<LoopHeader>(matchHeader(Loop));
    const Span &Bound = Header.Limits[0].Bound->Where;
    Out.insert(Bound.Begin, "cuport::progress(" + Header.Counter->Name + ", ", Rewriter::Statement);
    Out.insert(Bound.End, ")", Rewriter::Close);
  }

  /// Takes out the statements between fused loops. Each comes back with its nest.
  std::vector<std::pair<const Stmt *, std::string>> cutRaised() {
    std::vector<std::pair<const Stmt *, std::string>> Cut;
    for (const auto &[Where, Nest] : Plan.Raised) {
      const unsigned End = Look.afterComment(Where.End);
      Cut.emplace_back(Nest, Out.render(Where.Begin, End));
      // Two edits, since a kernel may copy the statement's place without the space after it.
      Out.replace(Where.Begin, End, "");
      remove(End, End);
    }
    return Cut;
  }

  void restoreRaised(llvm::ArrayRef<std::pair<const Stmt *, std::string>> Cut) {
    for (const auto &[Nest, Text] : Cut)
      Out.insert(Nest->Where.Begin, Text + "\n" + indentOf(*Nest), Rewriter::Statement);
  }

  void removePragmas(const Span &Loop) {
    if (const unsigned Hints = Look.beforeLoopHints(Loop.Begin); Hints < Prog.lineStart(Loop.Begin))
      Out.replace(Hints, Prog.lineStart(Loop.Begin), "");
    for (const Pragma &P : Prog.Facts.Pragmas)
      if (P.Target == Loop.Begin)
        Out.replace(P.Where.Begin, P.Where.End, "");
  }

  void port(const NestPlan &Nest, const Rewriter &Source) {
    const NestWriter W{Prog, Look, Nest, Source, Options.KeepFallback};
    Added.addAccessors(Nest);
    const std::optional<NestText> Text =
        writeNest(W, instancesOf(Nest), Plan.Transfers.Launches.at(Nest.Source));
    if (!Text)
      llvm::reportFatalInternalError("the instantiations of a nest no longer agree");
    Kernels[Nest.Kernels.front().Name] = Text->Members + Text->Definitions + Text->Launch;
    if (Nest.InClass)
      Added.add(*Nest.In->outermost().Class, Text->Members);
    moveTypes(Nest, Text->Members + Text->Definitions, Source);
    Out.insert(Look.beforeDeclaration(Nest.In->TopLevelBegin), Text->Definitions,
               Rewriter::Declaration);
    const Span &Where = Nest.Source->Where;
    removePragmas(Where);
    for (const Stmt *Declaration : Nest.Code.Repeated)
      if (!W.keepsText() && Nest.Nest->MaybeNull.empty() &&
          !llvm::is_contained(Plan.Sunk, Declaration))
        removeIfUnused(*Declaration, Nest);
    for (const Result &R : Nest.Results)
      if (!R.Pending.empty())
        precede(*Nest.Source, "cuport::pending " + R.Pending + "(" + R.Target->spelling() + ");");

    Out.replace(Where.Begin, Look.afterComment(Where.End),
                reindent(Text->Launch, "", indentOf(*Nest.Source)));
  }

  /// Moves the local types that the nest's kernels name to before their function.
  void moveTypes(const NestPlan &Nest, llvm::StringRef Code, const Rewriter &Source) {
    for (const TextFacts::LocalType &T : Prog.Facts.LocalTypes) {
      const auto Names = [&](const Mention &M) { return T.Where.contains(M.DeclaredAt); };
      if (T.Before != Nest.In->TopLevelBegin || Nest.Source->Where.contains(T.Where.Begin) ||
          !(Code.contains(T.Name) || llvm::any_of(mentionsIn(Prog, Nest.Source->Where), Names)) ||
          !Moved.insert(T.Where.Begin).second)
        continue;
      const unsigned End = Look.afterComment(T.Where.End);
      Out.insert(
          Look.beforeDeclaration(T.Before),
          reindent(Source.render(T.Where.Begin + 1, End).insert(0, 1, Prog.Text[T.Where.Begin]),
                   Look.indentAt(T.Where.Begin), "") +
              "\n\n",
          Rewriter::Declaration);
      remove(T.Where.Begin, End);
    }
  }

  /// A lambda that only Nest uses now stands in its kernel.
  void removeIfUnused(const Stmt &Declaration, const NestPlan &Nest) {
    const Span &Where = Nest.Source->Where;
    const Span Scope{Nest.In->TopLevelBegin, Nest.In->outermost().Body->Where.End};
    if (llvm::none_of(mentionsIn(Prog, Scope), [&](const Mention &M) {
          return M.DeclaredAt == Declaration.Declared->DeclaredAt && !Where.contains(M.Offset);
        }))
      remove(Declaration.Where.Begin, Declaration.Where.End);
  }

  /// Removes a statement, with the space after it.
  void remove(unsigned Begin, unsigned End) {
    const unsigned Next = llvm::StringRef(Prog.Text).find_first_not_of(" \t\r\n", End);
    Out.replace(Begin, Prog.Text[Next] == '#' ? End : Next, "");
  }

  /// `std::vector<double> v(n, 0.0)` becomes `std::vector<double> v(cuport::zeros<double>(n))`.
  void leaveUntouched(const Variable &V) {
    const std::vector<const Expr *> &Arguments = V.Declaration->Value->Operands;
    Out.insert(Arguments.front()->Where.Begin,
               "cuport::zeros<" + declare(*V.Ty->Element, "") + ">(", Rewriter::Statement);
    Out.insert(Arguments.front()->Where.End, ")", Rewriter::Close);
    if (Arguments.size() > 1)
      Out.replace(Arguments.front()->Where.End, Arguments.back()->Where.End, "");
  }

  /// Puts back the calls whose loops stay on the host.
  void restoreCalls() {
    for (const Respelling &Each : Prog.Respellings)
      if (Prog.Original && !Plan.keeps(Each))
        Out.replace(Each.Where.Begin, Each.Where.End, pinned(*Prog.Original).render(Each.Original));
  }

  /// `__LINE__` must give what it gave in the original.
  void keepLineNumbers() {
    if (Prog.Facts.LineUses.empty())
      return;
    std::set<unsigned> Starts;
    std::set<unsigned> Edited;
    Out.render(0, Prog.Text.size(), [&](const Edit &E) {
      if (!Prog.Parts || llvm::none_of(Prog.Facts.Pins, [&](const Edit &Pin) { return Pin == E; }))
        Edited.insert(Prog.fileAt(E.Begin));
      return "";
    });
    for (const unsigned Use : Prog.Facts.LineUses)
      if (Edited.contains(Prog.fileAt(Use)))
        Starts.insert(Prog.lineStart(Use) + Look.indentAt(Use).size());
    for (const unsigned Start : Starts)
      Out.insert(Start,
                 "#line " + std::to_string(Prog.sourcePosition(Start).first) + "\n" +
                     Look.indentAt(Start),
                 Rewriter::Statement);
  }

  std::string finish(const Edit &E) const {
    const bool MovesLines =
        llvm::StringRef(E.Text).contains('\n') || Prog.lineOf(E.Begin) != Prog.lineOf(E.End);
    std::string Text = E.Text;
    // A header stays plain C++.
    constexpr std::string_view Marks = "__host__ __device__";
    for (size_t At = 0; Prog.inHeader(E.Begin) && (At = Text.find(Marks)) != std::string::npos;)
      Text.replace(At, Marks.size(), HeaderMark);
    if (Options.LineDirectives && MovesLines) {
      llvm::raw_string_ostream OS(Text);
      OS << "\n#line " << Prog.sourcePosition(E.End).first << " \"";
      OS.write_escaped(Prog.pathAt(E.Begin)) << "\"\n";
    } else if (MovesLines && llvm::any_of(Prog.Facts.LineUses, [&](unsigned Use) {
                 return Use >= E.End && Prog.lineOf(Use) == Prog.lineOf(E.End) &&
                        !Look.startsLine(E.End);
               })) {
      // The rest of a broken line.
      Text += "\n#line " + std::to_string(Prog.sourcePosition(E.End).first) + "\n" +
              Look.indentAt(E.End);
    }
    return withLineEnds(Text,
                        Prog.text(Prog.Parts ? Prog.lineStart(E.Begin) : 0, Prog.Text.size()));
  }

  const Program &Prog;
  const PortPlan &Plan;
  const PortOptions &Options;
  const NestIndex Nests;
  const Style Look;
  Rewriter Out;
  ClassAdditions Added;
  std::map<unsigned, const Stmt *> Braced;
  /// The indentation of the statements that have been moved to lines of their own.
  std::map<unsigned, std::string> Unfolded;
  std::map<std::string, std::string> Kernels;
  /// The local types that now stand before their functions.
  std::set<unsigned> Moved;
};

} // namespace

Rendered renderPort(const Program &Prog, const PortPlan &Plan, const PortOptions &Options) {
  if (Plan.empty())
    return {Prog.Original ? Prog.Original->Text : Prog.Text};
  PortRenderer Renderer(Prog, Plan, Options);
  return Options.Reference ? Renderer.renderReference() : Renderer.render();
}

std::string renderPins(const Program &Prog, const PortPlan &Plan, const PortOptions &Options) {
  return PortRenderer(Prog, Plan, Options).renderPins();
}

} // namespace cuport
