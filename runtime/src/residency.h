// A host thread's table of the memory that has a copy on the device, keyed by address.
#pragma once

#include "block.h"
#include "host_range.h"
#include "listed_bytes.h"
#include "queue.h"
#include "range_list.h"

#include <cuport/arguments.h>
#include <map>
#include <vector>

namespace cuport::detail {

/// The bytes of a range, by which side holds their current value.
struct census {
  std::size_t on_host = 0;
  std::size_t on_both = 0;
  std::size_t on_device = 0;
};

class residency {
public:
  explicit residency(queue &transfers) : transfers_(transfers) {}

  census count(host_range range);
  /// The bytes that the blocks span.
  std::size_t size() const;

  /// Whether the bytes of `range` that would have to be uploaded can be read.
  bool can_upload(host_range range);

  /// Adds the work that must come before this use of `range`.
  void add_needs(host_range range, bool writes, moment &needed);

  /// Whether a kernel can use the range as it stands, as in each step of a time loop but the first.
  /// `hull` holds all that it takes of the same array.
  bool is_ready(host_range range, host_range hull, role use, std::uint8_t granule);

  /// Makes one block hold all of `range`, which may move other blocks into it. False if the device
  /// is full or has failed. `anchor` is the start of the range's array.
  bool cover(host_range range, address anchor);

  /// The block of a range that has been covered.
  block &block_of(host_range range) { return first_after(range.first)->second; }

  /// Orders the current stream for the coming nest's use of a range that has been covered.
  void use(host_range range, bool writes) {
    block &holder = block_of(range);
    holder.use(writes);
    holder.note_nest(nests_);
  }

  /// Keeps `evict` from the blocks that hold any of a range, until the next launch has ended.
  void retain(host_range range);
  /// Brings back and frees other blocks, the least recently used first: one, and then as many as it
  /// takes to free `wanted` bytes. Returns the bytes freed.
  std::size_t evict(std::size_t wanted);

  /// Comes before an array, or rows within their runs, are uploaded. Bytes that were only gaps
  /// until now become stale.
  void admit(host_range array);
  void admit(const std::vector<row_part> &parts, const range_list &rows, const range_list &runs);

  /// Makes the host current; if it `writes`, the device's copy becomes stale.
  void to_host(host_range range, bool writes);

  /// If any of `range` has to come back, brings `reach` bytes of its array on either side with it.
  void fetch_around(host_range range, std::size_t reach);

  /// As `to_host`, for an array that the host may then free.
  void forget(host_range range);

  /// Drops the copy of an array that nothing will read again. False if it held rows of a table.
  bool discard(host_range range);
  /// Makes stale what another array's block holds of this one.
  void claim(host_range array);
  /// As `to_host`, for one object. Host code that keeps missing gets ever more of its surroundings.
  void access(host_range object, bool writes);
  void note_launch() {
    misses_ = 0;
    ++nests_;
  }

  /// Makes the host current, waits for the device and frees every block. False if the wait failed.
  bool clear();
  /// Differs after each `clear`, and is never 0.
  unsigned long generation() const { return generation_; }

private:
  /// Keyed by the end of the used range. Those ranges do not overlap.
  using block_map = std::map<address, block>;

  block_map::iterator first_after(address at) { return blocks_.upper_bound(at); }

  /// Calls `visit(block, part)` for each block that holds a part of `range`.
  template <class Visit> void for_each_block(host_range range, Visit visit) {
    for (auto at = first_after(range.first);
         at != blocks_.end() && at->second.used().overlaps(range); ++at)
      visit(at->second, range.within(at->second.used()));
  }

  bool replace(host_range used, host_range capacity, address anchor);
  void fetch(host_range range, bool writes);

  queue &transfers_;
  block_map blocks_;
  listed_bytes listed_;
  unsigned long generation_ = 1;
  /// The host's accesses since the last launch that had to wait for a copy.
  unsigned misses_ = 0;
  /// The number of the coming nest.
  unsigned long nests_ = 1;
};

} // namespace cuport::detail
