// The size of an array, passed from a caller that knows it to a loop that has only a pointer.
//
//   smooth(v.data())   becomes   smooth(cuport::sized(v).data())
#pragma once

#include <cuport/arrays.h>

namespace cuport {
namespace detail {

/// One of this thread's recorded arrays, as addresses. They end in the reverse of their order.
struct recorded_array {
  size_type first;
  size_type end;
  const recorded_array *older;
};

extern __thread const recorded_array *newest_array;

/// Null if no recorded array holds the address.
inline const recorded_array *recorded_array_at(size_type at) {
  const recorded_array *each = newest_array;
  while (each != nullptr && at != each->first && (at < each->first || at >= each->end))
    each = each->older;
  return each;
}

template <class Element> class [[nodiscard]] sized_array {
public:
  sized_array(Element *data, long count) : data_(data) {
    const auto first = reinterpret_cast<size_type>(data);
    record_ = {first, first + static_cast<size_type>(most(count, 0)) * sizeof(Element),
               newest_array};
    newest_array = &record_;
  }
  sized_array(const sized_array &) = delete;
  sized_array &operator=(const sized_array &) = delete;
  ~sized_array() { newest_array = record_.older; }

  Element *data() const { return data_; }

private:
  Element *data_;
  recorded_array record_;
};

} // namespace detail

/// While the result lives, `read(p)` and `update(p)` of a pointer into the array mean all of it.
template <class Array> detail::sized_array<detail::element_of<Array>> sized(Array &&array) {
  return {detail::data_of(array), detail::readable_size(array)};
}
template <class Pointer, class Count>
detail::sized_array<detail::element_of<Pointer>> sized(Pointer &&pointer, Count count) {
  return {detail::data_of(pointer), static_cast<long>(count)};
}

/// The elements [first, end) from a pointer that lie in its recorded array; none if it has none.
struct extent {
  template <class Element> explicit extent(Element *pointer) {
    const auto at = reinterpret_cast<detail::size_type>(pointer);
    if (const detail::recorded_array *whole = detail::recorded_array_at(at)) {
      first = -static_cast<long>((at - whole->first) / sizeof(Element));
      end = static_cast<long>((whole->end - at) / sizeof(Element));
    }
  }

  long first = 0;
  long end = 0;
};

} // namespace cuport
