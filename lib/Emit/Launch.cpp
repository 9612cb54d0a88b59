// Writes what stands in place of a nest:
//
//   if (auto d = gpu.acquire("scale_i", cuport::shape(n), cuport::update(a, 0, n)))
//     scale_i_kernel<<<d.grid, d.block, 0, d.stream>>>(d(a), n);
//   else
//     scale_i(a, n);

#include "Emit/Operands.h"

#include "Emit/TileText.h"
#include "IR/Walk.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace cuport {
namespace {

class LaunchWriter {
public:
  LaunchWriter(const NestWriter &W, const LaunchSite &Site, llvm::ArrayRef<KernelText> Kernels)
      : W(W), Plan(W.Plan), Site(Site), Kernels(Kernels), Unit(W.Look.Unit),
        Margin(W.Look.indentAt(Plan.Source->Where.Begin)), D(W.launch()),
        Returned(Plan.isTree() ? treeValue(W) : "") {}

  std::string write() const {
    Lines Steps;
    for (const Object *O : Site.Fetched)
      Steps.push_back(Site.Region + ".host_read(" + O->addressable().spelling() + ");");
    for (const Symbol *S : Site.FetchedElements)
      Steps.push_back(Site.Region + ".host_read(" + Formula(*S) + ");");
    const size_t Plain = Steps.size();
    if (asksAsNest())
      Steps.push_back("const cuport::indices_for " + W.fresh("nest") + "{" + wholeShape() + "};");
    llvm::append_range(Steps, writeInspections(W, asker()));
    if (!Returned.empty())
      Steps.push_back(W.typeName(*Plan.Code.Forks[0]->Ty->Bare, Returned) + " = 0;");
    if (Plan.MayFail && !Plan.searches())
      Steps.push_back("bool " + W.fresh("done") + " = false;");
    if (Plan.searches())
      Steps.push_back("long " + W.fresh("skipped") + " = 0;");
    const bool Declares = Steps.size() > Plain && !Plan.isTree() && Plan.Nest->MaybeNull.empty();
    Steps.push_back(branches());
    const Lines Pointers = writePointerTests(Plan);
    if (!Pointers.empty())
      Steps = {W.compound("if (" + llvm::join(Pointers, " && ") + ")", Steps, /*Braces=*/true) +
               W.compound(" else", {"cuport::region().release();", original()}, /*Braces=*/true)};
    const Cond Runs = prerequisitesOf(Plan);
    if (Runs.isTrue())
      return Declares ? "{" + indented(Steps) + "\n}" : llvm::join(Steps, "\n");
    return "if (" + Formula(Runs) + ") {" + indented(Steps) + "\n}";
  }

private:
  std::string indented(const Lines &Body) const {
    return reindent("\n" + llvm::join(Body, "\n"), "", Unit);
  }

  std::string call(const std::string &Head, const Lines &Arguments, llvm::StringRef Tail,
                   const std::string &Indent) const {
    return reindent(wrapList(Indent, Head, Arguments, Tail, Indent + Unit + Unit), Indent, "");
  }

  std::string extent(const Axis &A, bool Clamped) const { return tripsOf(A, Formula, Clamped); }

