// The pointers inside an array's elements. The array is on the device like any other, and for the
// length of a nest those pointers lead to the device's rows.
#pragma once

#include "host_range.h"

#include <cuda_runtime.h>

namespace cuport::detail {

/// One word on the device, with its value during a nest and at other times.
struct link {
  address word;
  address to_device;
  address to_host;
};

/// Enqueues the kernel that sets the words. `links` is device memory.
void set_links(const link *links, std::size_t count, bool to_device, cudaStream_t stream);

} // namespace cuport::detail
