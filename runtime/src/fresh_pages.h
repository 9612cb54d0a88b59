// Host memory that the program has allocated and never touched, as an array of results often is.
#pragma once

#include "host_range.h"

namespace cuport::detail {

/// If the range seems to be such memory, has the copying threads give it pages, and changes none of
/// its bytes. A fault for each page would take several times as long as the copy that is to come.
/// And a page that is read before it is written then interrupts every thread.
void populate_if_fresh(host_range range);

/// The same on one other thread, which stops if the range is unmapped first.
void populate_meanwhile(host_range range);

} // namespace cuport::detail
