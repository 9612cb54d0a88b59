// Writes the statement by which a recurrence fetches ahead.

#ifndef CUPORT_EMIT_PREFETCHTEXT_H
#define CUPORT_EMIT_PREFETCHTEXT_H

#include "Emit/Writer.h"

namespace cuport {

std::string prefetchText(const Program &Prog, const Prefetch &P, const Rewriter &Text);

/// Puts that statement into the text of its loop.
void insertPrefetch(const Program &Prog, const Style &Look, const Prefetch &P, Rewriter &Text);

} // namespace cuport

#endif
