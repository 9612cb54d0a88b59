// Multiplies two square matrices of doubles. The arguments are their side and the number of calls.

#include "samples.h"
#include "timer.h"

#include <cstdlib>
#include <vector>

void multiply(const double *a, const double *b, double *c, int n) {
  for (int i = 0; i < n; ++i)
    for (int k = 0; k < n; ++k)
      for (int j = 0; j < n; ++j)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 101;
  const int calls = argc > 2 ? std::atoi(argv[2]) : 2;
  const std::vector<double> a = make_samples<double>(n * n, 8), b = make_samples<double>(n * n, 5);
  std::vector<double> c(a.size());

  benchmark_mark();
  for (int call = 0; call < calls; ++call)
    multiply(a.data(), b.data(), c.data(), n);
  benchmark_mark();
  print_weighted_sum("sum", c);
}
