// One kernel template serves all instantiations of a template, so their ports must read the same.

#ifndef CUPORT_EMIT_INSTANCES_H
#define CUPORT_EMIT_INSTANCES_H

#include "Emit/Writer.h"
#include "Plan/Plan.h"
#include "Support/Options.h"

namespace cuport {

/// The port of a nest: what goes at namespace scope, into its class, and in its place.
struct NestText {
  std::string Definitions, Members, Launch;
  /// A template parameter that it needs, but whose argument a kernel cannot take.
  std::string Unpassable;
  bool operator==(const NestText &) const = default;
};

/// Writes each of Instances as Model would. Empty if no text serves them all.
std::optional<NestText> writeNest(const NestWriter &Model,
                                  llvm::ArrayRef<const NestPlan *> Instances,
                                  const LaunchSite &Site);

/// Takes out of Plan each nest of a template whose instantiations need different ports.
void dropDivergentNests(const Program &Prog, PortPlan &Plan, const PortOptions &Options);

} // namespace cuport

#endif
