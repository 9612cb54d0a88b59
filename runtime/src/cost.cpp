#include "cost.h"

#include "context.h"
#include "copy_team.h"
#include "geometry.h"
#include "savings.h"
#include "settings.h"

#include <cuport/region.h>

#include <algorithm>
#include <array>
#include <climits>

namespace cuport::detail {
namespace {

/// No nest that takes the host less than one launch can gain from the device.
constexpr double launch_ns = 6e3;
/// Teams are planned anew at each launch.
constexpr double team_launch_ns = 14e3;
/// A kernel that is shorter than this has ended before the next can start.
constexpr double launch_gap_ns = 4e3;
/// With the whole device at work, and with one thread's operations following one another.
constexpr double device_ns_per_operation = 0.0005;
constexpr double thread_ns_per_operation = 4;
/// The same in a thread's own arrays, where it waits for memory at every step.
constexpr double thread_ns_in_scratch = 40;
/// The fixed cost of a copy, or of waiting for a result.
constexpr double round_trip_ns = 20e3;
constexpr double copied_bytes_per_ns = 10;
/// Large copies go twice as fast where this many threads share them.
constexpr int threads_for_fast_copies = 8;
constexpr std::size_t smallest_fast_copy = std::size_t(4) << 20;
/// A wavefront's iterations wait for each other, on the host as on the device.
constexpr double host_slowdown_in_waves = 2;
constexpr double wave_ns = 330;
/// The calls of a tree ask one after another, and each counts the work of those below it.
constexpr double share_of_call = 1.0 / 16;
/// What one core streams from memory, of data that is too large for its caches.
constexpr double streamed_bytes_per_ns = 10;
constexpr double cached_bytes = 16 << 20;
constexpr double most_bytes_per_operation = 4;
/// For each row of a table: to find and translate it, and at each launch to see that it is the
/// same.
constexpr double new_row_ns = 250;
constexpr double known_row_ns = 2;
/// To examine a nest that then stays on the host, and to look through indices for it.
constexpr double examination_ns = 200;
constexpr double scanned_bytes_per_ns = 4;
constexpr double most_indices_per_operation = 16;

/// What staying on the device has cost this thread since a launch last saved time.
thread_local double lost_ns = 0;
/// What it has spent on bringing data back for nests that ran on the host, and not yet on moving
/// any such nest to the device.
thread_local double bounced_ns = 0;
/// What small nests have cost it in launches and fetches, less what others have gained since.
thread_local double streak_ns = 0;
/// What nests on the host have cost it to examine since its last launch.
thread_local double examined_ns = 0;
/// What they may cost; 0 until they have cost enough to work that out.
thread_local double allowed_ns = 0;

double copy_ns(std::size_t bytes) {
  const bool is_fast =
      bytes >= smallest_fast_copy && copy_team::threads() >= threads_for_fast_copies;
  return bytes == 0
             ? 0
             : round_trip_ns + static_cast<double>(bytes) / copied_bytes_per_ns / (is_fast ? 2 : 1);
}

/// A range may be far wider than what the nest touches, which its operations bound.
double host_ns(const nest_shape &shape, double bytes) {
  bytes = std::min(bytes, shape.points() * shape.operations * most_bytes_per_operation);
  return std::max(shape.host_ns() * (shape.in_stages ? host_slowdown_in_waves : 1),
                  bytes > cached_bytes ? bytes / streamed_bytes_per_ns : 0);
}

double kernel_ns(const nest_shape &shape, double thread_ns = thread_ns_per_operation) {
  if (shape.in_stages)
    return std::max(shape.launch_count * waves_in_stage * wave_ns,
                    shape.operations * shape.points() * device_ns_per_operation);
  const inner_loops &inner = shape.inner;
  // A thread of a slice has a whole tile to do.
  const long slices = std::max(count_slices(shape) / tile_side / tile_side, 1L);
  const auto sharers = static_cast<double>(
      inner.trips == ragged
          ? warp
          : std::clamp(inner.trips, 1L, inner.pauses != 0 ? LONG_MAX : largest_block) * slices);
  return shape.operations * std::max(shape.points() * device_ns_per_operation, thread_ns / sharers);
}

double device_ns(const nest_shape &shape, const footprint &touched) {
  const bool waits =
      touched.may_fail ||
      std::any_of(touched.operands.begin(), touched.operands.end(),
                  [](const operand &each) { return each.is_result() && !each.stays; });
  return (shape.in_stages ? 1 : std::max(shape.launch_count, 1.0)) *
             (shape.inner.shared ? team_launch_ns : launch_ns) +
         kernel_ns(shape, touched.scratch.empty() || shape.inner.shared ? thread_ns_per_operation
                                                                        : thread_ns_in_scratch) +
         (waits ? round_trip_ns : 0);
}

/// The copies that each choice causes, now or later.
struct copies {
  double for_device_ns = 0;
  double for_host_ns = 0;
  /// The part of that which is due at once.
  double fetch_ns = 0;
  double array_bytes = 0;
  /// What every launch spends on the rows of its tables.
  double rows_ns = 0;
};

/// Whether this is a new part of a table that has been listed before. The next is likely to be too.
bool keeps_changing(const table_shape &shape) {
  thread_local std::array<table_shape, 16> listed;
  thread_local std::size_t count = 0;
  if (std::find(listed.begin(), listed.end(), shape) != listed.end())
    return false;
  const bool is_known = std::any_of(listed.begin(), listed.end(), [&](const table_shape &each) {
    return each.is_same_table(shape);
  });
  listed[count++ % listed.size()] = shape;
  return is_known;
}

copies copies_of(const footprint &touched, residency *table) {
  copies cost;
  for (const table_operand &each : touched.tables) {
    const double row_ns = keeps_changing(each.shape) ? new_row_ns : known_row_ns;
    if (each.found) {
      cost.rows_ns += static_cast<double>(each.found->row_count()) * row_ns;
      continue;
    }
    const table_size size = estimate_size(each.shape);
    cost.rows_ns += size.rows * row_ns;
    cost.for_device_ns +=
        size.rows * new_row_ns +
        (round_trip_ns + size.bytes / copied_bytes_per_ns) * (each.is_written() ? 2 : 1);
  }
  touched.for_each_array([&](const operand &array) {
    const census bytes = table != nullptr ? table->count(array.bytes) : census{array.bytes.size()};
    cost.array_bytes += static_cast<double>(array.bytes.size());
    cost.fetch_ns += copy_ns(bytes.on_device);
    cost.for_host_ns += copy_ns(bytes.on_device);
    if (array.use != role::write)
      cost.for_device_ns += copy_ns(bytes.on_host);
    if (array.is_written()) {
      cost.for_device_ns += copy_ns(bytes.on_host + bytes.on_both);
      cost.for_host_ns += copy_ns(bytes.on_device + bytes.on_both);
    }
  });
  return cost;
}

/// Kernels follow a sequential stage, so what it writes is wanted on the device.
bool spares_a_round_trip(const nest_shape &shape, const footprint &touched, residency &table) {
  double on_host_ns = shape.host_ns();
  double on_device_ns = device_ns(shape, touched);
  bool is_there = false;
  touched.for_each_array([&](const operand &array) {
    const census bytes = table.count(array.bytes);
    is_there |= bytes.on_host != array.bytes.size();
    on_host_ns += copy_ns(bytes.on_device) + (array.is_written() ? copy_ns(array.bytes.size()) : 0);
    on_device_ns += array.use == role::write ? 0 : copy_ns(bytes.on_host);
  });
  return is_there && on_device_ns < on_host_ns;
}

/// Leaving the device is an investment like the others.
bool stays_with_data(double loss_ns, const copies &cost) {
  lost_ns += loss_ns;
  const bool stays =
      lost_ns < cost.for_host_ns && lost_ns + cost.for_device_ns < cost.for_host_ns + bounced_ns;
  if (!stays)
    lost_ns = 0;
  return stays;
}

bool has_paid_for_copies(double saving_ns, double share, const copies &cost) {
  const double spared_ns = cost.for_host_ns > 0 ? cost.for_host_ns + bounced_ns : 0;
  if (!savings_cover(saving_ns, share, std::max(cost.for_device_ns - spared_ns, 0.0)))
    return false;
  lost_ns = 0;
  return true;
}

} // namespace

void update_shortcut() {
  const bool off =
      this_thread.resident || settings().log || settings().offload == offload_mode::always;
  this_thread.trivial_ns = off ? 0 : launch_ns;
}

bool is_worth_a_scan(const nest_shape &shape, long count) {
  // With data on the device, the answer may be known, and all of it comes back for a failed guard.
  return settings().offload != offload_mode::automatic || this_thread.resident ||
         shape.inner.trips == ragged ||
         static_cast<double>(count) <=
             most_indices_per_operation * shape.points() * shape.operations;
}

void note_scan(std::size_t bytes) {
  examined_ns += static_cast<double>(bytes) / scanned_bytes_per_ns;
}

void note_offload() { examined_ns = allowed_ns = 0; }

bool residency_has_cost_too_much() {
  constexpr double least_ns = 1e6;
  if (!this_thread.resident || settings().offload != offload_mode::automatic)
    return false;
  examined_ns += examination_ns;
  if (allowed_ns == 0 && examined_ns >= least_ns)
    allowed_ns = std::max(2 * copy_ns(context::current()->table.size()), least_ns);
  return allowed_ns != 0 && examined_ns >= allowed_ns;
}

bool outlasts_a_launch(const nest_shape &shape) {
  return kernel_ns(shape) > launch_gap_ns * std::max(shape.launch_count, 1.0);
}

bool device_pays(const nest_shape &shape, const footprint &touched, residency *table) {
  if (shape.sequential)
    return this_thread.resident && spares_a_round_trip(shape, touched, *table);
  const copies cost = copies_of(touched, table);
  const double spent_ns = device_ns(shape, touched) + cost.rows_ns;
  const double gain_ns = host_ns(shape, cost.array_bytes) - spent_ns;
  // The host is often twice as quick as its operations suggest, so a smaller gain may be none.
  const double saving_ns = gain_ns > spent_ns ? gain_ns : std::min(gain_ns, 0.0);
  // Among small nests, one that barely gains would only make the next fetch its data again.
  const bool is_in_streak =
      streak_ns > 2 * cost.for_host_ns && saving_ns < std::min(streak_ns, 8 * round_trip_ns);
  const bool pays =
      !is_in_streak &&
      (saving_ns > 0
           ? has_paid_for_copies(saving_ns, shape.inner.forks != 0 ? share_of_call : 1, cost)
           : stays_with_data(-saving_ns, cost));
  bounced_ns += pays ? std::min(cost.for_host_ns - cost.for_device_ns, 0.0)
                     : cost.for_host_ns + std::min(saving_ns, 0.0);
  bounced_ns = std::max(bounced_ns, 0.0);

  const double change_ns = pays ? -saving_ns : cost.fetch_ns - std::max(saving_ns, 0.0);
  streak_ns = std::max(streak_ns + change_ns, 0.0);
  return pays;
}

std::size_t bytes_worth_fetching() {
  return static_cast<std::size_t>(streak_ns * copied_bytes_per_ns);
}

} // namespace cuport::detail
