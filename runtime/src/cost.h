// Whether a nest is worth running on the device, under CUPORT_OFFLOAD=auto. The answer follows from
// sizes and from earlier answers, never from a clock, so that runs repeat exactly.

#pragma once

#include "footprint.h"
#include "residency.h"

#include <cuport/shape.h>

namespace cuport::detail {

/// No nest that takes the host less than one launch can gain from the device.
constexpr double launch_ns = 4e3;

/// Switches the inline shortcut of `acquire` on or off, to match this thread's state.
void update_shortcut();

/// `table` is null if this thread has never used the device.
bool device_pays(const nest_shape &shape, const footprint &touched, residency *table);

/// Whether a kernel runs for long enough that another could start beside it.
bool outlasts_a_launch(const nest_shape &shape);

/// How far around its own data a nest that stays on the host should fetch. Small nests that follow
/// each other, as at the bottom of a recursion, tend to work on neighbouring elements.
std::size_t bytes_worth_fetching();

} // namespace cuport::detail
