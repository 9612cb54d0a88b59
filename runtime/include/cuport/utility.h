// Small functions that mean the same on the host and on the device.
#pragma once

#include <cuda_runtime.h>

#define CUPORT_INLINE __host__ __device__ __forceinline__

/// `#pragma unroll`, of which the host's compiler would warn. With no count, it unrolls a loop of
/// fixed length whole.
#ifdef __CUDA_ARCH__
#define CUPORT_PRAGMA(text) _Pragma(#text)
#define CUPORT_UNROLL(times) CUPORT_PRAGMA(unroll times)
#else
#define CUPORT_UNROLL(times)
#endif

/// Declares `name` in a function as a copy of a `constexpr` table, which device code cannot read.
#define CUPORT_LOCAL_TABLE(name, table)                                                            \
  static constexpr auto cuport_copy_of_##name =                                                    \
      __builtin_bit_cast(::cuport::detail::held<decltype(table)>, table);                          \
  static constexpr auto &name = cuport_copy_of_##name.value

namespace cuport {
namespace detail {

static_assert(sizeof(long) == 8, "cuport's runtime needs a 64-bit long");

using size_type = decltype(sizeof(0));

template <class Value> struct held {
  Value value;
};

/// A constant under nvcc, which compiles each side separately. The emulation compiles a function
/// once and has to ask.
CUPORT_INLINE bool on_device() {
#if defined(CUPORT_EMULATE)
  return emulate::in_kernel;
#elif defined(__CUDA_ARCH__)
  return true;
#else
  return false;
#endif
}

/// A line of the user's program. As a default argument, `site::here()` is the caller's.
struct site {
  const char *file;
  int line;

  static constexpr site here(const char *file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

} // namespace detail

template <class Left, class Right> CUPORT_INLINE constexpr long least(Left a, Right b) {
  return static_cast<long>(b) < static_cast<long>(a) ? static_cast<long>(b) : static_cast<long>(a);
}

template <class Left, class Right> CUPORT_INLINE constexpr long most(Left a, Right b) {
  return static_cast<long>(a) < static_cast<long>(b) ? static_cast<long>(b) : static_cast<long>(a);
}

template <class Value> CUPORT_INLINE void swap(Value &a, Value &b) {
  const Value saved = a;
  a = b;
  b = saved;
}

template <class Value, class Other> CUPORT_INLINE Value exchange(Value &target, Other value) {
  const Value old = target;
  target = static_cast<Value>(value);
  return old;
}

/// Calls `body(value)`, in a version of its own for each of the `Likely` values. There the compiler
/// knows the value, and can unroll the loops that it bounds.
template <long... Likely, class Value, class Body>
CUPORT_INLINE void specialise(Value value, Body body) {
  if (!((value == static_cast<Value>(Likely) && (body(static_cast<Value>(Likely)), true)) || ...))
    body(value);
}

/// Waits for the other threads of the block. The host runs the whole loop alone, so it goes on.
CUPORT_INLINE void sync_block() {
#if defined(__CUDA_ARCH__) || defined(CUPORT_EMULATE)
  if (detail::on_device())
    __syncthreads();
#endif
}

} // namespace cuport
