#include "range_list.h"

#include <algorithm>
#include <utility>

namespace cuport::detail {
namespace {

constexpr auto starts_earlier = [](host_range a, host_range b) { return a.first < b.first; };

} // namespace

range_list::range_list(std::vector<host_range> ranges) : ranges_(std::move(ranges)) {
  // An allocator mostly hands out rising addresses.
  if (!std::is_sorted(ranges_.begin(), ranges_.end(), starts_earlier))
    std::stable_sort(ranges_.begin(), ranges_.end(), starts_earlier);
  join_neighbours();
}

void range_list::join_neighbours() {
  std::size_t kept = 0;
  for (const host_range next : ranges_) {
    if (kept == 0 || ranges_[kept - 1].end < next.first) {
      ranges_[kept++] = next;
      continue;
    }
    host_range &last = ranges_[kept - 1];
    had_overlap_ |= next.first < last.end;
    last.end = std::max(last.end, next.end);
  }
  ranges_.resize(kept);
}

std::vector<host_range>::const_iterator range_list::first_after(address at) const {
  return std::partition_point(begin(), end(), [&](host_range each) { return each.end <= at; });
}

bool range_list::contains(host_range range) const {
  const auto found = first_after(range.first);
  return found != end() && found->contains(range);
}

bool range_list::contains(const range_list &other) const {
  auto mine = other.ranges_.empty() ? end() : first_after(other.begin()->first);
  return std::all_of(other.begin(), other.end(), [&](host_range range) {
    mine = std::find_if(mine, end(), [&](host_range each) { return each.end > range.first; });
    return mine != end() && mine->contains(range);
  });
}

bool range_list::overlaps(host_range range) const {
  const auto found = first_after(range.first);
  return found != end() && found->overlaps(range);
}

bool range_list::overlaps(const range_list &other) const {
  if (ranges_.empty() || other.ranges_.empty())
    return false;
  auto mine = first_after(other.begin()->first);
  auto theirs = other.first_after(begin()->first);
  while (mine != end() && theirs != other.end()) {
    if (mine->end <= theirs->first)
      ++mine;
    else if (theirs->end <= mine->first)
      ++theirs;
    else
      return true;
  }
  return false;
}

range_list range_list::bridged(std::size_t widest) const {
  range_list made;
  for (const host_range next : ranges_) {
    if (!made.ranges_.empty() && next.first - made.ranges_.back().end <= widest)
      made.ranges_.back().end = next.end;
    else
      made.ranges_.push_back(next);
  }
  return made;
}

void range_list::add(const range_list &other) {
  if (contains(other))
    return;
  const auto added = ranges_.insert(ranges_.end(), other.begin(), other.end());
  std::inplace_merge(ranges_.begin(), added, ranges_.end(), starts_earlier);
  join_neighbours();
}

} // namespace cuport::detail
