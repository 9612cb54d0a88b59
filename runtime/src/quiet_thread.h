// The runtime's own threads. The program's signals must go to its threads, so these block them all.
#pragma once

#include <csignal>
#include <system_error>
#include <thread>

namespace cuport::detail {

/// Not joinable if the system has no thread to spare.
template <class Work> std::thread quiet_thread(Work work) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread made;
  try {
    made = std::thread(work);
  } catch (const std::system_error &) {
    made = std::thread();
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return made;
}

} // namespace cuport::detail
