// Vectors that an iteration makes for itself, in a kernel or in any function that it calls:
//
//   Row row(n, 1.0);    ->   auto&& row = cuport::local<Row>(n, 1.0).vector;
//   row.push_back(x);   ->   cuport::resizing(row).push_back(x);
//
// On the host that is an ordinary vector. On the device it is the image of one, whose elements lie
// in memory that each thread has for the purpose.
#pragma once

#include <cuport/local_memory.h>

#include <initializer_list>
#include <new>
#include <type_traits>
#include <vector>

#if defined(__CUDA_ARCH__)
#define CUPORT_ON_HOST(...)
#else
#define CUPORT_ON_HOST(...)                                                                        \
  if (!::cuport::detail::on_device()) {                                                            \
    __VA_ARGS__;                                                                                   \
    return;                                                                                        \
  }
#endif

namespace cuport {
namespace detail {

/// A vector's three pointers.
template <class Element> struct [[gnu::may_alias]] vector_image {
  Element *first;
  Element *end;
  Element *limit;

  CUPORT_INLINE static vector_image &of(const std::vector<Element> &vector) {
    static_assert(sizeof vector == sizeof(vector_image), "kernels cannot make such a vector");
    return *reinterpret_cast<vector_image *>(const_cast<std::vector<Element> *>(&vector));
  }

  CUPORT_INLINE void reserve(size_type count) {
    static_assert(alignof(Element) <= alignof(local_unit), "these elements are over-aligned");
    if (count <= static_cast<size_type>(limit - first))
      return;
    if (count > static_cast<size_type>(local_memory().count) * sizeof(local_unit))
      raise_alarm();
    if (first != nullptr && is_on_top(units(), units_for(limit - first))) {
      place_on_top(units(), units_for(count));
      limit = first + count;
      return;
    }
    auto *moved = reinterpret_cast<Element *>(take_units(units_for(count)));
    for (long index = 0; index < end - first; ++index)
      __builtin_memcpy(static_cast<void *>(moved + index), first + index, sizeof(Element));
    if (first != nullptr)
      give_back_units(units(), units_for(limit - first));
    *this = {moved, moved + (end - first), moved + count};
  }

  CUPORT_INLINE void release() {
    truncate(0);
    if (first != nullptr)
      give_back_units(units(), units_for(limit - first));
  }

  CUPORT_INLINE void truncate(size_type count) {
    if constexpr (is_vector<Element>)
      while (static_cast<size_type>(end - first) > count)
        vector_image<element_of<Element>>::of(*--end).release();
    end = first + count;
  }

  /// There must be room for it.
  CUPORT_INLINE void append(const Element &value) {
    if constexpr (is_vector<Element>) {
      auto &row = vector_image<element_of<Element>>::of(*end++);
      row = {};
      row.assign(view_of_words(value).begin(), view_of_words(value).end());
    } else {
      ::new (end++) Element(value);
    }
  }

  /// Leaves room for one more element.
  CUPORT_INLINE void make_room() {
    if (end == limit)
      reserve(static_cast<size_type>(most(2 * (end - first), 4)));
  }

  template <class... Value> CUPORT_INLINE void resize(size_type count, const Value &...value) {
    reserve(count);
    while (end < first + count) {
      if constexpr (is_vector<Element> && sizeof...(Value) == 0)
        vector_image<element_of<Element>>::of(*end++) = {};
      else if constexpr (is_vector<Element>)
        append(value...);
      else
        append(Element(value...));
    }
    truncate(count);
  }

  template <class Iterator> CUPORT_INLINE void assign(Iterator from, Iterator to) {
    truncate(0);
    reserve(static_cast<size_type>(to - from));
    for (; from != to; ++from)
      append(*from);
  }

private:
  template <class Count> CUPORT_INLINE static long units_for(Count count) {
    return static_cast<long>(
        (static_cast<size_type>(count) * sizeof(Element) + sizeof(local_unit) - 1) /
        sizeof(local_unit));
  }

  CUPORT_INLINE local_unit *units() const { return reinterpret_cast<local_unit *>(first); }
};

/// A plain value is taken by copy, since it may be an element of the vector that is about to move.
template <class Element>
using element_argument = std::conditional_t<is_vector<Element>, const Element &, Element>;

template <class Iterator> using if_iterator = std::enable_if_t<!std::is_arithmetic_v<Iterator>>;

} // namespace detail

/// The members of a vector that change its size, for one that `local` has made.
template <class Element> class resizing {
  using size_type = detail::size_type;
  using value = detail::element_argument<Element>;

public:
  CUPORT_INLINE explicit resizing(std::vector<Element> &vector) : vector_(vector) {}

  CUPORT_INLINE void push_back(value added) const {
    CUPORT_ON_HOST(vector_.push_back(added))
    image().make_room();
    image().append(added);
  }
  template <class... Arguments> CUPORT_INLINE void emplace_back(Arguments... arguments) const {
    if constexpr (std::is_constructible_v<Element, Arguments...>)
      push_back(Element(arguments...));
    else
      push_back(Element{arguments...});
  }
  CUPORT_INLINE void pop_back() const {
    CUPORT_ON_HOST(vector_.pop_back())
    image().truncate(view(vector_).size() - 1);
  }
  CUPORT_INLINE void clear() const {
    CUPORT_ON_HOST(vector_.clear())
    image().truncate(0);
  }
  CUPORT_INLINE void reserve(size_type count) const {
    CUPORT_ON_HOST(vector_.reserve(count))
    image().reserve(count);
  }
  CUPORT_INLINE void resize(size_type count) const {
    CUPORT_ON_HOST(vector_.resize(count))
    image().resize(count);
  }
  CUPORT_INLINE void resize(size_type count, value filler) const {
    CUPORT_ON_HOST(vector_.resize(count, filler))
    image().resize(count, filler);
  }
  CUPORT_INLINE void assign(size_type count, value filler) const {
    clear();
    resize(count, filler);
  }
  template <class Iterator, class = detail::if_iterator<Iterator>>
  CUPORT_INLINE void assign(Iterator first, Iterator end) const {
    CUPORT_ON_HOST(vector_.assign(first, end))
    image().assign(first, end);
  }
  /// From a vector, or the span that stands for one.
  template <class Other> CUPORT_INLINE void operator=(const Other &other) const { // NOLINT
    if (view(other).data() != view(vector_).data())
      assign(view(other).begin(), view(other).end());
  }
  CUPORT_INLINE void swap(std::vector<Element> &other) const {
    CUPORT_ON_HOST(vector_.swap(other))
    cuport::swap(image(), resizing(other).image());
  }

private:
  CUPORT_INLINE detail::vector_image<Element> &image() const {
    return detail::vector_image<Element>::of(vector_);
  }

  std::vector<Element> &vector_;
};

template <class Element> CUPORT_INLINE void swap(std::vector<Element> &a, std::vector<Element> &b) {
  resizing<Element>(a).swap(b);
}

/// Takes a vector's own arguments. A reference to `vector` keeps the temporary alive.
template <class Vector, class Element = typename Vector::value_type> struct local {
  CUPORT_INLINE local() {
    CUPORT_ON_HOST(::new (&vector) std::vector<Element>)
    detail::vector_image<Element>::of(vector) = {};
  }
  CUPORT_INLINE explicit local(detail::size_type count) : local() { own().resize(count); }
  CUPORT_INLINE local(detail::size_type count, detail::element_argument<Element> filler) : local() {
    own().resize(count, filler);
  }
  template <class Iterator, class = detail::if_iterator<Iterator>>
  CUPORT_INLINE local(Iterator first, Iterator end) : local() {
    own().assign(first, end);
  }
  CUPORT_INLINE local(std::initializer_list<Element> list) : local(list.begin(), list.end()) {}
  template <class Other, class = std::enable_if_t<detail::is_container<Other>>>
  CUPORT_INLINE explicit local(const Other &other) : local() {
    own() = other;
  }
  local(const local &) = delete;
  local &operator=(const local &) = delete;
  CUPORT_INLINE ~local() {
    CUPORT_ON_HOST(vector.~vector())
    detail::vector_image<Element>::of(vector).release();
  }

  union {
    std::vector<Element> vector;
  };

private:
  CUPORT_INLINE resizing<Element> own() { return resizing<Element>(vector); }
};

/// A thread's scratch space as a vector, for functions that take one. Device only.
template <class Element> struct as_vector {
  CUPORT_INLINE explicit as_vector(span<Element> elements) {
    detail::vector_image<Element>::of(vector) = {elements.begin(), elements.end(), elements.end()};
  }
  as_vector(const as_vector &) = delete;
  as_vector &operator=(const as_vector &) = delete;
  CUPORT_INLINE ~as_vector() {} // NOLINT(modernize-use-equals-default): that would be deleted

  union {
    std::vector<Element> vector;
  };
};

/// `malloc`, `calloc`, `free`, `new[]` and `delete[]`, from the same memory.
CUPORT_INLINE void *malloc(detail::size_type bytes) {
#ifndef __CUDA_ARCH__
  if (!detail::on_device())
    return __builtin_malloc(bytes);
#endif
  detail::vector_image<detail::local_unit> made{};
  made.reserve(bytes / sizeof *made.first + 2);
  made.first->length = made.limit - made.first;
  return made.first + 1;
}

CUPORT_INLINE void *calloc(detail::size_type count, detail::size_type size) {
#ifndef __CUDA_ARCH__
  if (!detail::on_device())
    return __builtin_calloc(count, size);
#endif
  return __builtin_memset(cuport::malloc(count * size), 0, count * size);
}

CUPORT_INLINE void free(const void *block) {
  CUPORT_ON_HOST(__builtin_free(const_cast<void *>(block)))
  if (block == nullptr)
    return;
  auto *first = static_cast<detail::local_unit *>(const_cast<void *>(block)) - 1;
  detail::vector_image<detail::local_unit>{first, first, first + first->length}.release();
}

template <class Element> CUPORT_INLINE Element *new_array(detail::size_type count) {
#ifndef __CUDA_ARCH__
  if (!detail::on_device())
    return new Element[count]();
#endif
  return static_cast<Element *>(cuport::calloc(count, sizeof(Element)));
}

template <class Element> CUPORT_INLINE void delete_array(const Element *elements) {
  CUPORT_ON_HOST(delete[] elements)
  cuport::free(elements);
}

/// The kernel's parameter for `locals`.
struct local_space {
  detail::scratch_memory memory;

  /// Every thread calls it, before it makes a vector.
  CUPORT_INLINE void open() const {
#if defined(__CUDA_ARCH__) || defined(CUPORT_EMULATE)
    if (threadIdx.x == 0 && threadIdx.y == 0 && threadIdx.z == 0)
      detail::local_memory() = memory;
    __syncthreads();
#endif
    *detail::own_units() = {1, 0};
  }
};

/// The argument of `acquire` that gives each thread this many bytes for its vectors. Each vector
/// is rounded up to 16, and takes 16 more.
template <class Bytes> detail::argument locals(Bytes bytes) {
  return scratch(detail::local_key, most(bytes, 0) / long(sizeof(detail::local_unit)) + 2);
}

/// The bytes to add for vectors whose size is not known. The fewer the threads, the more each gets.
template <class Count> constexpr long spare_bytes(Count threads) {
  return most(least((32L << 20) / most(threads, 1), 256L << 10), 8L << 10);
}

inline local_space locals_of(const launch &active) {
  return {active.scratch(detail::local_key).memory()};
}

} // namespace cuport

#undef CUPORT_ON_HOST
