// Where the rows of a table lie, the few runs of memory in which they travel, and the table's copy
// on the device. It is worked out once, and serves for as long as the table reads the same.
#pragma once

#include "image.h"
#include "range_list.h"
#include "recent.h"
#include "residency.h"
#include "table_reading.h"

#include <memory>
#include <vector>

namespace cuport::detail {

class row_table {
public:
  /// Null if the table cannot be read. With `may_widen`, it may be a known part that holds the one
  /// asked for, as in the steps of an elimination.
  static std::shared_ptr<row_table> find(const table_shape &shape, bool may_widen,
                                         residency &resident, recent<row_table> &known);

  const table_shape &shape() const { return shape_; }

  /// The listed elements, exactly.
  const range_list &rows() const { return rows_; }
  /// Whether some element can be reached in two ways.
  bool shares_rows() const { return rows_.had_overlap() || reading_.shares_holders; }
  /// The memory of the table itself, at every level. A route has none.
  const range_list &directory() const { return directory_; }
  /// These hold the rows, and the gaps between them.
  const range_list &runs() const { return runs_; }
  /// Whether the runs are known to stay readable.
  bool is_bounded() const { return shape_.all_bounded() && !has_wide_gaps_; }
  std::size_t row_count() const { return pointers_.size(); }

  /// Comes before the runs are uploaded.
  void admit(residency &resident);

  /// Gives the device a copy of the table, once the runs have their blocks. False if it is full.
  bool place(residency &resident, image_store &images);
  /// The copy's first level starts at its base.
  const device_image &placed() const { return *placed_; }
  /// Makes a placed route's pointers lead to the device's rows, or back to the host's.
  void point(bool to_device, cudaStream_t stream) const;

private:
  struct row_pointer {
    std::size_t offset;
    located_row row;
    /// The object that refers to the row.
    address object;
  };

  bool can_stand_for(const table_shape &part) const;
  /// Whether the host's table is as it was, but for a few rows that have changed places.
  bool catch_up(residency &resident);
  bool follow_swaps();
  bool locate_rows();
  /// Bridges wide gaps too, where they can be read.
  void join_runs(residency &resident);
  bool is_inline(const row_pointer &pointer) const;
  image links_for(const image &translated, residency &resident);

  table_shape shape_{};
  table_reading reading_;
  std::vector<row_pointer> pointers_;
  range_list rows_;
  /// The rows, some of them widened to their whole containers.
  range_list carried_;
  range_list directory_;
  range_list runs_;
  bool has_wide_gaps_ = false;

  unsigned long admitted_in_ = 0;
  std::size_t link_count_ = 0;
  /// The device address of each run, and of a route's holders, when `placed_` was made.
  std::vector<address> run_places_;
  std::shared_ptr<const device_image> placed_;
};

} // namespace cuport::detail
