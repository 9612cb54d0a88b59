// A matrix product in i-k-j order, which suits a CPU's cache. Usage: matmul [SIZE]
#include <cstdio>
#include <cstdlib>
#include <vector>

void multiply(const double *a, const double *b, double *c, int n) {
  for (int i = 0; i < n; ++i)
    for (int k = 0; k < n; ++k)
      for (int j = 0; j < n; ++j)
        c[i*n + j] += a[i*n + k] * b[k*n + j];
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 101;
  if (n < 1 || n > 46340) {
    std::fprintf(stderr, "matmul: the size must be from 1 to 46340\n");
    return 2;
  }
  std::vector<double> a(n * n), b(n * n), c(n * n);
  for (int i = 0; i < n * n; ++i) {
    a[i] = i % 7;
    b[i] = i % 5 - 1;
  }
  multiply(a.data(), b.data(), c.data(), n);
  std::printf("corners: %g %g %g %g\n", c[0], c[n - 1], c[(n - 1) * n], c[n * n - 1]);
}
