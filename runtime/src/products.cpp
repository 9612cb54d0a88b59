#include "products.h"

#include "blas_library.h"
#include "platform.h"
#include "report.h"
#include "resources.h"
#include "settings.h"
#include "shutdown.h"

#include <cuport/product.h>

#include <climits>
#include <cmath>
#include <mutex>
#include <optional>

namespace cuport::detail {
namespace {

constexpr double library_start_up_ns = 100e6;
constexpr double call_ns = 10e3;
/// What a multiplication and addition takes less in the library than in a tiled kernel.
constexpr double saved_ns_per_term = 1.5e-4;

std::mutex mutex;
bool is_expected = false;
bool is_wanted_early = false;
bool start_tried = false;
double forgone_ns = 0;

/// Empty unless one stride is 1, and the other keeps the elements apart.
std::optional<blas::operand> operand_for(const strided_matrix &given, long rows, long columns) {
  const bool transposed = given.row_stride != 1 || given.column_stride < rows;
  const long lead = transposed ? given.row_stride : given.column_stride;
  if ((transposed && (given.column_stride != 1 || lead < columns)) || lead > INT_MAX ||
      given.batch_stride < 0)
    return std::nullopt;
  return blas::operand{given.first, static_cast<int>(lead), transposed, given.batch_stride};
}

strided_matrix transpose(const strided_matrix &given) {
  return {given.first, given.column_stride, given.row_stride, given.batch_stride};
}

/// The library cannot transpose its result, but it can compute the transpose.
std::optional<blas::gemm_call> call_for(product p) {
  if (const auto c = operand_for(p.c, p.rows, p.columns); c && c->transposed) {
    std::swap(p.rows, p.columns);
    std::swap(p.a, p.b);
    for (strided_matrix *each : {&p.a, &p.b, &p.c})
      *each = transpose(*each);
    if (p.form.covers != product_form::whole)
      p.form.covers =
          p.form.covers == product_form::lower ? product_form::upper : product_form::lower;
  }
  const auto a = operand_for(p.a, p.rows, p.depth);
  const auto b = operand_for(p.b, p.depth, p.columns);
  const auto c = operand_for(p.c, p.rows, p.columns);
  const auto fits = [](long count) { return count > 0 && count <= INT_MAX; };
  if (!a || !b || !c || !fits(p.rows) || !fits(p.columns) || !fits(p.depth) || !fits(p.form.batch))
    return std::nullopt;
  if (p.form.covers != product_form::whole &&
      (p.rows != p.columns || a->first != b->first || a->lead != b->lead ||
       a->transposed == b->transposed))
    return std::nullopt;
  return blas::gemm_call{static_cast<int>(p.rows),
                         static_cast<int>(p.columns),
                         static_cast<int>(p.depth),
                         p.alpha,
                         *a,
                         *b,
                         p.beta,
                         *c,
                         p.is_double,
                         p.form};
}

/// The library skips what it multiplies by 0, and so would lose a NaN there. Where all its factors
/// are negative, it may give a result of 0 the other sign.
bool keeps_special_values(const product &p) {
  return std::isfinite(p.alpha) && p.alpha != 0 && (!p.adds || p.beta != 0) &&
         (p.alpha > 0 || p.beta > 0);
}

bool pays(const product &p) {
  const double saving_ns = static_cast<double>(p.rows) * static_cast<double>(p.columns) *
                               static_cast<double>(p.depth) * static_cast<double>(p.form.batch) *
                               (p.form.covers == product_form::whole ? 1 : 0.5) *
                               saved_ns_per_term -
                           call_ns;
  if (settings().offload == offload_mode::always)
    return true;
  return saving_ns > 0 && (start_tried || (forgone_ns += saving_ns) >= library_start_up_ns);
}

/// The library would take memory of its own, beyond any limit.
bool starts() {
  if (settings().memory_limit)
    return false;
  static const char *const failure = [] {
    const profiler_range range("cuport: start cuBLAS");
    start_tried = true;
    const char *why = blas::start();
    close_device_at_exit(); // again, so as to come before the library's own handlers
    if (why != nullptr)
      log_event("library", "products run in their own kernels, as cuBLAS does not start: %s", why);
    return why;
  }();
  return failure == nullptr;
}

/// The library reads its tables, and loads a kernel, at the first call of each kind.
void warm_up() {
  if (!is_expected || !is_wanted_early || !starts())
    return;
  const int side = blas::warm_up_side;
  const std::size_t bytes = sizeof(double) * static_cast<std::size_t>(side * side);
  const unique_stream stream = make_stream();
  const device_memory memory =
      stream ? allocate_on_device(2 * bytes, stream.get()) : device_memory();
  if (!memory || cudaMemsetAsync(memory.get(), 0, 2 * bytes, stream.get()) != cudaSuccess)
    return;
  for (const bool is_double : {false, true})
    for (const bool first : {false, true})
      for (const bool second : {false, true})
        for (const product_form form :
             {product_form(), {1, product_form::lower}, {1, product_form::upper}})
          if (form.covers == product_form::whole || first != second)
            blas::gemm({side,
                        side,
                        side,
                        1,
                        {memory.get(), side, first},
                        {memory.get(), side, second},
                        1,
                        {memory.get() + bytes, side, false},
                        is_double,
                        form},
                       stream.get());
  cudaStreamSynchronize(stream.get());
}

} // namespace

bool expect_products() noexcept {
  const std::lock_guard lock(mutex);
  is_expected = true;
  warm_up();
  return true;
}

void start_library_early() {
  const std::lock_guard lock(mutex);
  is_wanted_early = true;
  warm_up();
}

bool multiply_in_library(const product &wanted, cudaStream_t stream) {
  const std::optional<blas::gemm_call> call = call_for(wanted);
  const std::lock_guard lock(mutex);
  if (!call || !keeps_special_values(wanted) || !pays(wanted) || !starts() ||
      !blas::gemm(*call, stream))
    return false;
  log_event("library", "cuBLAS multiplies %ld by %ld and %ld by %ld numbers", wanted.rows,
            wanted.depth, wanted.depth, wanted.columns);
  return true;
}

} // namespace cuport::detail
