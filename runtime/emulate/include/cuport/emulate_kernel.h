// What a kernel's code sees on the emulated device: qualifiers, indices, barriers and atomics.
#pragma once

#include <cuport/emulate_api.h>

namespace cuport::emulate {

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): these are CUDA's names.

extern __thread bool in_kernel;
extern __thread uint3 threadIdx;
extern __thread uint3 blockIdx;
extern __thread dim3 blockDim;
extern __thread dim3 gridDim;

/// Waits for the whole block, and returns whether any thread's `vote` was true.
bool block_barrier(bool vote);

/// Waits for the lanes in `mask`, and returns the pointer that each lane of the warp gave. They are
/// all 32, or an aligned 8. The table holds until a lane calls again with a pointer; null only
/// waits.
const void *const *warp_barrier(const void *mine, unsigned mask);

void fence();

} // namespace cuport::emulate

using cuport::emulate::blockDim;
using cuport::emulate::blockIdx;
using cuport::emulate::gridDim;
using cuport::emulate::threadIdx;

#define __global__
#define __host__
#define __device__
#define __constant__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline __attribute__((always_inline))
// The blocks of a launch run one after another, on the host thread that launched them.
#define __shared__ static thread_local

inline void __syncthreads() { cuport::emulate::block_barrier(false); }
inline int __syncthreads_or(int vote) { return cuport::emulate::block_barrier(vote != 0) ? 1 : 0; }
inline void __syncwarp(unsigned mask = ~0U) { cuport::emulate::warp_barrier(nullptr, mask); }
inline void __threadfence() { cuport::emulate::fence(); }
inline void __nanosleep(unsigned /*nanoseconds*/) {}
inline int __ffs(int bits) { return __builtin_ffs(bits); }

/// A fiber's stack takes atomics as any memory does.
inline bool __isLocal(const void * /*address*/) { return false; }
/// Any memory can stand for shared memory, whose code is the longer.
inline bool __isShared(const void * /*address*/) { return true; }

namespace cuport::emulate {

constexpr unsigned lanes = 32;

/// Returns what `look` makes of the value of each lane of the warp, given as `of(lane)`.
template <class Value, class Look>
auto across_warp(const Value &mine, Look look, unsigned mask = ~0U) {
  const void *const *values = warp_barrier(&mine, mask);
  const auto seen = look([&](unsigned lane) { return *static_cast<const Value *>(values[lane]); });
  __syncwarp(mask); // keeps each lane's value alive until the others have read it
  return seen;
}

inline unsigned own_lane() {
  return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % lanes;
}

/// Relaxed, as on a GPU, so that an atomic hides no race. Nothing runs between the load and the
/// store, since threads change only at barriers.
template <class Value, class Change> Value change_atomically(Value *address, Change change) {
  Value before;
  __atomic_load(address, &before, __ATOMIC_RELAXED);
  Value after = change(before);
  __atomic_store(address, &after, __ATOMIC_RELAXED);
  return before;
}

} // namespace cuport::emulate

inline unsigned __ballot_sync(unsigned /*all_lanes*/, int vote) {
  return cuport::emulate::across_warp(vote, [](auto of) {
    unsigned votes = 0;
    for (unsigned lane = 0; lane < cuport::emulate::lanes; ++lane)
      votes |= of(lane) != 0 ? 1U << lane : 0;
    return votes;
  });
}

template <class Value> Value __shfl_sync(unsigned mask, Value value, int lane) {
  return cuport::emulate::across_warp(
      value, [=](auto of) { return of(static_cast<unsigned>(lane)); }, mask);
}

inline int __syncthreads_count(int vote) {
  __shared__ int votes;
  votes = 0;
  __syncthreads();
  votes += vote != 0 ? 1 : 0;
  __syncthreads();
  const int counted = votes;
  __syncthreads();
  return counted;
}

template <class Value, class Amount> Value atomicAdd(Value *address, Amount amount) {
  return cuport::emulate::change_atomically(
      address, [=](Value before) { return before + static_cast<Value>(amount); });
}

template <class Word> Word atomicOr(Word *address, Word operand) {
  return cuport::emulate::change_atomically(address, [=](Word before) { return before | operand; });
}

template <class Word> Word atomicAnd(Word *address, Word operand) {
  return cuport::emulate::change_atomically(address, [=](Word before) { return before & operand; });
}

template <class Word> Word atomicXor(Word *address, Word operand) {
  return cuport::emulate::change_atomically(address, [=](Word before) { return before ^ operand; });
}

template <class Word> Word atomicMin(Word *address, Word operand) {
  return cuport::emulate::change_atomically(
      address, [=](Word before) { return operand < before ? operand : before; });
}

template <class Word> Word atomicMax(Word *address, Word operand) {
  return cuport::emulate::change_atomically(
      address, [=](Word before) { return before < operand ? operand : before; });
}

template <class Word> Word atomicCAS(Word *address, Word expected, Word wanted) {
  return cuport::emulate::change_atomically(
      address, [=](Word before) { return before == expected ? wanted : before; });
}

inline unsigned atomicInc(unsigned *address, unsigned limit) {
  return cuport::emulate::change_atomically(
      address, [=](unsigned before) { return before >= limit ? 0 : before + 1; });
}

// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
