// The kinds of array that a port can name, told apart by their members so that no standard header
// is needed, and how to reach their elements on either side.
#pragma once

#include <cuport/span.h>
#include <cuport/utility.h>

#include <type_traits>

namespace cuport {
namespace detail {

template <template <class> class Probe, class Type, class = void> constexpr bool has = false;
template <template <class> class Probe, class Type>
constexpr bool has<Probe, Type, std::void_t<Probe<Type>>> = true;

template <class Type> using data_member = decltype(std::declval<Type &>().data());
template <class Type> using size_member = decltype(std::declval<Type &>().size());
template <class Type> using c_str_member = decltype(std::declval<Type &>().c_str());
template <class Type> using subspan_member = decltype(std::declval<Type &>().subspan(0));
template <class Type> using prefix_member = decltype(&Type::remove_prefix);
template <class Type> using allocator_member = typename Type::allocator_type;
template <class Type> using deleter_member = typename Type::deleter_type;
template <class Type> using reverse_member = typename Type::const_reverse_iterator;
template <class Type>
using get_member = std::enable_if_t<
    std::is_same_v<decltype(std::declval<Type &>().get()), typename Type::element_type *>>;
template <class Type>
using base_member = std::enable_if_t<
    std::is_same_v<decltype(std::declval<Type &>().base()), typename Type::pointer const &>>;

template <class Type>
constexpr bool is_container = has<data_member, Type> && has<size_member, Type>;
template <class Type> constexpr bool is_string = has<c_str_member, Type>;
/// A std::vector or a std::basic_string.
template <class Type> constexpr bool is_vector = is_container<Type> && has<allocator_member, Type>;
/// Either kind of span, or a std::basic_string_view.
template <class Type>
constexpr bool is_span =
    is_container<Type> && (has<subspan_member, Type> || has<prefix_member, Type>);
/// A smart pointer.
template <class Type> constexpr bool is_owner = has<get_member, Type> && !has<data_member, Type>;
/// An iterator that wraps a pointer. A std::reverse_iterator is none, as it returns its base by
/// value.
template <class Type> constexpr bool is_iterator = has<base_member, Type>;

template <class Element> Element *data_of(Element *pointer) { return pointer; }
template <class Container> data_member<Container> data_of(Container &container) {
  return container.data();
}
template <class Owner, std::enable_if_t<is_owner<Owner>, int> = 0> auto *data_of(Owner &owner) {
  return owner.get();
}
template <class Iterator, std::enable_if_t<is_iterator<Iterator>, long> = 0>
auto *data_of(Iterator &iterator) {
  return iterator.base();
}

template <class Array>
using element_of = std::remove_pointer_t<decltype(detail::data_of(std::declval<Array &>()))>;

/// The elements of a container or C array that can be read. A string's terminator is one.
template <class Array> long readable_size(Array &array) {
  if constexpr (std::is_array_v<Array>)
    return std::extent_v<Array>;
  else
    return static_cast<long>(array.size()) + (is_string<Array> ? 1 : 0);
}

/// Reads a vector, string or smart pointer without its members, which device code cannot call. The
/// host checks the answer against those members before it makes an image.
template <class Array> CUPORT_INLINE auto view_of_words(Array &array) {
  using element = element_of<Array>;
  auto *words = reinterpret_cast<element *const *>(__builtin_addressof(array));
  if constexpr (is_owner<Array>)
    return words[has<deleter_member, Array> ? sizeof(Array) / sizeof(void *) - 1 : 0];
  else if constexpr (is_string<Array>)
    return span<element>(words[0], *reinterpret_cast<const size_type *>(words + 1));
  else
    return span<element>(words[0], static_cast<size_type>(words[1] - words[0]));
}

template <class Value> using members_member = decltype(std::declval<Value &>().members_for_gpu());

/// Calls `visit` with a container, or with each that a class lists as a member.
template <class Value, class Visit> void for_each_container(const Value &value, Visit visit) {
  if constexpr (has<members_member, Value>)
    const_cast<Value &>(value).members_for_gpu()([&](auto &member) {
      if constexpr (!std::is_trivially_copyable_v<std::remove_reference_t<decltype(member)>>)
        for_each_container(member, visit);
    });
  else if constexpr (is_container<const Value>)
    visit(value);
}

template <class Type> constexpr bool needs_view = is_vector<Type> || is_owner<Type>;

template <class Array> struct array_members {
  Array &array;

  CUPORT_INLINE auto &at(size_type index) const {
    if (index >= array.size())
      CUPORT_FAIL(static_cast<void>(array.at(index)));
    return array[index];
  }
  CUPORT_INLINE void fill(typename Array::value_type value) const {
    for (size_type index = 0; index < array.size(); ++index)
      array[index] = value;
  }
  CUPORT_INLINE bool operator==(const std::remove_const_t<Array> &other) const {
    bool same = true;
    for (size_type index = 0; index < array.size(); ++index)
      same &= array[index] == other[index];
    return same;
  }
  CUPORT_INLINE bool operator!=(const std::remove_const_t<Array> &other) const {
    return !(*this == other);
  }
};

} // namespace detail

/// The `at`, `fill`, `==` and `!=` of a std::array, which nvcc would drop in part.
template <class Array> CUPORT_INLINE auto array_of(Array &&array) {
  return detail::array_members<std::remove_reference_t<Array>>{array};
}

/// What `members_for_gpu` returns. Members that hold no vector are passed over.
template <class... Members> CUPORT_INLINE auto members(Members &...all) {
  return [&](auto visit) { (visit(all), ...); };
}

/// The raw pointer of a container, C array, smart pointer or iterator. Host only.
template <class Array> detail::element_of<Array> *data(Array &&array) {
  return detail::data_of(array);
}

/// What either side can index: a span for a vector or string, and a pointer for a smart pointer.
template <class Array,
          std::enable_if_t<detail::needs_view<std::remove_reference_t<Array>>, int> = 0>
CUPORT_INLINE auto view(Array &&array) {
#ifndef __CUDA_ARCH__
  if (!detail::on_device()) {
    if constexpr (detail::is_owner<std::remove_reference_t<Array>>)
      return array.get();
    else
      return span<detail::element_of<Array>>(array.data(), array.size());
  }
#endif
  return detail::view_of_words(array);
}

/// Anything else is its own view.
template <class Array,
          std::enable_if_t<!detail::needs_view<std::remove_reference_t<Array>>, int> = 0>
CUPORT_INLINE Array view(Array &&array) {
  return static_cast<Array &&>(array);
}

} // namespace cuport
