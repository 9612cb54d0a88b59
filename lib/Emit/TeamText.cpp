#include "Emit/TeamText.h"

#include "IR/Walk.h"

#include "llvm/ADT/StringExtras.h"

namespace cuport {
namespace {

bool takesGlobals(const Passed &Own, const Function &Callee) {
  return Own.Code && !Own.Code->Globals.lookup(&Callee).empty();
}

/// What goes between Callee's other parameters and its team.
const char *separator(const Passed &Own, const Function &Callee) {
  const bool HasOthers =
      takesGlobals(Own, Callee) ||
      llvm::any_of(Callee.Parameters, [](const Variable *P) { return P->Is != Variable::Self; });
  return HasOthers ? ", " : "";
}

class StepWriter {
public:
  StepWriter(const Passed &Own, const TeamStep &Step, Rewriter &Text)
      : Own(Own), Step(Step), S(*Step.At), Text(Text), Team(Own.Name) {}

  /// Edits the statement itself, and returns the ones that go around it.
  StepLines rewrite() {
    Lines Before, After, Sums;
    for (const Fold &Each : Step.Folds)
      if (!Each.Uses.empty())
        standIn(Each, Before, Sums);
    if (Step.Shares)
      S.Range ? shareElements() : shareCounter();
    for (const Expr *Call : Step.Calls)
      passTeam(*Call, Before);
    if (Step.MayPause && !Step.HoistsCalls)
      After.push_back(leave());
    llvm::append_range(After, Sums);
    if (Step.Syncs)
      After.push_back(Team + ".sync();");
    return {Before, After};
  }

  void write() {
    const auto [Before, After] = rewrite();
    const unsigned Begin = S.Where.Begin;
    const bool Braces = !Step.InBlock && (Step.Leads || !Before.empty() || !After.empty());
    const unsigned Previous = llvm::StringRef(Own.Prog.text(0, Begin)).rtrim().size();
    const llvm::StringRef LineBefore = Own.Prog.text(Own.Prog.lineStart(Previous), Previous);
    const bool EndsLineBefore = Braces && Own.Look.startsLine(Begin) &&
                                !LineBefore.contains("//") && !LineBefore.contains('#');
    const std::string Outer = Own.Look.indentAt(EndsLineBefore ? Previous : Begin);
    const std::string Between = "\n" + Own.Look.indentAt(Begin) +
                                (Braces && !Own.Look.startsLine(Begin) ? Own.Look.Unit : "");
    std::string Opening = Braces && !EndsLineBefore ? "{" + Between : "", Closing;
    for (const std::string &Line : Before)
      Opening += Line + Between;
    for (const std::string &Line : After)
      Closing += Between + Line;
    if (EndsLineBefore)
      Text.insert(Previous, " {", Rewriter::Declaration);
    Text.insert(Begin, Opening + (Step.Leads ? "if (" + Team + ".leads()) " : ""),
                Rewriter::Statement);
    Text.insert(Own.Look.afterComment(S.Where.End), Closing + (Braces ? "\n" + Outer + "}" : ""),
                Rewriter::Close);
  }

private:
  std::string leave() const {
    return "if (" + Team + ".paused()) " +
           (!Step.Within                        ? "continue;"
            : Step.Within->Ty->Is == Type::Void ? "return;"
                                                : "return {};");
  }

  std::string opening() const { return Team + (Step.Splits ? ".split(" : ".share("); }

  std::string closing() const {
    std::string Folds;
    for (const Fold &Each : Step.Folds) {
      Lines Places;
      if (Each.ByKey)
        Places.push_back("[&] { return " + Text.render(Each.Target->Where) + "; }");
      for (const Expr *Place : Each.places())
        Places.push_back(Each.Uses.empty() ? Own.Prog.quote(Place->Where) : partName(Each));
      Folds += (Each.Companions.empty() ? ", cuport::fold::" : ", cuport::fold::first_") +
               reductionWords(Each.Is).second + (Each.ByKey ? "_by(" : "(") +
               llvm::join(Places, ", ") + ")";
    }
    return Folds + ")";
  }

  /// `y_part` for `y[i]`, numbered where the same text has several.
  std::string partName(const Fold &Element) const {
    const auto NameOf = [](const Fold &Each) { return stemOf(*Each.Target) + "_part"; };
    unsigned Number = 1;
    for (const TeamStep &Other : Own.Steps)
      Number += llvm::count_if(Other.Folds, [&](const Fold &Each) {
        return !Each.Uses.empty() && Other.Within == Step.Within &&
               NameOf(Each) == NameOf(Element) &&
               Each.Target->Where.Begin < Element.Target->Where.Begin;
      });
    return fresh(Own.Prog, NameOf(Element) + (Number == 1 ? "" : "_" + std::to_string(Number)));
  }

  /// The element may exist only if the loop adds to it, so nothing is done about an empty sum.
  void standIn(const Fold &Element, Lines &Before, Lines &After) {
    const std::string Name = partName(Element),
                      Written = Rewriter(Text).cut(Element.Target->Where, "");
    for (const Expr *Use : Element.Uses)
      Text.cut(Use->Where, Team + ".part(" + Name + ", " + Written + ")");
    const Function &In = Step.Within ? *Step.Within->Callee : Own.In;
    Before.push_back((In.outermost().IsInstantiation ? "std::decay_t<decltype(" + Written + ")>"
                                                     : declare(*Element.Target->Ty->Bare, "")) +
                     " " + Name + " = cuport::no_terms();");
    After.push_back("if (" + Team + ".leads() && " + Name + " != cuport::no_terms()) " + Written +
                    " += " + Name + ";");
  }