  std::string shape(const Kernel &K) const {
    if (K.isSequential())
      return "cuport::one_thread()" + work(K);
    Lines Extents;
    if (K.Tiles) {
      for (const Axis &A : llvm::reverse(K.Axes))
        Extents.push_back(extent(A, /*Clamped=*/false));
      return "cuport::shape(" + llvm::join(Extents, ", ") + ").tiles()" +
             (K.Tiles->InSlices ? ".slices(" + Formula(K.Tiles->Steps->Counted->distance()) + ")"
                                : "") +
             work(K);
    }
    for (const Axis::Direction Along : {Axis::X, Axis::Y, Axis::Z}) {
      const auto Runs = [&](const Axis &A) { return (K.Teams ? Axis::X : A.Along) == Along; };
      Lines Factors;
      for (const Axis &A : llvm::make_filter_range(K.Axes, Runs))
        Factors.push_back(extent(A, /*Clamped=*/llvm::count_if(K.Axes, Runs) > 1));
      if (!Factors.empty())
        Extents.push_back((Factors.size() > 1 && llvm::isDigit(Factors[0][0]) ? "1L * " : "") +
                          llvm::join(Factors, " * "));
    }
    return "cuport::shape" +
           (K.RowsPerThread > 1 ? "<" + std::to_string(K.RowsPerThread) + ">" : "") + "(" +
           llvm::join(Extents, ", ") + ")" + (K.BlockPerRow ? ".block_per_row()" : "") +
           (K.InPatches ? ".patches()" : "") + (K.Marches ? ".marches()" : "") +
           (K.TakesSeveral ? ".strides()" : "") +
           (K.Wave && K.Wave->Middle ? ".front(" + Formula(K.Wave->Front) + ")" : "") + work(K) +
           (K.Teams ? teams(*K.Teams) : "");
  }

  std::string teams(const Team &T) const {
    const auto Trips = [&](const std::optional<Poly> &Most) {
      return Most ? Formula(*Most) : "cuport::ragged";
    };
    if (Plan.isTree())
      return ".forks(" + std::to_string(Plan.Code.Forks.size()) + ", " + std::to_string(T.Folds) +
             ")";
    return ".teams(" + Trips(T.Trips) +
           (T.InnermostTrips == 0 ? "" : ", " + Trips(T.InnermostTrips)) + ")" +
           (T.AlongRows ? ".along_rows()" : "") + (T.Wide ? ".wide()" : "") +
           (T.Uniform ? ".uniform()" : "") +
           (T.Pauses == 0
                ? ""
                : ".pauses(" + std::to_string(T.Pauses) + ", " + std::to_string(T.Folds) + ")") +
           (T.Children ? ".children()" : "");
  }

  std::string work(const Kernel &K) const {
    constexpr double MaxScale = 1e15;
    std::string Text = std::to_string(std::llround(std::clamp(K.PerThread.Scale, 1.0, MaxScale)));
    Text += K.PerThread.Factors.empty() && K.PerThread.Rows.empty() ? "" : ".0";
    for (const Poly &Factor : K.PerThread.Factors)
      Text += " * " + Formula.factor(Factor);
    for (const auto &[Table, Depth] : K.PerThread.Rows)
      Text += " * cuport::row_length" + (Depth > 1 ? "<" + std::to_string(Depth) + ">" : "") + "(" +
              Table->spelling() + ")";
    return Text == "1" ? "" : ".work(" + Text + ")";
  }

  /// The type of the values that a scan adds up, and how many there are.
  std::string scanned(const Kernel &K) const {
    return "<" + (K.Scans->Ty ? W.typeName(*K.Scans->Ty) : "long") + ">(" +
           extent(K.Axes[0], false) + ")";
  }

  /// What the variables take at each level of recursion.
  uint64_t levelBytes() const {
    uint64_t Bytes = 0;
    for (const Variable &V : W.Prog.Variables)
      if (Plan.Code.Recursive.contains(V.Owner) || (Plan.isTree() && V.Owner == Plan.In))
        Bytes += V.IsReference ? sizeof(void *) : V.Ty->Size;
    return Bytes;
  }

  std::string locals() const {
    Lines Terms;
    if (Plan.LocalBytes != 0 || !Plan.NeedsSpareBytes)
      Terms.push_back(Formula(Plan.LocalBytes));
    if (Plan.NeedsSpareBytes)
      Terms.push_back("cuport::spare_bytes(" + extent(Plan.main().Axes[0], false) + ")");
    return "cuport::locals(" + llvm::join(Terms, " + ") + ")";
  }

