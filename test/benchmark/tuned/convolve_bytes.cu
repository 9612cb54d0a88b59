// A thread makes four adjacent bytes of several rows from whole words of the source. In an RGB row,
// the first and last byte of any word are neighbours in one channel, so one dp4a does two taps.

#include "device.cuh"
#include "tuned.h"

#include <cstdint>

namespace {

constexpr int block = 128;
constexpr int rows = 8;
constexpr int channels = 3;

template <int Radius> struct filter {
  static constexpr int side = 2 * Radius + 1;
  /// Two adjacent weights of a row, in bytes 0 and 3.
  uint32_t pairs[side][Radius + 1] = {};
  int norm = 0;
  /// For 0 <= n <= 255 * norm, n / norm is n * reciprocal >> 24.
  uint32_t reciprocal;

  explicit filter(const int (&weights)[side * side]) {
    for (int k = 0; k < side * side; ++k) {
      tuned::require(weights[k] == int8_t(weights[k]), "a weight does not fit a byte");
      const int dx = k % side;
      pairs[k / side][dx / 2] |= uint32_t(uint8_t(weights[k])) << (dx % 2 * 24);
      norm += weights[k];
    }
    tuned::require(0 < norm && norm <= 256, "the weights must add up to between 1 and 256");
    reciprocal = tuned::ceil_div(1 << 24, norm);
  }
};

/// Adds the dot product of four unsigned bytes and four signed ones.
__device__ int dot(uint32_t pixels, uint32_t weights, int sum) {
  asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(pixels), "r"(weights));
  return sum;
}

/// The four bytes at `offset` of a row whose first and last pixels repeat for ever.
__device__ uint32_t clamped_word(const uint8_t *row, int offset, int row_bytes) {
  uint32_t word = 0;
#pragma unroll
  for (int b = 0; b < 4; ++b) {
    const int at = offset + b, channel = (at + 4 * channels) % channels;
    word |= uint32_t(row[min(max(at, channel), row_bytes - channels + channel)]) << 8 * b;
  }
  return word;
}

/// Words of the source that a thread needs on each side of its own.
template <int Radius> constexpr int halo = (channels * Radius + 3) / 4;

template <int Radius, bool AtEdge>
__device__ void convolve_strip(const uint8_t *__restrict__ src, uint8_t *__restrict__ dst, int x,
                               int first, int row_bytes, int height, int pitch,
                               const filter<Radius> &f) {
  int sums[rows][4] = {};
#pragma unroll
  for (int s = 0; s < rows + 2 * Radius; ++s) {
    const uint8_t *row = src + min(max(first - Radius + s, 0), height - 1) * pitch;
    // The two spare words meet only weights of zero.
    uint32_t words[2 * halo<Radius> + 3] = {};
#pragma unroll
    for (int k = 0; k <= 2 * halo<Radius>; ++k) {
      const int offset = x + 4 * (k - halo<Radius>);
      words[k] = AtEdge ? clamped_word(row, offset, row_bytes)
                        : *reinterpret_cast<const uint32_t *>(row + offset);
    }
#pragma unroll
    for (int tap = 0; tap < 4 * (Radius + 1); ++tap) {
      const int b = tap % 4, pair = tap / 4;
      const int at = 4 * halo<Radius> + b + channels * (2 * pair - Radius);
      const uint32_t pixels = __funnelshift_r(words[at / 4], words[at / 4 + 1], at % 4 * 8);
#pragma unroll
      for (int dy = 0; dy <= 2 * Radius; ++dy)
        if (s - dy >= 0 && s - dy < rows)
          sums[s - dy][b] = dot(pixels, f.pairs[dy][pair], sums[s - dy][b]);
    }
  }
#pragma unroll
  for (int s = 0; s < rows; ++s) {
    if (first + s >= height)
      break;
    const int at = (first + s) * pitch + x;
    uint32_t word = 0;
#pragma unroll
    for (int b = 0; b < 4; ++b) {
      const uint32_t value =
          min(max(sums[s][b] + f.norm / 2, 0), 255 * f.norm) * f.reciprocal >> 24;
      // All three images have the same padding.
      word |= (AtEdge && x + b >= row_bytes ? src[at + b] : value) << 8 * b;
    }
    *reinterpret_cast<uint32_t *>(dst + at) = word;
  }
}

template <int Radius>
__global__ void __launch_bounds__(block)
    convolve(const uint8_t *__restrict__ src, uint8_t *__restrict__ dst, int row_bytes, int height,
             int pitch, const __grid_constant__ filter<Radius> f) {
  const int x = 4 * (blockIdx.x * block + threadIdx.x), first = blockIdx.y * rows;
  if (x >= 4 * halo<Radius> && x + 4 * (halo<Radius> + 1) <= row_bytes)
    convolve_strip<Radius, false>(src, dst, x, first, row_bytes, height, pitch, f);
  else if (x < pitch)
    convolve_strip<Radius, true>(src, dst, x, first, row_bytes, height, pitch, f);
}

} // namespace

void tuned::start_up() { start_device(convolve<2>, convolve<1>); }

void tuned::convolve_bytes(const uint8_t *photo, uint8_t *soft, uint8_t *crisp, int width,
                           int height, int pitch, const int (&blur)[25], const int (&sharpen)[9]) {
  require(pitch % 4 == 0, "rows must start on a word");
  const size_t bytes = size_t(pitch) * height;
  // The second pass overwrites the photo.
  uint8_t *d_photo = allocate<uint8_t>(2 * bytes), *d_soft = d_photo + bytes;
  const host_array input(photo, bytes);
  input.upload(d_photo);
  const dim3 grid(ceil_div(pitch / 4, block), ceil_div(height, rows));
  convolve<<<grid, block>>>(d_photo, d_soft, width * channels, height, pitch, filter<2>(blur));
  convolve<<<grid, block>>>(d_soft, d_photo, width * channels, height, pitch, filter<1>(sharpen));
  const host_array blurred(soft, bytes);
  blurred.download(d_soft);
  host_array(crisp, bytes).download(d_photo);
}
