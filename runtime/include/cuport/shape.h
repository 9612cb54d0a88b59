// The size of a loop nest, from which the runtime picks a grid and estimates a cost.
#pragma once

namespace cuport {

/// For `teams`: a trip count that only the kernel finds out.
constexpr long ragged = -1;
/// The launch bound of a kernel whose teams are `wide`. It keeps any other to 64 registers.
constexpr int widest_team = 1024;

namespace detail {

/// What one simple operation costs on the host. The rest of the cost model is out of line.
constexpr double host_ns_per_operation = 0.2;

/// The threads that run one call of a tree, and the most calls that are launches of their own.
constexpr unsigned tree_block = 256;
constexpr unsigned most_tree_launches = 1024;

/// A thread of a tiled kernel takes this many rows, and as many columns.
constexpr int tile_side = 4;
/// Its blocks are square, with at most this many threads along a side.
constexpr int widest_tile_block = 16;
/// Only this many blocks, or fewer, cut their steps into slices.
constexpr int most_sliced_blocks = 512;

/// The tiles of a wavefront.
constexpr long rows_in_stage = 64;
constexpr long waves_in_stage = 32;

/// The loops that a team shares inside each iteration of x.
struct inner_loops {
  bool shared = false;
  /// The most iterations of one, and of those inside it.
  long trips = 0;
  long innermost_trips = 0;
  bool along_rows = false;
  bool may_be_wide = false;
  bool is_uniform = false;
  /// How often an outer iteration may pause, and how many variables those loops fold.
  unsigned pauses = 0;
  unsigned folds = 0;
  bool by_children = false;
  /// In a tree of calls, the most that one call makes.
  unsigned forks = 0;
};

struct nest_shape {
  long x;
  long y;
  long z;
  int rows_per_thread;
  bool row_per_block = false;
  double operations = 1;
  double launch_count = 1;
  /// Whether it is worth a launch only to spare its data a round trip.
  bool sequential = false;
  inner_loops inner = {};
  bool in_tiles = false;
  /// The most of x that one launch takes; 0 for all.
  long front_width = 0;
  bool in_patches = false;
  /// Whether z is an axis, however short.
  bool has_planes = false;
  /// Whether the kernel uses `march_z`, `stride_x` without needing to, or a `stage`.
  bool may_march = false;
  bool may_stride = false;
  bool in_stages = false;
  /// The steps of a tiled kernel that may be cut into slices.
  long summed_steps = 0;

  /// The simple operations that one grid point does, over the whole nest.
  [[nodiscard]] constexpr nest_shape work(double per_point) const {
    nest_shape changed = *this;
    changed.operations = per_point;
    return changed;
  }

  /// The launches that the nest makes.
  template <class Count> [[nodiscard]] constexpr nest_shape launches(Count count) const {
    nest_shape changed = *this;
    changed.launch_count = static_cast<double>(count);
    return changed;
  }

  /// For a kernel that calls `tile_of`, with y for its rows and x for its columns.
  [[nodiscard]] constexpr nest_shape tiles() const {
    nest_shape changed = *this;
    changed.in_tiles = true;
    return changed;
  }

  /// Follows `tiles`: the kernel only adds up this many steps, and calls `add_slices`.
  template <class Count> [[nodiscard]] constexpr nest_shape slices(Count steps) const {
    nest_shape changed = *this;
    changed.summed_steps = static_cast<long>(steps);
    return changed;
  }

  /// Gives each warp a patch of 8 by 4 points, not a piece of a row. That suits a nest which walks
  /// one array along x and another along y, or whose points take as long as their neighbours.
  [[nodiscard]] constexpr nest_shape patches() const {
    nest_shape changed = *this;
    changed.in_patches = true;
    return changed;
  }

  /// For a kernel that uses `march_z` and `plane_y`. In a large grid, a thread takes several
  /// planes.
  [[nodiscard]] constexpr nest_shape marches() const {
    nest_shape changed = *this;
    changed.may_march = true;
    return changed;
  }

  /// For a kernel that uses `stride_x`. In a large grid, a thread takes several elements.
  [[nodiscard]] constexpr nest_shape strides() const {
    nest_shape changed = *this;
    changed.may_stride = true;
    return changed;
  }