  std::string wholeShape() const {
    const Kernel &Main = Plan.main();
    if (Main.Wave)
      return shape(Main) + (Main.Wave->InStages ? ".wavefront(" : ".launches(") +
             Formula(Main.Wave->Last - Main.Wave->First + 1) + ")";
    const size_t Launches = Main.Pivot ? 3 : Kernels.size();
    return shape(Main) + (Launches > 1 ? ".launches(" + std::to_string(Launches) + ")" : "");
  }

  /// Whether index arrays are looked through only where the nest's size makes that worthwhile.
  bool asksAsNest() const {
    const bool Asks = !Plan.Inspected.empty() || llvm::any_of(Plan.Shared, [](const auto &Each) {
      return Each.second.Index != nullptr;
    });
    return Asks && (W.KeepFallback || Plan.MayFail) &&
           llvm::none_of(Plan.Inspected, [&](const auto &Each) {
             return llvm::StringRef(wholeShape()).contains(Each.second + ".");
           });
  }
  std::string asker() const { return asksAsNest() ? W.fresh("nest") + "." : "cuport::"; }

  std::string acquire() const {
    const Kernel &Main = Plan.main();
    Lines Arguments = {'"' + Main.Name + '"', asksAsNest() ? asker() + "shape" : wholeShape()};
    for (const Operand &Each : listOperands(W, /*Forwards=*/true, asker()))
      Arguments.push_back(Each.Text);
    for (const Object *O : Plan.Overlapping)
      Arguments.push_back("cuport::constant(" + O->addressable().spelling() + ")");
    for (const Object *O : Plan.NotAppended)
      Arguments.push_back("cuport::require(" + addressOf(*O) +
                          " != " + addressOf(*Plan.Nest->Appends[0].Vector) + ")");
    if (!Plan.Nest->LocalBlocks.empty())
      Arguments.push_back(locals());
    if (Main.Scans && Main.Scans->Running)
      Arguments.push_back("cuport::reduce(" + Main.Scans->Running->Name + ")");
    if (Main.Scans && Main.Scans->Appended)
      Arguments.push_back("cuport::grows(" + Main.Scans->Appended->spelling() + ")");
    if (Main.Scans && Main.Scans->Appended)
      Arguments.push_back("cuport::appended(" + Main.Scans->Appended->spelling() + ", " +
                          extent(Main.Axes[0], false) + ", " + Formula(Main.Scans->Most) + ")");
    else if (Main.Scans)
      Arguments.push_back("cuport::scanned" + scanned(Main));
    if (Plan.searches())
      llvm::append_values(Arguments, "cuport::strided",
                          "cuport::searched(" + W.fresh("skipped") + ")");

    if (!Returned.empty())
      Arguments.push_back("cuport::last(" + Returned + ")");
    if (!Plan.Code.Recursive.empty() || Plan.isTree())
      Arguments.push_back("cuport::recursive(" + std::to_string(levelBytes()) + ")");
    if (!Plan.reduces() && llvm::any_of(Plan.Shared, [](const auto &Each) {
          return Each.second.Is == Sharing::PerBlock;
        }))
      Arguments.emplace_back("cuport::strided");
    for (const auto &[Array, Name] : Plan.Inspected)
      Arguments.push_back("cuport::require(" + Name + ".known)");
    for (const Poly &Guard : Plan.Needed)
      Arguments.push_back("cuport::require(" + Formula.guard(Guard) + ")");
    if (Plan.MayFail)
      Arguments.emplace_back("cuport::may_fail");
    else if (!W.KeepFallback)
      Arguments.emplace_back("cuport::no_fallback");
    return call("if (" + (Site.OwnRegion ? "cuport::region " + Site.Region + "; " : "") + "auto " +
                    D + " = " + Site.Region + ".acquire(",
                Arguments, "))", Margin);
  }

