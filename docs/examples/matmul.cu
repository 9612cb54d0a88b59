// A matrix product in i-k-j order, which suits a CPU's cache. Usage: matmul [SIZE]
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuport/blas.h>
#include <cuport/tile.h>

// From multiply: each thread takes a tile of (i, j), whose points share their loads.
static __global__ void multiply_i_j(const double* __restrict__ a, const double* __restrict__ b, double* __restrict__ c,
    int n) {
  auto tile = cuport::tile_of(cuport::range<int>(0, n), cuport::range<int>(0, n), [&](int i, int j) {
    return c[i*n + j];
  });
  tile.shared_steps(0, n,
    [&](int i, int k) { return a[i*n + k]; },
    [&](int j, int k) { return b[k*n + j]; },
    [&](int i, int j, int k, auto& c_ij, auto a_ik, auto b_kj) {
      c_ij += a_ik * b_kj;
    });
  tile.finish([&](int i, int j, auto c_ij) {
    c[i*n + j] = c_ij;
  });
}

void multiply(const double *a, const double *b, double *c, int n) {
  if (cuport::region gpu; auto d = gpu.acquire("multiply_i_j", cuport::shape(n, n).tiles().work(3.0 * n),
      cuport::read(a, 0, long(n) * n), cuport::read(b, 0, long(n) * n), cuport::update(c, 0, long(n) * n))) {
    if (!cuport::gemm(d, n, n, n, 1, cuport::matrix(d(a), n, 1), cuport::matrix(d(b), n, 1), 1,
        cuport::matrix(d(c), n, 1)))
      multiply_i_j<<<d.grid, d.block, 0, d.stream>>>(d(a), d(b), d(c), n);
  } else {
    for (int i = 0; i < n; ++i)
      for (int k = 0; k < n; ++k)
        for (int j = 0; j < n; ++j)
          c[i*n + j] += a[i*n + k] * b[k*n + j];
  }
}

// From main: the threads share the iterations of i. Called on the host, it runs them all.
static __host__ __device__ void main_i(const int n, double* a, double* b) {
  for (int i : cuport::grid_x(0, n * n)) {
    a[i] = i % 7;
    b[i] = i % 5 - 1;
  }
}
static __global__ void main_i_kernel(const int n, double* __restrict__ a, double* __restrict__ b) { main_i(n, a, b); }

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 101;
  if (n < 1 || n > 46340) {
    std::fprintf(stderr, "matmul: the size must be from 1 to 46340\n");
    return 2;
  }
  std::vector<double> a(n * n), b(n * n), c(n * n);
  cuport::region gpu;
  cuport::expiring on_gpu(a, b, c);
  if (auto d = gpu.acquire("main_i", cuport::shape(long(n) * n).work(2), cuport::write(a, 0, long(n) * n),
      cuport::write(b, 0, long(n) * n)))
    main_i_kernel<<<d.grid, d.block, 0, d.stream>>>(n, d(a), d(b));
  else
    main_i(n, a.data(), b.data());
  multiply(a.data(), b.data(), c.data(), n);
  std::printf("corners: %g %g %g %g\n", gpu.host_read(c[0]), gpu.host_read(c[n - 1]), gpu.host_read(c[(n - 1) * n]), gpu.host_read(c[n * n - 1]));
}
