// A vector of zeros that costs the host nothing for as long as only the device uses it.
#pragma once

#include <cuport/copies.h>

#include <cuport/cuport.h>

#include <type_traits>
#include <vector>

namespace cuport {
namespace detail {

/// Zeroes the bytes, and where it can leaves that to the first use of each page.
void zero_lazily(void *first, size_type bytes) noexcept;

} // namespace detail

/// The same value as `std::vector<Number>(count)`.
template <class Number> std::vector<Number> zeros(detail::size_type count) {
  static_assert(std::is_arithmetic_v<Number> && !std::is_same_v<Number, bool>,
                "only numbers are zero when their bytes are");
  if constexpr (detail::can_leave_unfilled) {
    if (count <= std::vector<Number>().max_size() &&
        detail::leaves_untouched(count * sizeof(Number))) {
      detail::unfilled<std::vector<Number>> made(count);
      detail::zero_lazily(made.data(), count * sizeof(Number));
      return static_cast<std::vector<Number> &&>(made);
    }
  }
  return std::vector<Number>(count);
}

} // namespace cuport
