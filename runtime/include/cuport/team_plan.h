// What the runtime tells the teams of one launch. <cuport/team.h> says how they use it.
#pragma once

namespace cuport::detail {

/// An outer iteration that has stopped at a long inner loop.
struct pause {
  /// The loop is cut into `shares` of `length` iterations, listed from `first_share` on.
  long length;
  unsigned first_share;
  unsigned shares;
  /// The shares that no helper has finished.
  unsigned shares_left;
  /// How many shared loops come before this one in the iteration.
  unsigned loop;
};

/// Holds any number that a loop folds.
using team_word = unsigned long;
constexpr unsigned no_iteration = ~0U;
constexpr unsigned helper_block = 256;
constexpr unsigned narrow_team = 8;
constexpr unsigned woven_teams = 8;
constexpr int most_inner_loops = 4;

enum class team_pass : unsigned char { first, helpers, continuation };

struct team_plan {
  /// The threads of a team: one, a `narrow_team`, a warp or the whole block.
  unsigned width = 1;
  unsigned teams_in_block = 1;
  /// Whether a loop that holds shared loops gives each of its iterations to a warp.
  bool splits_into_warps = false;
  team_pass pass = team_pass::first;
  /// Whether the block is `woven_teams` teams whose threads alternate. Neighbouring lanes then run
  /// neighbouring outer iterations, and all teams meet at the same barriers.
  bool is_woven = false;

  /// The rest is set only if iterations may pause. This is whether each one has.
  bool *is_paused = nullptr;
  pause *pauses = nullptr;
  /// The words that an iteration's loops fold, and where each iteration and each share keeps them.
  unsigned words = 0;
  team_word *totals = nullptr;
  team_word *partials = nullptr;
  /// Whether the totals of a loop that did not pause may be wanted after a later one that does.
  bool keeps_totals = false;

  /// The most iterations that a team runs itself, of an innermost loop and of one that it splits.
  long longest_inline = 0;
  long longest_split = 0;
  long share_length = 0;
  unsigned most_shares = 0;

  /// The outer iteration of each share.
  unsigned *list = nullptr;
  unsigned capacity = 0;
  /// The length of the list: before this launch; after it, unless it is the last; and a cell to
  /// clear for the next.
  unsigned long long *listed_before = nullptr;
  unsigned long long *listed = nullptr;
  unsigned long long *listed_next = nullptr;
  /// The part of the list that a child takes. Helpers that the host launches take all.
  unsigned first_share = 0;
  unsigned end_share = 0;
  unsigned long long *child_launches = nullptr;

  /// In a tree each call is an iteration, and makes at most this many more.
  unsigned forks = 0;
};

} // namespace cuport::detail
