#include "Emit/PrefetchText.h"

#include "IR/Walk.h"
#include "llvm/ADT/StringExtras.h"

namespace cuport {

std::string prefetchText(const Program &Prog, const Prefetch &P, const Rewriter &Text) {
  const auto Spell = [&](const Expr &E) { return Rewriter(Text).cut(E.Where, ""); };
  const LoopHeader Header = std::get<LoopHeader>(matchHeader(*P.Walk));
  const Limit &Test = Header.Limits[0];
  const std::string &Counter = Header.Counter->Name;
  const std::string Fetch = fresh(Prog, "fetch"), End = Spell(*Test.Bound);
  Lines Elements;
  for (const Expr *Each : P.Elements)
    Elements.push_back(Spell(*Each));
  std::string Body;
  for (const Stmt *Each : P.Declarations)
    Body += Text.render(Each->Where) + " ";
  return (P.AlongRow ? "cuport::ahead<cuport::along_row>(" : "cuport::ahead(") + Counter + ", " +
         (Test.isInclusive() ? "long(" + End + (Header.Step > 0 ? ") + 1" : ") - 1") : End) + ", " +
         std::to_string(Header.Step) + ", [&](" + declare(*Header.Counter->Ty->Bare, Counter) +
         ", auto " + Fetch + ") { " + Body + Fetch + "(" + llvm::join(Elements, ", ") + "); });";
}

void insertPrefetch(const Program &Prog, const Style &Look, const Prefetch &P, Rewriter &Text) {
  const Stmt &Body = P.Holder->body();
  const unsigned First = statementsOf(Body)[0]->Where.Begin;
  const std::string Fetches = prefetchText(Prog, P, Text);
  const std::string Break = Look.startsLine(First) ? "\n" + Look.indentAt(First) : " ";
  if (Body.Is == Stmt::Block) {
    Text.insert(Look.afterComment(Body.Where.Begin + 1), Break + Fetches, Rewriter::Declaration);
    return;
  }
  const std::string Outer = Look.indentAt(P.Holder->Where.Begin);
  Text.insert(P.Holder->Header.End, " {", Rewriter::Declaration);
  if (Break == " ")
    Text.replace(P.Holder->Header.End, First, "\n" + Outer + Look.Unit);
  Text.insert(First, Fetches + (Break == " " ? "\n" + Outer + Look.Unit : Break),
              Rewriter::Declaration);
  Text.insert(Look.afterComment(Body.Where.End), "\n" + Outer + "}", Rewriter::Close);
}

} // namespace cuport
