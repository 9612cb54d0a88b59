// The grid and block for a nest's shape.
#pragma once

#include <cuport/launch.h>
#include <cuport/shape.h>

#include <optional>

namespace cuport::detail {

/// The full-size blocks that the device holds at once. A reduction gets no more than these.
constexpr long resident_blocks(int multiprocessors) { return 8L * multiprocessors; }

/// Nothing if no grid covers the shape, which must not be empty. A kernel that `reduces` strides
/// along every axis, and needs blocks of whole warps.
std::optional<geometry> choose_geometry(const nest_shape &shape, bool reduces, int multiprocessors);

} // namespace cuport::detail
