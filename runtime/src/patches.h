// Kernels that move the few bytes which host code touches between two launches. They are quicker
// than copies, which run on another engine. A failure gives up the device.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

namespace cuport::detail {

constexpr std::size_t longest_patch = 128;

/// Sets an array and its twin from the host's bytes, which travel as a parameter.
void send_patch(std::byte *data, std::byte *twin, const std::byte *host, std::size_t size,
                cudaStream_t stream);
void copy_patch(std::byte *twin, const std::byte *data, std::size_t size, cudaStream_t stream);

} // namespace cuport::detail
