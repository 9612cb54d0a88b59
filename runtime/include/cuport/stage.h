// A wavefront in tiles. A block keeps its rows, and runs a stretch of diagonals in each launch, one
// stretch behind the block above it:
//
//   for (long wave : stage)
//     for (int i : cuport::grid_x(1, n))
//       for (int j : cuport::on_wave(wave - i, 1, m))
//         d[i][j] = d[i - 1][j] + d[i][j - 1];
//
// No iteration depends on a later row, or on its own or a later diagonal. So all that a tile needs
// is in the tile, or comes from an earlier launch.
#pragma once

#include <cuport/ranges.h>
#include <cuport/shape.h>
#include <cuport/utility.h>

namespace cuport {

/// The diagonals that a block runs in one launch. Its threads meet after each.
struct stage {
  /// The diagonals of the whole nest, and how many launches come before this one.
  long first_wave;
  long end_wave;
  long number;

#if defined(__CUDACC__) || defined(CUPORT_EMULATE)
  struct iterator {
    long wave;
    long end;

    __device__ long operator*() const { return wave; }
    __device__ bool operator!=(detail::sentinel /*end*/) const { return wave < end; }
    __device__ void operator++() {
      __syncthreads();
      ++wave;
    }
  };

  __device__ iterator begin() const {
    const long first = first_wave + (number - long{blockIdx.x}) * detail::waves_in_stage;
    return {first, first < first_wave ? first : least(first + detail::waves_in_stage, end_wave)};
  }
  __device__ detail::sentinel end() const { return {}; }
#endif
};

} // namespace cuport
