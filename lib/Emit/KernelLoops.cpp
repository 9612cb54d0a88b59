// Writes the loops of a kernel. Where only headers change, the user's text is kept as it is:
//
//   for (int i = 1; i < n; ++i)   ->   for (int i : cuport::grid_x(1, n))
//
// Where loops move or statements come and go, it is put together again, a statement at a time.

#include "Emit/Writer.h"

#include "IR/Walk.h"

#include "llvm/ADT/StringExtras.h"

namespace cuport {
namespace {

using Items = std::vector<std::string>;

class LoopWriter {
public:
  LoopWriter(const NestWriter &W, const Kernel &K)
      : W(W), K(K), Nest(*W.Plan.Nest), Text(W.Source),
        Formula([this](const Object &O) { return spell(O); }),
        Wave{.Is = Symbol::Parameter, .Id = Nest.Symbols.size(), .Name = W.Wave} {
    Text.add(W.Plan.MemberEdits);
    for (const Axis &A : K.Axes)
      if (A.Along == Axis::Z)
        Collapsed.push_back(A.Loops[0]);
    if (Collapsed.size() == 1)
      Collapsed.clear();
  }

  KernelLoops write() {
    for (const Node *N : K.Nodes)
      if (K.axisOf(*N) && !isDissolved(*N))
        Headers[N] = header(*N);
    for (const auto &[N, Header] : Headers)
      Text.replace(N->Source->Header.Begin, N->Source->Header.End, Header);
    Items All;
    append(Nest.root(), All);
    Result.Text = llvm::join(hoistInto(nullptr, std::move(All)), "\n");
    if (llvm::any_of(W.Plan.Captures, [](const Capture &C) { return C.takesLastFromThread(); })) {
      Items Tests;
      for (const Axis &A : K.Axes)
        Tests.push_back(range(*A.Loops[0]) + ".has_last()");
      Result.IsLast = llvm::join(Tests, " && ");
    }
    return std::move(Result);
  }

private:
  std::string spell(const Object &O) {
    const Capture *C = W.Plan.capture(O.unit());
    if (!C)
      return O.spelling();
    Result.InFormulas.insert(C);
    return (C->Is == Capture::Private ? C->EntryName : C->Name) +
           O.spelling().substr(O.unit().spelling().size());
  }

  /// Whether N's header goes elsewhere, and leaves its body in its place.
  bool isDissolved(const Node &N) const {
    const Axis *A = K.axisOf(N);
    return (A && A->Hoisted) || (llvm::is_contained(Collapsed, &N) && &N != Collapsed[0]);
  }

  /// The user's spelling of a bound, if it means Value wherever the header may go.
  std::string bound(const Expr *Written, const Poly &Value) const {
    bool Usable = Written && Written->Where.editable() && withoutCasts(*Written).Ty->isIntegral() &&
                  !llvm::StringRef(W.Prog.text(Written->Where)).contains('\n') &&
                  Written->Is != Expr::Aggregate && Written->Operator != Op::Comma;
    if (Usable)
      forEachExpr(*Written, [&](const Expr &E) {
        const bool Changes = E.Named && (W.Plan.Source->Where.contains(E.Named->DeclaredAt) ||
                                         Nest.Assigned.contains(E.Named));
        Usable &= E.Is != Expr::Assign && !Changes;
      });
    return Usable ? Text.render(Written->Where) : Formula(Value);
  }

  std::string bounds(const Loop &L) const {
    const LoopHeader &Header = *L.Header;
    return bound(Header.StepsInTest ? nullptr : Header.First, L.First) + ", " +
           bound(Header.StepsInTest || Header.isInclusive() ? nullptr : Header.Bound, L.End) +
           (L.step() == 1 ? "" : ", " + stepOf(L));
  }

  /// The value of the inner counter in this launch.
  Poly onWave() const {
    const Loop &Outer = *Nest.root().Counted;
    return (Wave - *Outer.Counter * Poly(K.Wave->Skew * Outer.step())) *
           K.Wave->Inner.loop().step();
  }

