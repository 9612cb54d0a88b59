// Multiplies a square matrix of doubles by a vector. The arguments are its side and the number of
// calls.

#include "samples.h"
#include "timer.h"

#include <cstdlib>
#include <vector>

void apply(const double *a, const double *x, double *y, int n) {
  for (int i = 0; i < n; ++i) {
    double sum = 0;
    for (int j = 0; j < n; ++j)
      sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 101;
  const int calls = argc > 2 ? std::atoi(argv[2]) : 5;
  const std::vector<double> a = make_samples<double>(n * n, 8), x = make_samples<double>(n, 5);
  std::vector<double> y(n);

  benchmark_mark();
  for (int call = 0; call < calls; ++call)
    apply(a.data(), x.data(), y.data(), n);
  benchmark_mark();
  print_weighted_sum("sum", y);
}
