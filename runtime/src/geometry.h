// The grid and block for a nest's shape.
#pragma once

#include <cuport/launch.h>
#include <cuport/shape.h>

#include <optional>

namespace cuport::detail {

constexpr long warp = 32;
/// The most that can be launched whatever registers a kernel needs.
constexpr long largest_block = 256;
constexpr long most_blocks_x = 0x7fffffff;

/// The full-size blocks that the device holds at once. A reduction gets no more than these.
constexpr long resident_blocks(int multiprocessors) { return 8L * multiprocessors; }

/// Into how many slices a tiled kernel cuts its steps, and the bytes that their sums take.
long count_slices(const nest_shape &shape);
std::size_t bytes_of_slices(const nest_shape &shape);

/// Nothing if no grid covers the shape, which must not be empty. A `strided` kernel strides along
/// every axis, and needs blocks of whole warps. Only then may there be `most_threads`, a warp or
/// more.
std::optional<geometry> choose_geometry(const nest_shape &shape, bool strided, int multiprocessors,
                                        std::optional<long> most_threads = std::nullopt);
/// Whether there is one, which seldom takes choosing it.
bool has_geometry(const nest_shape &shape, bool strided, int multiprocessors);

} // namespace cuport::detail
