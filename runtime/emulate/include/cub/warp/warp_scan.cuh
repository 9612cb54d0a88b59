// CUB's warp scan on the emulated device.
#pragma once

#include <cuda_runtime.h>

// NOLINTBEGIN(readability-identifier-naming): these are CUB's names.
namespace cub {

template <class Value> class WarpScan {
public:
  struct TempStorage {};

  explicit WarpScan(TempStorage & /*storage*/) {}

  /// `before` starts from `initial`, and `total` leaves it out.
  template <class Combine>
  void ExclusiveScan(Value mine, Value &before, Value initial, Combine combine, Value &total) {
    total = cuport::emulate::across_warp(mine, [&](auto of) {
      const unsigned own = cuport::emulate::own_lane();
      before = initial;
      Value running = of(0);
      for (unsigned lane = 1; lane < cuport::emulate::lanes; ++lane) {
        if (lane == own)
          before = combine(initial, running);
        running = combine(running, of(lane));
      }
      return running;
    });
  }

  Value Broadcast(Value mine, unsigned lane) {
    return cuport::emulate::across_warp(mine, [&](auto of) { return of(lane); });
  }
};

} // namespace cub
// NOLINTEND(readability-identifier-naming)
