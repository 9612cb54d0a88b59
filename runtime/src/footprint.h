// The arguments of one `acquire` as ranges of bytes, and what can be told from those alone.
#pragma once

#include "host_range.h"
#include "interval_map.h"
#include "row_table.h"
#include "table_reading.h"

#include <cuport/arguments.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace cuport::detail {

/// An array that the kernel reaches through a pointer, or a scalar that it gets or gives by value.
struct operand {
  role use;
  bool bounded;
  std::uint8_t granule;
  address base;
  host_range bytes;
  /// 0 for a run of rows.
  std::size_t element_size;

  /// For a result that does not come back.
  bool stays = false;
  bool in_step = false;

  bool is_run() const { return element_size == 0; }
  bool is_array() const { return use == role::read || use == role::update || use == role::write; }
  bool is_result() const { return use == role::reduce || use == role::last; }
  bool is_written() const {
    return use == role::update || use == role::write || use == role::grown || is_result();
  }
};

struct table_operand {
  role use;
  table_shape shape;
  /// Whether it only joins several parts of one table, so that they get one copy on the device.
  bool is_hull = false;
  /// Null until the table has been read.
  std::shared_ptr<row_table> found = nullptr;

  bool is_written() const { return use != role::read; }
};

struct workspace_request {
  address key;
  std::size_t size;
  std::size_t zeroed;
};

struct scratch_request {
  address key;
  /// The elements and bytes of one thread.
  long count;
  std::size_t size;
};

struct footprint {
  footprint(const table_argument *arguments, int count);

  std::vector<operand> operands;
  std::vector<table_operand> tables;
  std::vector<workspace_request> workspaces;
  std::vector<scratch_request> scratch;
  /// Whether every kernel strides along x, so that the grid is capped.
  bool strided = false;
  bool may_fail = false;
  /// Whether it takes a result that an earlier nest left on the device.
  bool follows = false;
  /// The blocks of a scan or of stages, which have grids of their own.
  long own_blocks = 0;
  /// The bytes of stack that each thread needs for recursion.
  std::size_t stack_size = 0;
  bool guards_hold = true;
  /// Whether every range lies within the address space. If not, the operands mean nothing.
  bool addressable = true;
  bool has_fallback = true;

  bool has(role use) const;

  /// Whether a written range overlaps another range. A table counts once it has been read.
  bool has_conflict() const;

  /// The range that holds all the arrays given with this base pointer.
  host_range hull(address base) const;

  /// The table that this pointer is the base of, or points into; of several parts, their hull.
  const table_operand *table_at(address pointer) const;

  /// The bytes of `range` that kernels may write, as held by the device.
  interval_map written_within(host_range range) const;

  /// Calls `visit(operand)` for each array that is not empty, and each run of a table that has been
  /// read.
  template <class Visit> void for_each_array(Visit visit) const {
    for (const operand &each : operands)
      if (each.is_array() && !each.bytes.empty())
        visit(each);
    for (const table_operand &table : tables)
      if (table.found)
        for (const host_range run : table.found->runs())
          visit(operand{table.use, table.found->is_bounded(),
                        table.shape.last_level().type->granule, run.first, run, 0});
  }

private:
  void add(const table_argument &given);
  void add_range(const table_argument &given);
  void join_tables();
};

} // namespace cuport::detail
