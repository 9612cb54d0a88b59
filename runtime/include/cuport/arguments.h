// The arguments of `region::acquire`: what a loop nest touches, and what must hold for it to run on
// the device.
#pragma once

#include <cuport/alarm.h>
#include <cuport/arrays.h>
#include <cuport/rows.h>
#include <cuport/sized.h>
#include <cuport/utility.h>

#include <type_traits>

namespace cuport {
namespace detail {

enum class role : unsigned char {
  read,
  update,
  write,
  constant,
  grown, ///< storage that the host may move
  reduce,
  last,
  guard,
  no_fallback,
  strided,
  workspace,
  scratch,
  may_fail,
  stack,
  follows,
};

/// The most bytes that one reduction can combine.
constexpr long largest_reduction = 256;

/// The elements [first, end) from `base`, or a guard.
struct argument {
  role use;
  /// False for a failed guard, and for `no_fallback`, with which even a tiny loop needs a decision.
  bool routine = true;
  /// Whether the range is known to lie inside one object, and so to be readable.
  bool bounded = true;
  /// The bytes that a store is known to cover: a scalar element's size, else 1.
  unsigned char granule = 1;
  const volatile void *base = nullptr;
  long first = 0;
  long end = 0;
  long element_size = 0;
  /// Whether a reduction leaves its result on the device.
  bool stays = false;
  /// Whether it may be the same array as another that says so.
  bool in_step = false;
};

/// The elements of a vector that grows, and where to find them afterwards.
struct container_argument : argument {
  const void *container;
  const row_type *container_type;
};

/// An array whose elements are rows, or lead to them. Plain arrays do without these fields, which
/// the compiler would fill in even for a tiny nest that stays on the host.
struct table_argument : argument {
  constexpr table_argument(const argument &top) : argument(top) {}
  constexpr table_argument(const container_argument &top)
      : argument(top), container(top.container), container_type(top.container_type) {}

