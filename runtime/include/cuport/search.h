// Loops that stop at the first iteration that passes a test. The kernel finds that iteration, and
// the host then runs the original loop from there.
#pragma once

#include <cuport/cuport.h>

namespace cuport {

/// The kernel parameter of a search. Positions count the loop's iterations from 0.
struct search {
  /// The complement of the least position that has been found, so that zero means none.
  unsigned long long *least;

  __device__ void found(long position) const {
    atomicMax(least, ~static_cast<unsigned long long>(position));
  }

  /// Whether an earlier iteration is known to end the loop. Threads only ask in order to save work,
  /// so a stale answer does no harm.
  __device__ bool ends_before(long position) const {
#ifdef CUPORT_EMULATE
    const unsigned long long seen = __atomic_load_n(least, __ATOMIC_RELAXED);
#else
    const unsigned long long seen = *static_cast<const volatile unsigned long long *>(least);
#endif
    return ~seen < static_cast<unsigned long long>(position);
  }
};

/// The argument of `acquire`, beside `strided`. `skipped` only identifies the search.
inline detail::argument searched(const long &skipped) {
  return detail::workspace(&skipped, sizeof(unsigned long long), sizeof(unsigned long long));
}

inline search search_of(const launch &active, const long &skipped) {
  return {static_cast<unsigned long long *>(active.workspace(&skipped))};
}

/// Follows the launch: sets `skipped` to the position that ends the loop, or else to `trips`.
template <class Count> void skip_to_hit(const launch &active, long &skipped, Count trips) {
  unsigned long long least = 0;
  active.fetch(&least, search_of(active, skipped).least, sizeof least);
  skipped = least == 0 ? static_cast<long>(trips) : static_cast<long>(~least);
}

} // namespace cuport
