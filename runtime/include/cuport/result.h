// The kernel parameters through which scalars and small arrays return to the host.
#pragma once

#include <cuport/utility.h>

namespace cuport {

/// Which candidate wins a choice: by its key, and among equal keys by its position.
enum choice : unsigned char { greatest_first, greatest_last, least_first, least_last };

namespace detail {

/// The memory behind one result.
struct result_slot {
  /// Pinned host memory that the device can write. It starts as a copy of the user's variable.
  void *value;
  /// For a reduction: a partial result for each block, and how many blocks have left theirs. A
  /// block has room for the variable, and for no less than `partial_room` bytes. The count has as
  /// many, whose second half lasts from one launch to the next.
  void *partials;
  unsigned *blocks_done;
  /// Whether the kernel need not read `value`: no earlier launch has added to it. It may then be
  /// device memory, with nothing in it.
  bool is_first = false;
};

constexpr unsigned partial_room = 64;

/// What a result becomes if the calling thread wins a choice.
template <class Value> struct companion {
  result_slot slot;
  Value value;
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
  __device__ void bit_and(Value partial) const;
  __device__ void bit_or(Value partial) const;
  __device__ void bit_xor(Value partial) const;
  __device__ void changed(Value partial) const;

  /// `at` is the position of the thread's latest update of `key`, or -1 if it made none.
  template <class... Others>
  __device__ void choose(choice rule, Value key, long at,
                         const detail::companion<Others> &...others) const;

  CUPORT_INLINE detail::companion<Value> with(const Value &value) const { return {slot, value}; }
};

/// The parameter for `reduce(array, first, first + Count)`. Each element is reduced on its own.
template <class Value, int Count> struct results {
  static_assert(Count >= 1 && Count <= 32, "a reduction has from 1 to 32 elements");

  Value initial[Count];
  detail::result_slot slot;

  __device__ void add(const Value (&partials)[Count]) const;
  __device__ void multiply(const Value (&partials)[Count]) const;
  __device__ void minimum(const Value (&partials)[Count]) const;
  __device__ void maximum(const Value (&partials)[Count]) const;
  __device__ void bit_and(const Value (&partials)[Count]) const;
  __device__ void bit_or(const Value (&partials)[Count]) const;
  __device__ void bit_xor(const Value (&partials)[Count]) const;
  __device__ void changed(const Value (&partials)[Count]) const;

  /// The partial results in a std::array, for any of those.
  template <class Array> __device__ static auto &in(const Array &partials) {
    static_assert(sizeof partials == sizeof initial, "the array holds other results");
    return reinterpret_cast<const Value(&)[Count]>(partials);
  }
};

} // namespace cuport
