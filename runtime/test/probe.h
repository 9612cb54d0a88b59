// Asks whether a nest with these arguments would run on the device.
#pragma once

#include <cuport/cuport.h>

namespace test {

template <class... Arguments> bool launches(Arguments... arguments) {
  cuport::region gpu;
  return static_cast<bool>(gpu.acquire("probe", cuport::shape(1), arguments...));
}

} // namespace test
