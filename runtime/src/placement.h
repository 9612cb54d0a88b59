// Where a nest runs. Everything that can send it back to the host happens here.
#pragma once

#include "context.h"
#include "footprint.h"

#include <cuport/shape.h>

namespace cuport::detail {

/// Makes the nest's data current on the side that will run it. Null if that is the host.
context *place(const char *name, const nest_shape &shape, footprint &touched);

/// Undoes the launches of a nest that may fail, and makes its data current on the host.
void fall_back_after_alarm(const char *name, context &own, const footprint &touched);

} // namespace cuport::detail
