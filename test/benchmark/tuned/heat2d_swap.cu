// One kernel a step does the stencil and all four edges, so only one array crosses the bus each
// way.

#include "device.cuh"
#include "tuned.h"

#include <utility>

namespace {

constexpr int block = 256;
constexpr int rows = 6;

// A thread takes `rows` rows of one column. Every other step runs `backwards`, so that it starts on
// the rows that the step before left in the L2 cache.
__global__ void __launch_bounds__(block)
    heat_step(const double *__restrict__ u, double *__restrict__ unew, int nx, int ny, double r,
              bool backwards) {
  const int i = blockIdx.x * block + threadIdx.x;
  const int first = 1 + rows * (backwards ? gridDim.y - 1 - blockIdx.y : blockIdx.y);
  if (i >= nx)
    return;
  const bool fixed = i == 0 || i == nx - 1;

  double column[rows + 2], sides[rows];
#pragma unroll
  for (int s = 0; s < rows + 2; ++s)
    column[s] = u[min(first - 1 + s, ny - 1) * nx + i];
#pragma unroll
  for (int s = 0; s < rows; ++s) {
    const int c = min(first + s, ny - 2) * nx + i;
    sides[s] = u[c - 1] + u[c + 1];
  }
#pragma unroll
  for (int s = 0; s < rows; ++s) {
    const int j = first + s;
    const double centre = column[s + 1];
    const double value =
        fixed ? centre : centre + r * (sides[s] + column[s] + column[s + 2] - 4.0 * centre);
    if (j < ny - 1)
      unew[j * nx + i] = value;
    if (j == 1)
      unew[i] = value;
    if (j == ny - 2)
      unew[(ny - 1) * nx + i] = value;
  }
}

} // namespace

void tuned::start_up() { start_device(heat_step); }

void tuned::heat2d_swap(double *u, int nx, int ny, double r, int steps) {
  const size_t cells = size_t(nx) * ny;
  double *from = allocate<double>(2 * cells), *to = from + cells;
  const host_array plate(u, cells);
  plate.upload(from);
  const dim3 grid(ceil_div(nx, block), ceil_div(ny - 2, rows));
  for (int step = 0; step < steps; ++step) {
    heat_step<<<grid, block>>>(from, to, nx, ny, r, step % 2);
    std::swap(from, to);
  }
  plate.download(from);
}
