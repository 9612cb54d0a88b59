// Looks through an array of integers, for `values`, `rising` and `distinct`.
#pragma once

#include "host_range.h"

#include <cuport/indices.h>

namespace cuport::detail {

struct index_query {
  question asked;
  host_range bytes;
  long element_size;
  bool is_signed;
};

/// The range must not be empty, and must be readable and current on the host.
value_range scan_indices(const index_query &query);

} // namespace cuport::detail
