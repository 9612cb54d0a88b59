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

  bool has_three_levels() const { return inner[1].type != nullptr; }
  const row_level &last_level() const { return inner[has_three_levels() ? 1 : 0]; }
  /// The size of the objects that refer to the elements.
  std::size_t last_row_size() const {
    return has_three_levels() ? static_cast<std::size_t>(inner[0].type->element_size) : row_size;
  }
  /// Whether every level is a container, so that the elements are known to be readable.
  bool all_bounded() const {
    return bounded && inner[0].type->has_size && last_level().type->has_size;
  }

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

/// Nothing if the row leaves the address space, or its type has a layout that `view` cannot read.
std::optional<located_row> locate(address row, const row_level &level);

struct table_reading {
  /// An array of the last level's rows, and its offset in the copy.
  struct segment {
    host_range rows;
    std::size_t offset;

    bool operator==(const segment &other) const { return rows == other.rows; }
  };

  /// Starts with the first level. Only the last level's pointers are still the host's.
  image copy;
  std::vector<segment> segments;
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