  std::string launch(const KernelText &Text) const {
    const Kernel &K = *Text.Planned;
    Lines Arguments;
    for (const KernelParameter &P : Text.Parameters)
      Arguments.push_back(P.FromLaunch);
    const std::string Grid = K.Scans ? "cuport::scan_grid" + scanned(K) + ", cuport::scan_block"
                             : K.isSequential() ? "1, 1"
                                                : D + ".grid, " + D + ".block";
    const auto Start = [&](const std::string &Entry) {
      return call(Entry + "<<<" + Grid + ", 0, " + D + ".stream>>>(", Arguments, ");",
                  Margin + Unit);
    };
    std::string Call = Start(Text.Entry);
    if (K.Teams && K.Teams->Children && !Plan.isTree())
      return Call + "\nwhile (" + D + ".next_pass())" + indented({Start(Text.Continuation)});
    if (K.Teams && K.Teams->Pauses != 0)
      return "do" + indented({Call}) + "\nwhile (" + D + ".next_pass());";
    if (K.Wave)
      return (K.Wave->InStages ? "for (cuport::stage " + W.fresh("stage") + " : " + D + ".stages("
                               : "for (long " + W.fresh("wave") + " : " + D + ".waves(") +
             Formula(K.Wave->First) + ", " + Formula(K.Wave->Last + 1) + "))" + indented({Call});
    if (K.Pivot)
      return "for (long " + W.fresh("wave") + " : " + D + ".waves(-1, 2))" + indented({Call});
    const std::string Next =
        Kernels.size() > 1 ? D + ".next(\"" + K.Name + "\", " + shape(K) + ")" : "";
    if (const Lines Product = libraryArguments(W, K); !Product.empty())
      return call("if (" + (Next.empty() ? "" : Next + " && ") + "!cuport::gemm(", Product, "))",
                  Margin + Unit) +
             indented({Call});
    return Next.empty() ? Call : "if (" + Next + ")" + indented({Call});
  }

  std::string original() const {
    const Span &Where = Plan.Source->Where;
    return reindent(W.Source.render(Where.Begin, W.Look.afterComment(Where.End)), Margin, "");
  }

  /// The original loop, from the iteration at which the search has found that it ends.
  std::string resumed() const {
    const Stmt &Source = *Plan.Source;
    const LoopHeader &Header = *Plan.Nest->root().Counted->Header;
    const int64_t Stride = std::abs(Header.Step);
    const std::string Sign = Header.Step > 0 ? "+" : "-",
                      Distance =
                          W.fresh("skipped") + (Stride == 1 ? "" : " * " + std::to_string(Stride));
    Rewriter Text = W.Source;
    std::string Before;
    if (Source.Range) {
      Text.replace(Source.Range->Where.Begin, Source.Range->Where.End,
                   "cuport::view(" + W.Source.render(Source.Range->Where) + ").subspan(" +
                       Distance + ")");
    } else if (Header.First) {
      const std::string First = W.Source.render(Header.First->Where);
      const bool Binds = withoutCasts(*Header.First).Is != Expr::Binary &&
                         withoutCasts(*Header.First).Is != Expr::Select;
      Text.replace(Header.First->Where.Begin, Header.First->Where.End,
                   First == "0" && Sign == "+"
                       ? Distance
                       : (Binds ? First : "(" + First + ")") + " " + Sign + " " + Distance);
    } else {
      Before = Header.Counter->Name + " " + Sign + "= " + Distance + ";\n";
    }
    return Before + reindent(Text.render(Source.Where.Begin, W.Look.afterComment(Source.Where.End)),
                             Margin, "");
  }

