// CUB's warp reduction on the emulated device.
#pragma once

#include <cuda_runtime.h>

// NOLINTBEGIN(readability-identifier-naming): these are CUB's names.
namespace cub {

template <class Value> class WarpReduce {
public:
  struct TempStorage {};

  explicit WarpReduce(TempStorage & /*storage*/) {}

  /// The result is in lane 0. Values combine pairwise, as they do with shuffles.
  template <class Combine> Value Reduce(Value mine, Combine combine) {
    return cuport::emulate::across_warp(mine, [&](auto of) {
      return cuport::emulate::own_lane() == 0 ? fold(of, combine, 0, cuport::emulate::lanes) : mine;
    });
  }

private:
  template <class Lanes, class Combine>
  static Value fold(Lanes of, Combine combine, unsigned first, unsigned count) {
    const unsigned half = count / 2;
    return half == 0
               ? of(first)
               : combine(fold(of, combine, first, half), fold(of, combine, first + half, half));
  }
};

} // namespace cub
// NOLINTEND(readability-identifier-naming)
