// A team runs a recurrence that forgets its past, as a tridiagonal solve or a recursive filter
// does.
//
//   cuport::relayed<double> x_relay;
//   for (int i : team.relay(1, n, x_relay))
//     x_relay.set(x[i]) -= lower[i] * x_relay.before(x[i - 1]);
//
// Each thread takes a stretch of the loop, and runs it from a guess without storing anything. It
// hands its last values to the next thread, and all try again. Once nobody is handed other bits
// than before, each has exactly what the sequential loop has there, and a last pass stores. If that
// takes too many trials, the threads run their stretches one after another.
#pragma once

#include <cuport/shape.h>
#include <cuport/team_ranges.h>

namespace cuport {
namespace detail {

/// Where a thread is in its stretch.
struct relay_position {
  /// False in a thread that runs the whole loop, and so goes through memory.
  bool is_shared = false;
  bool stores = true;
  unsigned long iteration = 0;
};

template <class Value> struct carried_variable;

} // namespace detail

/// The elements that a relay writes to one array, of which it reads back the last `Depth`.
template <class Value, int Depth = 1> class relayed {
  struct target {
    relayed &owner;
    Value &element;

    // NOLINTNEXTLINE(misc-unconventional-assign-operator): the statement has no value.
    CUPORT_INLINE void operator=(Value value) const {
      owner.latest_[0] = value;
      if (!detail::on_device() || owner.at_.stores)
        element = value;
    }
#define CUPORT_COMPOUND(assign)                                                                    \
  template <class Operand> CUPORT_INLINE void operator assign(Operand operand) const {             \
    Value value = element;                                                                         \
    *this = (value assign operand);                                                                \
  }
    CUPORT_COMPOUND(+=)
    CUPORT_COMPOUND(-=)
    CUPORT_COMPOUND(*=)
    CUPORT_COMPOUND(/=)
#undef CUPORT_COMPOUND
  };

public:
  /// Stands for this iteration's element, on the left of its one assignment.
  CUPORT_INLINE target set(Value &element) { return {*this, element}; }
  /// The value of `element`, which is the one that was set so many iterations ago.
  CUPORT_INLINE Value before(const Value &element, unsigned back = 1) const {
    return detail::on_device() && at_.is_shared && at_.iteration >= back ? latest_[back] : element;
  }
  /// The same for the one that this iteration has set.
  CUPORT_INLINE Value current(const Value &element) const { return before(element, 0); }

private:
  friend struct detail::carried_variable<relayed>;

  Value latest_[Depth + 1] = {};
  detail::relay_position at_;
};

namespace detail {

template <class Value> struct carried_variable {
  static_assert(std::is_floating_point_v<Value>, "a relay carries floats and doubles");
  static constexpr unsigned words = 1;

  Value &variable;

  __device__ __forceinline__ void save(team_word *to) const { store_words(to, variable); }
  __device__ __forceinline__ void start(const team_word *from, relay_position /*at*/) {
    variable = load_words<Value>(from);
  }
  __device__ __forceinline__ void end_iteration() {}
};

template <class Value, int Depth> struct carried_variable<relayed<Value, Depth>> {
  static constexpr unsigned words = Depth;

  relayed<Value, Depth> &line;

  __device__ __forceinline__ void save(team_word *to) const {
    for (int each = 0; each < Depth; ++each)
      store_words(to + each, line.latest_[each + 1]);
  }
  __device__ __forceinline__ void start(const team_word *from, relay_position at) {
    for (int each = 0; each < Depth; ++each)
      line.latest_[each + 1] = load_words<Value>(from + each);
    line.at_ = at;
  }
  __device__ __forceinline__ void end_iteration() {
    for (int each = Depth; each > 0; --each)
      line.latest_[each] = line.latest_[each - 1];
    ++line.at_.iteration;
  }
};

/// Each thread's last values.
template <unsigned Words> __device__ __forceinline__ auto &handed_on() {
  __shared__ team_word of_thread[Words][widest_relay];
  return of_thread;
}

template <class Index, class Step, class... Carried> class relay_range {
  using count = std::make_unsigned_t<Index>;
  static constexpr unsigned words = (carried_variable<Carried>::words + ...);
  /// Trials go on until they have covered this many iterations, but no further than a quarter of
  /// the loop.
  static constexpr count longest_memory = 1024;

public:
  struct iterator {
    relay_range &loop;
    Index value;
    count left;

    CUPORT_INLINE Index operator*() const { return value; }
    CUPORT_INLINE bool operator!=(sentinel /*end*/) {
      CUPORT_ON_DEVICE(while (left == 0 && loop.next_pass(value, left));)
      return left != 0;
    }
    CUPORT_INLINE void operator++() {
      CUPORT_ON_DEVICE(loop.end_iteration())
      if (--left != 0 || std::is_same_v<Step, unit_step>)
        value += loop.step_;
    }
  };

  CUPORT_INLINE relay_range(team_state &team, Index first, Index end, Step step,
                            Carried &...carried)
      : team_(team), first_(first), step_(step),
        trips_(count_trips(first, end, static_cast<Index>(step))),
        carried_(carried_variable<Carried>{carried}...) {}
  relay_range(const relay_range &) = delete;
  relay_range &operator=(const relay_range &) = delete;

  CUPORT_INLINE iterator begin() {
    iterator start{*this, first_, trips_};
    CUPORT_ON_DEVICE(enter(start.value, start.left))
    return start;
  }
  CUPORT_INLINE sentinel end() const { return {}; }

private:
  enum class stage { alone, trying, storing, in_turn };

  __device__ __forceinline__ void enter(Index &value, count &left) {
    if (team_.width == 1)
      return;
    // A woven team that is left over has no work, but passes the same barriers.
    if (team_.stage != team_stage::running)
      trips_ = 0;
    stretch_ = trips_ == 0 ? 0 : over(trips_ - 1, team_.width) + 1;
    stage_ = stage::trying;
    save(handed_);
    team_.sync();
    start_pass(value, left, true);
  }

  __device__ __forceinline__ count own_first() const {
    return static_cast<count>(least(1UL * stretch_ * team_.rank, trips_));
  }
  __device__ __forceinline__ count own_trips() const {
    return static_cast<count>(least(stretch_, trips_ - own_first()));
  }

  __device__ __forceinline__ void start_pass(Index &value, count &left, bool runs) {
    if (!runs)
      return;
    start(handed_, {true, stage_ != stage::trying, own_first()});
    value = advanced(first_, own_first(), static_cast<Index>(step_));
    left = own_trips();
  }

  /// Follows the end of a stretch. False once the loop is done.
  __device__ __forceinline__ bool next_pass(Index &value, count &left) {
    if (stage_ == stage::alone)
      return false;
    ++passes_;
    hand_on();
    if (stage_ == stage::storing || (stage_ == stage::in_turn && passes_ == team_.width)) {
      finish();
      return false;
    }
    const bool changed = take_over();
    if (stage_ == stage::in_turn) {
      team_.sync();
    } else if (!in_any(changed)) {
      stage_ = stage::storing;
    } else if (!in_any(passes_ < team_.width / 4 &&
                       (passes_ < 2 || 1UL * passes_ * stretch_ < longest_memory) && trips_ != 0)) {
      stage_ = stage::in_turn;
      passes_ = 0;
    }
    start_pass(value, left,
               stage_ == stage::in_turn ? passes_ == team_.rank
                                        : changed || stage_ == stage::storing);
    return true;
  }

  __device__ __forceinline__ unsigned thread_of(unsigned rank) const {
    return threadIdx.x + (rank - team_.rank) * (team_.plan.is_woven ? woven_teams : 1);
  }

  __device__ __forceinline__ void hand_on() {
    team_word own[words];
    save(own);
    for (unsigned each = 0; each < words; ++each)
      handed_on<words>()[each][threadIdx.x] = own[each];
    team_.sync();
  }

  /// Whether the thread before has handed on other values than last time.
  __device__ __forceinline__ bool take_over() {
    bool changed = false;
    if (team_.rank != 0 && own_trips() != 0)
      for (unsigned each = 0; each < words; ++each) {
        const team_word word = handed_on<words>()[each][thread_of(team_.rank - 1)];
        changed |= exchange(handed_[each], word) != word;
      }
    return changed;
  }

  /// Waits for the team. Woven teams go through the same stages.
  __device__ __forceinline__ bool in_any(bool holds) const {
    if (team_.plan.is_woven)
      return __syncthreads_or(holds) != 0;
    __syncwarp();
    return __ballot_sync(all_lanes, holds) != 0;
  }

  /// Gives every thread the values with which the loop ends.
  __device__ __forceinline__ void finish() {
    if (trips_ != 0)
      for (unsigned each = 0; each < words; ++each)
        handed_[each] =
            handed_on<words>()[each][thread_of(static_cast<unsigned>((trips_ - 1) / stretch_))];
    start(handed_, {});
    team_.sync();
  }

  __device__ __forceinline__ void save(team_word *to) {
    carried_.each([&](auto &each, unsigned position) { each.save(to + position); });
  }
  __device__ __forceinline__ void start(const team_word *from, relay_position at) {
    carried_.each([&](auto &each, unsigned position) { each.start(from + position, at); });
  }
  __device__ __forceinline__ void end_iteration() {
    carried_.each([](auto &each, unsigned /*position*/) { each.end_iteration(); });
  }

  team_state &team_;
  Index first_;
  Step step_;
  count trips_;
  fold_list<carried_variable<Carried>...> carried_;
  count stretch_ = 0;
  stage stage_ = stage::alone;
  unsigned passes_ = 0;
  /// The values from which this thread starts.
  team_word handed_[words] = {};
};

} // namespace detail
} // namespace cuport
