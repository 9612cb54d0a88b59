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
    constexpr unsigned lanes = 32;
    const void *const *values = cuport::emulate::warp_barrier(&mine);
    Value tree[lanes] = {mine};
    if (values[0] == &mine) {
      for (unsigned lane = 1; lane < lanes; ++lane)
        tree[lane] = *static_cast<const Value *>(values[lane]);
      for (unsigned distance = 1; distance < lanes; distance *= 2)
        for (unsigned lane = 0; lane < lanes; lane += 2 * distance)
          tree[lane] = combine(tree[lane], tree[lane + distance]);
    }
    __syncwarp(); // keeps the other lanes' values alive until lane 0 has read them
    return tree[0];
  }
};

} // namespace cub
// NOLINTEND(readability-identifier-naming)
