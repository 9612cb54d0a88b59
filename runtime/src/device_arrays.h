// Where the arrays and tables of an open nest lie on the device.
#pragma once

#include "footprint.h"
#include "residency.h"

#include <optional>

namespace cuport::detail {

/// The device's counterpart of a pointer that the nest lists, or that points into a listed range.
/// If `element_size` is not 0, only an array of such elements counts.
std::optional<address> device_address(const footprint &touched, residency &table, address host,
                                      std::size_t element_size = 0);

} // namespace cuport::detail
