// Where one thread stands in its team's outer iteration, and the steps that move it on.
//
// An iteration that pauses leaves only a `pause` and the totals of its earlier loops. A helper or a
// continuation gets back to that point by replaying the iteration: it computes the same variables
// again, skips the statements that only the leader runs, and takes each loop's totals from memory.
#pragma once

#include <cuport/team_threads.h>

namespace cuport::detail {

enum class team_stage : unsigned char { running, replaying, paused };

/// What a thread does about one shared loop.
struct loop_part {
  enum kind : unsigned char { skips, recalls, runs, helps };
  kind does = skips;
  /// It takes every `groups`th iteration from `first` up to `end`, with the rest of its group.
  unsigned long first = 0;
  unsigned long end = 0;
  unsigned groups = 1;
  /// The team around the loop.
  unsigned width = 1;
  unsigned rank = 0;

  /// Whether its variables keep the values that they had before the loop.
  CUPORT_INLINE bool keeps_start() const { return does != helps && rank < over(width, groups); }
};

struct team_state {
  team_plan plan;
  /// The threads that run the current statement together, and this one's place among them.
  unsigned width = 1;
  unsigned rank = 0;
  team_stage stage = team_stage::running;
  /// False in a function that is called with no team.
  bool has_outer = false;
  unsigned long iteration = 0;
  unsigned long iterations = 0;
  /// The trip that the iteration stands for, of each `inner` loop that it has yet to enter.
  unsigned long inner_trips[most_inner_loops] = {};
  /// The shared loops around the current statement; and those that the iteration has passed, with
  /// their words.
  unsigned depth = 0;
  unsigned loop = 0;
  unsigned word = 0;
  /// A helper's place in the list.
  unsigned share = 0;
  /// The shares of the iterations that this team has paused in this launch.
  unsigned long long wanted = 0;

  __device__ unsigned long team_in_grid() const {
    return static_cast<unsigned long>(blockIdx.x) * plan.teams_in_block +
           (plan.is_woven ? threadIdx.x % woven_teams : over(threadIdx.x, plan.width));
  }
  __device__ __forceinline__ void sync() const {
    sync_threads(plan.is_woven && width > 1 ? width * woven_teams : width);
  }
  __device__ unsigned long teams_in_grid() const {
    return static_cast<unsigned long>(gridDim.x) * plan.teams_in_block;
  }

  /// The team's first turn, and the end of them all. A turn is an iteration, or a helper's share.
  __device__ void open(unsigned long trips, unsigned long &turn, unsigned long &end) {
    width = plan.width;
    rank = plan.is_woven ? threadIdx.x / woven_teams : threadIdx.x & (width - 1);
    iterations = trips;
    has_outer = true;
    turn = plan.first_share + team_in_grid();
    end = plan.is_woven ? (trips + woven_teams - 1) / woven_teams * woven_teams : trips;
    if (plan.pass == team_pass::helpers)
      end = plan.end_share != 0 ? plan.end_share : least(*plan.listed, plan.capacity);
    if (over(threadIdx.x, width) >= plan.teams_in_block ||
        (plan.pass == team_pass::continuation && *plan.listed_before == 0))
      end = 0;
  }

  /// False if there is nothing to do in this turn.
  __device__ bool begin_turn(unsigned long turn) {
    iteration = turn;
    loop = word = 0;
    stage = plan.pass == team_pass::first ? team_stage::running : team_stage::replaying;
    // A woven team that is left over joins the last one, and takes none of its work.
    if (plan.is_woven && turn >= iterations) {
      iteration = iterations - 1;
      stage = team_stage::replaying;
    }
    if (plan.pass == team_pass::helpers) {
      share = static_cast<unsigned>(turn);
      iteration = plan.list[turn];
      return iteration != no_iteration;
    }
    if (plan.pass == team_pass::continuation) {
      if (!plan.is_paused[turn])
        return false;
      sync_threads(width);
    }
    if (plan.is_paused != nullptr && rank == 0)
      plan.is_paused[turn] = false;
    return true;
  }

  __device__ __forceinline__ loop_part enter_loop(unsigned long trips, bool splits) {
    const unsigned group = splits && plan.splits_into_warps && width > 1 ? lanes_in_warp : 1;
    loop_part part{loop_part::runs, over(rank, group), trips, over(width, group), width, rank};
    if (plan.is_paused != nullptr && depth == 0) {
      if (stage == team_stage::replaying)
        resume(part);
      else if (trips >
               static_cast<unsigned long>(splits ? plan.longest_split : plan.longest_inline))
        stop(part, splits);
    }
    if ((part.does != loop_part::runs && part.does != loop_part::helps) ||
        (plan.is_woven && stage == team_stage::replaying))
      part.end = 0;
    sync();
    width = group;
    rank &= group - 1;
    ++depth;
    return part;
  }

  /// Each fold is then given to `combine`, and after that comes `end_loop`.
  __device__ __forceinline__ void leave_loop(const loop_part &part) {
    width = part.width;
    rank = part.rank;
    --depth;
    sync();
  }

