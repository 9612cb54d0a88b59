// This thread's memory of what `values`, `rising` and `distinct` have answered.
//
// Writes to an array are seen only while it is on the device. So an answer is tentative until the
// next `acquire`, and lasts only if that leaves its range on the device to be read.
#pragma once

#include "host_range.h"
#include "index_scan.h"

#include <optional>

namespace cuport::detail {

struct footprint;

namespace index_facts {

std::optional<value_range> recall(const index_query &query);
void propose(const index_query &query, value_range answer);

/// Ends an `acquire`. `on_device` is null if its nest runs on the host.
void settle(const footprint *on_device);

/// For when the host, or a kernel, is about to write.
void forget(host_range range);
void forget_written(const footprint &touched);

} // namespace index_facts
} // namespace cuport::detail
