#include "residency.h"

#include "failure.h"
#include "index_facts.h"
#include "readable.h"
#include "report.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace cuport::detail {
namespace {

/// After this many misses, each one brings back twice as much as the one before.
constexpr unsigned exact_misses = 32;
constexpr address first_window = 256;
constexpr unsigned most_doublings = 20;
constexpr address widest_step = 256;

/// Half as much again on each side that grew, so that a range which keeps growing is moved only a
/// logarithmic number of times.
host_range with_room_to_grow(host_range grown, host_range before) {
  const std::size_t room = before.size() / 2;
  if (grown.first < before.first && grown.first > 2 * room)
    grown.first -= room;
  if (grown.end > before.end)
    grown.end += room;
  return grown;
}

} // namespace

census residency::count(host_range range) {
  census bytes;
  for_each_block(range, [&](const block &found, host_range part) {
    found.states().for_each(part, [&](host_range piece, status state) {
      if (state.newer_on_device())
        bytes.on_device += piece.size();
      else if (state.current == holder::both)
        bytes.on_both += piece.size();
    });
  });
  bytes.on_host = range.size() - bytes.on_both - bytes.on_device;
  return bytes;
}

std::size_t residency::size() const {
  std::size_t bytes = 0;
  for (const auto &[end, each] : blocks_)
    bytes += each.used().size();
  return bytes;
}

bool residency::can_upload(host_range range) {
  bool readable = true;
  address seen = range.first;
  for_each_block(range, [&](const block &found, host_range part) {
    found.states().for_each(part, [&](host_range piece, status state) {
      if (state.current != holder::host)
        readable = readable && is_readable({std::exchange(seen, piece.end), piece.first});
    });
  });
  return readable && is_readable({seen, range.end});
}

void residency::add_needs(host_range range, bool writes, moment &needed) {
  for_each_block(range, [&](const block &found, host_range /*part*/) {
    include(needed, found.uses().before(writes));
  });
}

bool residency::is_ready(host_range range, host_range hull, role use, std::uint8_t granule) {
  const auto found = first_after(hull.first);
  if (found == blocks_.end() || !found->second.used().contains(hull) || listed_.is_in_runs(range))
    return false;
  bool ready = true;
  found->second.states().for_each(range, [&](host_range /*piece*/, status state) {
    ready &= use == role::read
                 ? state.current != holder::host
                 : state.current == holder::device ||
                       (use == role::update && state.current == holder::device_in_part &&
                        state.granule <= granule);
  });
  return ready;
}

bool residency::cover(host_range range, address anchor) {
  // An array that is filled an element at a time keeps to one block.
  if (const auto after = first_after(range.first);
      after != blocks_.begin() && (after == blocks_.end() || !after->second.used().overlaps(range)))
    if (const block &last = std::prev(after)->second;
        last.anchor() == anchor && range.first - last.used().end <= widest_step)
      range.first = last.used().end - 1;
  host_range before;
  int blocks = 0;
  for_each_block(range, [&](const block &found, host_range /*part*/) {
    before = before.joined(found.used());
    ++blocks;
  });
  if (blocks == 1 && before.contains(range))
    return true;
  const host_range grown = range.joined(before);
  if (blocks == 1 && block_of(before).grow_in_place(grown)) {
    auto node = blocks_.extract(before.end);
    node.key() = grown.end;
    blocks_.insert(std::move(node));
    return true;
  }
  return (blocks != 0 && replace(grown, with_room_to_grow(grown, before), anchor)) ||
         replace(grown, grown, anchor);
}

bool residency::replace(host_range used, host_range capacity, address anchor) {
  bool needs_twin = false;
  for_each_block(used,
                 [&](const block &old, host_range /*part*/) { needs_twin |= old.has_twin(); });
  std::optional<block> made = block::create(transfers_, used, capacity, anchor);
  if (!made || (needs_twin && !made->add_twin()))
    return false;
  for_each_block(used, [&](const block &old, host_range /*part*/) { made->absorb(old); });
  if (device_has_failed())
    return false;
  made->note_nest(nests_);
  blocks_.erase(first_after(used.first), first_after(used.end));
  blocks_.emplace(used.end, std::move(*made));
  return true;
}

void residency::retain(host_range range) {
  for_each_block(range, [&](block &found, host_range /*part*/) { found.note_nest(nests_); });
}

