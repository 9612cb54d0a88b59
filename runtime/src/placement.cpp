#include "placement.h"

#include "cost.h"
#include "device.h"
#include "failure.h"
#include "geometry.h"
#include "preparation.h"
#include "report.h"
#include "settings.h"
#include "shutdown.h"
#include "stats.h"

#include <cuport/region.h>

#include <atomic>
#include <mutex>
#include <set>
#include <utility>

namespace cuport::detail {
namespace {

/// Why a nest does not run on the device.
struct refusal {
  const char *reason;
  /// False where the host was chosen, rather than forced.
  bool is_fallback = true;
  /// False where all data has to come back, as when the host's loop may touch other ranges.
  bool ranges_hold = true;
};

constexpr refusal failed_guard{"a run-time guard failed", true, false};
constexpr refusal bad_range{"a range starts at a null pointer or leaves the address space", true,
                            false};
constexpr refusal bad_table{"a table of rows cannot be read", true, false};
constexpr refusal switched_off{"CUPORT_OFFLOAD is never", false};
constexpr refusal overlap{"a range that it writes overlaps another"};
constexpr refusal too_costly{"the GPU would not be faster", false};
constexpr refusal outside_main{"CUDA is not available this early or late in the program"};
constexpr refusal no_device{"there is no usable GPU"};
constexpr refusal too_large{"no grid covers its shape"};
constexpr refusal unreadable{"a range reaches memory that cannot be read"};
// These two free what the nest has taken so far, with all the rest.
constexpr refusal no_room{"its data does not fit on the GPU", true, false};
constexpr refusal failed_device{"the GPU has failed", true, false};

bool device_starts(const footprint &touched) {
  const char *failure = device::start();
  if (failure == nullptr)
    return true;
  if (settings().offload == offload_mode::always)
    fail("no-device", "CUPORT_OFFLOAD is always, but there is no usable GPU: %s", failure);
  static std::atomic_flag said = ATOMIC_FLAG_INIT;
  if (touched.has_fallback && !said.test_and_set())
    warn("no-device", "ported loops run on the host, as there is no usable GPU: %s", failure);
  return false;
}

/// Null if the nest should run on the device, which has then been started.
const refusal *decide(const nest_shape &shape, footprint &touched) {
  const offload_mode mode = settings().offload;
  if (mode == offload_mode::never)
    return &switched_off;
  if (!touched.addressable)
    return &bad_range;
  context *own = context::current();
  // With nothing on the device, the host needs no rows, so tables are read only if it is not
  // chosen.
  if (this_thread.resident && !read_tables(*own, touched))
    return &bad_table;
  if (touched.has_conflict())
    return &overlap;
  if ((mode == offload_mode::automatic || shape.sequential) && touched.has_fallback &&
      !device_pays(shape, touched, own != nullptr ? &own->table : nullptr))
    return &too_costly;
  if (!device::is_open())
    return &outside_main;
  if (device_has_failed())
    return &failed_device;
  if (!device_starts(touched))
    return &no_device;
  if (!has_geometry(shape, touched.strided, device::multiprocessors()))
    return &too_large;
  return nullptr;
}

/// Null once everything that the kernels need is on the device.
const refusal *prepare(context &own, const nest_shape &shape, footprint &touched) {
  if (constexpr std::size_t counts = most_sliced_blocks * sizeof(unsigned); count_slices(shape) > 1)
    touched.workspaces.push_back({0, counts + bytes_of_slices(shape), counts});
  if (shape.in_stages)
    touched.own_blocks = shape.x / rows_in_stage + 1;
  if (use_in_place(own, shape, touched))
    return nullptr;
  if (!this_thread.resident && !touched.tables.empty()) {
    if (!read_tables(own, touched))
      return &bad_table;
    if (touched.has_conflict())
      return &overlap;
  }
  if (!uploads_are_readable(own.table, touched))
    return &unreadable;
  return move_to_device(own, shape, touched) ? nullptr : &no_room;
}

void return_to_host(const footprint &touched, bool ranges_hold) {
  if (!this_thread.resident)
    return;
  if (ranges_hold)
    move_to_host(context::current()->table, touched);
  else
    context::current()->clear();
}

/// A nest that stays on the host by choice may do so millions of times.
bool is_first_choice_of_host(const char *name) {
  static std::mutex mutex;
  static auto &seen = *new std::set<const char *>;
  const std::lock_guard lock(mutex);
  return seen.insert(name).second;
}

void refuse(const char *name, const footprint &touched, const refusal &why) {
  if (!touched.has_fallback)
    fail("no-fallback", "%s has no host path, and cannot run on the GPU: %s", name, why.reason);
  static std::atomic_flag said = ATOMIC_FLAG_INIT;
  if (&why == &no_room && !said.test_and_set())
    warn("memory", "%s runs on the host, as will any other loop whose data does not fit %s", name,
         settings().memory_limit ? "within CUPORT_MEMORY_LIMIT" : "on the GPU");
  if (why.is_fallback) {
    stats::count_fallback(name);
    log_event("fallback", "%s falls back to the host: %s", name, why.reason);
  } else if (settings().log && is_first_choice_of_host(name)) {
    log_event("host", "%s runs on the host: %s", name, why.reason);
  }
  if (&why == &too_costly && this_thread.resident)
    touched.for_each_array([](const operand &array) {
      context::current()->table.fetch_around(array.bytes, bytes_worth_fetching());
    });
  return_to_host(touched, why.ranges_hold);
}

} // namespace

context *place(const char *name, const nest_shape &shape, footprint &touched) {
  release_at_thread_end();
  const bool skipped_indices = std::exchange(this_thread.skipped_indices, false);
  if (shape.empty()) {
    if (!touched.guards_hold)
      return_to_host(touched, false);
    return nullptr;
  }
  const refusal *why = touched.guards_hold ? decide(shape, touched)
                       : skipped_indices   ? &too_costly
                                           : &failed_guard;
  if (why == nullptr) {
    context *own = context::attach();
    why = own != nullptr ? prepare(*own, shape, touched) : &no_room;
    if (why == nullptr) {
      own->latest_nest = user_call::latest_nest = user_call::line;
      own->has_foreign_work |= !touched.has_fallback;
      own->is_clear = false;
      return own;
    }
    if (why == &no_room && device_has_failed())
      why = &failed_device;
  }
  refuse(name, touched, *why);
  return nullptr;
}

void fall_back_after_alarm(const char *name, context &own, const footprint &touched) {
  stats::count_fallback(name);
  log_event("fallback", "%s falls back to the host: an iteration failed", name);
  own.results.discard();
  own.undo.restore(touched);
  move_to_host(own.table, touched);
}

} // namespace cuport::detail
