// The ranges that a team's loops run over. On the host each is the whole loop, in order.
#pragma once

#include <cuport/ranges.h>
#include <cuport/team_folds.h>
#include <cuport/team_state.h>

#include <type_traits>

#if defined(__CUDA_ARCH__) || defined(CUPORT_EMULATE)
#define CUPORT_ON_DEVICE(...)                                                                      \
  if (::cuport::detail::on_device()) {                                                             \
    __VA_ARGS__;                                                                                   \
  }
#else
#define CUPORT_ON_DEVICE(...)
#endif

namespace cuport::detail {

/// A step of one that passes over the iteration `skipped`.
template <class Counter> struct skipping_step : unit_step {
  Counter skipped;
};

template <class Step> constexpr bool skips = false;
template <class Counter> inline constexpr bool skips<skipping_step<Counter>> = true;

/// A turn is one iteration of the loop, and of each of the `Inner` loops inside it.
template <class Index, class Step, int Inner = 0> class outer_range {
  static_assert(Inner <= most_inner_loops, "teams take at most five loops");
  // A wider count takes more registers.
  using count = std::conditional_t<Inner == 0, std::make_unsigned_t<Index>, unsigned long>;

public:
  struct iterator {
    const outer_range &loop;
    unsigned long turn;
    unsigned long end;

    CUPORT_INLINE Index operator*() const {
      return advanced(loop.first_, on_device() ? loop.take_apart() : turn,
                      static_cast<Index>(loop.step_));
    }
    CUPORT_INLINE bool operator!=(sentinel /*end*/) {
      CUPORT_ON_DEVICE(while (turn < end && !loop.team_.begin_turn(turn))++ * this)
      return turn < end;
    }
    CUPORT_INLINE void operator++() {
      CUPORT_ON_DEVICE(turn += loop.team_.teams_in_grid() - 1)
      ++turn;
    }
  };

  template <class... Counts>
  CUPORT_INLINE outer_range(team_state &team, Index first, count turns, Step step, Counts... counts)
      : team_(team), first_(first), step_(step), turns_(turns),
        counts_{static_cast<unsigned long>(counts)...} {
    if (on_device())
      ((turns_ *= static_cast<count>(counts)), ...);
  }

  /// Gives a team to each iteration of the `inner` loops, which make at most this many.
  template <class... Counts> CUPORT_INLINE auto with_inner(Counts... counts) const {
    return outer_range<Index, Step, sizeof...(Counts)>(team_, first_, turns_, step_,
                                                       trips(0, counts)...);
  }

  CUPORT_INLINE iterator begin() const {
    iterator start{*this, 0, turns_};
    CUPORT_ON_DEVICE(team_.open(turns_, start.turn, start.end))
    return start;
  }
  CUPORT_INLINE sentinel end() const { return {}; }

private:
  /// Finds the trip of each inner loop, and returns that of this one.
  CUPORT_INLINE unsigned long take_apart() const {
    unsigned long rest = team_.iteration;
    CUPORT_UNROLL(most_inner_loops)
    for (int level = Inner - 1; level >= 0; --level) {
      team_.inner_trips[level] = rest % counts_[level];
      rest /= counts_[level];
    }
    return rest;
  }

  team_state &team_;
  Index first_;
  Step step_;
  count turns_;
  unsigned long counts_[most_inner_loops];
};

template <class Iterator> struct from_iterator {
  Iterator first;

  CUPORT_INLINE Iterator begin() const { return first; }
  CUPORT_INLINE sentinel end() const { return {}; }
};

/// The team's one iteration of an inner loop, if the loop is that long.
template <class Index, class Step>
CUPORT_INLINE auto inner_range([[maybe_unused]] team_state &team, Index first, Index end,
                               Step step) {
  const auto by = static_cast<Index>(step);
  std::make_unsigned_t<Index> left = count_trips(first, end, by);
  if (on_device()) {
    const unsigned long trip = team.inner_trips[0];
    CUPORT_UNROLL(most_inner_loops)
    for (int level = 1; level < most_inner_loops; ++level)
      team.inner_trips[level - 1] = team.inner_trips[level];
    first = advanced(first, trip, by);
    left = trip < left;
  }
  using iterator = typename axis_range<single_x, Index, Step>::iterator;
  return from_iterator<iterator>{{first, end, by, left}};
}

/// A thread's part of a shared loop. It lasts as long as the loop, and joins the team as it ends.
/// A `Position` is an integer counter, or a pointer to the loop's element.
template <class Position, class Step, class... Folds> class shared_range {
  static constexpr bool of_elements = std::is_pointer_v<Position>;
  using index = std::conditional_t<of_elements, long, Position>;
  using count = std::make_unsigned_t<index>;

  CUPORT_INLINE static Position moved(Position from, unsigned long steps, Step step) {
    if constexpr (of_elements)
      return from + steps;
    else
      return advanced(from, steps, static_cast<index>(step));
  }

public:
  struct iterator {
    Position value;
    Step step;
    unsigned groups;
    count left;
    const shared_range &loop;

    CUPORT_INLINE decltype(auto) operator*() const {
      if constexpr (of_elements)
        return *value;
      else
        return loop.counter_at(value);
    }
    CUPORT_INLINE bool operator!=(sentinel /*end*/) const { return left != 0; }
    CUPORT_INLINE void operator++() {
      --left;
      CUPORT_ON_DEVICE(loop.end_iteration())
      if (on_device())
        value = moved(value, groups, step);
      else if (std::is_base_of_v<unit_step, Step> || left != 0)
        value += step; // signed and never past the end, so the host compiler can vectorise
    }
  };

  CUPORT_INLINE shared_range(team_state &team, [[maybe_unused]] bool splits, Position first,
                             count trips, Step step, Folds... folds)
      : team_(team), first_(first), step_(step), folds_{folds...} {
    part_.end = trips;
    if constexpr (skips<Step>) {
      const auto skipped = static_cast<index>(step.skipped);
      has_gap_ = on_device() && skipped >= first && count(skipped) - count(first) < trips;
      part_.end -= has_gap_;
    }
    CUPORT_ON_DEVICE(enter(splits))
  }
  shared_range(const shared_range &) = delete;
  shared_range &operator=(const shared_range &) = delete;
  CUPORT_INLINE ~shared_range(){CUPORT_ON_DEVICE(leave())}

  CUPORT_INLINE iterator begin() const {
    const auto own = static_cast<count>(part_.first), end = static_cast<count>(part_.end);
    if (!on_device())
      return {first_, step_, 1, end, *this};
    return {moved(first_, own, step_), step_, part_.groups,
            part_.first < part_.end ? over(end - own - 1, part_.groups) + 1 : 0, *this};
  }
  CUPORT_INLINE sentinel end() const { return {}; }

private:
  CUPORT_INLINE Position counter_at(Position value) const {
    if constexpr (skips<Step>) {
      value += has_gap_ && value >= static_cast<index>(step_.skipped);
#ifdef __CUDA_ARCH__
      __builtin_assume(static_cast<decltype(step_.skipped)>(value) != step_.skipped);
#endif
    }
    return value;
  }

  __device__ __forceinline__ void end_iteration() const {
    folds_.each([](auto &fold, unsigned /*position*/) { fold.end_iteration(); });
  }

  __device__ __forceinline__ void enter(bool splits) {
    part_ = team_.enter_loop(part_.end, splits);
    if (!part_.keeps_start())
      folds_.each(
          [](auto &fold, unsigned /*position*/) { fold.variable = fold.operation.neutral(); });
  }

  __device__ __forceinline__ void leave() {
    team_.leave_loop(part_);
    folds_.each([&](auto &fold, unsigned position) {
      fold.pack(part_);
      team_.combine(part_, fold.variable, fold.operation, position);
      fold.unpack();
    });
    if (part_.does == loop_part::helps && team_.finishes_last())
      folds_.each([&](auto &fold, unsigned position) {
        team_.gather(fold.variable, fold.operation, position);
      });
    team_.end_loop(part_, (Folds::words + ... + 0));
  }

  team_state &team_;
  Position first_;
  Step step_;
  mutable fold_list<Folds...> folds_;
  loop_part part_;
  bool has_gap_ = false;
};

} // namespace cuport::detail
