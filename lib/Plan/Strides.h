// How an access moves through memory from one iteration of a loop to the next.

#ifndef CUPORT_PLAN_STRIDES_H
#define CUPORT_PLAN_STRIDES_H

#include "Analysis/Trace.h"

namespace cuport {

enum class Stride {
  None,
  Adjacent,
  Near, ///< A few elements on.
  Far,  ///< To another cache line, as down a column.
};

Stride strideOf(const Access &A, const Loop &L);

/// Whether A's subscripts depend on L's counter at all.
bool follows(const Access &A, const Loop &L);

} // namespace cuport

#endif