  std::string branches() const {
    Lines OnDevice, Finals;
    for (const KernelText &Text : Kernels)
      OnDevice.push_back(launch(Text));

    if (Plan.searches()) {
      OnDevice.push_back((Plan.MayFail ? "if (" + D + ".succeeded()) " : "") +
                         "cuport::skip_to_hit(" + D + ", " + W.fresh("skipped") + ", " +
                         extent(Plan.main().Axes[0], false) + ");");
      const std::string Release = Site.OwnRegion
                                      ? ""
                                      : "if (" + W.fresh("skipped") + " < static_cast<long>(" +
                                            extent(Plan.main().Axes[0], false) + ")) " +
                                            Site.Region + ".release();\n";
      return W.compound(acquire(), OnDevice, /*Braces=*/true) + "\n" + Release + resumed();
    }
    for (const Capture &C : Plan.Captures)
      if (C.Final)
        Finals.insert(Plan.Nest->root().Counted->counts(C.Source->Var) ? Finals.end()
                                                                       : Finals.begin(),
                      C.Source->spelling() + (C.Ty->Is == Type::Pointer ? " += " : " = ") +
                          Formula(*C.Final) + ";");
    if (Plan.MayFail)
      OnDevice.push_back(W.fresh("done") + " = " + D + ".succeeded();");
    else
      llvm::append_range(OnDevice, Finals);
    if (const std::optional<Scan> &Found = Plan.main().Scans; Found && Found->Appended)
      OnDevice.push_back((Plan.MayFail ? "if (" + W.fresh("done") + ") " : "") +
                         "cuport::collect(" + D + ", " + Found->Appended->spelling() + ");");

    if (W.sharesBody()) {
      Lines Arguments;
      for (const KernelParameter &P : Kernels[0].Parameters)
        if (!P.FromHost.empty())
          Arguments.push_back(P.FromHost);
      const Lines OnHost = {call(Kernels[0].Body + "(", Arguments, ");", Margin + Unit)};
      if (Plan.main().Teams && Plan.main().Teams->Pauses != 0)
        return W.compound(acquire(), OnDevice, /*Braces=*/true) +
               W.compound(" else", OnHost, /*Braces=*/true);
      return acquire() + indented(OnDevice) + "\nelse" + indented(OnHost);
    }
    std::string Taken = W.compound(acquire(), OnDevice, /*Braces=*/true);
    if (!W.keepsText())
      return Taken;
    if (Plan.isTree())
      return Taken + "\nif (" + W.fresh("done") + ") return" +
             (Returned.empty() ? "" : " " + Returned) + ";\n" + original();
    const Lines Original = {original()};
    if (!Plan.MayFail)
      return Taken + W.compound(" else", Original, /*Braces=*/true);
    return Taken + W.compound("\nif (!" + W.fresh("done") + ")", Original, /*Braces=*/true) +
           (Finals.empty() ? "" : W.compound(" else", Finals, /*Braces=*/true));
  }

  const NestWriter &W;
  const NestPlan &Plan;
  const LaunchSite &Site;
  const llvm::ArrayRef<KernelText> Kernels;
  const std::string Unit, Margin, D, Returned;
  const FormulaWriter Formula;
};

} // namespace

std::string tripsOf(const Axis &A, const FormulaWriter &Formula, bool Clamped) {
  const int64_t Stride = std::abs(A.loop().step());
  if (const std::optional<Poly> &Varying = A.loop().Stride)
    return "cuport::trips(0, " + Formula(A.Distance) + ", " + Formula(*Varying) + ")";
  if (const std::optional<int64_t> Known = A.Distance.constant())
    return std::to_string(std::max<int64_t>(0, (*Known + Stride - 1) / Stride));
  if (Stride == 1 && !Clamped)
    return Formula(A.Distance);
  const std::string Step = A.loop().step() > 0 ? stepOf(A.loop(), Formula) : std::to_string(Stride);
  return "cuport::trips(0, " + Formula(A.Distance) + (Stride == 1 ? "" : ", " + Step) + ")";
}

std::string writeLaunch(const NestWriter &W, const LaunchSite &Site,
                        llvm::ArrayRef<KernelText> Kernels) {
  return LaunchWriter(W, Site, Kernels).write();
}

} // namespace cuport
