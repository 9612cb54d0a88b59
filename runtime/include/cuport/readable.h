// A launch reads `*where` or `stats->count` ahead of a loop that may never follow the pointer:
//
//   if (cuport::readable(where)) { ...the launch... } else { ...the loop... }
#pragma once

#include <cuport/arrays.h>

namespace cuport {
namespace detail {

constexpr size_type smallest_page = 4096;

bool can_read(const volatile void *first, size_type size) noexcept;

} // namespace detail

/// Whether the object at a pointer, smart pointer or iterator can be read without a fault. It may
/// be null, or at the end of an array.
template <class Pointer> bool readable(const Pointer &pointer) {
  const auto *object = detail::data_of(pointer);
  if (object == nullptr)
    return false;
  // The object or the byte before it exists, so a page that holds both needs no system call.
  const auto before = reinterpret_cast<detail::size_type>(object) - 1;
  return before % detail::smallest_page + sizeof *object < detail::smallest_page ||
         detail::can_read(object, sizeof *object);
}

} // namespace cuport
