#include "savings.h"

#include "device.h"

#include <cuport/region.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>

namespace cuport::detail {
namespace {

constexpr double start_up_ns = 300e6;
/// A program that has forgone this much, besides its largest nest and the time loops that it knew
/// would not pay, is likely to need the device. So that starts meanwhile.
constexpr double early_start_ns = 100e6;
constexpr double fewest_nests_for_early_start = 4;
constexpr long few_steps = 32;

/// What this thread's nests have put towards start-up.
thread_local double contributed_ns = 0;
/// What the latest time loop will save in the rest of its steps, if that is known.
thread_local std::optional<double> foreseen_ns;

struct time_loop {
  site where;
  long steps_left;
  /// The savings forgone when its latest step began, and in the step before that.
  double forgone_ns;
  double step_ns;
};

/// Loops that share a place here take each other's history, and so foresee nothing.
thread_local std::array<time_loop, 31> time_loops;

bool start_up_is_paid(double saving_ns, double share, double ahead_ns) {
  static std::mutex one_at_a_time;
  static double total_ns = 0;
  static double unforeseen_ns = 0;
  static double largest_ns = 0;
  if (device::start_tried())
    return true;
  const std::lock_guard lock(one_at_a_time);
  if (total_ns + saving_ns + ahead_ns >= start_up_ns)
    return true;
  total_ns += saving_ns * share;
  contributed_ns += saving_ns * share;
  if (foreseen_ns)
    return false;
  unforeseen_ns += saving_ns * share;
  largest_ns = std::max(largest_ns, saving_ns * share);
  if (unforeseen_ns - largest_ns >= early_start_ns &&
      unforeseen_ns >= fewest_nests_for_early_start * saving_ns)
    device::start_in_background();
  return false;
}

} // namespace

bool savings_cover(double saving_ns, double share, double owed_ns) {
  double &in_region_ns = this_thread.forgone_ns;
  const double surplus_ns = in_region_ns + saving_ns - owed_ns;
  const double ahead_ns = foreseen_ns.value_or(0) + std::min(surplus_ns, 0.0);
  if (ahead_ns < 0 || !start_up_is_paid(std::max(surplus_ns, 0.0), share, ahead_ns)) {
    // Any surplus has gone towards start-up.
    in_region_ns = std::min(in_region_ns + saving_ns * share, owed_ns);
    return false;
  }
  in_region_ns = std::clamp(surplus_ns, 0.0, in_region_ns);
  if (foreseen_ns)
    foreseen_ns = ahead_ns;
  return true;
}

void note_progress(long steps_left, site where) noexcept {
  time_loop &loop = time_loops[static_cast<unsigned>(where.line) % time_loops.size()];
  const double so_far_ns = this_thread.forgone_ns + contributed_ns;
  const bool goes_on = loop.where.file == where.file && loop.where.line == where.line &&
                       loop.steps_left - 1 == steps_left;
  const double step_ns = goes_on ? std::max(so_far_ns - loop.forgone_ns, 0.0) : -1;
  // The lesser of two steps leaves out what only some of them do. Where steps are few, that could
  // mislead less than a second one on the host would cost.
  const double steady_ns =
      loop.step_ns < 0 && steps_left < few_steps ? step_ns : std::min(step_ns, loop.step_ns);
  foreseen_ns = steady_ns >= 0 && steps_left > 0
                    ? std::optional(steady_ns * static_cast<double>(steps_left - 1))
                    : std::nullopt;
  loop = {where, steps_left, so_far_ns, step_ns};
  this_thread.idle_loop = foreseen_ns == 0.0 && step_ns == 0 ? where.line : 0;
}

} // namespace cuport::detail
