// Blocked Floyd-Warshall, 32 pivots a round, for edges that are not negative.
//
// The usual blocked order finds the same distances as the plain one but breaks ties between routes
// differently. So a round first works out row k and column k as the plain order sees them at pivot
// k, and then takes every element through the round's pivots in turn.

#include "device.cuh"
#include "tuned.h"

#include <climits>

namespace {

constexpr int unreachable = INT_MAX / 2;
constexpr int pivots = 32;

// In `relax`, a thread holds `rows` by `columns` elements and a warp spans a tile's width.
constexpr int warps = 8;
constexpr int rows = 4;
constexpr int columns = 2;
constexpr int tile_height = warps * rows, tile_width = 32 * columns;

/// What each pivot of a round sees, for `padded` vertices.
struct panels {
  int *from; ///< [pivot][vertex]: the distance from the pivot
  int *to;   ///< [vertex][pivot]: the distance to the pivot
  int *hop;  ///< [vertex][pivot]: the first hop towards the pivot
  int padded;
};

// Block b takes vertices 32 b to 32 b + 31. An element stops changing at the pivot that reads it.
__global__ void __launch_bounds__(1024, 1)
    find_panels(const int *__restrict__ dist, const short *__restrict__ next, int n, int first,
                panels out) {
  __shared__ int among[pivots][pivots], from[pivots][pivots], to[pivots][pivots],
      hop[pivots][pivots];
  const int r = threadIdx.y, c = threadIdx.x, base = blockIdx.x * pivots;
  const auto distance = [&](int i, int j) {
    return i < n && j < n ? dist[i * n + j] : unreachable;
  };
  int my_among = among[r][c] = distance(first + r, first + c);
  int my_from = from[r][c] = distance(first + r, base + c);
  int my_to = to[r][c] = distance(base + r, first + c);
  hop[r][c] = base + r < n && first + c < n ? next[(base + r) * n + first + c] : -1;

#pragma unroll
  for (int k = 0; k < pivots - 1; ++k) {
    __syncthreads();
    if (k < r) {
      from[r][c] = my_from = min(my_from, among[r][k] + from[k][c]);
      if (k < c)
        among[r][c] = my_among = min(my_among, among[r][k] + among[k][c]);
    }
    if (k < c && to[r][k] + among[k][c] < my_to) {
      to[r][c] = my_to = to[r][k] + among[k][c];
      hop[r][c] = hop[r][k];
    }
  }
  out.from[r * out.padded + base + c] = my_from;
  out.to[(base + r) * pivots + c] = my_to;
  out.hop[(base + r) * pivots + c] = hop[r][c];
}

__global__ void __launch_bounds__(32 * warps)
    relax(int *__restrict__ dist, short *__restrict__ next, int n, panels in) {
  __shared__ int from[pivots][tile_width];
  __shared__ __align__(16) int to[tile_height][pivots];
  const int top = blockIdx.y * tile_height, left = blockIdx.x * tile_width;
  const int thread = threadIdx.y * 32 + threadIdx.x;
#pragma unroll
  for (int e = 0; e < pivots * tile_width; e += 32 * warps) {
    const int k = (e + thread) / tile_width, j = (e + thread) % tile_width;
    from[k][j] = in.from[k * in.padded + left + j];
  }

  constexpr int none = -1;
  int best[rows][columns], pivot[rows][columns];
#pragma unroll
  for (int r = 0; r < rows; ++r) {
    const int i = top + threadIdx.y * rows + r;
    to[i - top][threadIdx.x] = in.to[i * pivots + threadIdx.x];
#pragma unroll
    for (int c = 0; c < columns; ++c) {
      const int j = left + 32 * c + threadIdx.x;
      best[r][c] = i < n && j < n ? dist[i * n + j] : INT_MIN;
      pivot[r][c] = none;
    }
  }
  __syncthreads();

#pragma unroll 8
  for (int k = 0; k < pivots; ++k)
#pragma unroll
    for (int r = 0; r < rows; ++r)
#pragma unroll
      for (int c = 0; c < columns; ++c) {
        const int via = to[threadIdx.y * rows + r][k] + from[k][32 * c + threadIdx.x];
        bool kept;
        best[r][c] = __vibmin_s32(best[r][c], via, &kept);
        pivot[r][c] = kept ? pivot[r][c] : k;
      }

#pragma unroll
  for (int r = 0; r < rows; ++r)
#pragma unroll
    for (int c = 0; c < columns; ++c)
      if (pivot[r][c] != none) {
        const int i = top + threadIdx.y * rows + r, j = left + 32 * c + threadIdx.x;
        dist[i * n + j] = best[r][c];
        next[i * n + j] = __ldg(&in.hop[i * pivots + pivot[r][c]]);
      }
}

} // namespace

void tuned::start_up() { start_device(find_panels, relax); }

void tuned::floyd_warshall(int n, int *dist, short *next) {
  static_assert(tile_width % tile_height == 0 && tile_width % pivots == 0);
  const int padded = ceil_div(n, tile_width) * tile_width;
  const size_t pairs = size_t(n) * n, panel = size_t(padded) * pivots;
  int *memory = allocate<int>(3 * panel + pairs + (pairs + 1) / 2);
  const panels seen{memory, memory + panel, memory + 2 * panel, padded};
  int *d_dist = memory + 3 * panel;
  short *d_next = reinterpret_cast<short *>(d_dist + pairs);

  const host_array distances(dist, pairs);
  distances.upload(d_dist);
  const host_array hops(next, pairs);
  hops.upload(d_next);
  const dim3 tiles(padded / tile_width, ceil_div(n, tile_height));
  for (int first = 0; first < n; first += pivots) {
    find_panels<<<padded / pivots, dim3(pivots, pivots)>>>(d_dist, d_next, n, first, seen);
    relax<<<tiles, dim3(32, warps)>>>(d_dist, d_next, n, seen);
  }
  distances.download(d_dist);
  hops.download(d_next);
}
