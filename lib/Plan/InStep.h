// Finds the arrays that a loop may be given twice, as in `add(x, y, x)`.

#ifndef CUPORT_PLAN_INSTEP_H
#define CUPORT_PLAN_INSTEP_H

#include "Plan/Plan.h"

namespace cuport {

/// Whether a call gives two parameters of one function the same argument, through at most Depth
/// calls.
bool arePassedAlike(const Program &Prog, const Variable *A, const Variable *B, unsigned Depth = 4);

/// Gives each nest the arrays of which each thread touches only the same element, if some call
/// passes two of them alike.
void findInStep(const Program &Prog, PortPlan &Plan);

} // namespace cuport

#endif
