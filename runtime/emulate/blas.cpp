// Stands in for cuBLAS: the same layout and the same demands, in a plain kernel.
#include "blas_library.h"

#include "report.h"

#include <cuport/emulate_launch.h>

namespace cuport::detail::blas {
namespace {

template <class Number>
const Number &at(const Number *first, const operand &layout, long row, long column) {
  return first[layout.transposed ? row * layout.lead + column : column * layout.lead + row];
}

/// A block to a column. The sums run backwards, since a library keeps no order.
template <class Number> void multiply(gemm_call call, const Number *a, const Number *b, Number *c) {
  const long column = blockIdx.x % static_cast<unsigned>(call.n),
             batch = blockIdx.x / static_cast<unsigned>(call.n);
  a += batch * call.a.batch_stride;
  b += batch * call.b.batch_stride;
  c += batch * call.c.batch_stride;
  const long end = call.form.covers == product_form::upper ? column + 1 : call.m;
  for (long row = call.form.covers == product_form::lower ? column : 0; row < end; ++row) {
    Number sum = 0;
    for (long step = call.k; step-- > 0;)
      sum += at(a, call.a, row, step) * at(b, call.b, step, column);
    Number &result = c[column * call.c.lead + row];
    sum *= static_cast<Number>(call.alpha);
    result = call.beta == 0 ? sum : sum + static_cast<Number>(call.beta) * result;
  }
}

template <class Number> void launch(const gemm_call &call, cudaStream_t stream) {
  multiply<Number> *emulate::launch(static_cast<unsigned>(call.n * call.form.batch), 1, 0, stream)(
      call, static_cast<const Number *>(call.a.first), static_cast<const Number *>(call.b.first),
      static_cast<Number *>(const_cast<void *>(call.c.first)));
}

} // namespace

const int warm_up_side = 8;

const char *start() { return nullptr; }

bool gemm(const gemm_call &call, cudaStream_t stream) {
  if (call.a.lead < (call.a.transposed ? call.k : call.m) ||
      call.b.lead < (call.b.transposed ? call.n : call.k) || call.c.lead < call.m ||
      call.c.transposed)
    fail("misuse", "a matrix product has a layout that cuBLAS refuses");
  call.is_double ? launch<double>(call, stream) : launch<float>(call, stream);
  return true;
}

} // namespace cuport::detail::blas
