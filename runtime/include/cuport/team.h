// Two levels of parallelism. A team of threads runs each outer iteration and shares its inner
// loops:
//
//   for (int r : team.outer(0, rows)) {
//     double sum = 0;
//     for (int k : team.share(start[r], start[r + 1], cuport::fold::add(sum)))
//       sum += value[k];
//     if (team.paused()) continue;
//     if (team.leads()) y[r] = sum;
//   }
//
// An iteration pauses at a loop that is too long for its team. Helpers from a later launch, or from
// a child launch, run that loop, and a continuation runs the rest of the iteration.
#pragma once

#include <cuport/cuport.h>
#include <cuport/team_ranges.h>

#include <type_traits>

namespace cuport {

/// These name the variables that a shared loop accumulates into, and how.
namespace fold {

#define CUPORT_FOLD(verb, operation)                                                               \
  template <class Value>                                                                           \
  CUPORT_INLINE detail::folded<detail::operation, Value> verb(Value &variable) {                   \
    return {variable, {variable}};                                                                 \
  }
CUPORT_FOLD(add, adding)
CUPORT_FOLD(multiply, multiplying)
CUPORT_FOLD(minimum, keeping_least)
CUPORT_FOLD(maximum, keeping_most)
CUPORT_FOLD(bit_and, clearing_bits)
CUPORT_FOLD(bit_or, setting_bits)
CUPORT_FOLD(bit_xor, toggling_bits)
CUPORT_FOLD(changed, keeping_change)
#undef CUPORT_FOLD

/// For `if (x < key) { key = x; companion = ...; }`, in which the first of equal values wins.
template <class Key, class... Companions>
CUPORT_INLINE detail::folded_choice<Key, Companions...> first_minimum(Key &key,
                                                                      Companions &...companions) {
  return {false, key, companions...};
}
template <class Key, class... Companions>
CUPORT_INLINE detail::folded_choice<Key, Companions...> first_maximum(Key &key,
                                                                      Companions &...companions) {
  return {true, key, companions...};
}

/// For `if (a[k] < a[best]) best = k;`, where `key_of` returns `a[best]`.
template <class KeyOf, class... Companions>
CUPORT_INLINE detail::folded_position<KeyOf, Companions...>
first_minimum_by(KeyOf key_of, Companions &...companions) {
  return {false, key_of, companions...};
}
template <class KeyOf, class... Companions>
CUPORT_INLINE detail::folded_position<KeyOf, Companions...>
first_maximum_by(KeyOf key_of, Companions &...companions) {
  return {true, key_of, companions...};
}

} // namespace fold

/// The step of a shared loop that counts up by one, and does nothing where its counter is
/// `skipped`. With no test to pass, nvcc loads what all the iterations use only once.
template <class Counter> CUPORT_INLINE detail::skipping_step<Counter> except(Counter skipped) {
  return {{}, skipped};
}

/// For `outer`, in a kernel whose shape is `uniform`.
constexpr bool uniform = true;

class child_launch;

/// By default one thread alone, which is also what a team is on the host.
class team {
public:
  CUPORT_INLINE team() {} // NOLINT(modernize-use-equals-default): nvcc wants a body to annotate
  CUPORT_INLINE explicit team(const detail::team_plan &plan) { state_.plan = plan; }

  /// The outer iterations of this team. Only a kernel that says `uniform` holds the code to weave
  /// teams, which costs registers. In any other, each is a warp instead.
  template <bool MayWeave = false, class First, class End, class Step = detail::unit_step>
  CUPORT_INLINE auto outer(First first, End end, Step step = {}) const {
    if constexpr (!MayWeave) {
      CUPORT_ON_DEVICE(state_.plan.is_woven = false)
    }
    using index = detail::index_for<First, End, Step>;
    const auto from = static_cast<index>(first);
    return detail::outer_range<index, Step>(
        state_, from, detail::count_trips(from, static_cast<index>(end), static_cast<index>(step)),
        step);
  }

  /// A parallel loop directly inside `outer(...).with_inner(...)`, or inside another such loop.
  template <class First, class End, class Step = detail::unit_step>
  CUPORT_INLINE auto inner(First first, End end, Step step = {}) const {
    using index = detail::index_for<First, End, Step>;
    return detail::inner_range(state_, static_cast<index>(first), static_cast<index>(end), step);
  }

  /// This thread's iterations of a loop, given as `first, end`, as `first, end, step` or as a
  /// container, and then its folds. After the loop every thread has the totals.
  template <class First, class End, class... Rest, class = detail::if_bound<First>>
  CUPORT_INLINE auto share(First first, End end, Rest... rest) const {
    return range_of(false, first, end, rest...);
  }
  template <class Container, class... Folds, class = decltype(std::declval<Container &>().data())>
  CUPORT_INLINE auto share(Container &&elements, Folds... folds) const {
    return range_of(false, elements, folds...);
  }

