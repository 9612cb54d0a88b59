// What an array of integers holds, for the ranges and guards of the `acquire` that follows. The
// host looks, and the answer is kept while the array stays on the device unchanged.
#pragma once

#include <cuport/arguments.h>
#include <cuport/region.h>

#include <type_traits>

namespace cuport {

/// An empty range has `least` 0 and `most` -1, and so has one that is not `known`.
struct value_range {
  long least;
  long most;
  bool known;
};

namespace detail {

enum class question : unsigned char { values, rising, distinct, distinct_or_absent };

/// For all but `values`, `known` is the answer.
value_range examine(question asked, const argument &array, bool is_signed) noexcept;
/// Whether to look through the array would take far longer than the nest does on the host.
bool outweighs(const argument &array, nest_shape nest) noexcept;

template <class Element> constexpr bool is_signed_integer() {
  if constexpr (std::is_enum_v<Element>)
    return std::is_signed_v<std::underlying_type_t<Element>>;
  else
    return std::is_signed_v<Element>;
}

template <class Array, class... Bounds> argument indices_of(Array &array, Bounds... bounds) {
  using element = element_of<Array>;
  static_assert((std::is_integral_v<element> || std::is_enum_v<element>) && sizeof(element) <= 8,
                "an index array holds integers");
  if constexpr (sizeof...(Bounds) != 0)
    return part(role::read, array, static_cast<long>(bounds)...);
  else if constexpr (is_string<Array>)
    return indices_of(array, 0, array.size());
  else
    return whole(role::read, array);
}

template <class Array, class... Bounds>
value_range ask(question asked, Array &array, Bounds... bounds) {
  return examine(asked, indices_of(array, bounds...), is_signed_integer<element_of<Array>>());
}

template <class Array, class... Bounds>
value_range ask_for(const nest_shape &nest, question asked, Array &array, Bounds... bounds) {
  if (nest.host_ns() < this_thread.trivial_ns || outweighs(indices_of(array, bounds...), nest))
    return {0, -1, false};
  return ask(asked, array, bounds...);
}

} // namespace detail

// Each takes an array, or an array and the range (first, end) of its elements.

/// The least and the greatest element. Unsigned 64-bit ones are read as signed.
template <class Array, class... Bounds> value_range values(Array &&array, Bounds... bounds) {
  return detail::ask(detail::question::values, array, bounds...);
}

/// True if no element is less than the one before it.
template <class Array, class... Bounds> bool rising(Array &&array, Bounds... bounds) {
  return detail::ask(detail::question::rising, array, bounds...).known;
}

/// True if no two elements are equal.
template <class Array, class... Bounds> bool distinct(Array &&array, Bounds... bounds) {
  return detail::ask(detail::question::distinct, array, bounds...).known;
}

/// The same, but for -1, which may stand for any number of absent entries. In an unsigned array,
/// that is the greatest value.
template <class Array, class... Bounds> bool distinct_or_absent(Array &&array, Bounds... bounds) {
  return detail::ask(detail::question::distinct_or_absent, array, bounds...).known;
}

/// True if each window `[starts[i], starts[i] + lengths[i])` that is not empty lies after those
/// before it, for i from `first` up to `end`. `lengths` may also be one number.
template <class Starts, class Lengths, class First, class End>
bool spaced(Starts &&starts, Lengths &&lengths, First first, End end) {
  constexpr bool is_one = std::is_integral_v<std::remove_reference_t<Lengths>>;
  // These also make the host's copies current.
  detail::argument range =
      detail::part(detail::role::read, starts, static_cast<long>(first), static_cast<long>(end));
  if (!values(starts, range.first, range.end).known)
    return false;
  if constexpr (!is_one) {
    range = detail::part(detail::role::read, lengths, range.first, range.end);
    if (!values(lengths, range.first, range.end).known)
      return false;
  }
  long reach = -(1L << 62);
  for (long i = range.first; i < range.end; ++i) {
    long length = 0;
    if constexpr (is_one)
      length = static_cast<long>(lengths);
    else
      length = static_cast<long>(detail::data_of(lengths)[i]);
    const auto start = static_cast<long>(detail::data_of(starts)[i]);
    if (length > 0 && (start < reach || __builtin_add_overflow(start, length, &reach)))
      return false;
  }
  return true;
}

/// The same questions, asked for a nest that has a host path. Where it is too small to be worth the
/// look, nothing is known, and it stays on the host.
struct indices_for {
  template <class Array, class... Bounds>
  value_range values(Array &&array, Bounds... bounds) const {
    return detail::ask_for(shape, detail::question::values, array, bounds...);
  }
  template <class Array, class... Bounds> bool rising(Array &&array, Bounds... bounds) const {
    return detail::ask_for(shape, detail::question::rising, array, bounds...).known;
  }
  template <class Array, class... Bounds> bool distinct(Array &&array, Bounds... bounds) const {
    return detail::ask_for(shape, detail::question::distinct, array, bounds...).known;
  }
  template <class Array, class... Bounds>
  bool distinct_or_absent(Array &&array, Bounds... bounds) const {
    return detail::ask_for(shape, detail::question::distinct_or_absent, array, bounds...).known;
  }
  template <class Starts, class Lengths, class First, class End>
  bool spaced(Starts &&starts, Lengths &&lengths, First first, End end) const {
    return shape.host_ns() >= detail::this_thread.trivial_ns &&
           cuport::spaced(starts, lengths, first, end);
  }

  detail::nest_shape shape;
};

} // namespace cuport
