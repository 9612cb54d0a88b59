#include "footprint.h"

#include <algorithm>
#include <optional>

namespace cuport::detail {
namespace {

/// No process has memory outside these bounds, and sums of addresses within them cannot overflow.
constexpr __int128_t lowest_address = 4096;
constexpr __int128_t highest_address = __int128_t(1) << 57;

std::optional<host_range> bytes_of(const argument &given) {
  if (given.end <= given.first)
    return host_range{};
  const __int128_t base = address_of(given.base);
  const __int128_t first = base + __int128_t(given.first) * given.element_size;
  const __int128_t end = base + __int128_t(given.end) * given.element_size;
  if (base == 0 || first < lowest_address || end > highest_address)
    return std::nullopt;
  return host_range{static_cast<address>(first), static_cast<address>(end)};
}

} // namespace

footprint::footprint(const argument *arguments, int count) {
  operands.reserve(static_cast<std::size_t>(count));
  for (const argument *given = arguments; given != arguments + count; ++given) {
    if (given->use == role::guard) {
      guards_hold &= given->routine;
    } else if (given->use == role::no_fallback) {
      has_fallback = false;
    } else if (given->use == role::strided) {
      strided = true;
    } else if (given->use == role::workspace) {
      const long size = std::max(given->end, 0L);
      workspaces.push_back({address_of(given->base), static_cast<std::size_t>(size),
                            static_cast<std::size_t>(std::clamp(given->first, 0L, size))});
    } else if (const std::optional<host_range> bytes = bytes_of(*given)) {
      operands.push_back(
          {given->use, given->bounded, given->granule, address_of(given->base), *bytes});
    } else {
      addressable = false;
    }
  }
  strided |= has(role::reduce);
}

bool footprint::has(role use) const {
  return std::any_of(operands.begin(), operands.end(),
                     [&](const operand &each) { return each.use == use; });
}

bool footprint::has_conflict() const {
  for (const operand &written : operands) {
    if (!written.is_written())
      continue;
    for (const operand &other : operands)
      if (&other != &written && other.bytes.overlaps(written.bytes) &&
          !(written.use == role::reduce && other.use == role::record))
        return true;
  }
  return false;
}

host_range footprint::hull(address base) const {
  host_range all;
  for (const operand &each : operands)
    if (each.is_array() && each.base == base)
      all = all.joined(each.bytes);
  return all;
}

} // namespace cuport::detail
