#include "geometry.h"

#include <algorithm>
#include <climits>
#include <cmath>

namespace cuport::detail {
namespace {

constexpr long widest_tile = 128;
constexpr long deepest_block = 64;
constexpr long narrow_tile_block = 8;
constexpr long most_blocks_yz = 65535;
/// In each multiprocessor.
constexpr long schedulers = 4;

struct extent {
  long x;
  long y;
  long z;

  dim3 narrowed() const {
    return {static_cast<unsigned>(x), static_cast<unsigned>(y), static_cast<unsigned>(z)};
  }
};

/// Most axes of a small launch need no division, which is slow enough to show in its cost.
long divide_up(long count, long by) {
  if (by == 1)
    return count;
  return count <= by ? 1 : (count - 1) / by + 1;
}

/// The power of two that covers `count`, or `limit`, itself a power of two, if that is smaller.
long power_of_two_for(long count, long limit) {
  long size = 1;
  while (size < count && size < limit)
    size *= 2;
  return size;
}

/// Smaller blocks where full ones would leave multiprocessors idle.
long threads_per_block(extent threads, int multiprocessors, long most_threads) {
  const double total = std::min(static_cast<double>(threads.x) * static_cast<double>(threads.y) *
                                    static_cast<double>(threads.z),
                                static_cast<double>(most_threads));
  long size = largest_block;
  while (size > warp && total < static_cast<double>(2 * size * multiprocessors))
    size /= 2;
  return size;
}

long block_width(extent threads, long size) {
  if (threads.x < warp)
    return threads.x; // a warp then spans several rows, and wastes no lanes
  if (threads.y == 1 && threads.z == 1)
    return size;
  long width = std::min(size, widest_tile);
  const auto overhang = [&] { return (width - threads.x % width) % width; };
  while (width > warp && overhang() > threads.x / 8)
    width /= 2;
  return width;
}

/// `patch_width` is 0 where a warp takes a piece of a row.
extent choose_block(extent threads, bool whole_warps, long patch_width, long size) {
  const auto fit = [&](long count, long room) {
    return whole_warps ? power_of_two_for(count, room) : std::min(count, room);
  };
  extent block{};
  block.x =
      fit(patch_width != 0 && threads.y >= size / patch_width ? std::min(threads.x, patch_width)
                                                              : block_width(threads, size),
          size);
  block.y = fit(threads.y, size / block.x);
  block.z = fit(threads.z, std::min(deepest_block, size / (block.x * block.y)));
  if (whole_warps)
    block.x = std::max(block.x, warp / (block.y * block.z));
  return block;
}

/// Whether a thread takes no more rows where the grid is shorter.
bool has_fixed_rows(const nest_shape &shape) {
  return shape.rows_per_thread > 1 || shape.may_march;
}

/// With several rows a thread, a patch is as high and wider.
long patch_width(const nest_shape &shape) {
  return !shape.in_patches ? 0 : shape.rows_per_thread > 1 ? 16 : 8;
}

/// A few threads with long loops wait for memory at every step at which any lane of their warp
/// misses the cache. So they get as few lanes as gives each of the device's schedulers a warp.
bool spreads_thinly(const nest_shape &shape, int multiprocessors) {
  constexpr double long_work = 1000;
  return shape.y == 1 && shape.z == 1 && shape.operations >= long_work * shape.launch_count &&
         shape.x < warp * schedulers * multiprocessors;
}

extent thin_block(long threads, int multiprocessors) {
  return {power_of_two_for(divide_up(threads, schedulers * multiprocessors), warp), 1, 1};
}

extent block_for_row(long length, long most_threads) {
  long width = std::max(warp, power_of_two_for(length, largest_block));
  while (width > most_threads)
    width /= 2;
  return {width, 1, 1};
}

/// The iterations of one axis that a thread takes, where a grid of these blocks would keep the
/// device busy with fewer. They spread its set-up, and let it have several loads in flight.
long iterations_each(extent grid, long most, int multiprocessors) {
  constexpr double fewest_rounds = 2;
  const double rounds = static_cast<double>(grid.x) * static_cast<double>(grid.y) *
                        static_cast<double>(grid.z) /
                        static_cast<double>(resident_blocks(multiprocessors));
  return static_cast<long>(std::clamp(rounds / fewest_rounds, 1.0, static_cast<double>(most)));
}

/// Shrinks the grid of a kernel whose threads can take more than one point.
extent thinned(const nest_shape &shape, extent grid, int multiprocessors) {
  constexpr double light_work = 100;
  if (shape.may_march)
    grid.z = divide_up(grid.z, iterations_each(grid, 8, multiprocessors));
  else if (shape.may_stride)
    grid.x = divide_up(grid.x, iterations_each(grid, 8, multiprocessors));
  else if (shape.z > 1 && shape.rows_per_thread == 1 && !shape.row_per_block &&
           shape.operations <= light_work * shape.launch_count)
    grid.y = divide_up(grid.y, iterations_each(grid, 4, multiprocessors));
  return grid;
}

/// Each block ends a reduction with a few microseconds of waiting. Half as many start at once
/// whatever registers they need, and wait side by side. Only long work makes up for more.
long most_strided_blocks(const nest_shape &shape, int multiprocessors) {
  constexpr double long_work = 2e8, many_points = 3e7;
  const bool is_short =
      shape.y == 1 && shape.points() < many_points && shape.points() * shape.operations < long_work;
  return resident_blocks(multiprocessors) / (is_short ? 2 : 1);
}

extent capped(extent grid, long most_blocks) {
  // A thread sets up its range along x anew in each row, so it should find several iterations
  // there. The blocks along y still need several rows each, to end together.
  constexpr long fewest_rows = 8;
  grid.x = std::min({grid.x, most_blocks, divide_up(most_blocks * fewest_rows, grid.y * grid.z)});
  grid.y = std::min(grid.y, most_blocks / grid.x);
  grid.z = std::min(grid.z, most_blocks / (grid.x * grid.y));
  return grid;
}

double blocks_of_tiles(const nest_shape &shape, long side) {
  return static_cast<double>(divide_up(shape.x, side * tile_side)) *
         static_cast<double>(divide_up(shape.y, side * tile_side));
}

/// Square blocks share the most loads. Small ones spread a small grid over the device.
std::optional<geometry> geometry_of_tiles(const nest_shape &shape, int multiprocessors) {
  constexpr long large = widest_tile_block;
  const long slices = count_slices(shape);
  const bool fills =
      slices == 1 && std::min(shape.x, shape.y) >= large * tile_side &&
      blocks_of_tiles(shape, large) * static_cast<double>(shape.z) >= multiprocessors;
  const long side = fills ? large : narrow_tile_block;
  const double blocks = blocks_of_tiles(shape, side);
  if (blocks > most_blocks_x)
    return std::nullopt;
  return geometry{
      extent{static_cast<long>(blocks), slices, std::min(shape.z, most_blocks_yz)}.narrowed(),
      extent{side, side, 1}.narrowed()};
}

} // namespace

long count_slices(const nest_shape &shape) {
  // Adding up one slice takes about as long as this many steps.
  constexpr double steps_per_slice = 8;
  constexpr long fewest_steps = 2048;
  if (shape.summed_steps < fewest_steps || shape.empty())
    return 1;
  const double blocks = blocks_of_tiles(shape, narrow_tile_block) * static_cast<double>(shape.z);
  if (blocks > most_sliced_blocks)
    return 1;
  return std::lround(
      std::min(4 * most_sliced_blocks / blocks,
               std::sqrt(static_cast<double>(shape.summed_steps) / steps_per_slice)));
}

std::size_t bytes_of_slices(const nest_shape &shape) {
  constexpr long side = narrow_tile_block * tile_side;
  return static_cast<std::size_t>(blocks_of_tiles(shape, narrow_tile_block)) *
         static_cast<std::size_t>(shape.z * count_slices(shape) * side * side) * sizeof(double);
}

bool has_geometry(const nest_shape &shape, bool strided, int multiprocessors) {
  // Only rows that cannot stride, and the blocks of tiles, may be too many for a grid.
  const bool strides = !shape.in_tiles && !has_fixed_rows(shape);
  return (strides && shape.x <= most_blocks_x) || choose_geometry(shape, strided, multiprocessors);
}

std::optional<geometry> choose_geometry(const nest_shape &shape, bool strided, int multiprocessors,
                                        std::optional<long> most_threads) {
  if (shape.in_tiles)
    return geometry_of_tiles(shape, multiprocessors);
  strided &= !shape.in_stages; // a block keeps its rows
  const long limit = most_threads.value_or(LONG_MAX);
  const extent threads{shape.front_width > 0 ? std::min(shape.x, shape.front_width) : shape.x,
                       divide_up(shape.y, shape.rows_per_thread), shape.z};
  extent block = shape.in_stages       ? extent{rows_in_stage, 1, 1}
                 : shape.row_per_block ? block_for_row(shape.x, limit)
                 : !strided && spreads_thinly(shape, multiprocessors)
                     ? thin_block(threads.x, multiprocessors)
                     : choose_block(threads, strided, patch_width(shape),
                                    threads_per_block(threads, multiprocessors, limit));
  extent grid{shape.row_per_block ? 1 : divide_up(threads.x, block.x),
              divide_up(threads.y, block.y), divide_up(threads.z, block.z)};

  if (has_fixed_rows(shape) && shape.has_planes) {
    // These rows do not stride and cannot be folded, so only a taller block reaches more of them.
    if (grid.y > most_blocks_yz) {
      block = {1, largest_block, 1};
      grid = {threads.x, divide_up(threads.y, block.y), threads.z};
    }
    if (strided || grid.y > most_blocks_yz)
      return std::nullopt;
  } else if (has_fixed_rows(shape)) {
    // These rows do not stride, so the grid can be folded but not cut down.
    grid.z = divide_up(grid.y, most_blocks_yz);
    grid.y = divide_up(grid.y, grid.z);
    if (strided || grid.z > most_blocks_yz)
      return std::nullopt;
  }
  grid = thinned(shape, grid, multiprocessors);
  grid.y = std::min(grid.y, most_blocks_yz);
  grid.z = std::min(grid.z, most_blocks_yz);
  if (strided)
    grid = capped(grid, std::min(most_strided_blocks(shape, multiprocessors),
                                 limit / (block.x * block.y * block.z)));
  if (grid.x > most_blocks_x)
    return std::nullopt;
  return geometry{grid.narrowed(), block.narrowed()};
}

} // namespace cuport::detail
