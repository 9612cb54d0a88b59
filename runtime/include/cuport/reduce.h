// Reductions across a grid, in one pass. Each block leaves its partial result in device memory, and
// the block that finishes last combines them. The order is fixed, so runs repeat exactly.
//
// This header is apart from <cuport/cuport.h> because CUB is slow to compile.
#pragma once

#include <cuport/cuport.h>
#include <cuport/threads.h>

#include <cub/warp/warp_reduce.cuh>

#include <cuport/operations.h>
#include <type_traits>

namespace cuport {
namespace detail {

/// The result is in thread 0. cub::BlockReduce would need the block's shape at compile time; this
/// takes any block of whole warps. A barrier must come between two calls.
template <class Value, class Combine> __device__ Value reduce_block(Value value, Combine combine) {
  constexpr unsigned most_warps = 32;
  using warp_reduce = cub::WarpReduce<Value>;
  __shared__ typename warp_reduce::TempStorage storage[most_warps];
  __shared__ raw_array<Value, most_warps> of_warp;

  const unsigned thread = thread_in_block();
  value = warp_reduce(storage[thread / lanes_in_warp]).Reduce(value, combine);
  if (thread % lanes_in_warp == 0)
    of_warp[thread / lanes_in_warp] = value;
  __syncthreads();
  if (thread == 0)
    for (unsigned warp = 1; warp < threads_in_block() / lanes_in_warp; ++warp)
      value = combine(value, of_warp[warp]);
  return value;
}

__device__ inline bool finishes_last(const result_slot &slot) {
  return finishes_last(slot.blocks_done, blocks_in_grid());
}

template <template <class> class Operation, int Count, class Value>
__device__ __forceinline__ void reduce_grid(const result_slot &slot, const Value *initial,
                                            const Value *own) {
  static_assert(Count * sizeof(Value) <= largest_reduction, "this is too large for a reduction");
  __shared__ raw_array<Value, Count> initials;
  __shared__ raw_array<Value, Count> totals;
  auto *partials = static_cast<Value *>(slot.partials);
  const unsigned thread = thread_in_block();
  const unsigned blocks = blocks_in_grid();

  CUPORT_UNROLL(Count) // so that the caller's array can stay in registers
  for (unsigned index = 0; index < Count; ++index) {
    if (index != 0)
      __syncthreads();
    const Value partial = reduce_block(own[index], Operation<Value>{initial[index]});
    if (thread == 0) {
      partials[index * blocks + block_in_grid()] = partial;
      initials[index] = initial[index];
    }
  }
  if (!finishes_last(slot))
    return;

  CUPORT_UNROLL(1)
  for (unsigned index = 0; index < Count; ++index) {
    const Operation<Value> combine{initials[index]};
    Value total = combine.neutral();
    for (unsigned block = thread; block < blocks; block += threads_in_block())
      total = combine(total, partials[index * blocks + block]);
    total = reduce_block(total, combine);
    if (thread == 0)
      totals[index] = total;
    __syncthreads();
  }
  if (thread < Count) { // side by side, since each of these reads crosses the bus
    Value &value = static_cast<Value *>(slot.value)[thread];
    value = Operation<Value>{initials[thread]}(slot.is_first ? initials[thread] : value,
                                               totals[thread]);
  }
  __syncthreads(); // the kernel's next reduction reuses the shared memory
}

template <class Key> struct candidate {
  Key key;
  /// Negative for a thread or block that has none.
  long at;
  /// The thread or block that holds its companions. It settles a tie in both key and position.
  unsigned holder;
};

template <class Key> struct keeping_better {
  choice rule;

  __device__ candidate<Key> operator()(const candidate<Key> &a, const candidate<Key> &b) const {
    return is_better(b, a) ? b : a;
  }

  __device__ bool is_better(const candidate<Key> &a, const candidate<Key> &b) const {
    if (a.at < 0 || b.at < 0)
      return a.at >= 0;
    if (a.key < b.key || b.key < a.key)
      return (a.key < b.key) == (rule == least_first || rule == least_last);
    const bool earlier = a.at != b.at ? a.at < b.at : a.holder < b.holder;
    return earlier == (rule == greatest_first || rule == least_first);
  }
};

/// Whether `own` is the best of its block. Every thread then sees that one in `best`.
template <class Key>
__device__ bool wins_block(choice rule, const candidate<Key> &own, candidate<Key> &best) {
  const candidate<Key> reduced = reduce_block(own, keeping_better<Key>{rule});
  if (thread_in_block() == 0)
    best = reduced;
  __syncthreads();
  return own.at >= 0 && own.holder == best.holder;
}

/// Half of a block's room is for a companion. In the first one's slot, the rest holds a candidate.
constexpr unsigned companion_room = partial_room / 2;

__device__ inline void *companion_of(const result_slot &slot, unsigned block) {
  return static_cast<char *>(slot.partials) + block * partial_room;
}

template <class Key>
__device__ candidate<Key> &candidate_of(const result_slot &slot, unsigned block) {
  static_assert(sizeof(candidate<Key>) <= companion_room, "this is too large for a key");
  return *reinterpret_cast<candidate<Key> *>(static_cast<char *>(companion_of(slot, block)) +
                                             companion_room);
}

template <class Key, class... Values>
__device__ void choose_in_grid(const result_slot &slot, choice rule, Key key, long at,
                               const companion<Values> &...companions) {
  static_assert(((sizeof(Values) <= companion_room) && ...), "this is too large for a companion");
  __shared__ raw_array<candidate<Key>, 1> best;
  const unsigned thread = thread_in_block();

  if (wins_block(rule, {key, at, thread}, best[0]))
    (__builtin_memcpy(companion_of(companions.slot, block_in_grid()), &companions.value,
                      sizeof(Values)),
     ...);
  if (thread == 0)
    candidate_of<Key>(slot, block_in_grid()) = {best[0].key, best[0].at, block_in_grid()};
  __syncthreads(); // thread 0's fence then covers the winner's stores too
  if (!finishes_last(slot))
    return;

  // The winner of the launches before has stored its companions already.
  constexpr unsigned earlier_launch = ~0U;
  auto &so_far = *reinterpret_cast<candidate<Key> *>(reinterpret_cast<char *>(slot.blocks_done) +
                                                     companion_room);
  candidate<Key> own = thread == 0 && !slot.is_first ? so_far : candidate<Key>{key, -1, 0};
  for (unsigned block = thread; block < blocks_in_grid(); block += threads_in_block())
    own = keeping_better<Key>{rule}(own, candidate_of<Key>(slot, block));
  if (wins_block(rule, own, best[0]) && own.holder != earlier_launch)
    (__builtin_memcpy(companions.slot.value, companion_of(companions.slot, own.holder),
                      sizeof(Values)),
     ...);
  if (thread == 0)
    so_far = {best[0].key, best[0].at, earlier_launch};
  __syncthreads(); // the kernel's next choice reuses the shared memory
}

} // namespace detail

#define CUPORT_REDUCTION(verb, operation)                                                          \
  template <class Value> __device__ void result<Value>::verb(Value partial) const {                \
    detail::reduce_grid<detail::operation, 1>(slot, &initial, &partial);                           \
  }                                                                                                \
  template <class Value, int Count>                                                                \
  __device__ __forceinline__ void results<Value, Count>::verb(const Value(&partials)[Count])       \
      const {                                                                                      \
    detail::reduce_grid<detail::operation, Count>(slot, initial, partials);                        \
  }
CUPORT_REDUCTION(add, adding)
CUPORT_REDUCTION(multiply, multiplying)
CUPORT_REDUCTION(minimum, keeping_least)
CUPORT_REDUCTION(maximum, keeping_most)
CUPORT_REDUCTION(bit_and, clearing_bits)
CUPORT_REDUCTION(bit_or, setting_bits)
CUPORT_REDUCTION(bit_xor, toggling_bits)
CUPORT_REDUCTION(changed, keeping_change)
#undef CUPORT_REDUCTION

/// The kernel's parameter for `reduce(array, first, first + Count)`.
template <int Count, class Array, class First = int>
auto results_of(const launch &active, Array &&array, First first = 0) {
  auto *elements = detail::data_of(array) + first;
  results<std::remove_pointer_t<decltype(elements)>, Count> made{{}, active.slot(elements)};
  __builtin_memcpy(made.initial, made.slot.value, sizeof made.initial);
  return made;
}

/// Stores the companions of the thread with the best key, among those whose `at` is not negative.
template <class Key, class First, class... Others>
__device__ void choose(choice rule, Key key, long at, const detail::companion<First> &first,
                       const detail::companion<Others> &...others) {
  detail::choose_in_grid(first.slot, rule, key, at, first, others...);
}

/// Stores the companions of the thread with the greatest `at`, unless that is negative.
template <class... Values>
__device__ void choose_last(long at, const detail::companion<Values> &...companions) {
  cuport::choose(greatest_last, 0, at, companions...);
}

template <class Value>
template <class... Others>
__device__ void result<Value>::choose(choice rule, Value key, long at,
                                      const detail::companion<Others> &...others) const {
  cuport::choose(rule, key, at, with(key), others...);
}

} // namespace cuport
