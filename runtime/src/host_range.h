// A half-open range of host addresses. They are integers because a range may cover several objects,
// or memory that is not mapped.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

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
  bool operator==(host_range other) const { return first == other.first && end == other.end; }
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

/// No process has memory outside these bounds, and sums of addresses within them cannot overflow.
constexpr address lowest_address = 4096;
constexpr address highest_address = address(1) << 57;

/// The elements [first, end) from `base`. Nothing if they cannot be memory.
inline std::optional<host_range> range_of_elements(address base, long first, long end,
                                                   long element_size) {
  if (end <= first)
    return host_range{};
  const __int128_t low = base + __int128_t(first) * element_size;
  const __int128_t high = base + __int128_t(end) * element_size;
  if (base == 0 || low < lowest_address || high > highest_address)
    return std::nullopt;
  return host_range{static_cast<address>(low), static_cast<address>(high)};
}

/// A size in bytes, which stops at one that no memory has.
inline std::size_t capped_product(std::size_t a, std::size_t b) {
  return static_cast<std::size_t>(std::min<__uint128_t>(__uint128_t(a) * b, highest_address));
}

} // namespace cuport::detail
