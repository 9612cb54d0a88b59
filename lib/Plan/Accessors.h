// The functions that a class gains, so that a launch can name its private members.

#ifndef CUPORT_PLAN_ACCESSORS_H
#define CUPORT_PLAN_ACCESSORS_H

#include "Plan/Plan.h"

namespace cuport {

std::string accessorName(const Field &Member);

/// Whether its class can be edited, and that name is free.
bool canGainAccessor(const Program &Prog, const Field &Member);

/// Finds a way to each private member that the nest's callees and routes reach.
std::optional<Diagnostic> nameAccessors(const Program &Prog, NestPlan &Plan);

} // namespace cuport

#endif
