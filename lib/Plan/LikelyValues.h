// The constants that a program's own calls give to a size, such as the radius of a filter. They
// guide choices of speed, and prove nothing.

#ifndef CUPORT_PLAN_LIKELYVALUES_H
#define CUPORT_PLAN_LIKELYVALUES_H

#include "Analysis/Trace.h"

namespace cuport {

/// In rising order. Empty unless there are only a few, and all are small.
std::vector<int64_t> likelyValues(const Variable &V);

/// The most iterations that L makes, given those values. Adds the variables that this rests on.
std::optional<int64_t> likelyTrips(const Loop &L, VariableSet *Used = nullptr);
/// The same, given constants of any size and the lengths with which vectors are made.
std::optional<int64_t> likelyLength(const Loop &L);
/// Whether P is negative with all such constants.
bool likelyNegative(const Poly &P);
/// Whether P is `step - length`, where the step is called a hop or is given a fraction such as
/// `size / 4`.
bool likelyShortStep(const Poly &P);

} // namespace cuport

#endif
