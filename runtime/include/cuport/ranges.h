// The ranges that ported loops run over. On the device each holds the calling thread's share of a
// loop; on the host it is the whole loop, in order.
//
//   for (int i = 1; i < n; ++i)   becomes   for (int i : cuport::grid_x(1, n))
#pragma once

#include <cuport/axes.h>
#include <cuport/utility.h>

#include <type_traits>

namespace cuport {
namespace detail {

/// The step of a loop that gave none, known at compile time.
struct unit_step {
  CUPORT_INLINE constexpr operator int() const { return 1; }
};

struct sentinel {};

template <class Bound> constexpr bool fits_int = std::is_same_v<decltype(+Bound()), int>;

template <class... Bounds>
using index_for = std::conditional_t<(fits_int<Bounds> && ...), int, long>;

/// Unsigned, because the distance between two bounds need not fit their type.
template <class Index>
CUPORT_INLINE constexpr std::make_unsigned_t<Index> count_trips(Index first, Index end,
                                                                Index step) {
  using count = std::make_unsigned_t<Index>;
  if (step > 0)
    return first < end ? (count(end) - count(first) - 1) / count(step) + 1 : 0;
  return step < 0 && first > end ? (count(first) - count(end) - 1) / (0 - count(step)) + 1 : 0;
}

/// `value + steps * step`, wrapping where a thread's next value would lie beyond the loop.
template <class Index, class Steps>
CUPORT_INLINE constexpr Index advanced(Index value, Steps steps, Index step) {
  using count = std::make_unsigned_t<Index>;
  return static_cast<Index>(count(value) + count(steps) * count(step));
}

template <class Axis, class Index, class Step> class axis_range {
  using count = std::make_unsigned_t<Index>;

public:
  struct iterator {
    Index value;
    Index end;
    Index step;
    count budget;

    CUPORT_INLINE Index operator*() const { return value; }
    CUPORT_INLINE bool operator!=(sentinel /*end*/) const {
      return is_plain() ? value < end : budget != 0;
    }
    CUPORT_INLINE void operator++() {
      if (is_plain()) {
        ++value;
      } else if (on_device()) {
        budget = Axis::spend(budget);
        value = advanced(value, Axis::stride(), step);
      } else if (--budget != 0) {
        value += step; // signed and never past the end, so the host compiler can vectorise
      }
    }
  };

  CUPORT_INLINE axis_range(Index first, Index end, Index step)
      : first_(first), end_(end), step_(step) {}

  CUPORT_INLINE iterator begin() const {
    const count trips = count_trips(first_, end_, step_);
    if (!on_device())
      return {first_, end_, step_, trips};
    const auto start = Axis::start();
    return {advanced(first_, start, step_), end_, step_,
            start < trips ? Axis::budget(count(trips - start)) : 0};
  }
  CUPORT_INLINE sentinel end() const { return {}; }

  /// Whether the calling thread has no iteration.
  CUPORT_INLINE bool empty() const { return !(begin() != end()); }

  /// Whether the calling thread runs the loop's last iteration.
  CUPORT_INLINE bool has_last() const {
    const count trips = count_trips(first_, end_, step_);
    if (!on_device())
      return trips != 0;
    return Axis::start() < trips && Axis::reaches_end(count(trips - Axis::start()));
  }

private:
  CUPORT_INLINE static bool is_plain() { return std::is_same_v<Step, unit_step> && !on_device(); }

  Index first_;
  Index end_;
  Index step_;
};

template <class Axis, class First, class End, class Step>
CUPORT_INLINE auto along(First first, End end, Step step) {
  using index = index_for<First, End, Step>;
  return axis_range<Axis, index, Step>(static_cast<index>(first), static_cast<index>(end),
                                       static_cast<index>(step));
}

template <class Index> struct three_ranges {
  struct bounds {
    Index first;
    Index end;
  };

  CUPORT_INLINE const bounds *begin() const { return each; }
  CUPORT_INLINE const bounds *end() const { return each + 3; }

  bounds each[3];
};

/// One iteration of a loop, or none.
template <class Index> struct wave_range {
  Index value;
  bool present;
  bool last;

  CUPORT_INLINE wave_range begin() const { return *this; }
  CUPORT_INLINE sentinel end() const { return {}; }
  CUPORT_INLINE bool has_last() const { return last; }
  CUPORT_INLINE Index operator*() const { return value; }
  CUPORT_INLINE bool operator!=(sentinel /*end*/) const { return present; }
  CUPORT_INLINE void operator++() { present = false; }
};

} // namespace detail

/// How often `for (i = first; i < end; i += step)` runs; with a negative step, while `i > end`.
template <class First, class End, class Step = int>
CUPORT_INLINE constexpr long trips(First first, End end, Step step = 1) {
  const unsigned long count = detail::count_trips(static_cast<long>(first), static_cast<long>(end),
                                                  static_cast<long>(step));
  constexpr unsigned long largest = ~0UL >> 1;
  return static_cast<long>(count < largest ? count : largest);
}

/// `std::views::iota`, for a loop that one thread runs.
template <class Counter> struct iota {
  struct iterator {
    Counter value;

    CUPORT_INLINE Counter operator*() const { return value; }
    CUPORT_INLINE void operator++() { ++value; }
    CUPORT_INLINE bool operator!=(iterator end) const { return value != end.value; }
  };

  CUPORT_INLINE iota(Counter from, Counter to) : first{from}, limit{to} {}
  CUPORT_INLINE iterator begin() const { return first; }
  CUPORT_INLINE iterator end() const { return limit; }

  iterator first;
  iterator limit;
};

/// One of the loops that `grid_z` collapses. `Counter` is the type of the loop's counter.
template <class Counter> struct range {
  template <class First, class End, class Step = int>
  CUPORT_INLINE range(First from, End to, Step by = 1)
      : first(static_cast<long>(from)), step(static_cast<long>(by)), count(trips(from, to, by)) {}

  CUPORT_INLINE bool has_last() const { return count != 0; }

  long first;
  long step;
  long count;
};

namespace detail {

/// Several loops as one along z. It yields an array of their counters, for a structured binding.
template <class Counter, int Depth> struct collapsed_range {
  using numbers = axis_range<striding_z, long, unit_step>;

  struct iterator {
    const collapsed_range &nest;
    typename numbers::iterator number;
    Counter counters[Depth];

    CUPORT_INLINE auto &operator*() {
      auto rest = static_cast<unsigned long>(*number);
      for (int level = Depth - 1; level >= 0; --level) {
        const range<Counter> &loop = nest.loops[level];
        const auto count = static_cast<unsigned long>(loop.count);
        const unsigned long trip = level == 0 ? rest : rest % count;
        counters[level] = static_cast<Counter>(advanced(loop.first, trip, loop.step));
        rest /= count;
      }
      return counters;
    }
    CUPORT_INLINE bool operator!=(sentinel end) const { return number != end; }
    CUPORT_INLINE void operator++() { ++number; }
  };

  CUPORT_INLINE numbers all() const {
    unsigned long product = 1;
    for (int level = 0; level < Depth; ++level)
      product *= static_cast<unsigned long>(loops[level].count);
    return {0, static_cast<long>(product), 1};
  }
  CUPORT_INLINE iterator begin() const { return {*this, all().begin(), {}}; }
  CUPORT_INLINE sentinel end() const { return {}; }
  CUPORT_INLINE bool has_last() const { return all().has_last(); }

  range<Counter> loops[Depth];
};

template <class Bound> using if_bound = std::enable_if_t<!std::is_class_v<Bound>>;

} // namespace detail

/// Thread t of the x axis takes iteration t, or nothing.
template <class First, class End, class Step = detail::unit_step>
CUPORT_INLINE auto grid_x(First first, End end, Step step = {}) {
  return detail::along<detail::single_x>(first, end, step);
}

/// The threads of the x axis share the iterations, however few they are.
template <class First, class End, class Step = detail::unit_step>
CUPORT_INLINE auto stride_x(First first, End end, Step step = {}) {
  return detail::along<detail::striding_x>(first, end, step);
}

/// The threads of the y axis share the iterations. With `Rows` above 1, each takes that many
/// adjacent ones; the kernel then has no z axis, and its shape is a `shape<Rows>`.
template <int Rows = 1, class First, class End, class Step = detail::unit_step>
CUPORT_INLINE auto grid_y(First first, End end, Step step = {}) {
  static_assert(Rows >= 1, "a thread takes at least one row");
  using axis = std::conditional_t<Rows == 1, detail::striding_y, detail::adjacent_y<Rows, true>>;
  return detail::along<axis>(first, end, step);
}

/// `grid_y<Rows>`, for a kernel that has a z axis.
template <int Rows = 1, class First, class End, class Step = detail::unit_step>
CUPORT_INLINE auto plane_y(First first, End end, Step step = {}) {
  static_assert(Rows >= 1, "a thread takes at least one row");
  return detail::along<detail::adjacent_y<Rows, false>>(first, end, step);
}

/// Each thread of the z axis takes a run of adjacent iterations, as long as the grid requires.
template <class First, class End> CUPORT_INLINE auto march_z(First first, End end) {
  using index = detail::index_for<First, End>;
  using count = std::make_unsigned_t<index>;
  auto from = static_cast<index>(first);
  count length = detail::count_trips(from, static_cast<index>(end), index(1));
  if (detail::on_device() && length != 0) {
    const count run = (length - 1) / detail::striding_z::stride() + 1;
    const auto before = static_cast<count>(least(1UL * run * detail::striding_z::start(), length));
    from = detail::advanced(from, before, index(1));
    length = length - before < run ? length - before : run;
  }
  return detail::along<detail::whole_range>(from, detail::advanced(from, length, index(1)),
                                            detail::unit_step());
}

/// The threads of the z axis share the iterations.
template <class First, class End, class Step = detail::unit_step, class = detail::if_bound<First>>
CUPORT_INLINE auto grid_z(First first, End end, Step step = {}) {
  return detail::along<detail::striding_z>(first, end, step);
}

/// The threads of the z axis share the iterations of several loops; the last varies fastest.
template <class Counter, class... Inner>
CUPORT_INLINE auto grid_z(range<Counter> outer, range<Counter> next, range<Inner>... inner) {
  return detail::collapsed_range<Counter, 2 + int(sizeof...(Inner))>{{outer, next, inner...}};
}

/// -1, 0 or 1, for a counter that is before the pivot, at it or after it.
template <class Counter, class Pivot>
CUPORT_INLINE constexpr int side(Counter counter, Pivot pivot) {
  return int(static_cast<long>(counter) > static_cast<long>(pivot)) -
         int(static_cast<long>(counter) < static_cast<long>(pivot));
}

/// The iterations before the pivot, the one at it and those after it, each as `[first, end]`.
template <class First, class End, class Pivot>
CUPORT_INLINE auto sides(First first, End end, Pivot pivot) {
  using index = detail::index_for<First, End>;
  const auto cut = [&](long at) { return static_cast<index>(most(first, least(at, end))); };
  const index at = cut(static_cast<long>(pivot));
  const index after = at < static_cast<index>(end) && side(at, pivot) == 0 ? at + 1 : at;
  return detail::three_ranges<index>{
      {{static_cast<index>(first), at}, {at, after}, {after, static_cast<index>(end)}}};
}

/// `value` alone if it is one of the loop's iterations, else nothing.
template <class Value, class First, class End, class Step = int>
CUPORT_INLINE auto on_wave(Value value, First first, End end, Step step = 1) {
  using index = detail::index_for<First, End>;
  const auto at = static_cast<long>(value);
  const auto from = static_cast<long>(first);
  const auto by = static_cast<long>(step);
  const long left = trips(at, end, by);
  const bool present = left > 0 && (by > 0 ? at >= from : at <= from) && (at - from) % by == 0;
  return detail::wave_range<index>{static_cast<index>(at), present, present && left == 1};
}

} // namespace cuport
