#include "Emit/LoopText.h"

#include "Emit/TeamText.h"
#include "IR/Walk.h"

namespace cuport {

LoopText::LoopText(const NestWriter &W, const Kernel &K, KernelNames &Names)
    : Text(W.Source), W(W), K(K) {
  Text.add(W.Plan.KernelEdits);
  llvm::SetVector<const Stmt *> Done;
  std::vector<const Update *> Updates;
  for (const Result &R : W.Plan.Results)
    llvm::append_range(Updates, R.Updates);
  for (const auto &[Array, How] : W.Plan.Shared)
    llvm::append_range(Updates, How.Updates);
  for (const Update *U : Updates) {
    if (U->isChoice() && Done.insert(U->Source))
      noteChoice(*U, Names);
    if (const std::string Value = U->RestartsOnNaN ? Text.render(U->Target->Where) : "";
        !Value.empty() && Done.insert(U->Source))
      follow(*U->Source,
             "if (" + Value + " != " + Value + ") CUPORT_FAIL(/* after a NaN, order matters */);");
  }

  for (const Node *N : K.Nodes)
    if (const Stmt *Step = K.axisOf(*N) ? N->Counted->Header->StepStatement : nullptr)
      Text.replace(Step->Where.Begin, W.Look.afterComment(Step->Where.End), "");
  for (const Stmt *Exit : W.Plan.Code.Exits) {
    const Loop &Root = K.Axes[0].loop();
    const Poly Gone = (*Root.Counter - Root.First) * (Root.step() > 0 ? 1 : -1);
    Position = std::abs(Root.step()) == 1 ? Names.Formula(Gone)
                                          : Names.Formula.factor(Gone, true) + " / " +
                                                std::to_string(std::abs(Root.step()));
    Text.replace(Exit->Where.Begin, Exit->Where.End,
                 "return " + W.fresh("search") + ".found(" + Position + ");");
  }
  if (K.Teams && !K.sharesRoot())
    for (const TeamStep &Step : K.Teams->Steps)
      if (!Step.Within)
        writeStep(Passed::teamOf(W, *K.Teams), Step, Text);
  if (!K.Scans)
    return;
  if (const Access *Previous = K.Scans->Previous)
    Text.replace(Previous->Source->Where.Begin, Previous->Source->Where.End, running());
  // Each pass is a lambda.
  const auto Leave = [&](const auto &Self, const Stmt &S) -> void {
    if (S.Is == Stmt::Continue)
      Text.replace(S.Where.Begin, S.Where.End, "return;");
    for (const Stmt *Child : S.IsLoop ? std::vector<const Stmt *>() : S.Children)
      Self(Self, *Child);
  };
  Leave(Leave, W.Plan.Source->body());
}

std::string LoopText::copy(unsigned Begin, unsigned End) const {
  return reindent(Text.render(Begin, End), W.Look.indentAt(Begin), "");
}

std::string LoopText::running() const {
  const Scan &S = *K.Scans;
  return S.Appended  ? W.Plan.capture(*S.Appended)->Name
         : S.Running ? S.Running->Name
                     : W.fresh("previous");
}

/// Makes More run right after S.
void LoopText::follow(const Stmt &S, const std::string &More) {
  bool InBlock = false;
  const auto Look = [&](const Stmt &Outer) {
    InBlock |= Outer.Is == Stmt::Block && llvm::is_contained(Outer.Children, &S);
  };
  forEachStmt(*W.Plan.Source, Look);
  if (!InBlock) {
    Text.insert(S.Where.Begin, "{ ", Rewriter::Statement);
    Text.insert(S.Where.End, " " + More + " }", Rewriter::Close);
  } else if (W.Look.startsLine(S.Where.Begin)) {
    Text.insert(W.Look.afterComment(S.Where.End), "\n" + W.Look.indentAt(S.Where.Begin) + More,
                Rewriter::Close);
  } else {
    Text.insert(S.Where.End, " " + More, Rewriter::Close);
  }
}

void LoopText::noteChoice(const Update &U, KernelNames &Names) {
  Poly Position;
  std::vector<Axis> Ranked = K.Axes;
  if (K.Wave)
    Ranked.push_back(K.Wave->Inner);
  for (const Axis &A : Ranked)
    Position = Position * A.Distance +
               (*A.loop().Counter - A.loop().First) * (A.loop().step() > 0 ? 1 : -1);
  follow(*statementsOf(U.Source->body()).back(),
         (U.Key ? choiceName(W, U, "_key") + " = " + Text.render(U.Key->Where) + ", " : "") +
             choiceName(W, U, "_at") + " = " + Names.Formula(Position) + ";");
}

std::string LoopText::contribution(const Stmt &S, const Update &U) const {
  if (K.Scans->Appended)
    return running() + ".emplace_back();";
  if (K.Scans->Previous && U.Assignment->Operator == Op::None)
    return running() + " = " + Text.render((*U.Assignment)[1].Where) + ";";
  if (K.Scans->Previous)
    return running() + (U.Is == Update::Sum ? " += " : " *= ") +
           Text.render((*U.Assignment)[0].Where) + ";";
  return U.Source ? copy(S.Where.Begin, S.Where.End) : Text.render(U.Assignment->Where) + ";";
}

void LoopText::slice(const Stmt &S, Lines &Into) const {
  const Scan &Found = *K.Scans;
  if (!Found.Kept.contains(&S) || &S == K.Axes[0].loop().Header->StepStatement)
    return;
  if (Found.Contributions.contains(&S)) {
    Into.push_back(contribution(S, Found.Contributions.lookup(&S)));
    return;
  }
  const auto Inside = [&](const Stmt &Outer) {
    Lines Body;
    for (const Stmt *Child : Outer.Fails ? std::vector{&Outer} : statementsOf(Outer))
      slice(*Child, Body);
    return Body;
  };
  if (S.Fails) {
    Into.push_back(copy(S.Where.Begin, S.Where.End));
  } else if (S.Is == Stmt::Block) {
    Into.push_back(W.compound("", Inside(S), /*Braces=*/true).substr(1));
  } else if (S.Is == Stmt::If || S.IsLoop) {
    std::string Header = llvm::StringRef(copy(S.Where.Begin, S.body().Where.Begin)).rtrim().str();
    Header += llvm::StringRef(Header).contains("//") ? "\n" : "";
    const Lines Else = S.Children.size() > 1 ? Inside(*S.Children[1]) : Lines();
    Into.push_back(W.compound(Header, Inside(S.body()), /*Braces=*/true) +
                   (Else.empty() ? "" : W.compound(" else", Else, /*Braces=*/true)));
  } else {
    Into.push_back(copy(S.Where.Begin, S.Where.End));
  }
}

void LoopText::appendGap(unsigned Begin, unsigned End, Lines &Body) const {
  const llvm::StringRef Gap = W.Prog.text(Begin, std::max(Begin, W.Look.beforeLoopHints(End)));
  if (Gap.trim().empty())
    return;
  Begin += Gap.size() - Gap.ltrim().size();
  const std::string Kept = llvm::StringRef(copy(Begin, Begin + Gap.trim().size())).trim().str();
  if (!Kept.empty())
    Body.push_back(Kept);
}

Lines LoopText::firstPass() const {
  Lines Body;
  for (const Stmt *S : statementsOf(W.Plan.Source->body()))
    slice(*S, Body);
  return Body;
}

} // namespace cuport
