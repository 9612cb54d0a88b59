// A streaming loop on arrays far larger than any cache. The arguments are the number of elements
// and the number of steps.

#include "timer.h"

#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

void triad(const double *x, const double *y, double *out, double scale, int n) {
  for (int i = 0; i < n; ++i)
    out[i] = x[i] + scale * y[i];
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 100003;
  const int steps = argc > 2 ? std::atoi(argv[2]) : 10;
  std::vector<double> x(n), y(n), out(n);
  for (int i = 0; i < n; ++i) {
    x[i] = 1 + i % 1013 / 7.0;
    y[i] = 2 + i % 211 / 3.0;
  }

  benchmark_mark();
  for (int step = 0; step < steps; ++step) {
    triad(x.data(), y.data(), out.data(), 0.5 + step, n);
    std::swap(x, out);
  }
  benchmark_mark();

  double sum = 0;
  for (int i = 0; i < n; ++i)
    sum += x[i] * (1 + i % 23);
  std::printf("checksum %.10e\n", sum);
}
