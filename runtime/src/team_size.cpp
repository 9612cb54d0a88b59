#include "team_size.h"

#include "geometry.h"

#include <algorithm>
#include <climits>

namespace cuport::detail {
namespace {

/// A thread of a team should get at least this many iterations of a shared loop.
constexpr long fewest_each = 2;
/// It gets at most this many of a loop whose length was not foreseen.
constexpr long most_each = 32;
/// A loop of known length pauses only if that is this much more than a block takes at once.
constexpr long most_each_of_block = 16;
constexpr long fewest_each_of_widest = 12;
/// The iterations in a share.
constexpr long ragged_share = 512;
constexpr long longest_share = 4096;
/// One thread lists fewer shares than a team does.
constexpr unsigned most_shares_of_thread = 2048;
constexpr unsigned most_shares_of_team = 8192;
/// CUDA's default limit on pending launches is twice this, and each block makes at most one.
constexpr long most_parents = 1024;

/// The threads that keep the device busy.
long enough_threads(int multiprocessors) {
  return resident_blocks(multiprocessors) * largest_block / 2;
}

/// The iterations that a team can run at once.
long parallelism(const inner_loops &inner, bool splits_into_warps) {
  return std::min(inner.trips, 1L << 40) * (splits_into_warps ? warp * fewest_each : 1);
}

/// The fewer the iterations, the shorter a loop that is worth a block.
bool wants_block(const nest_shape &shape, long useful, long enough) {
  const bool along_rows = shape.inner.along_rows;
  const long each = shape.x <= enough / warp / 4 ? fewest_each
                    : shape.x <= enough / warp   ? (along_rows ? 4 : most_each_of_block)
                    : along_rows                 ? most_each_of_block
                                                 : 0;
  return each != 0 && useful >= largest_block * each;
}

/// Iterations that cannot pause are often long runs of short loops, which should all start at once.
long block_width(const nest_shape &shape, long enough) {
  const bool are_many = shape.inner.pauses == 0 && shape.x > enough / largest_block * 3 / 4;
  return are_many && (shape.inner.along_rows || shape.x <= enough / warp / 4) ? largest_block / 2
                                                                              : largest_block;
}

long choose_width(const nest_shape &shape, long useful, bool pauses, long enough) {
  const bool is_ragged = shape.inner.trips == ragged;
  if (is_ragged && pauses) // helpers take what is too long
    return shape.x <= enough / warp ? warp : 1;
  const auto fills = [&](long width) { return is_ragged || useful >= width * fewest_each; };
  // Fewer rows are then at work at once, so that each is still in the cache for its next loop.
  if (!pauses && shape.inner.may_be_wide && useful >= widest_team * fewest_each_of_widest)
    return widest_team;
  if (wants_block(shape, useful, enough))
    return block_width(shape, enough);
  // The teams of one warp then share their loads, of one element or of neighbours.
  if (!is_ragged && !pauses && !shape.inner.along_rows && shape.inner.innermost_trips == 0 &&
      shape.x > enough / warp && shape.x <= enough / 2 && fills(warp))
    return narrow_team;
  return fills(warp) && (shape.x <= enough / 4 || (shape.inner.along_rows && !is_ragged)) ? warp
                                                                                          : 1;
}

/// No loop of a tree pauses. A call keeps its totals, and in one more word what it returns.
team_plan plan_tree(const inner_loops &inner) {
  team_plan plan;
  plan.width = tree_block;
  plan.longest_inline = plan.longest_split = LONG_MAX;
  plan.words = inner.folds + 1;
  plan.keeps_totals = true;
  plan.forks = std::max(inner.forks, 2U);
  return plan;
}

} // namespace

team_plan size_teams(const nest_shape &shape, bool may_pause, int multiprocessors) {
  if (shape.inner.forks != 0)
    return plan_tree(shape.inner);
  const inner_loops &inner = shape.inner;
  const long enough = enough_threads(multiprocessors);
  const bool is_ragged = inner.trips == ragged;
  team_plan plan;
  plan.splits_into_warps = inner.innermost_trips == ragged || inner.innermost_trips >= warp;
  const long useful = parallelism(inner, plan.splits_into_warps);
  const bool is_too_few =
      shape.x < enough / largest_block && useful > largest_block * most_each_of_block;
  const bool pauses = may_pause && inner.pauses != 0 &&
                      (is_ragged || is_too_few || (inner.by_children && useful > warp));
  // Their warps read pieces of rows, or one element, where a warp of its own would read a column.
  if (inner.is_uniform && !pauses && useful >= warp * fewest_each &&
      shape.x >= long{woven_teams} * multiprocessors / 2 && shape.x <= enough / 4) {
    plan.is_woven = true;
    plan.width = warp;
    plan.teams_in_block = woven_teams;
    return plan;
  }
  const bool has_children = pauses && inner.by_children;
  const long width = has_children ? 1 : choose_width(shape, useful, pauses, enough);
  // Small blocks share a few long iterations more evenly among the multiprocessors.
  const long blocks =
      has_children ? most_parents : (width == narrow_team ? 8L : 2L) * multiprocessors;
  plan.width = static_cast<unsigned>(width);
  plan.teams_in_block = static_cast<unsigned>(
      std::clamp((shape.x - 1) / blocks + 1, 1L, width > warp ? 1 : largest_block / width));
  if (!pauses)
    return plan;

  plan.longest_inline = width * (is_ragged || width == 1 ? most_each : most_each_of_block);
  plan.longest_split = plan.splits_into_warps && shape.x < enough / warp ? 1 : warp;
  plan.share_length =
      is_ragged ? ragged_share
                : std::clamp(inner.trips / (2 * enough / warp / std::min(shape.x, enough / warp)) /
                                 warp * warp,
                             4 * warp, longest_share);
  plan.most_shares = width == 1 && is_ragged ? most_shares_of_thread : most_shares_of_team;
  plan.words = inner.folds;
  plan.keeps_totals = inner.pauses > 1;
  return plan;
}

geometry geometry_of_teams(const team_plan &plan, long iterations, long most_blocks) {
  const long blocks =
      std::min((iterations - 1) / plan.teams_in_block + 1,
               plan.child_launches != nullptr ? std::min(most_blocks, most_parents) : most_blocks);
  const long threads = (long{plan.teams_in_block} * plan.width + warp - 1) / warp * warp;
  return {static_cast<unsigned>(blocks), static_cast<unsigned>(threads)};
}

} // namespace cuport::detail
