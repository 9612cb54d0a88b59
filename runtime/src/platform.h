// The few places where the runtime differs between a GPU and the emulation.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstring>

#ifndef CUPORT_EMULATE
#include <nvtx3/nvToolsExt.h>
#endif

namespace cuport::detail {

#ifdef CUPORT_EMULATE

inline void begin_profiler_range(const char * /*name*/) {}
inline void end_profiler_range() {}
inline void note_device_pointer(const void *pointer) { emulate::accept_pointer(pointer); }
inline void read_host(void *to, const void *from, std::size_t size) {
  emulate::copy_unobserved(to, from, size);
}
/// Small, since the emulation fills all that it allocates.
inline cudaError_t query_memory_size(std::size_t &total) {
  total = std::size_t(1) << 30;
  return cudaSuccess;
}

#else

inline void begin_profiler_range(const char *name) { nvtxRangePushA(name); }
inline void end_profiler_range() { nvtxRangePop(); }
inline void note_device_pointer(const void * /*pointer*/) {}
inline void read_host(void *to, const void *from, std::size_t size) { std::memcpy(to, from, size); }
inline cudaError_t query_memory_size(std::size_t &total) {
  std::size_t unused = 0;
  return cudaMemGetInfo(&unused, &total);
}

#endif

class profiler_range {
public:
  explicit profiler_range(const char *name) { begin_profiler_range(name); }
  profiler_range(const profiler_range &) = delete;
  profiler_range &operator=(const profiler_range &) = delete;
  ~profiler_range() { end_profiler_range(); }
};

} // namespace cuport::detail