  std::string range(const Node &N) const {
    const Axis &A = *K.axisOf(N);
    std::string Call = "grid_z(";
    if (K.Wave && &A == &K.Wave->Inner)
      Call = "on_wave(" + Formula(onWave()) + ", ";
    else if (A.Along == Axis::X)
      Call = K.BlockPerRow || !K.Reductions.empty() ? "stride_x(" : "grid_x(";
    else if (A.Along == Axis::Y)
      Call = K.RowsPerThread > 1 ? "grid_y<" + std::to_string(K.RowsPerThread) + ">(" : "grid_y(";
    return "cuport::" + Call + bounds(*N.Counted) + ")";
  }

  const Type &nameable(const Type &T) const {
    return T.VisibleFrom <= W.Plan.In->TopLevelBegin ? T : *T.Bare;
  }

  std::string counterType(const Node &N) const {
    const Variable &Counter = *N.Counted->Header->Counter;
    const Stmt *Init = N.Source->Init;
    if (Init && Init->Declared == &Counter && Init->Where.editable()) {
      const llvm::StringRef Written =
          llvm::StringRef(W.Prog.text(Init->Where.Begin, Counter.DeclaredAt)).rtrim();
      if (Written == "size_t")
        return Written.str();
    }
    return declare(nameable(*Counter.Ty), "");
  }

  std::string header(const Node &N) const {
    if (!llvm::is_contained(Collapsed, &N))
      return "for (" + counterType(N) + " " + N.Counted->Counter->Name + " : " + range(N) + ")";
    Items Counters, Ranges;
    for (const Node *L : Collapsed) {
      Counters.push_back(L->Counted->Counter->Name);
      Ranges.push_back("cuport::range<" + counterType(N) + ">(" + bounds(*L->Counted) + ")");
    }
    return "for (auto [" + llvm::join(Counters, ", ") + "] : cuport::grid_z(" +
           llvm::join(Ranges, ", ") + "))";
  }

  /// The axes that go directly inside Host, or with null, around everything.
  std::vector<const Axis *> hoistedInto(const Axis *Host) const {
    std::vector<const Axis *> Found;
    const Axis *Current = nullptr;
    for (const Axis &A : K.Axes) {
      if (!A.Hoisted)
        Current = &A;
      else if (Current == Host)
        Found.push_back(&A);
    }
    return Found;
  }

  Items hoistInto(const Axis *Host, Items Body) const {
    const std::vector<const Axis *> Axes = hoistedInto(Host);
    for (const Axis *A : llvm::reverse(Axes))
      Body = {loop(header(*A->Loops[0]), Body, /*Braces=*/false)};
    return Body;
  }

  std::string loop(const std::string &Header, const Items &Body, bool Braces) const {
    const std::string Inside = reindent("\n" + llvm::join(Body, "\n"), "", W.Look.Unit);
    return Braces || Body.size() != 1 ? Header + " {" + Inside + "\n}" : Header + Inside;
  }

  /// Whether all that changes in N's text is headers.
  bool staysWhole(const Node &N) const {
    const Axis *A = K.axisOf(N);
    if (!K.Nodes.contains(&N) || isDissolved(N) || (A && !hoistedInto(A).empty()) ||
        llvm::is_contained(llvm::make_first_range(K.Restored), &N) ||
        (&N == &Nest.root() && (K.BlockPerRow || (K.Wave && !K.Wave->Positions.empty()))))
      return false;
    return llvm::all_of(N.Children, [&](const Node *Child) { return staysWhole(*Child); });
  }

  std::string copy(unsigned Begin, unsigned End) const {
    return reindent(Text.render(Begin, End), W.Look.indentAt(Begin), "");
  }

