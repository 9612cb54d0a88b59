#include "Plan/NestIndex.h"

namespace cuport {

NestIndex::NestIndex(const PortPlan &Plan) {
  std::vector<SpanIndex<const NestPlan *>::Entry> Texts;
  for (const auto &Nest : Plan.Nests) {
    BySource.try_emplace(Nest->Source, Nest.get());
    ByFunction[Nest->In].push_back(Nest.get());
    Texts.emplace_back(Nest->Source->Where, Nest.get());
    Callees.insert_range(Nest->Code.Callees);
  }
  ByText = SpanIndex<const NestPlan *>(std::move(Texts));
}

bool NestIndex::launches(const Stmt &S, const FunctionSet &Launchers) const {
  return holds(S, [&](const Stmt &Inner) { return at(Inner); }) || !callsTo(S, Launchers).empty();
}

} // namespace cuport
