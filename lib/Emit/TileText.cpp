//   auto tile = cuport::tile_of(rows, columns, [&](int i, int j) {
//     return c[i*n + j];
//   });
//   tile.shared_steps(0, p,
//     [&](int i, int k) { return a[i*p + k]; },
//     [&](int j, int k) { return b[k*n + j]; },
//     [&](int i, int j, int k, auto& c_ij, auto a_ik, auto b_kj) { c_ij += a_ik * b_kj; });
//   tile.finish([&](int i, int j, auto c_ij) { c[i*n + j] = c_ij; });

#include "Emit/TileText.h"

#include "IR/Walk.h"
#include "Plan/Captures.h"

#include "llvm/ADT/StringExtras.h"

namespace cuport {
namespace {

/// The comments between N and what precedes it, and before the loops that it is the first thing in.
void appendComments(const NestWriter &W, const LoopText &Own, const Node &N, Lines &Body) {
  if (!N.Parent)
    return;
  const auto Position = llvm::find(N.Parent->Children, &N);
  const Stmt &Around = *N.Parent->Source;
  const bool IsFirst = Position == N.Parent->Children.begin();
  if (IsFirst)
    appendComments(W, Own, *N.Parent, Body);
  const unsigned Begin =
      W.Look.afterComment(!IsFirst                          ? Position[-1]->Source->Where.End
                          : Around.body().Is == Stmt::Block ? Around.body().Where.Begin + 1
                                                            : Around.Header.End);
  const llvm::StringRef Gap =
      W.Prog.text(Begin, std::max(Begin, W.Look.beforeLoopHints(N.Source->Where.Begin)));
  if (Gap.ltrim().starts_with('/') && !Gap.contains("#pragma"))
    Own.appendGap(Begin, N.Source->Where.Begin, Body);
}

/// `b_kj` for `b[k*n + j]`; empty if nothing is shared.
std::string loadName(const NestWriter &W, const SharedLoad &Shared, const CounterText &Along,
                     const CounterText &Step) {
  if (Shared.Loads.empty())
    return "";
  const llvm::ArrayRef<Mention> Names = mentionsIn(W.Prog, Shared.Loads[0]->Where);
  const auto Place = [&](const CounterText &Counter) {
    const auto *Found =
        llvm::find_if(Names, [&](const Mention &M) { return M.Name == Counter.Name; });
    return Found == Names.end() ? Names.begin() : Found;
  };
  return W.fresh(stemOf(*Shared.Loads[0]) + "_" +
                 (Place(Step) < Place(Along) ? Step.Name + Along.Name : Along.Name + Step.Name));
}

/// The lambda that makes a shared load. Name takes the load's place in Own's text.
std::string cutLoader(const NestWriter &W, LoopText &Own, const SharedLoad &Shared,
                      const std::string &Name, const CounterText &Along, const CounterText &Step) {
  Lines Body;
  for (const Node *N : Shared.Needs)
    Body.push_back(Own.copy(N->Source->Where.Begin, N->Source->Where.End));
  std::string Load;
  for (const Expr *Use : llvm::reverse(Shared.Loads))
    Load = Own.Text.cut(Use->Where, Name);
  Body.push_back("return " + Load + ";");
  const std::string Head =
      "[&](" + Along.Type + " " + Along.Name + ", " + Step.Type + " " + Step.Name + ")";
  return (Body.size() == 1 ? Head + " { " + Body[0] + " }"
                           : W.compound(Head, Body, /*Braces=*/true)) +
         ",\n";
}

std::string scaleText(const NestWriter &W, const Scale &S) {
  Lines Factors;
  for (const Expr *E : S.Factors) {
    const std::string Text = W.Source.render(E->Where);
    const bool Binds = withoutCasts(*E).Is != Expr::Binary && withoutCasts(*E).Is != Expr::Unary;
    if (Factors.empty() && withoutCasts(*E).Ty->Bare != E->Ty->Bare &&
        (S.Negative || S.Factors.size() > 1))
      Factors.emplace_back("1.0");
    Factors.push_back(Binds || (S.Factors.size() == 1 && !S.Negative) ? Text : "(" + Text + ")");
  }
  return (S.Negative ? "-" : "") + (Factors.empty() ? "1" : llvm::join(Factors, " * "));
}

} // namespace

Lines writeTile(const NestWriter &W, const Kernel &K, LoopText &Own, const FormulaWriter &Formula,
                const CounterText &Row, const CounterText &Column, const CounterText &Step) {
  const Tiling &Tiles = *K.Tiles;
  const std::string Tile = W.fresh("tile"),
                    Kept = Tiles.Kept
                               ? Tiles.Kept->Name
                               : W.fresh(stemOf(*Tiles.Element[0]) + "_" + Row.Name + Column.Name);
  std::string Element;
  for (const Expr *Use : llvm::reverse(Tiles.Element))
    Element = Own.Text.cut(Use->Where, Kept);

  const std::string OfRow = loadName(W, Tiles.OfRow, Row, Step),
                    OfColumn = loadName(W, Tiles.OfColumn, Column, Step);
  std::string Loaders;
  if (!OfRow.empty()) {
    Loaders = cutLoader(W, Own, Tiles.OfRow, OfRow, Row, Step);
    Loaders += cutLoader(W, Own, Tiles.OfColumn, OfColumn, Column, Step);
  }

  NodeSet Commented;
  const auto Append = [&](const Node &N, Lines &Body) {
    if (Commented.insert(&N))
      appendComments(W, Own, N, Body);
    Body.push_back(Own.copy(N.Source->Where.Begin, W.Look.afterComment(N.Source->Where.End)));
  };
  Lines Before, During, After;
  for (const Node *N : Tiles.Before)
    Append(*N, Before);
  Before.push_back("return " + (Tiles.Kept ? Kept : Element) + ";");
  for (const Node *N : Tiles.During)
    Append(*N, During);
  // The declarations that the element needs stand before the loop.
  const auto Rest =
      llvm::find_if(Tiles.After, [&](const Node *N) { return N->Order > Tiles.Steps->Order; });
  for (const Node *N : llvm::make_range(Tiles.After.begin(), Rest))
    Append(*N, After);
  if (!Tiles.Kept)
    After.push_back(Element + " = " + Kept + ";");
  for (const Node *N : llvm::make_range(Rest, Tiles.After.end()))
    Append(*N, After);

  const std::string Point =
      "[&](" + Row.Type + " " + Row.Name + ", " + Column.Type + " " + Column.Name;
  const auto Lambda = [&](const std::string &Head, const Lines &Body) {
    return W.compound(Head, Body, /*Braces=*/true) + ");";
  };
  std::string Points = "cuport::range<" + Row.Type + ">(" + Row.Bounds + "), cuport::range<" +
                       Column.Type + ">(" + Column.Bounds + "),";
  if (!Tiles.Exists.isTrue())
    Points +=
        "\n" + W.Look.Unit + W.Look.Unit + Point + ") { return " + Formula(Tiles.Exists) + "; },";
  const std::string Steps =
      Loaders.empty()
          ? W.compound("for (" + Step.Type + " " + Step.Name + " : " + Tile + ".steps(" +
                           Step.Bounds + "))",
                       {Lambda(Tile + ".step(" + Point + ", auto& " + Kept + ")", During)},
                       /*Braces=*/false)
          : Tile + ".shared_steps(" + Step.Bounds + "," +
                reindent("\n" + Loaders +
                             Lambda(Point + ", " + Step.Type + " " + Step.Name + ", auto& " + Kept +
                                        ", auto " + OfRow + ", auto " + OfColumn + ")",
                                    During),
                         "", W.Look.Unit);
  Lines All = {Lambda("auto " + Tile + " = cuport::tile_of(" + Points + " " + Point + ")", Before),
               Steps};
  if (Tiles.InSlices)
    All.push_back(Tile + ".add_slices(" + W.fresh("slices") + ");");
  All.push_back(Lambda(Tile + ".finish(" + Point + ", auto " + Kept + ")", After));
  return All;
}

Lines libraryArguments(const NestWriter &W, const Kernel &K) {
  if (!K.Tiles || !K.Tiles->Library)
    return {};
  const Product &P = *K.Tiles->Library;
  const FormulaWriter Formula;
  const auto MatrixText = [&](const Matrix &M) {
    return "cuport::matrix(" + W.launch() + "(" + M.Array->Parent->spelling() + "), " +
           Formula(M.RowStride) + ", " + Formula(M.ColumnStride) + ")" +
           (M.First == 0 ? "" : ".from(" + Formula(M.First) + ")") +
           (M.BatchStride == 0 ? "" : ".every(" + Formula(M.BatchStride) + ")");
  };
  Lines Arguments = {W.launch(),
                     Formula(K.Axes.end()[-2].Distance),
                     Formula(K.Axes.back().Distance),
                     Formula(K.Tiles->Steps->Counted->distance()),
                     scaleText(W, P.Alpha),
                     MatrixText(P.A),
                     MatrixText(P.B),
                     P.Beta ? scaleText(W, *P.Beta) : "cuport::overwrite",
                     MatrixText(P.C)};
  if (K.Axes.size() == 3)
    Arguments.push_back("cuport::batch(" + Formula(K.Axes[0].Distance) + ")");
  if (P.Covers != Product::Whole)
    Arguments.emplace_back(P.Covers == Product::Lower ? "cuport::lower_triangle"
                                                      : "cuport::upper_triangle");
  return Arguments;
}

} // namespace cuport
