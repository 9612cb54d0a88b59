// The proofs behind every schedule: whether iterations can go to different threads, and whether
// statements can go to different kernels.

#ifndef CUPORT_PLAN_LEGALITY_H
#define CUPORT_PLAN_LEGALITY_H

#include "Plan/Plan.h"

namespace cuport {

class Legality {
public:
  Legality(const Program &Prog, Trace &Nest, const Dependences &Deps, Solver &Isl)
      : Prog(Prog), Nest(Nest), Deps(Deps), Isl(Isl) {}

  /// What keeps scalars from being private to each iteration of A, in a kernel that runs Nodes.
  /// Statements outside A are repeated by every thread.
  std::optional<Diagnostic> checkScalars(const Axis &A, const NodeSet &Nodes,
                                         const Variable *Scanned = nullptr) const;
  /// Whether C can be between different iterations of A, or involves a statement outside A.
  bool joins(const Axis &A, const Conflict &C) const;
  /// What keeps different iterations of A from running at once. With Barrier, the threads wait for
  /// each other before they enter A.
  std::optional<Diagnostic> checkArrays(const Axis &A, const NodeSet &Nodes, bool Barrier) const;
  /// Whether all of Earlier can run before any of Later.
  bool canPrecede(const NodeSet &Earlier, const NodeSet &Later) const;
  /// Whether W runs every iteration after those that it depends on.
  bool respectsOrder(const Wavefront &W) const;

  /// Whether no dependence joins two rows on one side of Pivot, or within a row two such columns.
  bool dependsOnPivot(const Axis &Inner, const Poly &Pivot) const;

  /// The value that W gives to N's iteration; empty if every launch repeats N.
  std::optional<Poly> waveOf(const Wavefront &W, const Node &N) const;
  /// Whether V can be computed from the counters in each iteration of the loop L.
  static bool hasClosedForm(const Node &L, const Variable &V);

private:
  Poly twinned(const Poly &P) const;
  /// That A's iteration comes before B's, where Swapped says that A has the twins.
  Cond precedes(const Node &A, const Node &B, bool Swapped) const;
  Diagnostic describe(const Conflict &C) const;

  const Program &Prog;
  Trace &Nest;
  const Dependences &Deps;
  Solver &Isl;
};

/// The nodes that may have written the value that Read sees.
NodeSet sourcesOf(const Trace &Nest, const ScalarRead &Read);

} // namespace cuport

#endif
