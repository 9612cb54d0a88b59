// Finds the rows that a nest reaches through an array's elements, as in `tracks[i].hits[k]`.

#ifndef CUPORT_ANALYSIS_ROUTES_H
#define CUPORT_ANALYSIS_ROUTES_H

#include "Analysis/Dependences.h"

namespace cuport {

/// Whether Use goes through rows in a way that a plain table of rows cannot serve.
bool needsRoutes(const ArrayUse &Use);

/// Lists Use's routes, with no ranges yet.
void findRoutes(ArrayUse &Use);

/// Gives each route through a pointer its range or its length, where it can.
void boundRoutes(ArrayUse &Use, const Trace &Nest, Solver &Isl, LayoutFinder &Layouts,
                 Guards &Needed);

} // namespace cuport

#endif
