// Sees through the functions by which a value is folded into a variable, a field at a time:
//
//   total = total + p;   ->   total.x = total.x + p.x;  total.y = total.y + p.y;

#ifndef CUPORT_ANALYSIS_FOLDS_H
#define CUPORT_ANALYSIS_FOLDS_H

#include "Analysis/Updates.h"

#include <deque>

namespace cuport {

/// The updates that the assignment S makes, one for each number in its target that changes. Empty
/// unless they are all that its target's old value is used for. New nodes go into Made.
std::vector<Update> matchFieldFolds(const Stmt &S, std::deque<Expr> &Made);

} // namespace cuport

#endif
