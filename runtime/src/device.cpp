#include "device.h"

#include "failure.h"
#include "platform.h"
#include "quiet_thread.h"
#include "report.h"
#include "settings.h"
#include "shutdown.h"
#include "stats.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <mutex>

#include <sys/single_threaded.h>
#include <unistd.h>

namespace cuport::detail::device {
namespace {

constexpr int oldest_architecture = 8;

std::atomic<bool> usable;
std::atomic<bool> tried;
int chosen_ordinal;
int multiprocessor_count;

/// By default the pool returns freed memory to the system at every wait.
cudaError_t keep_freed_memory() {
  cudaMemPool_t pool = nullptr;
  std::uint64_t threshold = settings().memory_limit.value_or(UINT64_MAX);
  const cudaError_t error = cudaDeviceGetDefaultMemPool(&pool, chosen_ordinal);
  return error != cudaSuccess
             ? error
             : cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold);
}

/// Under MPI, the ranks of a node take its GPUs in turn, unless the program has begun to use one.
cudaError_t choose_device() {
  int count = 0;
  for (const char *name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}) {
    const char *rank = std::getenv(name);
    if (rank == nullptr || has_context() || cudaGetDeviceCount(&count) != cudaSuccess || count == 0)
      continue;
    chosen_ordinal =
        static_cast<int>(std::strtoul(rank, nullptr, 10) % static_cast<unsigned long>(count));
    log_event("device", "local rank %s takes GPU %d of %d", rank, chosen_ordinal, count);
    return cudaSuccess;
  }
  return cudaGetDevice(&chosen_ordinal);
}

const char *start_once() {
  const profiler_range range("cuport: start");
  cudaError_t error = cudaSuccess;
  const auto succeeds = [&](cudaError_t result) { return (error = result) == cudaSuccess; };
  const auto query = [&](int &value, cudaDeviceAttr attribute) {
    return succeeds(cudaDeviceGetAttribute(&value, attribute, chosen_ordinal));
  };
  int architecture = 0;
  if (succeeds(choose_device()) && query(architecture, cudaDevAttrComputeCapabilityMajor) &&
      query(multiprocessor_count, cudaDevAttrMultiProcessorCount)) {
    if (architecture < oldest_architecture)
      return "it is older than sm_80";
    if (succeeds(cudaSetDevice(chosen_ordinal)) && succeeds(keep_freed_memory())) {
      close_device_at_exit(); // again, so as to come before the handlers that CUDA has just added
      stats::device_started = true;
      return nullptr;
    }
  }
  cudaGetLastError();
  return cudaGetErrorString(error);
}

const char *start_if_first() {
  static std::once_flag once;
  static const char *failure;
  std::call_once(once, [] { failure = start_once(); });
  return failure;
}

/// CUDA opens eight queues to the GPU for kernels, and as many for each engine that copies. They
/// take a third of a short process, and a thread uses at most four streams.
void ask_for_few_queues() {
  // Another thread might be reading the environment.
  if (__libc_single_threaded == 0 || has_context())
    return;
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "4", 0);
  setenv("CUDA_DEVICE_MAX_COPY_CONNECTIONS", "1", 0);
}

/// It ends with the thread that made it, which for `exit` is before CUDA's handlers run.
class starter {
public:
  starter() = default;
  starter(const starter &) = delete;
  starter &operator=(const starter &) = delete;
  ~starter() {
    if (thread_.joinable()) // a forked child has no such thread
      getpid() == process_ ? thread_.join() : thread_.detach();
  }

private:
  std::thread thread_ = quiet_thread(start_if_first);
  pid_t process_ = getpid();
};

} // namespace

void open() {
  usable = true;
  close_device_at_exit();
}

void close() { usable = false; }
bool is_open() { return usable; }

const char *start() {
  if (!tried)
    ask_for_few_queues();
  const char *failure = start_if_first();
  if (!tried)
    tried = true;
  return failure;
}

void start_in_background() {
  static std::atomic_flag asked = ATOMIC_FLAG_INIT;
  // A program that uses CUDA itself has paid already, and has chosen its GPU on this thread.
  if (!is_open() || asked.test_and_set() || has_context())
    return;
  log_event("device", "start CUDA in the background");
  ask_for_few_queues();
  static thread_local starter own;
}

bool start_tried() { return tried; }
int ordinal() { return chosen_ordinal; }
int multiprocessors() { return multiprocessor_count; }

bool reserve_stack(std::size_t bytes) {
  static std::atomic<std::size_t> reserved = 0;
  static std::mutex mutex;
  if (bytes <= reserved)
    return true;
  const std::lock_guard lock(mutex);
  if (bytes > reserved && cudaDeviceSetLimit(cudaLimitStackSize, bytes) != cudaSuccess) {
    cudaGetLastError();
    return false;
  }
  reserved = std::max<std::size_t>(reserved, bytes);
  return true;
}

std::size_t memory_size() {
  static const std::size_t size = [] {
    std::size_t unused = 0;
    std::size_t total = 0;
    attempt(cudaMemGetInfo(&unused, &total), "find the size of the GPU's memory");
    return std::min(total, settings().memory_limit.value_or(total));
  }();
  return size;
}

} // namespace cuport::detail::device
