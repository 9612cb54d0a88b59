// Device memory that lasts as long as one launch object, and has no counterpart on the host.
#pragma once

#include "footprint.h"
#include "queue.h"
#include "resources.h"

#include <vector>

namespace cuport::detail {

class workspaces {
public:
  explicit workspaces(queue &transfers) : transfers_(transfers) {}

  /// False, with nothing held, if the device is full.
  bool prepare(const footprint &touched);

  /// Null if the nest did not ask for it.
  std::byte *find(address key) const;

  void clear() { held_.clear(); }

private:
  struct allocation {
    address key;
    device_memory memory;
  };

  queue &transfers_;
  std::vector<allocation> held_;
};

} // namespace cuport::detail
