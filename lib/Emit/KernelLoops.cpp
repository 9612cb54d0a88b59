// Writes the loops of a kernel. Where only headers change, the user's text is kept as it is:
//
//   for (int i = 1; i < n; ++i)   ->   for (int i : cuport::grid_x(1, n))
//
// Where loops move or statements come and go, it is put together again, a statement at a time.

#include "Emit/PrefetchText.h"
#include "Emit/TeamText.h"
#include "Emit/TileText.h"
#include "IR/Walk.h"
#include "llvm/ADT/StringExtras.h"

namespace cuport {
namespace {

class LoopWriter {
public:
  LoopWriter(const NestWriter &W, const Kernel &K, KernelNames &Names)
      : W(W), K(K), Nest(*W.Plan.Nest), Names(Names), Formula(Names.Formula), Own(W, K, Names),
        Text(Own.Text),
        Wave{.Is = Symbol::Parameter, .Id = Nest.Symbols.size(), .Name = W.fresh("wave")} {
    for (const Axis &A : K.Axes)
      if (A.Along == Axis::Z && !K.Teams)
        Collapsed.push_back(A.Loops[0]);
    if (Collapsed.size() == 1)
      Collapsed.clear();
  }

  KernelLoops write() {
    if (K.Scans)
      return {scan(), ""};
    if (K.Tiles)
      return {tiled(), ""};
    for (const Prefetch &P : K.Prefetches) {
      const auto Holder = llvm::find_if(
          K.Nodes, [&](const Node *N) { return N->Counted && N->Source == P.Holder; });
      if (Holder != K.Nodes.end())
        Prefetches[*Holder] = prefetchText(W.Prog, P, Text);
      else if (W.Plan.Source->Where.contains(P.Walk->Where.Begin))
        insertPrefetch(W.Prog, W.Look, P, Text);
    }
    llvm::MapVector<const Node *, std::string> Headers;
    for (const Node *N : K.Nodes)
      if (K.axisOf(*N) && !isDissolved(*N) && !N->Source->isImplied())
        Headers[N] = header(*N);
    for (const auto &[N, Header] : Headers)
      Text.replace(N->Source->Header.Begin, N->Source->Header.End, Header);
    for (const Stmt *Loop : K.Unrolled)
      Text.insert(Loop->Where.Begin, "CUPORT_UNROLL() ", Rewriter::Statement);
    auto [All, After] = K.sharesRoot()
                            ? rewriteStep(Passed::teamOf(W, *K.Teams), K.Teams->Steps[0], Text)
                            : StepLines();
    append(Nest.root(), All);
    llvm::append_range(All, After);
    Lines Tests;
    if (llvm::any_of(W.Plan.Captures, [](const Capture &C) { return C.takesLastFromThread(); }) ||
        llvm::any_of(W.Plan.Shared, [](const auto &Each) { return Each.second.KeepsLast; }))
      for (const Axis &A : K.Axes)
        Tests.push_back(range(*A.Loops[0]) + ".has_last()");
    All = hoistInto(nullptr, std::move(All));
    if (K.Wave && K.Wave->InStages)
      All = {
          loop("for (long " + Wave.Name + " : " + W.fresh("stage") + ")", All, /*Braces=*/false)};
    // nvcc shares loads between unrolled rows only if no test of x stands between them.
    if (K.UnrollsRows && K.Axes.back().Along == Axis::X && K.Axes.back().loop().isRectangular())
      All.insert(All.begin(), "if (" + range(*K.Axes.back().Loops[0]) + ".empty()) return;");
    return {llvm::join(All, "\n"), llvm::join(Tests, " && ")};
  }

private:
  std::string tiled() {
    const Tiling &Tiles = *K.Tiles;
    const auto Spell = [&](const Node &N) {
      return CounterText{counterType(N), N.Counted->Counter->Name,
                         N.Counted->isRectangular()
                             ? bounds(*N.Counted)
                             : Formula(Tiles.First) + ", " + Formula(Tiles.End)};
    };
    Lines Body = writeTile(W, K, Own, Formula, Spell(*K.Axes[K.Axes.size() - 2].Loops[0]),
                           Spell(*K.Axes.back().Loops[0]), Spell(*Tiles.Steps));
    if (K.Axes.size() == 3) {
      const CounterText Batch = Spell(Nest.root());
      Body = {
          loop("for (" + Batch.Type + " " + Batch.Name + " : cuport::grid_z(" + Batch.Bounds + "))",
               Body, /*Braces=*/true)};
    }
    if (Tiles.NeedsStep)
      Body.insert(Body.begin(),
                  "if (" + Formula(atMost(Tiles.Steps->Counted->distance(), 0)) + ") return;");
    return llvm::join(Body, "\n");
  }

