#include "interval_map.h"

#include <iterator>

namespace cuport::detail {

interval_map::piece interval_map::first_piece(host_range range) const {
  const auto after = intervals_.upper_bound(range.first);
  if (after != intervals_.begin()) {
    const interval &before = std::prev(after)->second;
    if (before.end > range.first)
      return {range.within({range.first, before.end}), before.state};
  }
  return {after == intervals_.end() ? range : range.within({range.first, after->first}), {}};
}

void interval_map::assign(host_range range, status state) {
  if (range.empty())
    return;
  if (const piece now = first_piece(range); now.state == state && now.range.end == range.end)
    return;
  split_at(range.first);
  split_at(range.end);
  intervals_.erase(intervals_.lower_bound(range.first), intervals_.lower_bound(range.end));
  if (state.current == holder::host)
    return;
  intervals_.emplace(range.first, interval{range.end, state});
  join_at(range.end);
  join_at(range.first);
}

void interval_map::split_at(address at) {
  const auto after = intervals_.lower_bound(at);
  if (after == intervals_.begin())
    return;
  interval &before = std::prev(after)->second;
  if (before.end <= at)
    return;
  intervals_.emplace_hint(after, at, before);
  before.end = at;
}

void interval_map::join_at(address at) {
  const auto after = intervals_.find(at);
  if (after == intervals_.end() || after == intervals_.begin())
    return;
  interval &before = std::prev(after)->second;
  if (before.end == at && before.state == after->second.state) {
    before.end = after->second.end;
    intervals_.erase(after);
  }
}

} // namespace cuport::detail
