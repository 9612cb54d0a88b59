// cuBLAS, or the emulation's stand-in for it. Callers take turns.
#pragma once

#include <cuport/product.h>

#include <cuda_runtime.h>

namespace cuport::detail::blas {

/// Column-major, with `lead` numbers from one column to the next.
struct operand {
  const void *first;
  int lead;
  bool transposed;
  long batch_stride = 0;
};

/// With a `beta` of 0, c is not read.
struct gemm_call {
  int m;
  int n;
  int k;
  double alpha;
  operand a;
  operand b;
  double beta;
  operand c;
  bool is_double;
  /// For a triangle, b is the transpose of a.
  product_form form = {};
};

/// The size of the products that make the library load what it usually needs.
extern const int warm_up_side;

/// Null once the library is ready; else why it is not.
const char *start();

/// False if the library has declined, and done nothing.
bool gemm(const gemm_call &call, cudaStream_t stream);

} // namespace cuport::detail::blas