std::size_t residency::evict(std::size_t wanted) {
  std::vector<std::pair<unsigned long, address>> idle;
  for (const auto &[end, each] : blocks_)
    if (each.latest_nest() != nests_)
      idle.emplace_back(each.latest_nest(), end);
  std::sort(idle.begin(), idle.end());
  std::size_t freed = 0;
  for (auto next = idle.begin(); next != idle.end() && (freed == 0 || freed < wanted); ++next) {
    const auto oldest = blocks_.find(next->second);
    log_event("memory", "give up the copy of %zu idle bytes", oldest->second.used().size());
    freed += oldest->second.size();
    forget(oldest->second.used());
    blocks_.erase(oldest);
  }
  if (freed != 0)
    transfers_.drain();
  return freed;
}

void residency::admit(host_range array) {
  fetch(listed_.gaps_in(array), true);
  listed_.add(array);
}

void residency::admit(const std::vector<row_part> &parts, const range_list &rows,
                      const range_list &runs) {
  std::vector<host_range> gaps;
  std::vector<host_range> starts;
  for (const auto [bytes, start] : parts) {
    if (start != 0 && listed_.has_row_at(start))
      continue;
    if (start != 0)
      starts.push_back({start, start + 1});
    if (const host_range found = start != 0 ? listed_.gaps_around(bytes) : listed_.gaps_in(bytes);
        !found.empty())
      gaps.push_back(found);
  }
  // A copy for each row would take longer.
  for (const host_range each : range_list(std::move(gaps)).bridged(widest_gap))
    fetch(each, true);
  listed_.add(rows, range_list(std::move(starts)), runs);
}

void residency::to_host(host_range range, bool writes) {
  if (listed_.overlaps(range)) {
    if (writes)
      index_facts::forget(range);
    fetch(range, writes);
  } else if (writes && listed_.is_in_runs(range)) {
    for_each_block(range, [](block &found, host_range part) { found.mark_stale(part); });
  }
}

void residency::forget(host_range range) {
  to_host(range, true);
  listed_.remove(range);
}

bool residency::discard(host_range range) {
  if (range.empty())
    return true;
  index_facts::forget(range);
  for (auto at = first_after(range.first);
       at != blocks_.end() && at->second.used().overlaps(range);) {
    at->second.mark_stale(range.within(at->second.used()));
    at = range.contains(at->second.used()) ? blocks_.erase(at) : std::next(at);
  }
  listed_.remove(range);
  return !listed_.overlaps(range);
}

void residency::claim(host_range array) {
  bool is_foreign = false;
  for_each_block(array, [&](const block &found, host_range /*part*/) {
    is_foreign |=
        !array.contains(found.used()) || found.anchor() < array.first || found.anchor() > array.end;
  });
  if (is_foreign)
    to_host(array, true);
}

void residency::fetch(host_range range, bool writes) {
  for_each_block(range, [&](block &found, host_range part) {
    found.to_host(part);
    if (writes)
      found.mark_stale(part);
  });
}

void residency::fetch_around(host_range range, std::size_t reach) {
  if (count(range).on_device != 0 && listed_.overlaps(range))
    for_each_block(range, [&](block &found, host_range part) {
      found.to_host(
          found.used().within({part.first - std::min(reach, part.first), part.end + reach}));
    });
}

void residency::access(host_range object, bool writes) {
  const census bytes = count(object);
  const auto holder = first_after(object.first);
  const bool is_own = holder != blocks_.end() && holder->second.used().contains(object) &&
                      holder->second.owns(object);
  if (bytes.on_device != 0 && ++misses_ > exact_misses) {
    const address window = first_window << std::min(misses_ - exact_misses, most_doublings);
    const address first = object.first - object.first % window;
    for_each_block(object, [&](block &found, host_range /*part*/) {
      found.to_host(found.used().within({first, first + window}));
    });
  }
  if (bytes.on_device != 0 && listed_.overlaps(object))
    for_each_block(object, [](block &found, host_range part) { found.own_to_host(part); });
  if (writes)
    index_facts::forget(object);
  if (bytes.on_device != 0 || (writes && bytes.on_both != 0))
    to_host(object, writes);
  if (is_own)
    holder->second.note_lent(object);
}

bool residency::clear() {
  to_host(all_memory, false);
  const bool finished = transfers_.wait_for_all();
  blocks_.clear();
  listed_ = {};
  ++generation_;
  index_facts::forget(all_memory);
  return finished;
}

} // namespace cuport::detail
