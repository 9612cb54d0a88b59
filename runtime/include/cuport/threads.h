// What reductions, atomics and scans share: a thread's place, and access to memory that others use.
#pragma once

#include <cuport/utility.h>

#include <type_traits>

namespace cuport::detail {

constexpr unsigned lanes_in_warp = 32;
constexpr unsigned all_lanes = ~0U;

__device__ inline unsigned thread_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ inline unsigned threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }

__device__ inline unsigned block_in_grid() {
  return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

__device__ inline unsigned blocks_in_grid() { return gridDim.x * gridDim.y * gridDim.z; }

/// Whether all the other `blocks` that share `done` have been here. If so, what their threads 0 had
/// seen can now be read.
__device__ inline bool finishes_last(unsigned *done, unsigned blocks) {
  bool is_last = false;
  if (thread_in_block() == 0) {
    const unsigned others = blocks - 1;
    __threadfence();
    is_last = atomicInc(done, others) == others; // wraps to 0 for the next use
    if (is_last)
      __threadfence();
  }
  return __syncthreads_or(is_last) != 0;
}

template <class Value>
using unsigned_word = std::conditional_t<sizeof(Value) == 4, unsigned, unsigned long long>;

template <class To, class From> CUPORT_INLINE To same_bits(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

/// Reads a word that another thread may be writing. It orders no other access.
template <class Word> __device__ __forceinline__ Word load_relaxed(const Word *word) {
#ifdef CUPORT_EMULATE
  return __atomic_load_n(word, __ATOMIC_RELAXED);
#else
  return *static_cast<const volatile Word *>(word);
#endif
}

template <class Word> __device__ __forceinline__ void store_relaxed(Word *word, Word value) {
#ifdef CUPORT_EMULATE
  __atomic_store(word, &value, __ATOMIC_RELAXED);
#else
  *static_cast<volatile Word *>(word) = value;
#endif
}

/// An array whose elements are not constructed, as those in shared memory cannot be.
template <class Value, unsigned Count> struct raw_array {
  __device__ Value &operator[](unsigned index) { return reinterpret_cast<Value *>(bytes)[index]; }

  alignas(Value) unsigned char bytes[Count * sizeof(Value)];
};

} // namespace cuport::detail