  template <class Value, class Operation>
  __device__ __forceinline__ void combine(const loop_part &part, Value &value, Operation operation,
                                          unsigned position) {
    if (plan.is_woven && width > 1)
      value = combine_woven(value, operation, static_cast<unsigned>(iteration % woven_teams));
    else if (part.does == loop_part::runs || part.does == loop_part::helps)
      value = combine_team(value, operation, width, over(width, part.groups));
    if (plan.is_paused == nullptr || depth != 0)
      return;
    if (part.does == loop_part::recalls)
      value = load_words<Value>(total(position));
    else if (part.does == loop_part::runs && plan.keeps_totals && rank == 0)
      store_words(total(position), value);
    else if (part.does == loop_part::helps && rank == 0 && current().shares > 1)
      store_words(partial(share, position), value);
  }

  /// Whether this helper is the last to finish the loop. If so, it can read all the partials.
  __device__ __forceinline__ bool finishes_last() const {
    pause &at = current();
    if (at.shares == 1) {
      if (rank == 0)
        at.shares_left = 0;
      return true;
    }
    unsigned left = 0;
    if (rank == 0) {
      __threadfence();
      left = atomicAdd(&at.shares_left, ~0U);
      __threadfence();
    }
    return from_lane(left, 0) == 1;
  }

  /// Combines the partials in the order of their shares, so that runs repeat exactly.
  template <class Value, class Operation>
  __device__ __forceinline__ void gather(Value value, Operation operation,
                                         unsigned position) const {
    if (const pause &at = current(); at.shares > 1) {
      value = operation.neutral();
      for (unsigned each = rank; each < at.shares; each += width)
        value = operation(value, load_words<Value>(partial(at.first_share + each, position)));
      value = combine_team(value, operation, width, 1);
    }
    if (rank == 0)
      store_words(total(position), operation(operation.initial, value));
  }

  __device__ __forceinline__ void end_loop(const loop_part &part, unsigned words) {
    if (depth != 0)
      return;
    ++loop;
    word += words;
    if (part.does == loop_part::helps)
      stage = team_stage::paused;
  }

  /// Adds the shares that this block's teams want to the list, and says where they stand. Shares
  /// that do not fit are left out, and the continuation runs their loops.
  __device__ __forceinline__ void list_shares(unsigned &first, unsigned &end) const {
    first = end = 0;
    if (plan.listed == nullptr || plan.pass == team_pass::helpers)
      return;
    __shared__ unsigned long long of_block, start;
    if (threadIdx.x == 0)
      of_block = 0;
    if (threadIdx.x == 0 && blockIdx.x == 0)
      *plan.listed_next = 0;
    if (__syncthreads_or(wanted != 0) == 0)
      return;
    unsigned long long place = rank == 0 && wanted != 0 ? atomicAdd(&of_block, wanted) : 0;
    __syncthreads();
    if (threadIdx.x == 0)
      start = atomicAdd(plan.listed, of_block);
    __syncthreads();
    place = start + from_leader(place, width);
    if (start + of_block > plan.capacity) {
      for (unsigned long long each = start + threadIdx.x; each < plan.capacity; each += blockDim.x)
        plan.list[each] = no_iteration;
      return;
    }
    first = static_cast<unsigned>(start);
    end = static_cast<unsigned>(start + of_block);
    const unsigned long long own_end = place + wanted;
    for (unsigned long turn = team_in_grid(); place != own_end; turn += teams_in_grid()) {
      if (!plan.is_paused[turn])
        continue;
      pause &at = plan.pauses[turn];
      if (rank == 0)
        at.first_share = static_cast<unsigned>(place);
      for (unsigned each = rank; each < at.shares; each += width)
        plan.list[place + each] = static_cast<unsigned>(turn);
      place += at.shares;
    }
  }

private:
  __device__ pause &current() const { return plan.pauses[iteration]; }
  __device__ team_word *total(unsigned position) const {
    return &plan.totals[iteration * plan.words + word + position];
  }
  __device__ team_word *partial(unsigned long of_share, unsigned position) const {
    return &plan.partials[of_share * plan.words + word + position];
  }

  __device__ __forceinline__ void resume(loop_part &part) {
    const pause &at = current();
    part.does = loop_part::recalls;
    if (loop != at.loop)
      return;
    stage = team_stage::running;
    if (plan.pass == team_pass::helpers) {
      const unsigned long first = (share - at.first_share) * static_cast<unsigned long>(at.length);
      part.does = loop_part::helps;
      part.first += first;
      part.end = least(part.end, first + at.length);
    } else if (at.shares_left != 0) { // it got no helpers
      part.does = loop_part::runs;
    }
  }

  __device__ __forceinline__ void stop(loop_part &part, bool splits) {
    const bool by_warps = splits && plan.splits_into_warps;
    const unsigned long unit = by_warps ? 1 : lanes_in_warp;
    const unsigned long units = (part.end - 1) / plan.most_shares / unit + 1;
    const long length = most(units * unit, splits ? 1 : plan.share_length);
    const auto shares = static_cast<unsigned>((part.end - 1) / length + 1);
    if (rank == 0) {
      current() = {length, 0, shares, shares, loop};
      plan.is_paused[iteration] = true;
    }
    wanted += shares;
    stage = team_stage::paused;
    part.does = loop_part::skips;
  }
};

} // namespace cuport::detail
