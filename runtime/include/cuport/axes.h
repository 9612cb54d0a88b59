// How each axis of the grid deals a loop's iterations to its threads. Iterations are numbered from
// 0 here; <cuport/ranges.h> turns the numbers into the values of the user's counter.
//
// An axis has a `start()`, the calling thread's first iteration, and a `stride()` to its next.
// `budget(left)` turns the count of iterations from the start to the loop's end into a counter that
// `spend` brings to 0 as the thread finishes. The axes count in different ways because the form of
// that counter decides what nvcc makes of the loop.
#pragma once

#include <cuport/utility.h>

#if defined(__CUDA_ARCH__) || defined(CUPORT_EMULATE)
#define CUPORT_BUILTIN(name) name
#else
#define CUPORT_BUILTIN(name) dim3() // never evaluated: the host asks no axis
#endif

namespace cuport::detail {

/// One iteration a thread: the loop becomes an `if`.
struct single_x {
  CUPORT_INLINE static unsigned long start() {
    return static_cast<unsigned long>(CUPORT_BUILTIN(blockIdx).x) * CUPORT_BUILTIN(blockDim).x +
           CUPORT_BUILTIN(threadIdx).x;
  }
  CUPORT_INLINE static unsigned stride() { return 1; }
  template <class Count> CUPORT_INLINE static Count budget(Count /*left*/) { return 1; }
  template <class Count> CUPORT_INLINE static Count spend(Count /*budget*/) { return 0; }
  template <class Count> CUPORT_INLINE static bool reaches_end(Count left) { return left == 1; }
};

/// Many iterations a thread. One division buys a known trip count, so that nvcc unrolls the loop
/// and keeps several loads in flight.
struct striding_x {
  CUPORT_INLINE static unsigned long start() { return single_x::start(); }
  CUPORT_INLINE static unsigned long stride() {
    return static_cast<unsigned long>(CUPORT_BUILTIN(gridDim).x) * CUPORT_BUILTIN(blockDim).x;
  }
  template <class Count> CUPORT_INLINE static Count budget(Count left) {
    return left <= stride() ? 1 : (left - 1) / static_cast<Count>(stride()) + 1;
  }
  template <class Count> CUPORT_INLINE static Count spend(Count budget) { return budget - 1; }
  template <class Count> CUPORT_INLINE static bool reaches_end(Count left) {
    return (left - 1) % stride() == 0;
  }
};

/// One iteration a thread, or a few. The saturating subtraction hides the trip count from nvcc,
/// which then neither divides nor unrolls.
template <class Axis> struct rarely_striding {
  template <class Count> CUPORT_INLINE static Count budget(Count left) { return left; }
  template <class Count> CUPORT_INLINE static Count spend(Count left) {
    return left > Axis::stride() ? left - Axis::stride() : 0;
  }
  template <class Count> CUPORT_INLINE static bool reaches_end(Count left) {
    return (left - 1) % Axis::stride() == 0;
  }
};

struct striding_y : rarely_striding<striding_y> {
  CUPORT_INLINE static unsigned start() {
    return CUPORT_BUILTIN(blockIdx).y * CUPORT_BUILTIN(blockDim).y + CUPORT_BUILTIN(threadIdx).y;
  }
  CUPORT_INLINE static unsigned stride() {
    return CUPORT_BUILTIN(gridDim).y * CUPORT_BUILTIN(blockDim).y;
  }
};

struct striding_z : rarely_striding<striding_z> {
  CUPORT_INLINE static unsigned start() {
    return CUPORT_BUILTIN(blockIdx).z * CUPORT_BUILTIN(blockDim).z + CUPORT_BUILTIN(threadIdx).z;
  }
  CUPORT_INLINE static unsigned stride() {
    return CUPORT_BUILTIN(gridDim).z * CUPORT_BUILTIN(blockDim).z;
  }
};

/// `Rows` adjacent iterations a thread, with the blocks beyond gridDim.y's limit folded into z
/// unless that is an axis.
template <int Rows, bool Folds> struct adjacent_y {
  CUPORT_INLINE static unsigned long start() {
    const unsigned long block =
        (Folds ? CUPORT_BUILTIN(blockIdx).z * CUPORT_BUILTIN(gridDim).y : 0) +
        CUPORT_BUILTIN(blockIdx).y;
    return (block * CUPORT_BUILTIN(blockDim).y + CUPORT_BUILTIN(threadIdx).y) * Rows;
  }
  CUPORT_INLINE static unsigned stride() { return 1; }
  template <class Count> CUPORT_INLINE static Count budget(Count left) {
    return left < Rows ? left : Rows;
  }
  template <class Count> CUPORT_INLINE static Count spend(Count budget) { return budget - 1; }
  template <class Count> CUPORT_INLINE static bool reaches_end(Count left) { return left <= Rows; }
};

/// All of a range, which is the thread's own.
struct whole_range {
  CUPORT_INLINE static unsigned start() { return 0; }
  CUPORT_INLINE static unsigned stride() { return 1; }
  template <class Count> CUPORT_INLINE static Count budget(Count left) { return left; }
  template <class Count> CUPORT_INLINE static Count spend(Count budget) { return budget - 1; }
};

} // namespace cuport::detail

#undef CUPORT_BUILTIN
