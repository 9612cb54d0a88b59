// Large copies, through a ring of pinned memory that all host threads take turns to use. The
// copying threads fill or empty it in small pieces, while the caller alone moves whole batches
// across the bus: CUDA's calls would wait for each other, and short transfers waste the bus.
#pragma once

#include "lane.h"

namespace cuport::detail::conveyor {

/// Starts the threads and pins the ring, if that has not happened yet.
void start();

/// Whether a copy of this size should go this way. False if the ring cannot be had.
bool takes(std::size_t size);

/// Returns once the host's bytes have been read; they arrive in the stream's order. The threads
/// spin meanwhile, so the stream should have no kernel to run. `comes_back` says that those bytes
/// will be written later. A failure gives up the device.
void upload(std::byte *device, const std::byte *host, std::size_t size, bool comes_back,
            cudaStream_t stream);
/// Waits for the stream, and returns the bytes that crossed. Data with a twin needs its mask.
std::size_t download(const newer_data &data, cudaStream_t stream);

} // namespace cuport::detail::conveyor