  /// The same for a loop that holds shared loops. Inside it, the team is a part of itself.
  template <class First, class End, class... Rest, class = detail::if_bound<First>>
  CUPORT_INLINE auto split(First first, End end, Rest... rest) const {
    return range_of(true, first, end, rest...);
  }
  template <class Container, class... Folds, class = decltype(std::declval<Container &>().data())>
  CUPORT_INLINE auto split(Container &&elements, Folds... folds) const {
    return range_of(true, elements, folds...);
  }

  /// Whether the iteration has stopped at the loop before, and is to be left at once.
  CUPORT_INLINE bool paused() const { return state_.stage == detail::team_stage::paused; }
  /// Waits for the team. True in one thread, and only once however often the iteration is replayed.
  CUPORT_INLINE bool leads() const {
    sync();
    return state_.rank == 0 && state_.stage == detail::team_stage::running;
  }
  /// Waits for the team, so that it sees what its leader wrote.
  CUPORT_INLINE void sync() const { CUPORT_ON_DEVICE(state_.sync()) }

  /// What a shared loop adds to in place of `element`. With no team that is the element itself,
  /// which other names may then reach.
  template <class Value> CUPORT_INLINE Value &part(Value &own, Value &element) const {
    return state_.has_outer ? own : element;
  }

  __device__ bool has_last() const { return state_.iteration + 1 == state_.iterations; }
  __device__ bool is_helper() const { return state_.plan.pass == detail::team_pass::helpers; }
  /// The elements that this outer iteration has to itself.
  template <class Element>
  __device__ span<Element> scratch(const scratch_space<Element> &space) const {
    return space.copy(state_.plan.is_paused != nullptr ? state_.iteration : state_.team_in_grid());
  }

  /// Every thread calls one of these after the outer loop, if iterations may pause. The first
  /// leaves the long loops to the next launch, and the second to a child.
  __device__ __forceinline__ void hand_over() const {
    unsigned first = 0, end = 0;
    state_.list_shares(first, end);
  }
  __device__ child_launch child() const;

private:
  friend class tree;

  template <class First, class End, class Step, class... Folds>
  CUPORT_INLINE auto counted(bool splits, First first, End end, Step step, Folds... folds) const {
    using index = detail::index_for<First, End, Step>;
    const auto from = static_cast<index>(first);
    // Nothing lies above an unsigned bound such as `npos`.
    const bool is_past = static_cast<index>(step) > 0
                             ? std::is_unsigned_v<First> && from < 0
                             : std::is_unsigned_v<End> && static_cast<index>(end) < 0;
    return detail::shared_range<index, Step, Folds...>(
        state_, splits, from,
        is_past ? 0 : detail::count_trips(from, static_cast<index>(end), static_cast<index>(step)),
        step, folds...);
  }

  template <class First, class End, class... Rest, class = detail::if_bound<First>>
  CUPORT_INLINE auto range_of(bool splits, First first, End end, Rest... rest) const {
    if constexpr (((std::is_class_v<Rest> && !detail::skips<Rest>) && ...))
      return counted(splits, first, end, detail::unit_step(), rest...);
    else
      return counted(splits, first, end, rest...);
  }

  template <class Container, class... Folds>
  CUPORT_INLINE auto range_of(bool splits, Container &elements, Folds... folds) const
      -> detail::shared_range<decltype(elements.data()), detail::unit_step, Folds...> {
    return {state_, splits, elements.data(), elements.size(), {}, folds...};
  }

  mutable detail::team_state state_;
};

/// True in the one thread of a block that is to launch a child for the block's long loops. If that
/// launch fails, the continuation runs them.
class child_launch {
public:
  unsigned grid = 0;
  unsigned block = detail::helper_block;

  __device__ child_launch(const detail::team_plan &parent, unsigned first, unsigned end)
      : plan_(parent) {
    plan_.pass = detail::team_pass::helpers;
    plan_.width = detail::lanes_in_warp;
    plan_.teams_in_block = block / plan_.width;
    plan_.first_share = first;
    plan_.end_share = end;
    if (threadIdx.x == 0)
      grid = (end - first + plan_.teams_in_block - 1) / plan_.teams_in_block;
  }
  child_launch(const child_launch &) = delete;
  child_launch &operator=(const child_launch &) = delete;
  __device__ __forceinline__ ~child_launch() {
    if (grid != 0 && cudaGetLastError() == cudaSuccess)
      atomicAdd(plan_.child_launches, 1ULL);
  }

  __device__ explicit operator bool() const { return grid != 0; }
  /// The child's parameter.
  __device__ cuport::team team() const { return cuport::team(plan_); }

private:
  detail::team_plan plan_;
};

__device__ __forceinline__ child_launch team::child() const {
  unsigned first = 0, end = 0;
  state_.list_shares(first, end);
  __syncthreads(); // the child sees only what its launcher has seen
  return {state_.plan, first, end};
}

/// The kernel's parameter, for a shape with `teams`.
inline team team_of(const launch &active) { return team(active.teams()); }

} // namespace cuport

#undef CUPORT_ON_DEVICE
