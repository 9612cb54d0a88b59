// Whether host memory can be read. A range given with a raw pointer may reach beyond what the loop
// touches, into memory that is not mapped.
#pragma once

#include "host_range.h"

#include <cuport/readable.h>

namespace cuport::detail {

/// False also when the system cannot tell.
bool is_readable(host_range range);

/// Pays for the first reading of the process's mappings.
void read_mappings_early();

} // namespace cuport::detail
