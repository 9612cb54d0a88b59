// The arguments of one `acquire` as ranges of bytes, and what can be told from those alone.
#pragma once

#include "host_range.h"

#include <cuport/arguments.h>

#include <cstdint>
#include <vector>

namespace cuport::detail {

/// An array that the kernel reaches through a pointer, or a scalar that it gets or gives by value.
struct operand {
  role use;
  bool bounded;
  std::uint8_t granule;
  address base;
  host_range bytes;

  bool is_array() const { return use == role::read || use == role::update || use == role::write; }
  bool is_result() const { return use == role::reduce || use == role::last; }
  bool is_written() const { return use == role::update || use == role::write || is_result(); }
};

struct workspace_request {
  address key;
  std::size_t size;
  std::size_t zeroed;
};

struct footprint {
  footprint(const argument *arguments, int count);

  std::vector<operand> operands;
  std::vector<workspace_request> workspaces;
  /// Whether every kernel strides along x, so that the grid is capped.
  bool strided = false;
  bool guards_hold = true;
  /// Whether every range lies within the address space. If not, the operands mean nothing.
  bool addressable = true;
  bool has_fallback = true;

  bool has(role use) const;

  /// Whether a written range overlaps another range.
  bool has_conflict() const;

  /// The range that holds all the arrays given with this base pointer.
  host_range hull(address base) const;
};

} // namespace cuport::detail
