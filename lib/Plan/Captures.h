// Decides how each name that a nest uses from outside reaches its kernels, and how the scalars that
// it assigns get their last values.

#ifndef CUPORT_PLAN_CAPTURES_H
#define CUPORT_PLAN_CAPTURES_H

#include "Plan/Plan.h"

namespace cuport {

/// What keeps the nest's text from meaning the same in a kernel above its function.
std::optional<Diagnostic> checkMovable(const Program &Prog, const Function &F, const Stmt &Nest);

/// Whether an `#if` stands in the nest, whose statements must then stay together and in order.
bool holdsConditionals(const Program &Prog, const Stmt &Nest);

/// Fills in Plan's captures and edits.
std::optional<Diagnostic> planCaptures(const Program &Prog, NestPlan &Plan);

/// Adds the edits that the device needs in the nest and its callees.
std::optional<Diagnostic> planEdits(const Program &Prog, NestPlan &Plan);

/// Completes the captures of the scalars that the nest assigns, and may add guards.
std::optional<Diagnostic> planScalars(const Program &Prog, NestPlan &Plan, LayoutFinder &Layouts);

/// The mentions within Where.
llvm::ArrayRef<Mention> mentionsIn(const Program &Prog, const Span &Where);

/// Turns the `sizeof` around M into that of a type, where F can name one.
std::optional<Edit> sizeOfType(const Mention &M, const Function &F);

} // namespace cuport

#endif
