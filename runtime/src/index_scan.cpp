#include "index_scan.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <vector>

namespace cuport::detail {
namespace {

template <class Index> value_range extremes(const Index *first, const Index *end) {
  value_range found{static_cast<long>(*first), static_cast<long>(*first), true};
  for (; first != end; ++first) {
    found.least = least(found.least, *first);
    found.most = most(found.most, *first);
  }
  return found;
}

/// With a bit for each possible value, unless that takes more memory than sorting a copy.
template <class Index> bool are_distinct(const Index *first, const Index *end) {
  const value_range range = extremes(first, end);
  const auto above_least = [&](auto value) {
    return static_cast<std::size_t>(value) - static_cast<std::size_t>(range.least);
  };
  if (above_least(range.most) / 64 > static_cast<std::size_t>(end - first)) {
    std::vector<Index> sorted(first, end);
    std::sort(sorted.begin(), sorted.end());
    return std::adjacent_find(sorted.begin(), sorted.end()) == sorted.end();
  }
  std::vector<bool> seen(above_least(range.most) + 1);
  for (; first != end; ++first) {
    if (seen[above_least(*first)])
      return false;
    seen[above_least(*first)] = true;
  }
  return true;
}

template <class Index> value_range answer(const index_query &query) {
  const auto *first = reinterpret_cast<const Index *>(bytes_at(query.bytes.first));
  const auto *end = reinterpret_cast<const Index *>(bytes_at(query.bytes.end));
  if (query.asked == question::values)
    return extremes(first, end);
  if (query.asked == question::distinct_or_absent) {
    std::vector<Index> present;
    std::remove_copy(first, end, std::back_inserter(present), static_cast<Index>(-1));
    return {0, -1,
            present.empty() || are_distinct(present.data(), present.data() + present.size())};
  }
  return {0, -1,
          query.asked == question::rising ? std::is_sorted(first, end) : are_distinct(first, end)};
}

template <class Signed> value_range answer_for_size(const index_query &query) {
  return query.is_signed ? answer<Signed>(query) : answer<std::make_unsigned_t<Signed>>(query);
}

} // namespace

value_range scan_indices(const index_query &query) {
  switch (query.element_size) {
  case 1:
    return answer_for_size<std::int8_t>(query);
  case 2:
    return answer_for_size<std::int16_t>(query);
  case 4:
    return answer_for_size<std::int32_t>(query);
  default:
    return answer_for_size<std::int64_t>(query);
  }
}

} // namespace cuport::detail
