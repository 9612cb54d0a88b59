// The standard algorithms that one iteration may call on a range. The host calls the library's own.
#pragma once

#include <cuport/cuport.h>
#include <cuport/math.h>

#include <algorithm>
#include <iterator>
#include <type_traits>
#include <utility>

#if defined(__CUDA_ARCH__)
#define CUPORT_LIBRARY_ON_HOST(...)
#else
#define CUPORT_LIBRARY_ON_HOST(...)                                                                \
  if (!::cuport::detail::on_device())                                                              \
  return std::__VA_ARGS__
#endif

namespace cuport {
namespace detail {

struct is_less {
  template <class Left, class Right>
  CUPORT_INLINE bool operator()(const Left &a, const Right &b) const {
    return a < b;
  }
  /// The library's comparison of pairs uses objects that the device does not have.
  template <class First, class Second>
  CUPORT_INLINE bool operator()(const std::pair<First, Second> &a,
                                const std::pair<First, Second> &b) const {
    return a.first != b.first ? a.first < b.first : a.second < b.second;
  }
};

/// The first element of which `before` does not hold, given that those of which it does come first.
template <class Iterator, class Test>
CUPORT_INLINE Iterator bisect(Iterator first, Iterator end, Test before) {
  while (first != end) {
    const Iterator middle = first + (end - first) / 2;
    if (before(*middle))
      first = middle + 1;
    else
      end = middle;
  }
  return first;
}

/// Sorts the elements that lie `gap` apart, and keeps those that tie in their order.
template <class Iterator, class Less>
CUPORT_INLINE void insert_each(Iterator first, long count, long gap, Less less) {
  for (long next = gap; next < count; ++next) {
    const auto value = first[next];
    long hole = next;
    for (; hole >= gap && less(value, first[hole - gap]); hole -= gap)
      first[hole] = first[hole - gap];
    first[hole] = value;
  }
}

template <class Value> CUPORT_INLINE bool differ_in_bytes(const Value &a, const Value &b) {
  for (size_type index = 0; index < sizeof a; ++index)
    if (reinterpret_cast<const char *>(&a)[index] != reinterpret_cast<const char *>(&b)[index])
      return true;
  return false;
}

/// The same position, in a type whose elements the library moves one by one. Given pointers it
/// calls `memmove`, which nvcc drops from device code without a word.
template <class Iterator> CUPORT_INLINE auto stepwise(Iterator at) {
  return std::make_reverse_iterator(std::make_reverse_iterator(at));
}

} // namespace detail

template <class Iterator, class Value, class Less = detail::is_less>
CUPORT_INLINE Iterator lower_bound(Iterator first, Iterator end, const Value &value,
                                   Less less = {}) {
  return detail::bisect(first, end, [&](const auto &each) { return less(each, value); });
}

template <class Iterator, class Value, class Less = detail::is_less>
CUPORT_INLINE Iterator upper_bound(Iterator first, Iterator end, const Value &value,
                                   Less less = {}) {
  return detail::bisect(first, end, [&](const auto &each) { return !less(value, each); });
}

template <class Iterator, class Value, class Less = detail::is_less>
CUPORT_INLINE bool binary_search(Iterator first, Iterator end, const Value &value, Less less = {}) {
  first = cuport::lower_bound(first, end, value, less);
  return first != end && !less(value, *first);
}

template <class Iterator> CUPORT_INLINE void reverse(Iterator first, Iterator end) {
  for (; end - first > 1; ++first)
    cuport::swap(*first, *--end);
}

template <class Iterator>
CUPORT_INLINE Iterator rotate(Iterator first, Iterator middle, Iterator end) {
  cuport::reverse(first, middle);
  cuport::reverse(middle, end);
  cuport::reverse(first, end);
  return first + (end - middle);
}

template <class Iterator, class Less = detail::is_less>
CUPORT_INLINE void stable_sort(Iterator first, Iterator end, Less less = {}) {
  CUPORT_LIBRARY_ON_HOST(stable_sort(first, end, less));
  detail::insert_each(first, end - first, 1, less);
}

/// The library leaves ties in an order of its own, so a thread that meets a tie between elements
/// that differ raises the alarm. Integers in their usual order have none.
template <class Iterator, class Less = detail::is_less>
CUPORT_INLINE void sort(Iterator first, Iterator end, Less less = {}) {
  CUPORT_LIBRARY_ON_HOST(sort(first, end, less));
  constexpr long sorted_stably = 16; // by libstdc++
  const long count = end - first;
  for (long gap = count * 4 / 9; count > sorted_stably && gap > 1; gap = gap * 4 / 9)
    detail::insert_each(first, count, gap, less);
  detail::insert_each(first, count, 1, less);
  for (long index = 1; count > sorted_stably && index < count; ++index)
    if (!less(first[index - 1], first[index]) &&
        detail::differ_in_bytes(first[index - 1], first[index]))
      detail::raise_alarm();
}

// These leave elements in an order that only the library knows, so the device runs the library's
// own code, which needs C++20. They only add a default comparison that the device has.

template <class Iterator, class Less = detail::is_less>
CUPORT_INLINE void nth_element(Iterator first, Iterator middle, Iterator end, Less less = {}) {
  if (middle == end)
    return;
  // The library's entry point only finds this limit, with a builtin that nvcc drops too.
  const long depth_limit = 2L * (63 - cuport::countl_zero(static_cast<unsigned long>(end - first)));
  std::__introselect(detail::stepwise(first), detail::stepwise(middle), detail::stepwise(end),
                     depth_limit, __gnu_cxx::__ops::__iter_comp_iter(less));
}

template <class Iterator, class Less = detail::is_less>
CUPORT_INLINE void partial_sort(Iterator first, Iterator middle, Iterator end, Less less = {}) {
  std::partial_sort(first, middle, end, less);
}

template <class Iterator, class Less = detail::is_less>
CUPORT_INLINE void make_heap(Iterator first, Iterator end, Less less = {}) {
  std::make_heap(first, end, less);
}

template <class Iterator, class Less = detail::is_less>
CUPORT_INLINE void push_heap(Iterator first, Iterator end, Less less = {}) {
  std::push_heap(first, end, less);
}

template <class Iterator, class Less = detail::is_less>
CUPORT_INLINE void pop_heap(Iterator first, Iterator end, Less less = {}) {
  std::pop_heap(first, end, less);
}

template <class Iterator, class Less = detail::is_less>
CUPORT_INLINE void sort_heap(Iterator first, Iterator end, Less less = {}) {
  std::sort_heap(first, end, less);
}

template <class Value> CUPORT_INLINE const Value &min(const Value &a, const Value &b) {
  CUPORT_LIBRARY_ON_HOST(min(a, b));
  return detail::is_less()(b, a) ? b : a;
}

template <class Value> CUPORT_INLINE const Value &max(const Value &a, const Value &b) {
  CUPORT_LIBRARY_ON_HOST(max(a, b));
  return detail::is_less()(a, b) ? b : a;
}

/// The forms that take a whole container.
namespace ranges {

#define CUPORT_SEARCH_OF(name)                                                                     \
  template <class Container, class... Rest>                                                        \
  CUPORT_INLINE auto name(Container &&all, const Rest &...rest) {                                  \
    return cuport::name(all.begin(), all.end(), rest...);                                          \
  }
CUPORT_SEARCH_OF(lower_bound)
CUPORT_SEARCH_OF(upper_bound)
CUPORT_SEARCH_OF(binary_search)
#undef CUPORT_SEARCH_OF

#define CUPORT_ORDER_OF(name)                                                                      \
  template <class Container, class... Less>                                                        \
  CUPORT_INLINE auto name(Container &&all, Less... less) {                                         \
    cuport::name(all.begin(), all.end(), less...);                                                 \
    return all.end();                                                                              \
  }
CUPORT_ORDER_OF(sort)
CUPORT_ORDER_OF(stable_sort)
CUPORT_ORDER_OF(reverse)
#undef CUPORT_ORDER_OF

} // namespace ranges
} // namespace cuport

#undef CUPORT_LIBRARY_ON_HOST
