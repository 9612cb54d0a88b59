// The functions of <cmath> that the device has only under another name.
#pragma once

#include <cuport/utility.h>

#include <cmath>

namespace cuport {

template <class First, class Second, class Third>
CUPORT_INLINE auto hypot(First x, Second y, Third z) {
  using value = decltype(std::hypot(x, y, z));
#ifdef __CUDA_ARCH__
  return static_cast<value>(::norm3d(x, y, z));
#else
  return static_cast<value>(std::hypot(x, y, z));
#endif
}

} // namespace cuport
