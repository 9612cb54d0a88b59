// An object's bytes as a kernel's parameter, with the pointers in them translated for the device.
#pragma once

#include <cuport/arrays.h>
#include <cuport/rows.h>
#include <cuport/utility.h>

#include <type_traits>

namespace cuport {
namespace detail {

/// An object that a kernel reaches through a mirror.
struct mirrored_part {
  const volatile void *object;
  long size;
  long alignment;
  /// Null unless it refers to elements stored elsewhere.
  const row_type *row;
  /// Whether it is a C array or a std::array.
  bool holds_elements;
};

template <class Type>
using sized_elements =
    decltype(sizeof(std::enable_if_t<std::is_object_v<element_of<Type>>, element_of<Type>>));

template <class Part> mirrored_part describe_part(Part &part) {
  mirrored_part described{__builtin_addressof(part), sizeof(Part), alignof(Part), nullptr,
                          std::is_array_v<Part>};
  if constexpr (is_row<Part>) {
    if constexpr (has<sized_elements, Part>)
      described.row = &row_type_of<std::remove_cv_t<Part>>;
  } else if constexpr (has<reverse_member, Part>) {
    described.holds_elements = is_container<Part> && std::is_aggregate_v<Part>;
  }
  return described;
}

/// A larger image is kept in device memory, since a kernel has little room for parameters.
constexpr size_type largest_image_parameter = 2048;

} // namespace detail

/// Made by `launch::mirror`, for a `const __grid_constant__` parameter. Kernels do not write to the
/// image itself, only through the pointers in it.
template <class Object> class mirror {
public:
  CUPORT_INLINE Object &operator*() const { return *operator->(); }
  CUPORT_INLINE Object *operator->() const {
    if constexpr (by_value)
      return reinterpret_cast<Object *>(const_cast<unsigned char *>(bytes_));
    else
      return *reinterpret_cast<Object *const *>(bytes_);
  }

private:
  friend class launch;

  static constexpr bool by_value = sizeof(Object) <= detail::largest_image_parameter;
  using stored = std::conditional_t<by_value, Object, Object *>;

  alignas(stored) unsigned char bytes_[sizeof(stored)];
};

} // namespace cuport