  std::string scan() const {
    constexpr const char *Operations[] = {"sum", "product", "minimum_of", "maximum_of"};
    const Scan &S = *K.Scans;
    const Node &Root = Nest.root();
    const std::string Counter = counterType(Root) + " " + Root.Counted->Counter->Name,
                      Name = scanName(W, S);
    std::string Head = Name + ".run(", Start = Name + ".initial", Before;
    if (S.Previous) {
      Rewriter Original = W.Source;
      Original.add(W.Plan.KernelEdits);
      Start = W.fresh("start");
      Before = "const " + W.typeName(*S.Ty, Start) + " = [&](" + Counter + ") { return " +
               Original.render(S.Previous->Source->Where) + "; }(" + Formula(Root.Counted->First) +
               ");\n";
    }
    if (!S.Appended)
      Head += std::string("cuport::") + Operations[S.Is] + ", " + Start + ", ";
    // GCC 12 crashes on some products of captured elements, unless the lambda is generic.
    const std::string Lambda = "[&](" + Counter + ", auto& " + Own.running() + ")";
    const std::string Range =
        "cuport::range<" + counterType(Root) + ">(" + bounds(*Root.Counted) + "),";
    if (S.HeldBack != 0)
      return loop(Name + (W.Plan.In->outermost().IsInstantiation ? ".template " : ".") +
                      "run_once<" + std::to_string(S.HeldBack) + ">(" + Range + " " + Lambda,
                  bodyOf(Root), true) +
             ");";
    Lines First;
    appendRestored(Root, First);
    llvm::append_range(First, Own.firstPass());
    return Before + Head + Range +
           reindent("\n" + loop(Lambda, First, true) + ",\n" + loop(Lambda, bodyOf(Root), true) +
                        ");",
                    "", W.Look.Unit);
  }

  /// Whether N's header goes elsewhere, and leaves its body in its place.
  bool isDissolved(const Node &N) const {
    const Axis *A = K.axisOf(N);
    return (A && A->Hoisted) || (!N.Parent && W.Plan.isFused() && K.Axes[0].Hoisted) ||
           (llvm::is_contained(Collapsed, &N) && &N != Collapsed[0]);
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
    const Limit &Test = Header.Limits[0];
    const bool Plain = !Header.StepsInTest && !Header.walks();
    const bool AsWritten =
        Plain && Header.Limits.size() == 1 && !Test.isInclusive() && !Test.Offset;
    return bound(Plain ? Header.First : nullptr, L.First) + ", " +
           bound(AsWritten ? Test.Bound : nullptr, L.End) +
           (L.step() == 1 && !L.Stride ? "" : ", " + stepOf(L, Formula));
  }

  /// The value of the inner counter in this launch.
  Poly onWave() const {
    const Loop &Outer = *Nest.root().Counted;
    return (Wave - K.Wave->outerPart(Outer)) * K.Wave->Inner.loop().step();
  }

  std::string sideBounds() const { return W.fresh("first") + ", " + W.fresh("end"); }

  std::string teamRange(const Node &N) const {
    const std::string Team = W.fresh("team"), Bounds = "(" + bounds(*N.Counted) + ")";
    if (K.axisOf(N) != &K.Axes[0])
      return Team + ".inner" + Bounds;
    Lines Counts;
    for (const Axis &A : llvm::drop_begin(K.Axes))
      Counts.push_back(tripsOf(A, Formula, /*Clamped=*/false));
    return Team + (K.Teams->Uniform ? ".outer<cuport::uniform>" : ".outer") + Bounds +
           (Counts.empty() ? "" : ".with_inner(" + llvm::join(Counts, ", ") + ")");
  }

