// Heat spreads over a square plate from its hot top edge. Usage: heat [SIZE]
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>
#include <cuport/cuport.h>

// From heat: the threads share the iterations of (i, j). Called on the host, it runs them all.
static __host__ __device__ void heat_i_j(const double* u, double* next, int n) {
  for (int i : cuport::grid_y<4>(1, n - 1))
    for (int j : cuport::grid_x(1, n - 1))
      next[i*n + j] = 0.25 * (u[(i-1)*n + j] + u[(i+1)*n + j] + u[i*n + j-1] + u[i*n + j+1]);
}
static __global__ void heat_i_j_kernel(const double* __restrict__ u, double* __restrict__ next, int n)
{ heat_i_j(u, next, n); }

void heat(std::vector<double> &u, std::vector<double> &next, int n, int steps) {
  cuport::region gpu;
  for (int t = 0; t < cuport::progress(t, steps); ++t) {
    if (auto d = gpu.acquire("heat_i_j", cuport::shape<4>(n - 2, n - 2).work(9), cuport::read(u), cuport::update(next)))
      heat_i_j_kernel<<<d.grid, d.block, 0, d.stream>>>(d(u), d(next), n);
    else
      heat_i_j(u.data(), next.data(), n);
    std::swap(u, next);
  }
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 101, steps = 200;
  if (n < 3 || n > 46340) {
    std::fprintf(stderr, "heat: the size must be from 3 to 46340\n");
    return 2;
  }
  std::vector<double> u(n, 100.0);
  u.resize(n * n);
  std::vector<double> next = u;
  heat(u, next, n, steps);
  for (int i = 1; i < n - 1 && i <= 16; i *= 2)
    std::printf("row %2d: %9.6f degrees\n", i, u[i*n + n/2]);
}
