// Sums an array in ordinary host memory several times. A port uploads it for each call, and does
// little else. The arguments are the array's size in bytes and the number of calls.

#include "timer.h"

#include <cstdio>
#include <cstdlib>
#include <vector>

long total(const long *values, long count) {
  long sum = 0;
  for (long i = 0; i < count; ++i)
    sum += values[i];
  return sum;
}

int main(int argc, char **argv) {
  const long count = (argc > 1 ? std::atol(argv[1]) : 1 << 20) / sizeof(long);
  const int calls = argc > 2 ? std::atoi(argv[2]) : 5;
  std::vector<long> values(count);
  for (long i = 0; i < count; ++i)
    values[i] = i % 1000003;

  for (int call = 0; call < calls; ++call) {
    benchmark_mark();
    const long sum = total(values.data(), count);
    benchmark_mark();
    std::printf("sum %ld\n", sum);
  }
}
