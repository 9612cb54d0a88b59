// A half-open range of host addresses. They are integers because a range may cover several objects,
// or memory that is not mapped.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace cuport::detail {

using address = std::uintptr_t;

inline address address_of(const volatile void *pointer) {
  return reinterpret_cast<address>(pointer);
}

inline std::byte *bytes_at(address at) {
  return reinterpret_cast<std::byte *>(at); // NOLINT(performance-no-int-to-ptr)
}

struct host_range {
  address first = 0;
  address end = 0;

  bool empty() const { return end <= first; }
  std::size_t size() const { return empty() ? 0 : end - first; }
  bool contains(host_range other) const { return first <= other.first && other.end <= end; }
  bool overlaps(host_range other) const { return !within(other).empty(); }

  host_range within(host_range other) const {
    return {std::max(first, other.first), std::min(end, other.end)};
  }

  /// The smallest range that holds both.
  host_range joined(host_range other) const {
    if (empty() || other.empty())
      return empty() ? other : *this;
    return {std::min(first, other.first), std::max(end, other.end)};
  }
};

constexpr host_range all_memory{0, UINTPTR_MAX};

} // namespace cuport::detail
