// Which of the device's bytes a nest has listed, and which came along only as gaps between rows.
//
// A gap may be another object, or free memory that becomes one, and the host changes it without
// saying so. Kernels never touch it, so it need not come back, but its copy is not to be trusted.
#pragma once

#include "host_range.h"
#include "interval_map.h"
#include "range_list.h"

namespace cuport::detail {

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

  bool has(const range_list &rows, const range_list &runs) const {
    return rows_.contains(rows) && runs_.contains(runs);
  }
  bool is_in_runs(host_range range) const { return runs_.overlaps(range); }

  void add(host_range array) { arrays_.assign(array, listed); }
  void remove(host_range array) { arrays_.assign(array, {}); }
  void add(const range_list &rows, const range_list &runs) {
    rows_.add(rows);
    runs_.add(runs);
  }

private:
  static constexpr status listed{holder::both};

  /// Arrays come one at a time, and rows by the thousand.
  interval_map arrays_;
  range_list rows_;
  range_list runs_;
};

} // namespace cuport::detail
