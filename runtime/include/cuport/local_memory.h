// The memory that each thread has for its own vectors, and how it is handed out.
//
// It is a stack of blocks, each of which ends in a unit that gives its length. A block that is
// freed below the top stays as a hole, for a later one to use.
#pragma once

#include <cuport/cuport.h>

namespace cuport::detail {

/// Memory is handed out in units of this size. One opens it, and one ends each block.
struct alignas(16) local_unit {
  /// The units in use, or those of the block, with this one.
  long length;
  /// The holes in all of it, or whether the block is one.
  long holes;
};

/// The local memory of all threads.
CUPORT_INLINE scratch_memory &local_memory() {
#if defined(__CUDA_ARCH__) || defined(CUPORT_EMULATE)
  __shared__ scratch_memory memory;
  return memory;
#else
  __builtin_abort();
#endif
}

CUPORT_INLINE local_unit *own_units() {
  return static_cast<local_unit *>(local_memory().data) +
         rank_in_grid() * static_cast<size_type>(local_memory().count);
}

/// Its address names that memory to `acquire`.
inline constexpr local_unit local_key[1] = {};

/// Puts a block at `first`, as the top of the stack. A thread that runs out raises the alarm.
CUPORT_INLINE local_unit *place_on_top(local_unit *first, long units) {
  local_unit *own = own_units();
  if (units >= local_memory().count - (first - own))
    raise_alarm();
  first[units] = {units + 1, 0};
  own->length = first - own + units + 1;
  return first;
}

CUPORT_INLINE bool is_on_top(const local_unit *first, long units) {
  return first + units + 1 == own_units() + own_units()->length;
}

/// Room for `units`, in a hole if one is large enough.
__host__ __device__ inline local_unit *take_units(long units) {
  local_unit *own = own_units();
  long unseen = own->holes;
  for (local_unit *last = own + own->length - 1; unseen > 0; last -= last->length) {
    if (last->holes == 0)
      continue;
    for (--unseen; unseen > 0 && last[-last->length].holes != 0; --unseen, --own->holes)
      last->length += last[-last->length].length;
    const long left = last->length - units - 1;
    if (left < 0)
      continue;
    if (left > 0)
      last[-units - 1] = {left, 1};
    else
      --own->holes;
    *last = {units + 1, 0};
    return last - units;
  }
  return place_on_top(own + own->length, units);
}

CUPORT_INLINE void give_back_units(local_unit *first, long units) {
  local_unit *own = own_units();
  first[units].holes = 1;
  for (++own->holes; own->holes > 0 && own[own->length - 1].holes != 0; --own->holes)
    own->length -= own[own->length - 1].length;
}

} // namespace cuport::detail
