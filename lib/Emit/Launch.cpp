// Writes what stands in place of a nest:
//
//   if (auto d = gpu.acquire("scale_i", cuport::shape(n), cuport::update(a, 0, n)))
//     scale_i_kernel<<<d.grid, d.block, 0, d.stream>>>(d(a), n);
//   else
//     scale_i(a, n);

#include "Emit/Writer.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace cuport {
namespace {

using Lines = std::vector<std::string>;

class LaunchWriter {
public:
  LaunchWriter(const NestWriter &W, const LaunchSite &Site, llvm::ArrayRef<KernelText> Kernels)
      : W(W), Plan(W.Plan), Site(Site), Kernels(Kernels), Unit(W.Look.Unit),
        Margin(W.Look.indentAt(Plan.Source->Where.Begin)) {}

  std::string write() const {
    Lines Steps;
    for (const Capture *C : Site.Fetched)
      Steps.push_back(Site.Region + (C->Is == Capture::Reduced ? ".host_write(" : ".host_read(") +
                      (C->Use ? "*" : "") + C->Source->spelling() + ");");
    Steps.push_back(branches());
    Cond Runs;
    for (const Loop *L : llvm::reverse(Plan.Nest->Prerequisites))
      Runs = Runs && less(0, L->distance());
    if (Runs.isTrue())
      return llvm::join(Steps, "\n");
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

  std::string extent(const Axis &A, bool Clamped) const {
    const int64_t Stride = std::abs(A.loop().step());
    if (const std::optional<int64_t> Known = A.Distance.constant())
      return std::to_string(std::max<int64_t>(0, (*Known + Stride - 1) / Stride));
    if (Stride == 1 && !Clamped)
      return Formula(A.Distance);
    const std::string Step = A.loop().step() > 0 ? stepOf(A.loop()) : std::to_string(Stride);
    return "cuport::trips(0, " + Formula(A.Distance) + (Stride == 1 ? "" : ", " + Step) + ")";
  }

  std::string shape(const Kernel &K) const {
    Lines Extents;
    for (const Axis::Direction Along : {Axis::X, Axis::Y, Axis::Z}) {
      const auto Runs = [&](const Axis &A) { return A.Along == Along; };
      Lines Factors;
      for (const Axis &A : llvm::make_filter_range(K.Axes, Runs))
        Factors.push_back(extent(A, /*Clamped=*/llvm::count_if(K.Axes, Runs) > 1));
      if (!Factors.empty())
        Extents.push_back((Factors.size() > 1 && llvm::isDigit(Factors[0][0]) ? "1L * " : "") +
                          llvm::join(Factors, " * "));
    }
    return "cuport::shape" +
           (K.RowsPerThread > 1 ? "<" + std::to_string(K.RowsPerThread) + ">" : "") + "(" +
           llvm::join(Extents, ", ") + ")" + (K.BlockPerRow ? ".block_per_row()" : "") + work(K);
  }

  std::string work(const Kernel &K) const {
    constexpr double MaxScale = 1e15;
    std::string Text = std::to_string(std::llround(std::clamp(K.PerThread.Scale, 1.0, MaxScale)));
    Text += K.PerThread.Factors.empty() ? "" : ".0";
    for (const Poly &Factor : K.PerThread.Factors)
      Text += " * " + Formula.factor(Factor);
    return Text == "1" ? "" : ".work(" + Text + ")";
  }

  std::string footprint(const Capture &C) const {
    std::optional<std::pair<Poly, Poly>> Range = C.Use ? C.Use->Range : std::pair<Poly, Poly>();
    std::string Verb = C.Use && C.Use->Writes ? "update" : "read";
    if (C.Overwritten) {
      Range = C.Overwritten;
      Verb = "write";
    }
    return "cuport::" + Verb + "(" + C.Source->spelling() +
           (Range ? ", " + Formula(Range->first) + ", " + Formula(Range->second) : "") + ")";
  }

  std::string acquire() const {
    const Kernel &Main = Plan.main();
    Lines Arguments = {'"' + Main.Name + '"', shape(Main)};
    if (Main.Wave)
      Arguments.back() += ".launches(" + Formula(Main.Wave->Last - Main.Wave->First + 1) + ")";
    else if (Kernels.size() > 1)
      Arguments.back() += ".launches(" + std::to_string(Kernels.size()) + ")";
    for (const Capture &C : Plan.Captures) {
      if (C.Is == Capture::Array || C.Is == Capture::View)
        Arguments.push_back(footprint(C));
      else if (C.Is == Capture::Reduced)
        Arguments.push_back("cuport::reduce(" + C.Source->spelling() + ")");
      else if (C.takesLastFromThread())
        Arguments.push_back("cuport::last(" + C.Source->spelling() + ")");
      else if (C.MayOverlap)
        Arguments.push_back("cuport::constant(" + C.Source->spelling() + ")");
    }
    for (const Poly &Guard : Plan.Needed)
      Arguments.push_back("cuport::require(" + Formula(atMost(0, Guard)) + ")");
    if (!W.KeepFallback)
      Arguments.emplace_back("cuport::no_fallback");
    return call("if (" + (Site.OwnRegion ? "cuport::region " + Site.Region + "; " : "") + "auto " +
                    W.Launch + " = " + Site.Region + ".acquire(",
                Arguments, "))", Margin);
  }

  std::string launch(const KernelText &Text) const {
    const Kernel &K = *Text.Planned;
    const std::string &D = W.Launch;
    Lines Arguments;
    for (const KernelParameter &P : Text.Parameters)
      Arguments.push_back(P.FromLaunch);
    std::string Call =
        call(W.entryOf(K) + "<<<" + D + ".grid, " + D + ".block, 0, " + D + ".stream>>>(",
             Arguments, ");", Margin + Unit);
    if (K.Wave)
      return "for (long " + W.Wave + " : " + D + ".waves(" + Formula(K.Wave->First) + ", " +
             Formula(K.Wave->Last + 1) + "))" + indented({Call});
    if (Kernels.size() > 1)
      return "if (" + D + ".next(\"" + K.Name + "\", " + shape(K) + "))" + indented({Call});
    return Call;
  }

  std::string branches() const {
    Lines OnDevice;
    for (const KernelText &Text : Kernels)
      OnDevice.push_back(launch(Text));
    for (const Capture &C : Plan.Captures)
      if (C.Final)
        OnDevice.push_back(C.Source->spelling() + " = " + Formula(*C.Final) + ";");

    if (W.sharesBody()) {
      Lines Arguments;
      for (const KernelParameter &P : Kernels[0].Parameters)
        Arguments.push_back(P.FromHost);
      return acquire() + indented(OnDevice) + "\nelse" +
             indented({call(Plan.main().Name + "(", Arguments, ");", Margin + Unit)});
    }
    const std::string Taken = acquire() + " {" + indented(OnDevice) + "\n}";
    if (!W.keepsText())
      return Taken;
    const Span &Where = Plan.Source->Where;
    return Taken + " else {" +
           indented({reindent(W.Source.render(Where.Begin, W.Look.afterComment(Where.End)), Margin,
                              "")}) +
           "\n}";
  }

  const NestWriter &W;
  const NestPlan &Plan;
  const LaunchSite &Site;
  const llvm::ArrayRef<KernelText> Kernels;
  const std::string Unit, Margin;
  const FormulaWriter Formula;
};

} // namespace

std::string writeLaunch(const NestWriter &W, const LaunchSite &Site,
                        llvm::ArrayRef<KernelText> Kernels) {
  return LaunchWriter(W, Site, Kernels).write();
}

} // namespace cuport
