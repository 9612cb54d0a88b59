// What the runtime does before `main`.
#pragma once

namespace cuport::detail {

/// Reads the environment, allows the use of the device, and under CUPORT_INIT=eager starts it.
bool start_runtime() noexcept;

} // namespace cuport::detail
