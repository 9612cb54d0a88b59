// How the threads of a team wait for each other and combine their values. A team is one thread, a
// quarter of a warp, a warp or a block, along x.
#pragma once

#include <cuport/team_plan.h>
#include <cuport/threads.h>

namespace cuport::detail {

/// Divides by a power of two, as the size of every team and group is.
template <class Count> CUPORT_INLINE Count over(Count count, unsigned size) {
#ifdef __CUDA_ARCH__
  return count >> (__ffs(static_cast<int>(size)) - 1);
#else
  return count / size;
#endif
}

/// The first lane of the calling thread's narrow team, and the mask of them all.
__device__ __forceinline__ unsigned first_narrow_lane() {
  return threadIdx.x % lanes_in_warp / narrow_team * narrow_team;
}
__device__ __forceinline__ unsigned narrow_lanes() {
  return ((1U << narrow_team) - 1) << first_narrow_lane();
}

__device__ __forceinline__ void sync_threads(unsigned width) {
  if (width > lanes_in_warp)
    __syncthreads();
  else if (width == lanes_in_warp)
    __syncwarp();
  else if (width > 1)
    __syncwarp(narrow_lanes());
}

/// The words that a value takes: one for a number.
template <class Value> constexpr unsigned words_of = (sizeof(Value) - 1) / sizeof(team_word) + 1;

template <class Value> __device__ __forceinline__ void store_words(team_word *words, Value value) {
  team_word bits[words_of<Value>] = {};
  __builtin_memcpy(bits, &value, sizeof value);
  for (unsigned each = 0; each < words_of<Value>; ++each)
    words[each] = bits[each];
}

template <class Value> __device__ __forceinline__ Value load_words(const team_word *words) {
  team_word bits[words_of<Value>];
  for (unsigned each = 0; each < words_of<Value>; ++each)
    bits[each] = words[each];
  Value value;
  __builtin_memcpy(&value, bits, sizeof value);
  return value;
}

template <class Value>
__device__ __forceinline__ Value from_lane(Value value, unsigned lane, unsigned lanes = all_lanes) {
  if constexpr (std::is_class_v<Value>) {
    team_word bits[words_of<Value>];
    store_words(bits, value);
    for (team_word &word : bits)
      word = from_lane(word, lane, lanes);
    return load_words<Value>(bits);
  } else {
    return static_cast<Value>(__shfl_sync(lanes, +value, static_cast<int>(lane)));
  }
}

/// Gives the same total to the `Count` lanes of the mask, which start at `first`.
template <unsigned Count, class Value, class Combine>
__device__ __forceinline__ Value combine_lanes(Value value, Combine combine, unsigned first,
                                               unsigned lanes) {
  CUPORT_UNROLL(5)
  for (unsigned apart = Count / 2; apart != 0; apart /= 2)
    value = combine(value, from_lane(value, (threadIdx.x % lanes_in_warp) ^ apart, lanes));
  return from_lane(value, first, lanes);
}

/// Gives every thread of the team the same total, of one value from each group of `group` threads.
template <class Value, class Combine>
__device__ __forceinline__ Value combine_team(Value value, Combine combine, unsigned width,
                                              unsigned group) {
  if (width == narrow_team)
    return combine_lanes<narrow_team>(value, combine, first_narrow_lane(), narrow_lanes());
  if (width > 1 && group == 1)
    value = combine_lanes<lanes_in_warp>(value, combine, 0, all_lanes);
  if (width <= lanes_in_warp)
    return value;
  __shared__ team_word of_warp[lanes_in_warp][words_of<Value>];
  __syncthreads();
  if (threadIdx.x % lanes_in_warp == 0)
    store_words(of_warp[threadIdx.x / lanes_in_warp], value);
  __syncthreads();
  value = load_words<Value>(of_warp[0]);
  for (unsigned warp = 1; warp < width / lanes_in_warp; ++warp)
    value = combine(value, load_words<Value>(of_warp[warp]));
  return value;
}

/// The total of one of the block's woven teams. Every thread of the block calls this.
template <class Value, class Combine>
__device__ __forceinline__ Value combine_woven(Value value, Combine combine, unsigned wanted) {
  constexpr unsigned warps = woven_teams;
  __shared__ team_word of_warp[warps][woven_teams][words_of<Value>];
  const unsigned lane = threadIdx.x % lanes_in_warp;
  for (unsigned apart = lanes_in_warp / 2; apart >= woven_teams; apart /= 2)
    value = combine(value, from_lane(value, lane ^ apart));
  __syncthreads();
  if (lane < woven_teams)
    store_words(of_warp[threadIdx.x / lanes_in_warp][lane], value);
  __syncthreads();
  value = load_words<Value>(of_warp[0][wanted]);
  for (unsigned warp = 1; warp < warps; ++warp)
    value = combine(value, load_words<Value>(of_warp[warp][wanted]));
  return value;
}

/// Gives every thread of the team the value of its first.
template <class Value> __device__ __forceinline__ Value from_leader(Value value, unsigned width) {
  return combine_team(value, [](Value first, Value /*other*/) { return first; }, width, 1);
}

} // namespace cuport::detail
