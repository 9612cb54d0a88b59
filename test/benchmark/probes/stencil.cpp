// A 2-D 5-point stencil on arrays far larger than any cache. The arguments are the side of the grid
// and the number of steps.

#include "timer.h"

#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

void relax(const double *u, double *next, int n) {
  for (int i = 1; i < n - 1; ++i)
    for (int j = 1; j < n - 1; ++j)
      next[i * n + j] =
          0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1]);
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 301;
  const int steps = argc > 2 ? std::atoi(argv[2]) : 10;
  std::vector<double> u(n * n);
  for (int c = 0; c < n * n; ++c)
    u[c] = 1 + c % 1013 / 7.0;
  std::vector<double> next = u;

  benchmark_mark();
  for (int step = 0; step < steps; ++step) {
    relax(u.data(), next.data(), n);
    std::swap(u, next);
  }
  benchmark_mark();

  double sum = 0;
  for (int c = 0; c < n * n; ++c)
    sum += u[c] * u[c] * (1 + c % 23);
  std::printf("checksum %.10e\n", sum);
}
