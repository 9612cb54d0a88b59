// The arguments of `region::acquire`: what a loop nest touches, and what must hold for it to run on
// the device.
#pragma once

#include <cuport/utility.h>

#include <type_traits>

namespace cuport {
namespace detail {

enum class role : unsigned char {
  read,
  update,
  write,
  constant,
  record, ///< a constant of class type, which may hold the variable of a reduction
  reduce,
  last,
  guard,
  no_fallback,
  strided,
  workspace,
};

/// The most bytes that one reduction can combine.
constexpr long largest_reduction = 256;

/// The elements [first, end) from `base`, or a guard.
struct argument {
  role use;
  /// False for a failed guard and for `no_fallback`: with those, even a tiny loop needs a decision.
  bool routine = true;
  /// Whether the range is known to lie inside one object, and so to be readable.
  bool bounded = true;
  /// The bytes that a store is known to cover: a scalar element's size, else 1.
  unsigned char granule = 1;
  const volatile void *base = nullptr;
  long first = 0;
  long end = 0;
  long element_size = 0;
};

template <class Element> Element *data_of(Element *pointer) { return pointer; }
template <class Container> auto data_of(Container &container) -> decltype(container.data()) {
  return container.data();
}

template <class Array, class = void> constexpr bool is_string = false;
template <class Array>
constexpr bool is_string<Array, std::void_t<decltype(std::declval<Array &>().c_str())>> = true;

/// The elements that a loop in this role may touch. A string's terminator can be read.
template <class Array> long extent_of(role use, Array &array) {
  if constexpr (std::is_array_v<Array>)
    return std::extent_v<Array>;
  else
    return static_cast<long>(array.size()) + (is_string<Array> && use != role::write ? 1 : 0);
}

template <class Element>
argument elements(role use, Element *base, long first, long end, bool bounded) {
  using scalar = std::remove_all_extents_t<Element>;
  static_assert(std::is_object_v<Element>, "only arrays of objects can go to the device");
  constexpr unsigned char granule =
      std::is_scalar_v<scalar> && sizeof(scalar) <= 8 ? sizeof(scalar) : 1;
  return {use, true, bounded, granule, base, first, end, sizeof(Element)};
}

template <class Array> argument whole(role use, Array &array) {
  static_assert(std::is_class_v<Array> || std::extent_v<Array> != 0,
                "a pointer has no size: give the range of its elements too");
  return elements(use, data_of(array), 0, extent_of(use, array), true);
}

/// A range is cut down to its array where the size is known. An array of one element may be the
/// open end of a struct, and counts as a pointer.
template <class Array> argument part(role use, Array &array, long first, long end) {
  if constexpr (std::is_class_v<Array> || std::extent_v<Array> > 1)
    return elements(use, data_of(array), most(first, 0), least(end, extent_of(use, array)), true);
  else
    return elements(use, data_of(array), first, end, false);
}

template <class Value> argument object(role use, Value &value) {
  return elements(use, __builtin_addressof(value), 0, 1, true);
}

/// `bytes` of device memory, aligned to 256, for as long as the launch object lives. The first
/// `zeroed` of them are cleared. `key` names it to `launch::workspace`.
inline argument workspace(const volatile void *key, long bytes, long zeroed) {
  return {role::workspace, true, true, 1, key, zeroed, bytes};
}

} // namespace detail

/// The nest reads these elements and writes none.
template <class Array> detail::argument read(Array &&array) {
  return detail::whole(detail::role::read, array);
}
template <class Array, class First, class End>
detail::argument read(Array &&array, First first, End end) {
  return detail::part(detail::role::read, array, static_cast<long>(first), static_cast<long>(end));
}

/// The nest may read and may write any of these elements.
template <class Array> detail::argument update(Array &&array) {
  return detail::whole(detail::role::update, array);
}
template <class Array, class First, class End>
detail::argument update(Array &&array, First first, End end) {
  return detail::part(detail::role::update, array, static_cast<long>(first),
                      static_cast<long>(end));
}

/// The nest overwrites every one of these elements and reads none, so they are not uploaded.
template <class Array> detail::argument write(Array &&array) {
  return detail::whole(detail::role::write, array);
}
template <class Array, class First, class End>
detail::argument write(Array &&array, First first, End end) {
  return detail::part(detail::role::write, array, static_cast<long>(first), static_cast<long>(end));
}

/// The kernel takes `value` by value, which is wrong if the nest writes an array that holds it.
template <class Value> detail::argument constant(const Value &value) {
  return detail::object(std::is_class_v<Value> ? detail::role::record : detail::role::constant,
                        value);
}

/// `value` receives a reduction when the launch ends.
template <class Value> detail::argument reduce(Value &value) {
  static_assert(std::is_trivially_copyable_v<Value> && !std::is_const_v<Value>,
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

/// The nest has no host path: whatever keeps it off the device stops the program.
inline constexpr detail::argument no_fallback{detail::role::no_fallback, false};

} // namespace cuport