  std::string range(const Node &N) const {
    const Axis &A = *K.axisOf(N);
    if (K.Wave && K.Wave->Middle && !N.Parent)
      return "cuport::grid_x(cuport::most(" + Formula(N.Counted->First) + ", " +
             Formula.factor(Wave - K.Wave->Reach, true) + " / " + std::to_string(K.Wave->Skew) +
             "), " + Formula(N.Counted->End) + ")";
    if (K.Teams && llvm::is_contained(llvm::make_pointer_range(K.Axes), &A))
      return teamRange(N);
    std::string Call = K.Marches ? "march_z(" : "grid_z(";
    if (K.Wave && &A == &K.Wave->Inner)
      Call = "on_wave(" + Formula(onWave()) + ", ";
    else if (A.Along == Axis::X)
      Call = K.BlockPerRow || K.Strided || K.TakesSeveral ? "stride_x(" : "grid_x(";
    else if (A.Along == Axis::Y)
      Call = K.RowsPerThread > 1 ? (K.Axes.size() > 2 ? "plane_y<" : "grid_y<") +
                                       std::to_string(K.RowsPerThread) + ">("
             : K.Marches         ? "plane_y("
                                 : "grid_y(";
    return "cuport::" + Call + (K.Pivot && N.Parent ? sideBounds() : bounds(*N.Counted)) + ")";
  }

  const Type &nameable(const Type &T) const {
    return T.VisibleFrom <= W.Plan.In->TopLevelBegin || W.typeName(T) != declare(T, "") ? T
                                                                                        : *T.Bare;
  }

  std::string counterType(const Node &N) const {
    const Variable &Counter = *N.Counted->Header->Counter;
    if (N.Counted->Header->walks())
      return "long";
    const Stmt *Init = N.Source->Init;
    if (Init && Init->Declared == &Counter && Init->Where.editable()) {
      const llvm::StringRef Written =
          llvm::StringRef(W.Prog.text(Init->Where.Begin, Counter.DeclaredAt)).rtrim();
      if (Written == "size_t")
        return Written.str();
    }
    return W.typeName(nameable(*Counter.Ty));
  }

