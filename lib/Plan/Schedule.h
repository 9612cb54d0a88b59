// Chooses the kernels of a nest, and the loops that their threads share.

#ifndef CUPORT_PLAN_SCHEDULE_H
#define CUPORT_PLAN_SCHEDULE_H

#include "Plan/Legality.h"

namespace cuport {

struct Scheduler {
  const Program &Prog;
  Trace &Nest;
  const Legality &Legal;
  LayoutFinder &Layouts;
  Solver &Isl;
  /// Whether the nest must be one launch.
  bool OneKernel = false;
  /// Whether the axes must be the outermost loops, as they stand, down to Innermost at most.
  bool KeepsOrder = false;
  const Node *Innermost = nullptr;
  /// Whether the root only holds loops to be fused, and whether an axis may leave its place.
  bool Fuses = false, Hoists = true;
};

/// One kernel that runs Nodes, with as many axes as are legal. It may have none.
Kernel mapToGrid(const Scheduler &S, const NodeSet &Nodes);

/// Several kernels in a row, each with an axis; empty if the nest cannot be split so.
std::vector<Kernel> distribute(const Scheduler &S);

/// One launch for each diagonal of two or three loops. With `OneKernel`, only of two.
std::optional<Kernel> mapToWavefront(const Scheduler &S);
std::optional<Kernel> mapAroundPivot(const Scheduler &S, const Dependences &Deps);

/// Drops the conflicts between parts of an array that different parameters place, behind a guard.
void separateLevels(const Scheduler &S, Dependences &Deps);

/// Gives up the guard that keeps the windows of a sum apart, where they are likely to overlap.
void expectOverlaps(const Scheduler &S, Dependences &Deps, bool ExactFP);

/// Fills in how much each point of K does.
void estimateWork(const Scheduler &S, Kernel &K);

/// Whether Columns is the last statement of Row, and a barrier can be written before it.
bool endsRow(const Node &Row, const Axis &Columns);
NodeSet allNodes(const Trace &Nest);
/// The depth of the deepest statement with an effect that K runs.
unsigned depthOf(const Kernel &K);

} // namespace cuport

#endif
