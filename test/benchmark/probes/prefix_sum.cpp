// The inclusive prefix sum of an array of ints. The arguments are its length and the number of
// calls.

#include "samples.h"
#include "timer.h"

#include <cstdlib>
#include <vector>

void running_totals(const int *values, int *totals, int n) {
  int running = 0;
  for (int i = 0; i < n; ++i) {
    running += values[i];
    totals[i] = running;
  }
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 100001;
  const int calls = argc > 2 ? std::atoi(argv[2]) : 5;
  const std::vector<int> values = make_samples<int>(n, 8);
  std::vector<int> totals(n);

  benchmark_mark();
  for (int call = 0; call < calls; ++call)
    running_totals(values.data(), totals.data(), n);
  benchmark_mark();
  print_checksum(totals);
}
