// Whether a nest is worth running on the device, under CUPORT_OFFLOAD=auto. The answer follows from
// sizes and from earlier answers, never from a clock, so that runs repeat exactly.

#pragma once

#include "footprint.h"
#include "residency.h"

#include <cuport/shape.h>

namespace cuport::detail {

/// Switches the inline shortcut of `acquire` on or off, to match this thread's state.
void update_shortcut();

/// `table` is null if this thread has never used the device.
bool device_pays(const nest_shape &shape, const footprint &touched, residency *table);

/// Whether to look through this many indices for a nest, before it is known to be offloaded.
bool is_worth_a_scan(const nest_shape &shape, long count);

// While data is on the device, every nest on the host has to be examined.
void note_scan(std::size_t bytes);
void note_offload();
/// Counts one such nest. True once they have cost as much as to give all data up and send it again.
bool residency_has_cost_too_much();

/// Whether a kernel runs for long enough that another could start beside it.
bool outlasts_a_launch(const nest_shape &shape);

/// How far around its own data a nest that stays on the host should fetch. Small nests that follow
/// each other, as at the bottom of a recursion, tend to work on neighbouring elements.
std::size_t bytes_worth_fetching();

} // namespace cuport::detail
