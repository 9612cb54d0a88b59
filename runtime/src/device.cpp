#include "device.h"

#include "failure.h"
#include "platform.h"
#include "report.h"
#include "settings.h"
#include "shutdown.h"
#include "stats.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <mutex>

#include <pthread.h>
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

/// It ends with the thread that made it, which for `exit` is before CUDA's handlers run.
class starter {
public:
  starter() {
    // The program's signals must go to its own threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const auto run = [](void * /*unused*/) -> void * { return start_if_first(), nullptr; };
    runs_ = pthread_create(&thread_, nullptr, run, nullptr) == 0;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }
  starter(const starter &) = delete;
  starter &operator=(const starter &) = delete;
  ~starter() {
    if (runs_ && getpid() == process_) // a forked child has no such thread
      pthread_join(thread_, nullptr);
  }

private:
  pthread_t thread_{};
  pid_t process_ = getpid();
  bool runs_;
};

} // namespace

void open() {
  usable = true;
  close_device_at_exit();
}

void close() { usable = false; }
bool is_open() { return usable; }

const char *start() {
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
  static thread_local const starter own;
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
