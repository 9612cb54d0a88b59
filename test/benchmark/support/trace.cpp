// Records when each kernel and copy of a process ran on the device, on the clock of timer.h.
//
// The CUDA driver loads this library into any program when CUDA_INJECTION64_PATH names it. It
// writes a line "KIND START END NAME" for each to the file that BENCHMARK_TRACE names.

#include "timer.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cupti.h>
#include <cxxabi.h>

namespace {

std::FILE *trace;

void check(CUptiResult result) {
  if (result == CUPTI_SUCCESS)
    return;
  const char *text = "unknown error";
  cuptiGetResultString(result, &text);
  std::fprintf(stderr, "cannot trace the device: %s\n", text);
  std::_Exit(1);
}

void print(const CUpti_Activity *record) {
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto *kernel = reinterpret_cast<const CUpti_ActivityKernel10 *>(record);
    char *name = abi::__cxa_demangle(kernel->name, nullptr, nullptr, nullptr);
    std::fprintf(trace, "kernel %lu %lu %s\n", kernel->start, kernel->end,
                 name ? name : kernel->name);
    std::free(name);
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto *copy = reinterpret_cast<const CUpti_ActivityMemcpy6 *>(record);
    std::fprintf(trace, "copy %lu %lu %lu bytes\n", copy->start, copy->end, copy->bytes);
  }
}

void lend_buffer(uint8_t **buffer, size_t *size, size_t *max_records) {
  *size = 8 << 20;
  *buffer = static_cast<uint8_t *>(std::calloc(*size, 1));
  *max_records = 0;
}

void drain_buffer(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t used) {
  CUpti_Activity *record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS)
    print(record);
  std::free(buffer);
}

} // namespace

extern "C" int InitializeInjection() {
  const char *path = std::getenv("BENCHMARK_TRACE");
  trace = path ? std::fopen(path, "w") : nullptr;
  if (!trace) {
    std::fputs("cannot trace the device: BENCHMARK_TRACE names no writable file\n", stderr);
    std::_Exit(1);
  }
  check(cuptiActivityRegisterTimestampCallback([]() -> uint64_t { return benchmark_now(); }));
  check(cuptiActivityRegisterCallbacks(lend_buffer, drain_buffer));
  check(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
  check(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY));
  std::atexit([] {
    check(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    std::fflush(trace);
  });
  return 1;
}
