// What it takes to undo a nest that may fail, and the flag that its threads raise.
//
// Only bytes that are newer on the device are saved. The host still holds the rest.
#pragma once

#include "footprint.h"
#include "queue.h"
#include "residency.h"
#include "resources.h"

#include <vector>

namespace cuport::detail {

class checkpoint {
public:
  checkpoint(queue &transfers, residency &table) : transfers_(transfers), table_(table) {}

  /// Comes once the arrays have their blocks, and before they are marked as written. False if the
  /// device is full.
  bool save(const footprint &touched);

  unsigned *alarm() const { return reinterpret_cast<unsigned *>(memory_.get()); }
  /// Waits for the kernels.
  bool alarm_raised();

  void restore(const footprint &touched);
  void clear();

private:
  queue &transfers_;
  residency &table_;
  std::vector<interval_map::piece> saved_;
  /// The flag, then each saved piece.
  device_memory memory_;
};

} // namespace cuport::detail
