// Finds the pairs of accesses that may touch the same bytes, and the part of each array that a nest
// uses. Different arrays are taken not to overlap: the runtime checks that before each launch.

#ifndef CUPORT_ANALYSIS_DEPENDENCES_H
#define CUPORT_ANALYSIS_DEPENDENCES_H

#include "Analysis/Layout.h"

namespace cuport {

/// Two accesses, at least one a write, that touch the same bytes in some pair of iterations.
struct Conflict {
  const Access *First, *Second;
  /// In questions about it, the second access has the twins of its counters.
  Solver::Pair Both;
};

struct ArrayUse {
  const Object *Array = nullptr;
  std::vector<const Access *> Accesses;
  bool Reads = false, Writes = false;
  /// Of the accesses' first subscripts. Empty where it is not needed or not known.
  std::optional<Layout> Shape;
  /// Elements from First up to End, which may be more than is touched. Empty for all of an array
  /// that knows its size.
  std::optional<std::pair<Poly, Poly>> Range;
};

struct Dependences {
  std::vector<ArrayUse> Arrays;
  std::vector<Conflict> Conflicts;
  /// What all this rests on.
  Guards Needed;
  /// Set if some array has no known range.
  std::optional<Diagnostic> Unbounded;
};

Dependences findDependences(const Program &Prog, Trace &Nest, Solver &Isl, LayoutFinder &Layouts);

/// Whether, given Context, the nest writes every element in the bounds of Use's shape.
bool overwritesAll(const ArrayUse &Use, const Cond &Context, Trace &Nest, Solver &Isl);

/// The access as the user wrote it, or the call through which it happens.
std::string quote(const Program &Prog, const Access &A);
unsigned offsetOf(const Access &A);

} // namespace cuport

#endif