  /// Adds the comments between two statements.
  void appendGap(unsigned Begin, unsigned End, Items &Body) const {
    const llvm::StringRef Gap = W.Prog.text(Begin, std::max(Begin, W.Look.beforeLoopHints(End)));
    if (Gap.trim().empty())
      return;
    Begin += Gap.size() - Gap.ltrim().size();
    Body.push_back(copy(Begin, Begin + Gap.trim().size()));
  }

  void appendRestored(const Node &L, Items &Body) const {
    for (const auto &[At, V] : K.Restored)
      if (At == &L)
        Body.push_back((L.Source->Header.contains(V->DeclaredAt)
                            ? declare(nameable(*V->Ty), V->Name)
                            : V->Name) +
                       " = " + Formula(L.Counted->ClosedForms.lookup(V).Value) + ";");
  }

  Items bodyOf(const Node &L) const {
    Items Body;
    appendRestored(L, Body);
    const Span &Whole = L.Source->body().Where;
    const bool IsBlock = L.Source->body().Is == Stmt::Block;
    if (!Whole.editable() || (IsBlock && W.Prog.Text[Whole.Begin] != '{') ||
        llvm::any_of(L.Children, [](const Node *N) { return !N->Source->Where.editable(); })) {
      Body.push_back(copy(Whole.Begin, L.Source->Where.End));
      return Body;
    }
    unsigned Done = L.Source->Header.End;
    if (IsBlock) {
      appendGap(Done, Whole.Begin, Body);
      Done = Whole.Begin + 1;
    }
    for (const Node *N : L.Children) {
      if (K.Nodes.contains(N)) {
        appendGap(Done, N->Source->Where.Begin, Body);
        append(*N, Body);
      }
      Done = W.Look.afterComment(N->Source->Where.End);
    }
    if (IsBlock)
      appendGap(Done, Whole.End - 1, Body);
    return Body;
  }

  void append(const Node &N, Items &Body) const {
    const Span &Where = N.Source->Where;
    if (K.BlockPerRow && &N == K.Axes[1].Loops[0])
      Body.emplace_back("cuport::sync_block();");
    if (staysWhole(N)) {
      std::string Own = copy(Where.Begin, W.Look.afterComment(Where.End));
      if (K.Wave && K.Wave->Positions.contains(&N))
        Own = loop("if (" + Formula(equal(K.Wave->Positions.lookup(&N), onWave())) + ")", {Own},
                   N.Source->Is != Stmt::Evaluate);
      Body.push_back(std::move(Own));
      return;
    }
    const Axis *A = K.axisOf(N);
    const Items Inside = A ? hoistInto(A, bodyOf(N)) : bodyOf(N);
    const bool Declares =
        llvm::is_contained(llvm::make_first_range(K.Restored), &N) ||
        llvm::any_of(N.Children, [](const Node *Child) {
          return Child->Source->Is == Stmt::Declare || Child->Source->Is == Stmt::Group;
        });
    if (!isDissolved(N))
      Body.push_back(loop(copy(N.Source->Header.Begin, N.Source->Header.End), Inside,
                          N.Source->body().Is == Stmt::Block && Inside.size() != 1));
    else if (Declares)
      Body.push_back(loop("", Inside, /*Braces=*/true).substr(1));
    else
      llvm::append_range(Body, Inside);
  }

  const NestWriter &W;
  const Kernel &K;
  const Trace &Nest;
  Rewriter Text;
  KernelLoops Result;
  FormulaWriter Formula;
  const Symbol Wave;
  /// The loops that share z, if there are several.
  std::vector<const Node *> Collapsed;
  llvm::MapVector<const Node *, std::string> Headers;
};

} // namespace

std::string stepOf(const Loop &L) {
  return L.Header && !L.Header->StepName.empty() ? L.Header->StepName : std::to_string(L.step());
}

KernelLoops writeLoops(const NestWriter &W, const Kernel &K) { return LoopWriter(W, K).write(); }

} // namespace cuport
