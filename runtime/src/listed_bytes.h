// Which of the device's bytes a nest has listed, and which came along only as gaps between rows.
//
// A gap may be another object, or free memory that becomes one, and the host changes it without
// saying so. Kernels never touch it, so it need not come back, but its copy is not to be trusted.
// The rest of a row that is listed in part can be, since the host announces what it writes there.
#pragma once

#include "host_range.h"
#include "interval_map.h"
#include "range_list.h"

namespace cuport::detail {

/// Copying this much is quicker than another run's allocation, copies and comparison. And it is
/// less than `malloc` maps for one object, so freeing what lies in a gap leaves it readable.
constexpr std::size_t widest_gap = std::size_t(128) << 10;

struct row_part {
  host_range bytes;
  /// Where its row begins; 0 if it is the whole row.
  address start;
};

class listed_bytes {
public:
  bool overlaps(host_range range) const {
    return !range.empty() && (arrays_.holds_any(range) || rows_.overlaps(range));
  }

  /// A range that holds all the bytes of `range` that have been only gaps.
  host_range gaps_in(host_range range) const {
    host_range gaps;
    runs_.for_each(range, [&](host_range part) {
      arrays_.for_each(part, [&](host_range piece, status state) {
        if (!(state == listed) && !rows_.contains(piece))
          gaps = gaps.joined(piece);
      });
    });
    return gaps;
  }

  /// The same for the unknown length of a row that holds `part`. Unless it has been listed, it ends
  /// before the next rows that have.
  host_range gaps_around(host_range part) const {
    if (rows_.contains(part))
      return {};
    const auto first = rows_.first_after(part.first), next = rows_.first_after(part.end);
    if (first != rows_.begin())
      part.first = std::prev(first)->end;
    if (next != rows_.end())
      part.end = std::max(part.end, next->first);
    return gaps_in(part);
  }

  bool has_row_at(address start) const { return starts_.overlaps({start, start + 1}); }
  bool is_in_runs(host_range range) const { return runs_.overlaps(range); }

  void add(host_range array) { arrays_.assign(array, listed); }
  void remove(host_range array) { arrays_.assign(array, {}); }
  void add(const range_list &rows, const range_list &starts, const range_list &runs) {
    rows_.add(rows);
    starts_.add(starts);
    runs_.add(runs);
  }

private:
  static constexpr status listed{holder::both};

  /// Arrays come one at a time, and rows by the thousand.
  interval_map arrays_;
  range_list rows_;
  /// The first byte of each row that has been listed in part.
  range_list starts_;
  range_list runs_;
};

} // namespace cuport::detail
