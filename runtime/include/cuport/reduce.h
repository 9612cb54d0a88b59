// Reductions across a grid, in one pass. Each block leaves its partial result in device memory, and
// the block that finishes last combines them. The order is fixed, so runs repeat exactly.
//
// This header is apart from <cuport/cuport.h> because CUB is slow to compile.
#pragma once

#include <cuport/cuport.h>

#include <cub/warp/warp_reduce.cuh>

namespace cuport {
namespace detail {

__device__ inline unsigned thread_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ inline unsigned threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }

/// The result is in thread 0. cub::BlockReduce would need the block's shape at compile time; this
/// takes any block of whole warps. A barrier must come between two calls.
template <class Value, class Combine> __device__ Value reduce_block(Value value, Combine combine) {
  constexpr unsigned lanes = 32;
  constexpr unsigned most_warps = 32;
  using warp_reduce = cub::WarpReduce<Value>;
  __shared__ typename warp_reduce::TempStorage storage[most_warps];
  __shared__ Value of_warp[most_warps];

  const unsigned thread = thread_in_block();
  value = warp_reduce(storage[thread / lanes]).Reduce(value, combine);
  if (thread % lanes == 0)
    of_warp[thread / lanes] = value;
  __syncthreads();
  if (thread == 0)
    for (unsigned warp = 1; warp < threads_in_block() / lanes; ++warp)
      value = combine(value, of_warp[warp]);
  return value;
}

template <class Value, class Combine>
__device__ void reduce_grid(const result_slot &slot, Value partial, Value neutral,
                            Combine combine) {
  // Volatile, so that the last block reads past its own multiprocessor's cache.
  auto *partials = static_cast<volatile Value *>(slot.partials);
  const unsigned thread = thread_in_block();
  const unsigned blocks = gridDim.x * gridDim.y * gridDim.z;

  partial = reduce_block(partial, combine);
  bool is_last = false;
  if (thread == 0) {
    partials[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x] = partial;
    __threadfence();
    is_last = atomicInc(slot.blocks_done, blocks - 1) == blocks - 1; // wraps to 0 for the next use
    if (is_last)
      __threadfence();
  }
  if (!__syncthreads_or(is_last))
    return;

  Value total = neutral;
  for (unsigned block = thread; block < blocks; block += threads_in_block())
    total = combine(total, partials[block]);
  total = reduce_block(total, combine);
  if (thread == 0) {
    auto *value = static_cast<Value *>(slot.value);
    *value = combine(*value, total);
  }
  __syncthreads(); // the kernel's next reduction reuses the shared memory
}

template <class Value> struct sum_of {
  __device__ Value operator()(Value a, Value b) const { return static_cast<Value>(a + b); }
};

template <class Value> struct product_of {
  __device__ Value operator()(Value a, Value b) const { return static_cast<Value>(a * b); }
};

template <class Value> __device__ bool is_nan(Value value) {
  return value != value; // NOLINT(misc-redundant-expression)
}

template <class Value> struct least_of {
  __device__ Value operator()(Value a, Value b) const { return b < a || is_nan(a) ? b : a; }
};

template <class Value> struct most_of {
  __device__ Value operator()(Value a, Value b) const { return a < b || is_nan(a) ? b : a; }
};

} // namespace detail

template <class Value> __device__ void result<Value>::add(Value partial) const {
  detail::reduce_grid(slot, partial, Value(0), detail::sum_of<Value>());
}

template <class Value> __device__ void result<Value>::multiply(Value partial) const {
  detail::reduce_grid(slot, partial, Value(1), detail::product_of<Value>());
}

template <class Value> __device__ void result<Value>::minimum(Value partial) const {
  detail::reduce_grid(slot, partial, initial, detail::least_of<Value>());
}

template <class Value> __device__ void result<Value>::maximum(Value partial) const {
  detail::reduce_grid(slot, partial, initial, detail::most_of<Value>());
}

} // namespace cuport
