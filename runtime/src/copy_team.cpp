#include "copy_team.h"

#include "quiet_thread.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <sched.h>
#include <thread>

namespace cuport::detail::copy_team {
namespace {

/// A core stages 3 to 5 GB/s; beyond twelve, one more adds little but start-up.
constexpr int most_threads = 12;

constexpr std::size_t smallest_shared_copy = std::size_t(1) << 20;
/// One thread needs about as long for these bytes as the team needs to start.
constexpr std::size_t bytes_to_justify_start = std::size_t(64) << 20;

/// Waking a thread takes as long as copying a MiB, and copies come in runs. So a thread looks out
/// for a while before it sleeps.
template <class Test> void linger_until(Test holds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
  while (!holds() && std::chrono::steady_clock::now() < end)
    std::this_thread::yield();
}

class team {
public:
  team() {
    for (int count = 1; count < threads(); ++count)
      if (std::thread added = quiet_thread([this] { serve(); }); added.joinable())
        added.detach();
  }

  void run(const std::function<void()> &lead, const std::function<void()> &help) {
    const std::lock_guard turn(one_job_at_a_time_);
    std::unique_lock lock(mutex_);
    job_ = &help;
    ++jobs_posted_;
    lock.unlock();
    posted_.notify_all();
    lead();
    lock.lock();
    job_ = nullptr;
    lock.unlock();
    linger_until([&] { return working_ == 0; });
    lock.lock();
    left_.wait(lock, [&] { return working_ == 0; });
  }

private:
  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    for (unsigned long seen = 0;;) {
      posted_.wait(lock, [&] { return job_ != nullptr && jobs_posted_ != seen; });
      seen = jobs_posted_;
      const std::function<void()> &help = *job_;
      ++working_;
      lock.unlock();
      help();
      lock.lock();
      if (--working_ == 0)
        left_.notify_one();
      lock.unlock();
      linger_until([&] { return jobs_posted_ != seen; });
      lock.lock();
    }
  }

  std::mutex one_job_at_a_time_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable left_;
  const std::function<void()> *job_ = nullptr;
  /// These change under the mutex, and are also watched without it.
  std::atomic<unsigned long> jobs_posted_{0};
  std::atomic<int> working_{0};
};

/// Never destroyed: its threads sleep until the process ends.
team &the_team() {
  static team &instance = *new team;
  return instance;
}

std::atomic<std::size_t> shareable_bytes;

} // namespace

void start() {
  shareable_bytes += bytes_to_justify_start;
  the_team();
}

int threads() {
  static const int count = [] {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0
               ? std::min(CPU_COUNT(&cores), most_threads)
               : most_threads;
  }();
  return count;
}

bool wants(std::size_t size) {
  return size >= smallest_shared_copy && (shareable_bytes += size) >= bytes_to_justify_start;
}

void run(const std::function<void()> &lead, const std::function<void()> &help) {
  the_team().run(lead, help);
}

void share(std::size_t size, std::size_t piece_size,
           const std::function<void(std::size_t, std::size_t)> &work) {
  std::atomic<std::size_t> next{0};
  const auto take_pieces = [&] {
    for (std::size_t offset = 0; (offset = next.fetch_add(piece_size)) < size;)
      work(offset, std::min(piece_size, size - offset));
  };
  run(take_pieces, take_pieces);
}

} // namespace cuport::detail::copy_team
