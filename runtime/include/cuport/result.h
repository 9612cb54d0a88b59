// The kernel parameter through which a scalar returns to the host.
#pragma once

#include <cuport/utility.h>

namespace cuport {
namespace detail {

/// The memory behind one result.
struct result_slot {
  /// Pinned host memory that the device can write. It starts as a copy of the user's variable.
  void *value;
  /// For a reduction: a partial result for each block, and how many blocks have left theirs.
  void *partials;
  unsigned *blocks_done;
};

} // namespace detail

template <class Value> struct result {
  /// The variable's value before the launch.
  Value initial;
  detail::result_slot slot;

  /// For `last`: at most one thread calls it.
  CUPORT_INLINE void set(const Value &value) const { *static_cast<Value *>(slot.value) = value; }

  // For `reduce`, defined in <cuport/reduce.h>: every thread of the grid calls one of them, once.
  __device__ void add(Value partial) const;
  __device__ void multiply(Value partial) const;
  __device__ void minimum(Value partial) const;
  __device__ void maximum(Value partial) const;
};

} // namespace cuport
