// Recognises iterations that meet only to store one value, as in `seen[id[i]] = true`.

#ifndef CUPORT_PLAN_MARKS_H
#define CUPORT_PLAN_MARKS_H

#include "Plan/Plan.h"

namespace cuport {

struct Marks {
  /// The statements that may store to one element.
  std::vector<Update> Stores;
  /// Whether the nest does nothing to the array but store one value.
  bool AreAllAlike = false;
};

/// Nothing unless the data says where some of them go, and every conflict on the array is between
/// two that store the same.
std::optional<Marks> findMarks(const ArrayUse &Use, const NestPlan &Plan);

} // namespace cuport

#endif