  /// For a kernel that runs this many diagonals in `stages`.
  template <class Count> [[nodiscard]] constexpr nest_shape wavefront(Count waves) const {
    nest_shape changed =
        launches(static_cast<long>(waves) / waves_in_stage + x / rows_in_stage + 1);
    changed.in_stages = true;
    return changed;
  }

  /// Says that no launch has work for more than this many iterations of x.
  template <class Count> [[nodiscard]] constexpr nest_shape front(Count count) const {
    nest_shape changed = *this;
    changed.front_width = static_cast<long>(count);
    return changed;
  }

  /// Gives each row to one block, so that `sync_block` orders the loops along it.
  [[nodiscard]] constexpr nest_shape block_per_row() const {
    nest_shape changed = *this;
    changed.row_per_block = true;
    return changed;
  }

  /// Gives each iteration of x to a team, which shares loops of this many trips. If those hold
  /// shared loops too, `innermost` is their count.
  template <class Trips, class Innermost = int>
  [[nodiscard]] constexpr nest_shape teams(Trips trips, Innermost innermost = 0) const {
    nest_shape changed = *this;
    changed.inner = {true, static_cast<long>(trips), static_cast<long>(innermost)};
    return changed;
  }

  /// Follows `teams`: the shared loops walk along rows in memory, which suits a warp.
  [[nodiscard]] constexpr nest_shape along_rows() const {
    nest_shape changed = *this;
    changed.inner.along_rows = true;
    return changed;
  }

  /// Follows `teams`: the loops go over the same row, and the kernel is compiled for `widest_team`.
  [[nodiscard]] constexpr nest_shape wide() const {
    nest_shape changed = *this;
    changed.inner.may_be_wide = true;
    return changed;
  }

  /// Follows `teams`: all outer iterations call the team alike, in no branch or other loop.
  [[nodiscard]] constexpr nest_shape uniform() const {
    nest_shape changed = *this;
    changed.inner.is_uniform = true;
    return changed;
  }

  /// Follows `teams`: an iteration may pause at this many loops, which fold that many variables in
  /// all.
  [[nodiscard]] constexpr nest_shape pauses(unsigned loops, unsigned folds) const {
    nest_shape changed = *this;
    changed.inner.pauses = loops;
    changed.inner.folds = folds;
    return changed;
  }

  /// Follows `pauses`: the kernel launches its own helpers.
  [[nodiscard]] constexpr nest_shape children() const {
    nest_shape changed = *this;
    changed.inner.by_children = true;
    return changed;
  }

  /// Follows `shape(1)`: a tree, in which a call makes at most `calls` more, and its loops fold
  /// that many variables in all.
  [[nodiscard]] constexpr nest_shape forks(unsigned calls, unsigned folds) const {
    nest_shape changed = teams(tree_block).children();
    changed.inner.forks = calls;
    changed.inner.folds = folds;
    return changed;
  }

  constexpr bool empty() const { return x <= 0 || y <= 0 || z <= 0; }
  constexpr double points() const {
    return static_cast<double>(x) * static_cast<double>(y) * static_cast<double>(z);
  }
  constexpr double host_ns() const { return points() * (operations * host_ns_per_operation); }
};

} // namespace detail

/// For a sequential loop, whose `work` is that of all its iterations.
constexpr detail::nest_shape one_thread() {
  detail::nest_shape single{1, 1, 1, 1};
  single.sequential = true;
  return single;
}

/// The trip counts along x, y and z. `Rows` is that of the kernel's `grid_y<Rows>`.
template <int Rows = 1, class Width, class Height = int>
constexpr detail::nest_shape shape(Width x, Height y = 1) {
  static_assert(Rows >= 1, "a thread takes at least one row");
  return {static_cast<long>(x), static_cast<long>(y), 1, Rows};
}

/// Here `Rows` is that of `plane_y<Rows>`.
template <int Rows = 1, class Width, class Height, class Depth>
constexpr detail::nest_shape shape(Width x, Height y, Depth z) {
  detail::nest_shape made = shape<Rows>(x, y);
  made.z = static_cast<long>(z);
  made.has_planes = true;
  return made;
}

} // namespace cuport
