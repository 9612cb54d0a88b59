// The operations by which partial results combine.
#pragma once

#include <cuport/threads.h>

#include <type_traits>

namespace cuport {

/// The sum that changes no number when added to it. For floating point that is -0, and +0 is not.
struct no_terms {
  template <class Value> CUPORT_INLINE operator Value() const {
    if constexpr (std::is_floating_point_v<Value>)
      return -Value();
    else
      return Value();
  }

  template <class Value> friend CUPORT_INLINE bool operator!=(Value sum, no_terms /*none*/) {
    if constexpr (std::is_floating_point_v<Value>)
      return sum != 0 || detail::same_bits<detail::unsigned_word<Value>>(sum) == 0;
    else
      return sum != Value();
  }
};

} // namespace cuport

namespace cuport::detail {

// An operation is made from the variable's initial value. Its `neutral()` changes no result.

template <class Value> struct adding {
  Value initial;
  __device__ Value neutral() const {
    // Only a sum that starts at -0 can end there, and +0 takes no register.
    if constexpr (std::is_floating_point_v<Value>)
      return initial == 0 ? initial : Value();
    else
      return Value();
  }
  __device__ Value operator()(Value a, Value b) const { return static_cast<Value>(a + b); }
};

template <class Value> struct multiplying {
  Value initial;
  __device__ Value neutral() const { return Value(1); }
  __device__ Value operator()(Value a, Value b) const {
    if constexpr (std::is_same_v<Value, bool>)
      return a && b;
    else
      return static_cast<Value>(a * b);
  }
};

template <class Value> struct toggling_bits {
  Value initial;
  __device__ Value neutral() const { return Value(); }
  __device__ Value operator()(Value a, Value b) const { return static_cast<Value>(a ^ b); }
};

/// For the operations to which it makes no difference how often the initial value takes part.
template <class Value> struct idempotent {
  Value initial;
  __device__ Value neutral() const { return initial; }
};

template <class Value> __device__ bool is_nan(Value value) {
  return value != value; // NOLINT(misc-redundant-expression)
}

template <class Value> struct keeping_least : idempotent<Value> {
  __device__ Value operator()(Value a, Value b) const { return b < a || is_nan(a) ? b : a; }
};

template <class Value> struct keeping_most : idempotent<Value> {
  __device__ Value operator()(Value a, Value b) const { return a < b || is_nan(a) ? b : a; }
};

template <class Value> struct clearing_bits : idempotent<Value> {
  __device__ Value operator()(Value a, Value b) const { return static_cast<Value>(a & b); }
};

template <class Value> struct setting_bits : idempotent<Value> {
  __device__ Value operator()(Value a, Value b) const { return static_cast<Value>(a | b); }
};

template <class Value> struct keeping_change : idempotent<Value> {
  __device__ Value operator()(Value a, Value b) const {
    if constexpr (std::is_floating_point_v<Value>) // so that a NaN equals itself, and -0 is not 0
      return same_bits<unsigned_word<Value>>(b) == same_bits<unsigned_word<Value>>(this->initial)
                 ? a
                 : b;
    else
      return b == this->initial ? a : b;
  }
};

} // namespace cuport::detail
