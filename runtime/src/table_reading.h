// Reading a table of rows on the host, down to but not including the rows' elements.
#pragma once

#include "host_range.h"
#include "image.h"
#include "residency.h"

#include <cuport/rows.h>

#include <optional>
#include <vector>

namespace cuport::detail {

/// The part of a table that an argument names.
struct table_shape {
  address base;
  /// The rows of the first level.
  host_range top;
  std::size_t row_size;
  bool bounded;
  row_level inner[most_row_levels];
  /// Whether it is a route, whose upper levels are on the device as arrays and get no other copy.
  bool linked = false;
  /// Whether a row that lies within its own object, as a short string does, is left to that object.
  bool skips_inline_rows = false;

  int levels() const {
    return static_cast<int>(
        std::count_if(std::begin(inner), std::end(inner),
                      [](const row_level &each) { return each.type != nullptr; }));
  }
  const row_level &last_level() const { return inner[levels() - 1]; }
  /// The size of the objects that hold the rows of a level.
  std::size_t holder_size(int level) const {
    return level > 0 ? static_cast<std::size_t>(inner[level - 1].type->element_size) : row_size;
  }
  /// The bytes that each row of the last level takes in a reading's copy.
  std::size_t copied_size() const {
    return static_cast<std::size_t>(last_level().type->size) +
           (last_level().length_of != nullptr ? sizeof(long) : 0);
  }
  /// Whether the levels above this one are containers, so that its holders are known to be
  /// readable.
  bool is_bounded(int level) const {
    return bounded && std::all_of(inner, inner + level,
                                  [](const row_level &each) { return each.type->has_size; });
  }
  bool all_bounded() const { return is_bounded(levels()); }

  bool is_same_table(const table_shape &other) const;
  bool operator==(const table_shape &other) const;
  /// The smallest part of the same table that holds both.
  table_shape joined(const table_shape &other) const;
};

struct located_row {
  /// From data() to data() + size(). Empty for a pointer.
  host_range all;
  /// The elements in the level's range. A null row has none.
  host_range listed;
};

/// The row in `holder`. Nothing if it leaves the address space, or its type has a layout that
/// `view` cannot read.
std::optional<located_row> locate(address holder, const row_level &level);

struct table_reading {
  /// An array of the last level's rows, and its offset in the copy.
  struct segment {
    host_range rows;
    std::size_t offset;

    bool operator==(const segment &other) const { return rows == other.rows; }
  };

  /// Starts with the first level. Only the last level's pointers are still the host's. Of a route,
  /// it has the last level's rows alone.
  image copy;
  std::vector<segment> segments;
  /// Whether a route reaches some holder in two ways.
  bool shares_holders = false;
};

/// Nothing if some of the table cannot be read.
std::optional<table_reading> read_table(const table_shape &shape, residency &resident);

struct table_size {
  double rows;
  double bytes;
};

/// From one row of each level. Nothing may be newer on the device.
table_size estimate_size(const table_shape &shape);

} // namespace cuport::detail
