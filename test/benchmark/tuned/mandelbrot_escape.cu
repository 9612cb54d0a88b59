// A thread a pixel. A warp covers a patch of 8 by 4, whose pixels escape at more nearly the same
// time than those of a row do.

#include "device.cuh"
#include "tuned.h"

namespace {

constexpr int block_x = 8;
constexpr int block_y = 16;

__global__ void render(double left, double top, double step_x, double step_y, int w, int h,
                       int limit, float *__restrict__ shade) {
  const int col = blockIdx.x * block_x + threadIdx.x, row = blockIdx.y * block_y + threadIdx.y;
  if (col >= w || row >= h)
    return;
  const double cr = left + step_x * (col + 0.5), ci = top - step_y * (row + 0.5);
  double zr = 0, zi = 0, modulus2 = 0;
  int n = 0;
#pragma unroll 8
  for (; n < limit; ++n) {
    const double zi2 = zi * zi;
    modulus2 = fma(zr, zr, zi2);
    // For numbers that are not negative, the bits compare as the values do, and this comparison
    // stays off the busy double-precision units.
    if (__double_as_longlong(modulus2) > __double_as_longlong(256.0))
      break;
    zi = fma(zr + zr, zi, ci);
    zr = fma(zr, zr, cr - zi2);
  }
  shade[row * w + col] = n == limit ? 1.0f : (n + 4 - log2f(log2f(float(modulus2)))) / (limit + 4);
}

} // namespace

void tuned::start_up() { start_device(render); }

void tuned::mandelbrot_escape(window win, int w, int h, int limit, float *shade) {
  const size_t pixels = size_t(w) * h;
  float *d_shade = allocate<float>(pixels);
  const dim3 grid(ceil_div(w, block_x), ceil_div(h, block_y));
  render<<<grid, dim3(block_x, block_y)>>>(win.left, win.top, (win.right - win.left) / w,
                                           (win.top - win.bottom) / h, w, h, limit, d_shade);
  host_array(shade, pixels).download(d_shade);
}