  void shareElements() {
    Text.insert(S.Range->Where.Begin, opening(), Rewriter::Statement);
    Text.insert(S.Range->Where.End, closing(), Rewriter::Close);
  }

  void shareCounter() {
    const LoopHeader Header = std::get<LoopHeader>(matchHeader(S));
    const Variable &Counter = *Header.Counter;
    const Limit &Test = Header.Limits[0];
    // The start's type tells the runtime whether -1 lies before all values or after them.
    std::string First = Text.render(Header.First->Where);
    if (const Expr &Start = asWritten(*Header.First);
        Start.Ty->isWideUnsigned() != Counter.Ty->isWideUnsigned() &&
        (Start.Is != Expr::Integer || Start.Value < 0) && (Start.Ty->Signed || Start.Ty->Size == 8))
      First = (Counter.Ty->Signed ? "long(" : "std::size_t(") + First + ")";
    std::string End = Text.render(Test.Bound->Where);
    if (Test.isInclusive() || Test.Offset)
      End = "long(" + End + ")";
    if (Test.Offset)
      End += " - long(" + Text.render(Test.Offset->Where) + ")";
    if (Test.isInclusive())
      End += Header.Step > 0 ? " + 1" : " - 1";
    const std::string Declaration =
        S.Init->Declared && S.Init->Where.editable() && !Counter.IsDeduced
            ? Own.Prog.quote({S.Init->Where.Begin, Counter.DeclaredAt})
            : "";
    Text.replace(
        S.Header.Begin, S.Header.End,
        "for (" +
            (Declaration.empty() ? declare(*Counter.Ty->Bare, "")
                                 : llvm::StringRef(Declaration).rtrim().str()) +
            " " + Counter.Name + " : " + opening() + First + ", " + End +
            (Header.Step == 1 ? ""
                              : ", " + (Header.StepName.empty() ? std::to_string(Header.Step)
                                                                : Header.StepName)) +
            (Step.Except ? ", cuport::except(" + Own.Prog.quote(Step.Except->Where) + ")" : "") +
            closing() + ")");
  }

  /// `dot_value`, and for later calls of that function in the same text, `dot_value_2` and so on.
  std::string valueName(const Expr &Call) const {
    if (!Call.Callee)
      return fresh(Own.Prog, Call.Name + "_value");
    unsigned Number = 1;
    for (const TeamStep &Other : Own.Steps)
      if (Other.HoistsCalls && Other.Within == Step.Within)
        Number += llvm::count_if(Other.Calls, [&](const Expr *Each) {
          return Each->Callee->Name == Call.Callee->Name && Each->Where.End < Call.Where.End;
        });
    return fresh(Own.Prog,
                 Call.Callee->Name + "_value" + (Number == 1 ? "" : "_" + std::to_string(Number)));
  }

  /// `f(x, team)`, or for a function with no body `pool.call(f, x)`.
  std::string withTeam(const Expr &Call, llvm::StringRef Written) const {
    if (const auto [Name, Arguments] = Written.split('('); !Call.Callee)
      return Team + ".call(" + Name.rtrim().str() + (Call.Operands.size() > 1 ? ", " : "") +
             Arguments.str();
    // A callee's globals are passed by an edit that has already spelled the defaults.
    return Written.drop_back().str() + (takesGlobals(Own, *Call.Callee) ? "" : Call.Defaults) +
           separator(Own, *Call.Callee) + Team + ")";
  }

  void passTeam(const Expr &Call, Lines &Before) {
    const std::string Written = withTeam(Call, Rewriter(Text).cut(Call.Where, ""));
    if (!Step.HoistsCalls) {
      Text.cut(Call.Where, Written);
      return;
    }
    const std::string Name = valueName(Call);
    Text.cut(Call.Where, Name);
    Before.push_back("auto " + Name + " = " + Written + ";");
    if (Step.MayPause)
      Before.push_back(leave());
  }

  const Passed &Own;
  const TeamStep &Step;
  const Stmt &S;
  Rewriter &Text;
  const std::string Team;
};

} // namespace

Passed Passed::teamOf(const NestWriter &W, const Team &Teams) {
  return {W.Prog, W.Look, "team", W.fresh("team"), Teams.Steps, *W.Plan.In, &W.Plan.Code};
}

void writeStep(const Passed &Own, const TeamStep &Step, Rewriter &Text) {
  StepWriter(Own, Step, Text).write();
}

StepLines rewriteStep(const Passed &Own, const TeamStep &Step, Rewriter &Text) {
  return StepWriter(Own, Step, Text).rewrite();
}

void addParameter(const Passed &Own, const Function &Callee, Rewriter &Text) {
  for (const unsigned End : Callee.ParameterEnds)
    Text.insert(End,
                separator(Own, Callee) + ("const cuport::" + Own.Type + "& " + Own.Name) +
                    (End == Callee.ParameterEnds[0] ? " = {}" : ""),
                Rewriter::OpenInner);
}

} // namespace cuport
