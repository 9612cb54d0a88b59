// Loads cuBLAS by name. Linking it would add its load time to every run, even one that stays on the
// host, and a port would not start where it is missing. So the little that is used is declared
// here.
#include "blas_library.h"

#include "report.h"

#include <dlfcn.h>
#include <string>

namespace cuport::detail::blas {
namespace {

using handle = struct library_state *;
using status = int;
constexpr status success = 0;
constexpr status execution_failed = 13;

template <class Number> struct functions {
  status (*one)(handle, int, int, int, int, int, const Number *, const void *, int, const void *,
                int, const Number *, const void *, int);
  status (*batch)(handle, int, int, int, int, int, const Number *, const void *, int, long long,
                  const void *, int, long long, const Number *, const void *, int, long long, int);
  status (*triangle)(handle, int, int, int, int, const Number *, const void *, int, const Number *,
                     const void *, int);
};

/// Never destroyed: CUDA may be gone by then.
handle state;
status (*set_stream)(handle, cudaStream_t);
functions<float> in_floats;
functions<double> in_doubles;

template <class Function> bool find(void *library, const char *name, Function &function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  return function != nullptr;
}

template <class Number>
bool find_all(void *library, const std::string &stem, functions<Number> &all) {
  return find(library, (stem + "gemm_v2").c_str(), all.one) &&
         find(library, (stem + "gemmStridedBatched").c_str(), all.batch) &&
         find(library, (stem + "syrk_v2").c_str(), all.triangle);
}

template <class Number> status call_with(const functions<Number> &library, const gemm_call &call) {
  const auto alpha = static_cast<Number>(call.alpha);
  const auto beta = static_cast<Number>(call.beta);
  const operand &a = call.a, &b = call.b, &c = call.c;
  const int turn_a = a.transposed ? 1 : 0, turn_b = b.transposed ? 1 : 0;
  if (call.form.covers != product_form::whole)
    return library.triangle(state, call.form.covers == product_form::upper ? 1 : 0, turn_a, call.m,
                            call.k, &alpha, a.first, a.lead, &beta, c.first, c.lead);
  if (call.form.batch > 1)
    return library.batch(state, turn_a, turn_b, call.m, call.n, call.k, &alpha, a.first, a.lead,
                         a.batch_stride, b.first, b.lead, b.batch_stride, &beta, c.first, c.lead,
                         c.batch_stride, static_cast<int>(call.form.batch));
  return library.one(state, turn_a, turn_b, call.m, call.n, call.k, &alpha, a.first, a.lead,
                     b.first, b.lead, &beta, c.first, c.lead);
}

} // namespace

const int warm_up_side = 1024;

const char *start() {
  const std::string name = "libcublas.so." + std::to_string(CUDART_VERSION / 1000);
  void *library = dlopen(name.c_str(), RTLD_LAZY);
  if (library == nullptr)
    library = dlopen((CUPORT_CUDA_LIBRARIES "/" + name).c_str(), RTLD_LAZY);
  status (*create)(handle *) = nullptr;
  if (library == nullptr || !find(library, "cublasCreate_v2", create) ||
      !find(library, "cublasSetStream_v2", set_stream) ||
      !find_all(library, "cublasS", in_floats) || !find_all(library, "cublasD", in_doubles))
    return dlerror();
  return create(&state) == success ? nullptr : "it could not set itself up on the GPU";
}

bool gemm(const gemm_call &call, cudaStream_t stream) {
  if (set_stream(state, stream) != success)
    return false;
  const status result = call.is_double ? call_with(in_doubles, call) : call_with(in_floats, call);
  if (result == execution_failed)
    fail("cuda", "cuBLAS could not launch a matrix product");
  return result == success;
}

} // namespace cuport::detail::blas
