// Whether the time that the device would save pays for starting it and for moving a nest's data.
//
// Where the return of such an investment is unknown, it is made once the savings forgone so far
// equal its cost, which takes at most twice the best possible time. A time loop that reports its
// progress adds those that are still to come.
#pragma once

namespace cuport::detail {

/// Whether a nest that saves this much should run on the device, and make copies that cost
/// `owed_ns`. If not, `share` of its saving counts as forgone.
bool savings_cover(double saving_ns, double share, double owed_ns);

} // namespace cuport::detail
