// Threads cover a plane in memory order, so odd row lengths idle no lanes, and march along z with
// their column in registers. The second array exists only on the device.

#include "device.cuh"
#include "tuned.h"

namespace {

constexpr int block = 256;
constexpr int planes = 4;

// Every other sweep runs `backwards`, so that it starts on the planes that the sweep before left in
// the L2 cache.
__global__ void __launch_bounds__(block)
    sweep(const float *__restrict__ rhs, const float *__restrict__ in, float *__restrict__ out,
          int nx, int ny, int nz, bool backwards) {
  constexpr float omega = 0.8f, diagonal = 6.05f;
  const int row = nx + 2, plane = row * (ny + 2);
  const int cell = row + blockIdx.x * block + threadIdx.x, i = cell % row;
  const int first = 1 + planes * (backwards ? gridDim.y - 1 - blockIdx.y : blockIdx.y);
  if (cell >= plane - row || i == 0 || i > nx)
    return;

  float column[planes + 2], sides[planes], source[planes];
#pragma unroll
  for (int s = 0; s < planes + 2; ++s)
    column[s] = in[min(first - 1 + s, nz + 1) * plane + cell];
#pragma unroll
  for (int s = 0; s < planes; ++s) {
    const int c = min(first + s, nz) * plane + cell;
    sides[s] = in[c - 1] + in[c + 1] + in[c - row] + in[c + row];
    source[s] = rhs[c];
  }
#pragma unroll
  for (int s = 0; s < planes; ++s) {
    const float around = sides[s] + column[s] + column[s + 2];
    const float value = (1.0f - omega) * column[s + 1] + omega / diagonal * (around + source[s]);
    if (first + s <= nz)
      out[(first + s) * plane + cell] = value;
  }
}

} // namespace

void tuned::start_up() { start_device(sweep); }

void tuned::stencil3d_7pt(const float *rhs, float *a, int nx, int ny, int nz, int passes) {
  const size_t cells = size_t(nx + 2) * (ny + 2) * (nz + 2);
  float *d_rhs = allocate<float>(3 * cells), *d_a = d_rhs + cells, *d_b = d_a + cells;
  const host_array source(rhs, cells);
  source.upload(d_rhs);
  const host_array field(a, cells);
  field.upload(d_a);
  // Both arrays have the same ghost layer.
  check(cudaMemcpyAsync(d_b, d_a, cells * sizeof(float), cudaMemcpyDeviceToDevice));
  const dim3 grid(ceil_div((nx + 2) * ny, block), ceil_div(nz, planes));
  for (int pass = 0; pass < passes; ++pass) {
    sweep<<<grid, block>>>(d_rhs, d_a, d_b, nx, ny, nz, false);
    sweep<<<grid, block>>>(d_rhs, d_b, d_a, nx, ny, nz, true);
  }
  field.download(d_a);
}
