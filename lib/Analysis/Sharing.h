// Finds ways for threads to share an array whose subscripts alone do not keep them apart.

#ifndef CUPORT_ANALYSIS_SHARING_H
#define CUPORT_ANALYSIS_SHARING_H

#include "Analysis/Dependences.h"

namespace cuport {

/// A subscript that comes from an index array, and is unique if that array passes a test.
struct Keyed {
  const Object *Index = nullptr;
  /// Whether the array must never decrease; if not, it must have no repeats.
  bool Rising = false;
  /// Whether -1 may repeat there, since the loop passes over it.
  bool SkipsAbsent = false;
  /// For each access, its subscripts, with the position in the index array for what was found
  /// there.
  std::vector<std::vector<Poly>> Subscripts;
  /// For windows that have lengths instead: the array of those, or the one that all have. The loop
  /// looks at these positions of Index.
  const Object *Lengths = nullptr;
  std::optional<Poly> Length = {};
  std::pair<Poly, Poly> Positions = {};
};

/// `out[k]` for `start[r] <= k < start[r + 1]`.
std::optional<Keyed> findWindows(const ArrayUse &Use, const Trace &Nest, Solver &Isl);
/// `out[start[r] + k]` for `0 <= k < length[r]`, or for `0 <= k < n`.
std::optional<Keyed> findSpacedWindows(const ArrayUse &Use, const Trace &Nest, Solver &Isl);
/// `out[where[i]]`, or a row of out that is found so.
std::optional<Keyed> findPermutation(const ArrayUse &Use, const Trace &Nest, Solver &Isl);

/// The innermost loop of the nest's tree in each iteration of which all that is read of the array
/// has been written first; null if there is none. No subscript reaches Size.
const Node *findPrivateScope(const ArrayUse &Use, const std::optional<Poly> &Size, Trace &Nest,
                             Solver &Isl);
/// Whether every iteration of Scope, and of the loops around it, writes the same elements.
bool writesAlike(const ArrayUse &Use, const Node &Scope);
/// Whether the last one sets every element that any other does.
bool lastWritesMost(const ArrayUse &Use, const Node &Scope, Trace &Nest, Solver &Isl);

/// For `out[count++]`: the distance of each element from the count before its step, if every access
/// has an element to itself in that way.
std::optional<int64_t> findSlots(const ArrayUse &Use, const Variable &Count, const Trace &Nest);

} // namespace cuport

#endif
