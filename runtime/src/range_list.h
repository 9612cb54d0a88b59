// A set of host bytes, as sorted ranges that neither overlap nor touch. It is quick to build from
// thousands of rows, and to compare with another.
#pragma once

#include "host_range.h"

#include <vector>

namespace cuport::detail {

class range_list {
public:
  range_list() = default;
  /// The ranges may come in any order. None is empty.
  explicit range_list(std::vector<host_range> ranges);

  auto begin() const { return ranges_.begin(); }
  auto end() const { return ranges_.end(); }
  std::size_t size() const { return ranges_.size(); }

  /// Whether two of the ranges that it was made from overlap.
  bool had_overlap() const { return had_overlap_; }

  /// The first range that ends after `at`.
  std::vector<host_range>::const_iterator first_after(address at) const;

  bool contains(host_range range) const;
  bool contains(const range_list &other) const;
  bool overlaps(host_range range) const;
  bool overlaps(const range_list &other) const;

  /// Calls `visit(part)` for each part of `range` that is in the set.
  template <class Visit> void for_each(host_range range, Visit visit) const {
    for (auto at = first_after(range.first); at != end() && at->overlaps(range); ++at)
      visit(at->within(range));
  }

  /// The set with its gaps of up to `widest` bytes filled.
  range_list bridged(std::size_t widest) const;

  void add(const range_list &other);

private:
  void join_neighbours();

  std::vector<host_range> ranges_;
  bool had_overlap_ = false;
};

} // namespace cuport::detail