  row_level inner[most_row_levels] = {};
  /// Whether it names only the last level, to which those above lead from where they are.
  bool linked = false;
  const void *container = nullptr;
  const row_type *container_type = nullptr;
};

template <class Element>
argument elements(role use, Element *base, long first, long end, bool bounded) {
  static_assert(std::is_object_v<Element>, "only arrays of objects can go to the device");
  return {use, true, bounded, granule_of<Element>(), base, first, end, sizeof(Element)};
}

/// The elements that a loop in this role may touch.
template <class Array> long extent_of(role use, Array &array) {
  return readable_size(array) - (is_string<Array> && use == role::write ? 1 : 0);
}

template <class Array> constexpr bool has_extent = is_container<Array> || std::extent_v<Array> != 0;

/// For a pointer, the array that a caller has recorded with `sized`. If none has, that is a failed
/// guard, unless the pointer is null.
template <class Array> argument whole(role use, Array &array) {
  auto *base = detail::data_of(array);
  if constexpr (has_extent<Array>) {
    return elements(use, base, 0, extent_of(use, array), true);
  } else {
    const auto at = reinterpret_cast<size_type>(base);
    const recorded_array *found = recorded_array_at(at);
    if (found == nullptr)
      return at == 0 ? elements(use, base, 0, 0, true) : argument{role::guard, false};
    return elements(use, base, -static_cast<long>((at - found->first) / sizeof(*base)),
                    static_cast<long>((found->end - at) / sizeof(*base)), false);
  }
}

/// A range is cut down to its array where the size is known. An array of one element may be the
/// open end of a struct, and counts as a pointer.
template <class Array> argument part(role use, Array &array, long first, long end) {
  auto *base = detail::data_of(array);
  if constexpr (is_container<Array> || std::extent_v<Array> > 1)
    return elements(use, base, most(first, 0), least(end, extent_of(use, array)), true);
  else
    return elements(use, base, first, end, false);
}

/// Adds the inner levels, if the array is a table of rows.
template <class Array, class... Bounds> auto with_rows(argument top, Bounds... inner) {
  using row = element_of<Array>;
  if constexpr (sizeof...(Bounds) != 0 || is_vector<row> || is_span<row> || is_owner<row>) {
    table_argument table(top);
    describe_rows<row, 0>(table.inner, inner...);
    return table;
  } else {
    return top;
  }
}

template <class Value> argument object(role use, Value &value) {
  return elements(use, __builtin_addressof(value), 0, 1, true);
}

/// `bytes` of device memory, aligned to 256, for as long as the launch object lives. The first
/// `zeroed` of them are cleared. `key` names it to `launch::workspace`. A scan has a grid of
/// its own, and gives its `blocks`, so that each has room for results and scratch space.
inline argument workspace(const volatile void *key, long bytes, long zeroed, long blocks = 0) {
  return {role::workspace, true, true, 1, key, zeroed, bytes, blocks};
}

} // namespace detail

/// The threads in each block of a scan. A kernel with a large body needs
/// `__launch_bounds__(scan_block)`, or it runs out of registers.
inline constexpr unsigned scan_block = 512;

/// The nest reads these elements and writes none. For a table of rows, each further pair of bounds
/// is the range within every row of the next level.
template <class Array> auto read(Array &&array) {
  return detail::with_rows<Array>(detail::whole(detail::role::read, array));
}
template <class Array, class First, class End, class... Bounds>
auto read(Array &&array, First first, End end, Bounds... inner) {
  return detail::with_rows<Array>(
      detail::part(detail::role::read, array, static_cast<long>(first), static_cast<long>(end)),
      inner...);
}

/// The nest may read and may write any of these elements.
template <class Array> auto update(Array &&array) {
  return detail::with_rows<Array>(detail::whole(detail::role::update, array));
}
template <class Array, class First, class End, class... Bounds>
auto update(Array &&array, First first, End end, Bounds... inner) {
  return detail::with_rows<Array>(
      detail::part(detail::role::update, array, static_cast<long>(first), static_cast<long>(end)),
      inner...);
}

/// The nest overwrites every one of these elements and reads none, so they are not uploaded.
template <class Array> detail::argument write(Array &&array) {
  static_assert(detail::has_extent<std::remove_reference_t<Array>>,
                "a pointer has no size: give the range of its elements too");
  return detail::whole(detail::role::write, array);
}
template <class Array, class First, class End>
detail::argument write(Array &&array, First first, End end) {
  return detail::part(detail::role::write, array, static_cast<long>(first), static_cast<long>(end));
}

/// A `write` if the condition holds, and otherwise an `update`.
template <class Array, class First, class End>
detail::argument write_if(bool overwrites, Array &&array, First first, End end) {
  return detail::part(overwrites ? detail::role::write : detail::role::update, array,
                      static_cast<long>(first), static_cast<long>(end));
}

/// Each thread touches the same element of all the arrays so marked, which therefore may be one
/// array.
template <class Argument> constexpr Argument in_step(Argument array) {
  array.in_step = true;
  return array;
}

/// The kernel takes `value` by value, which is wrong if the nest writes an array that holds it.
template <class Value> detail::argument constant(const Value &value) {
  return detail::object(detail::role::constant, value);
}

/// `value` receives a reduction when the launch ends.
template <class Value> detail::argument reduce(Value &value) {
  static_assert(std::is_trivially_copy_constructible_v<Value> && !std::is_const_v<Value>,
                "a reduction comes back as bytes, into a variable");
  static_assert(sizeof(Value) <= detail::largest_reduction, "this is too large for a reduction");
  return detail::object(detail::role::reduce, value);
}

/// These elements are one result. The kernel fixes their number, so the range is not cut down.
template <class Array, class First, class End>
detail::argument reduce(Array &&array, First first, End end) {
  return detail::elements(detail::role::reduce, detail::data_of(array), static_cast<long>(first),
                          static_cast<long>(end), false);
}

/// `value` receives what one thread sets, when the launch ends.
template <class Value> detail::argument last(Value &value) {
  static_assert(std::is_trivially_copy_constructible_v<Value> && !std::is_const_v<Value>,
                "a last value comes back as bytes, into a variable");
  return detail::object(detail::role::last, value);
}

/// The nest runs on the host unless `condition` holds.
template <class Condition> constexpr detail::argument require(const Condition &condition) {
  return {detail::role::guard, static_cast<bool>(condition)};
}

/// Every kernel of the nest strides along x, so the grid is capped as for a reduction.
inline constexpr detail::argument strided{detail::role::strided};

/// The kernels may raise an alarm, so the nest must be able to be undone: see `launch::succeeded`.
inline constexpr detail::argument may_fail{detail::role::may_fail};

/// The kernels call a recursive function, whose variables take `bytes` at each level.
constexpr detail::argument recursive(long bytes) {
  constexpr long saved_registers = 320;
  constexpr long outside_recursion = 1024;
  return {detail::role::stack,
          true,
          true,
          1,
          nullptr,
          0,
          outside_recursion + (most_levels + 1) * (bytes + saved_registers)};
}

/// The nest has no host path: whatever keeps it off the device stops the program.
inline constexpr detail::argument no_fallback{detail::role::no_fallback, false};

} // namespace cuport
