// Where a nest runs. Everything that can send it back to the host happens here, before any launch.
#pragma once

#include "context.h"
#include "footprint.h"

#include <cuport/shape.h>

namespace cuport::detail {

/// Makes the nest's data current on the side that will run it. Null if that is the host.
context *place(const char *name, const nest_shape &shape, const footprint &touched);

} // namespace cuport::detail
