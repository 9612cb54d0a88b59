// Device memory of each thread's own, in place of an array that every iteration fills afresh.
#pragma once

#include <cuport/arguments.h>
#include <cuport/arrays.h>
#include <cuport/span.h>
#include <cuport/utility.h>

#include <type_traits>

namespace cuport {
namespace detail {

struct scratch_memory {
  void *data;
  /// The elements of one thread.
  long count;
};

/// A variable is known by its address, since two empty containers have the same data.
template <class Key> const volatile void *scratch_key(Key &&key) {
  if constexpr (std::is_lvalue_reference_v<Key>)
    return __builtin_addressof(key);
  else
    return detail::data_of(key);
}

CUPORT_INLINE size_type rank_in_grid() {
#if defined(__CUDA_ARCH__) || defined(CUPORT_EMULATE)
  const size_type block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  return ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
#else
  return 0;
#endif
}

} // namespace detail

/// What a `scratch` argument gives a launch. The kernel must run with `d.grid` and
/// `d.block`.
template <class Element> class scratch_space {
public:
  explicit scratch_space(detail::scratch_memory memory)
      : data_(static_cast<Element *>(memory.data)),
        count_(static_cast<detail::size_type>(memory.count)) {}

  /// The arguments of `own_part`.
  CUPORT_INLINE Element *data() const { return data_; }
  CUPORT_INLINE long length() const { return static_cast<long>(count_); }

  CUPORT_INLINE span<Element> copy(detail::size_type number) const {
    return {data_ + number * count_, count_};
  }

  detail::scratch_memory memory() const { return {data_, static_cast<long>(count_)}; }

private:
  Element *data_;
  detail::size_type count_;
};

/// The calling thread's elements of some scratch space, uninitialised.
template <class Element> CUPORT_INLINE span<Element> own_part(Element *data, long length) {
  const auto count = static_cast<detail::size_type>(length);
  return {data + detail::rank_in_grid() * count, count};
}

/// Makes a vector in the thread's own copy of a mirror lead to its scratch space, or for the last
/// iteration to the vector's real elements.
template <class Vector, class Element>
CUPORT_INLINE void redirect(const Vector &image, span<Element> own, bool is_last,
                            span<const Element> real) {
  const Element *first = is_last ? real.data() : own.data();
  const Element *const words[] = {first, first + real.size(), first + real.size()};
  static_assert(sizeof words == sizeof image, "a vector is three pointers");
  __builtin_memcpy(static_cast<void *>(const_cast<Vector *>(&image)),
                   static_cast<const void *>(words), sizeof words);
}

/// Every thread gets `count` elements like those of `key`. Implies `strided`.
template <class Key, class Count, class Element = detail::element_of<Key>>
detail::argument scratch(Key &&key, Count count) {
  if constexpr (std::is_pointer_v<std::remove_reference_t<Key>>)
    if (key == nullptr) // a copy of it would not be null
      return {detail::role::guard, false};
  return {detail::role::scratch,
          true,
          true,
          1,
          detail::scratch_key(static_cast<Key &&>(key)),
          0,
          static_cast<long>(count),
          sizeof(Element)};
}

/// Stands in for a temporary array of which each iteration writes one element, and reads no other.
template <class Element> struct one_element {
  Element value;

  template <class Index> CUPORT_INLINE Element &operator[](Index /*own*/) { return value; }
};

} // namespace cuport