  std::string header(const Node &N) const {
    const bool Unrolls = K.UnrollsRows && K.axisOf(N)->Along == Axis::Y;
    if (!llvm::is_contained(Collapsed, &N))
      return (Unrolls ? "CUPORT_UNROLL(" + std::to_string(K.RowsPerThread) + ") " : "") + "for (" +
             counterType(N) + " " + N.Counted->Counter->Name + " : " + range(N) + ")";
    Lines Counters, Ranges;
    for (const Node *L : Collapsed) {
      Counters.push_back(L->Counted->Counter->Name);
      Ranges.push_back("cuport::range<" + counterType(N) + ">(" + bounds(*L->Counted) + ")");
    }
    // In a template, GCC 12 cannot bind the names to a copy of the array.
    return "for (auto& [" + llvm::join(Counters, ", ") + "] : cuport::grid_z(" +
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

  Lines hoistInto(const Axis *Host, Lines Body) const {
    const std::vector<const Axis *> Axes = hoistedInto(Host);
    for (const Axis *A : llvm::reverse(Axes))
      Body = {loop(header(*A->Loops[0]), Body, /*Braces=*/false)};
    return Body;
  }

  std::string loop(const std::string &Header, const Lines &Body, bool Braces) const {
    return W.compound(Header, Body, Braces);
  }

  /// Whether all that changes in N's text is headers.
  bool staysWhole(const Node &N) const {
    const Axis *A = K.axisOf(N);
    if (!K.Nodes.contains(&N) || isDissolved(N) || (K.Pivot && A) || Prefetches.contains(&N) ||
        (A && (!hoistedInto(A).empty() || N.Source->Element || N.Counted->Header->StepStatement)) ||
        llvm::is_contained(llvm::make_first_range(K.Restored), &N) ||
        (&N == &Nest.root() && (K.BlockPerRow || W.Plan.searches() || !teamScratch().empty() ||
                                (K.Teams && K.Axes.size() == 1 &&
                                 (N.Source->body().Is != Stmt::Block || N.Source->isImplied())) ||
                                (K.Wave && !K.Wave->Positions.empty()))))
      return false;
    return llvm::all_of(N.Children, [&](const Node *Child) { return staysWhole(*Child); });
  }

  std::string copy(unsigned Begin, unsigned End) const { return Own.copy(Begin, End); }

  std::string valueOf(const Number &Form, const Type &T) const {
    if (!Form.Base)
      return Formula(Form.Value);
    const Object &Holder = *Form.Base->Parent;
    const Capture &C = *W.Plan.capture(Holder.carrier());
    const bool IsContainer =
        C.Is == Capture::View || (C.Is == Capture::Mirror && Holder.Ty->Is == Type::Container);
    std::string Start = (C.Is == Capture::InPlace ? "&" : "") + Names.spell(Holder) +
                        (IsContainer ? ".data()" : "");
    // An accessor gives a private member as const.
    bool IsConst = false;
    for (const Object *O = &Holder; O && O != C.Source; O = O->Parent)
      IsConst |= !O->Used.Accessor.empty();
    if (IsConst && !T.Element->Const)
      Start = "const_cast<" + W.typeName(nameable(T)) + ">(" + Start + ")";
    return Start + (Form.Value == 0 ? "" : " + " + Formula.factor(Form.Value, true));
  }

  /// Adds what the header of an axis used to set.
  void appendRestored(const Node &L, Lines &Body) const {
    for (const auto &[At, V] : K.Restored)
      if (At == &L)
        Body.push_back((L.Source->Header.contains(V->DeclaredAt)
                            ? W.typeName(nameable(*V->Ty), V->Name)
                            : V->Name) +
                       " = " + valueOf(L.Counted->ClosedForms.lookup(V), *V->Ty) + ";");
    if (const Expr *Range = L.Source->Range; Range && K.axisOf(L)) {
      const std::string Written = Text.render(Range->Where);
      const bool Binds = Range->Is != Expr::Deref && Range->Is != Expr::Select;
      Body.push_back(llvm::StringRef(Text.render(L.Source->Element->Where)).rtrim().str() + " = " +
                     (Binds ? Written : "(" + Written + ")") +
                     (Range->Ty->Is == Type::Record ? ".begin()[" : "[") +
                     L.Counted->Counter->Name + "];");
    }
  }

  /// A team finds its scratch space anew in each iteration.
  Lines teamScratch() const {
    Lines Found;
    const std::string Team = K.Teams ? W.fresh("team") : "";
    for (const Capture &C : W.Plan.Captures)
      if (const Sharing *How = W.Plan.sharing(C); K.Teams && How && How->Is == Sharing::Scratch)
        Found.push_back(bindScratch(W, C, Team + ".scratch(" + W.fresh(C.Name + "_scratch") + ")",
                                    Team + ".has_last()"));
    for (const Object *Member : K.Teams ? scratchMembers(W.Plan) : std::vector<const Object *>())
      Found.push_back(redirectScratch(
          W, *Member, Team + ".scratch(" + W.fresh(Member->Selected->Name + "_scratch") + ")",
          Team + ".has_last()"));
    return Found;
  }

  Lines bodyOf(const Node &L) const {
    Lines Body;
    if (W.Plan.searches() && !L.Parent)
      Body.push_back("if (" + W.fresh("search") + ".ends_before(" + Own.position() + ")) return;");
    if (!L.Parent)
      llvm::append_range(Body, teamScratch());
    if (K.Pivot && !L.Parent)
      Body.push_back("if (cuport::side(" + L.Counted->Counter->Name + ", " + Formula(*K.Pivot) +
                     ") != " + Wave.Name + ") continue;");
    appendRestored(L, Body);
    if (Prefetches.contains(&L))
      Body.push_back(Prefetches.lookup(&L));
    const Span &Whole = L.Source->body().Where;
    const bool IsBlock = L.Source->body().Is == Stmt::Block;
    if (L.Source->isImplied() && W.Plan.isFused()) {
      unsigned Done = Whole.Begin;
      for (const Node *N : L.Children) {
        Own.appendGap(Done, N->Source->Where.Begin, Body);
        append(*N, Body);
        const bool LosesBrace = isDissolved(*N) && N->Source->body().Is == Stmt::Block;
        Done = LosesBrace ? N->Source->Where.End : W.Look.afterComment(N->Source->Where.End);
      }
      Own.appendGap(Done, W.Look.afterComment(Whole.End), Body);
      return Body;
    }
    const llvm::ArrayRef<const Node *> Children =
        llvm::ArrayRef(L.Children).drop_front(L.Source->Element ? 1 : 0);
    if (!Whole.editable() || (IsBlock && W.Prog.Text[Whole.Begin] != '{') ||
        llvm::any_of(Children, [](const Node *N) { return !N->Source->Where.editable(); })) {
      Body.push_back(copy(Whole.Begin, W.Look.afterComment(L.Source->Where.End)));
      return Body;
    }
    unsigned Done = L.Source->Header.End;
    if (IsBlock) {
      Own.appendGap(Done, Whole.Begin, Body);
      Done = Whole.Begin + 1;
    }
    for (const Node *N : Children) {
      if (K.Nodes.contains(N)) {
        Own.appendGap(Done, N->Source->Where.Begin, Body);
        append(*N, Body);
      }
      Done = W.Look.afterComment(N->Source->Where.End);
    }
    if (IsBlock)
      Own.appendGap(Done, Whole.End - 1, Body);
    return Body;
  }

  void append(const Node &N, Lines &Body) const {
    if (!K.BlockPerRow || &N != K.Axes[1].Loops[0])
      return appendStatement(N, Body);
    Lines Columns = {"cuport::sync_block();"};
    appendStatement(N, Columns);
    if (K.Pivot)
      Columns = {loop("for (auto [" + sideBounds() + "] : cuport::sides(" + bounds(*N.Counted) +
                          ", " + Formula(*K.Pivot) + "))",
                      Columns,
                      /*Braces=*/true)};
    llvm::append_range(Body, Columns);
  }

  void appendStatement(const Node &N, Lines &Body) const {
    const Span &Where = N.Source->Where;
    if (staysWhole(N)) {
      std::string Whole = copy(Where.Begin, W.Look.afterComment(Where.End));
      if (K.Wave && K.Wave->Positions.contains(&N))
        Whole = loop("if (" + Formula(equal(K.Wave->Positions.lookup(&N), onWave())) + ")", {Whole},
                     K.Teams || N.Source->Is != Stmt::Evaluate);
      Body.push_back(std::move(Whole));
      return;
    }
    const Axis *A = K.axisOf(N);
    const Lines Inside = A ? hoistInto(A, bodyOf(N)) : bodyOf(N);
    const bool Declares =
        llvm::is_contained(llvm::make_first_range(K.Restored), &N) ||
        llvm::any_of(N.Children, [](const Node *Child) {
          return Child->Source->Is == Stmt::Declare || Child->Source->Is == Stmt::Group;
        });
    if (!N.Parent && W.Plan.isFused())
      llvm::append_range(Body, Inside);
    else if (!isDissolved(N))
      Body.push_back(loop(
          N.Source->isImplied() ? header(N) : copy(N.Source->Header.Begin, N.Source->Header.End),
          Inside,
          (K.Teams && !K.sharesRoot()) ||
              (N.Source->body().Is == Stmt::Block && Inside.size() != 1)));
    else if (Declares)
      Body.push_back(loop("", Inside, /*Braces=*/true).substr(1));
    else
      llvm::append_range(Body, Inside);
  }

  const NestWriter &W;
  const Kernel &K;
  const Trace &Nest;
  KernelNames &Names;
  const FormulaWriter &Formula;
  LoopText Own;
  Rewriter &Text;
  const Symbol Wave;
  /// The loops that share z, if there are several.
  std::vector<const Node *> Collapsed;
  /// What the body of a loop begins with.
  llvm::DenseMap<const Node *, std::string> Prefetches;
};

} // namespace

KernelLoops writeLoops(const NestWriter &W, const Kernel &K, KernelNames &Names) {
  return LoopWriter(W, K, Names).write();
}

} // namespace cuport
