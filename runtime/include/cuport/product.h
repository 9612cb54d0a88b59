// A matrix product, as <cuport/blas.h> hands it to the runtime.
#pragma once

namespace cuport::detail {

struct strided_matrix {
  const void *first;
  long row_stride;
  long column_stride;
  long batch_stride = 0;
};

/// How many products there are, and which elements of c they compute.
struct product_form {
  long batch = 1;
  enum part { whole, lower, upper } covers = whole;
};

/// `c = alpha * a * b + beta * c`, where c has `rows` by `columns` elements.
struct product {
  long rows;
  long columns;
  long depth;
  double alpha;
  strided_matrix a;
  strided_matrix b;
  /// Without `adds`, c is overwritten.
  bool adds;
  double beta;
  strided_matrix c;
  bool is_double;
  product_form form = {};
};

/// Tells CUPORT_INIT=eager to load the library too.
bool expect_products() noexcept;

} // namespace cuport::detail
