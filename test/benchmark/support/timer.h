// The clock that the benchmark puts around a program's main computation.

#ifndef CUPORT_BENCHMARK_TIMER_H
#define CUPORT_BENCHMARK_TIMER_H

#include <cstdio>
#include <ctime>

inline unsigned long long benchmark_now() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/// Odd calls start an interval. Even calls end it and print it, in nanoseconds.
inline void benchmark_record() {
  static unsigned long long start = 0;
  const unsigned long long now = benchmark_now();
  if (start)
    std::fprintf(stderr, "benchmark-interval %llu %llu\n", start, now);
  start = start ? 0 : now;
}

/// Programs call this. No analysis can know the target of a volatile pointer, so a port must have
/// all its results on the host before the clock is read.
inline void (*volatile benchmark_mark)() = benchmark_record;

#endif
