// Sums an array of doubles. The arguments are its length and the number of calls.

#include "samples.h"
#include "timer.h"

#include <cstdio>
#include <cstdlib>
#include <vector>

double total(const double *values, int n) {
  double sum = 0;
  for (int i = 0; i < n; ++i)
    sum += values[i];
  return sum;
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 100001;
  const int calls = argc > 2 ? std::atoi(argv[2]) : 5;
  const std::vector<double> values = make_samples<double>(n, 1000);

  benchmark_mark();
  for (int call = 0; call < calls; ++call)
    std::printf("sum %.0f\n", total(values.data(), n));
  benchmark_mark();
}
