// Turns kernel launches into C++ that the emulation's headers give a meaning to:
//
//   scale<<<grid, block>>>(a, n);   becomes   scale * cuport::emulate::launch(grid, block)(a, n);

#ifndef CUPORT_DRIVER_LOWERLAUNCHES_H
#define CUPORT_DRIVER_LOWERLAUNCHES_H

#include <string>

namespace cuport {

/// Every line keeps its number. A `<<<` with no `>>>` is left for the compiler to report.
std::string lowerLaunches(const std::string &Text);

} // namespace cuport

#endif
