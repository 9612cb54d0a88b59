// What the probes of patterns compute and print, by direct calls to CUB and cuBLAS. The arguments
// are the name of a probe, and then its own.

#include "device.cuh"
#include "samples.h"
#include "timer.h"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cublas_v2.h>
#include <string_view>

namespace {

using tuned::allocate;
using tuned::check;
using tuned::upload;

/// Times `calls` calls of `algorithm(storage, bytes, out)`, and returns the `count` elements of
/// `out`.
template <class T, class Algorithm> std::vector<T> run(int calls, int count, Algorithm algorithm) {
  T *out = allocate<T>(count);
  size_t bytes = 0;
  check(algorithm(nullptr, bytes, out));
  char *storage = allocate<char>(bytes);
  std::vector<T> results(count);

  benchmark_mark();
  for (int call = 0; call < calls; ++call)
    check(algorithm(storage, bytes, out));
  check(cudaMemcpy(results.data(), out, count * sizeof(T), cudaMemcpyDeviceToHost));
  benchmark_mark();
  return results;
}

void sum(int n, int calls) {
  const double *values = upload(make_samples<double>(n, 1000));
  const auto total = run<double>(calls, 1, [&](void *storage, size_t &bytes, double *out) {
    return cub::DeviceReduce::Sum(storage, bytes, values, out, n);
  });
  for (int call = 0; call < calls; ++call)
    std::printf("sum %.0f\n", total[0]);
}

void prefix_sum(int n, int calls) {
  const int *values = upload(make_samples<int>(n, 8));
  print_checksum(run<int>(calls, n, [&](void *storage, size_t &bytes, int *out) {
    return cub::DeviceScan::InclusiveSum(storage, bytes, values, out, n);
  }));
}

void histogram(int n, int calls) {
  constexpr int bins = 256;
  const int *samples = upload(make_samples<int>(n, bins));
  print_checksum(run<int>(calls, bins, [&](void *storage, size_t &bytes, int *out) {
    return cub::DeviceHistogram::HistogramEven(storage, bytes, samples, out, bins + 1, 0, bins, n);
  }));
}

/// The same for `multiply(handle, out)`, where `out` starts as zeros.
template <class Multiply> std::vector<double> run_blas(int calls, int count, Multiply multiply) {
  cublasHandle_t handle = nullptr;
  tuned::require(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS, "cuBLAS must start");
  return run<double>(calls, count, [&](void *storage, size_t &bytes, double *out) {
    bytes = 1;
    if (storage == nullptr)
      return cudaMemset(out, 0, count * sizeof(double));
    tuned::require(multiply(handle, out) == CUBLAS_STATUS_SUCCESS, "cuBLAS must multiply");
    return cudaSuccess;
  });
}

constexpr double zero = 0, one = 1;

void product(int n, int calls) {
  const double *a = upload(make_samples<double>(n * n, 8));
  const double *b = upload(make_samples<double>(n * n, 5));
  print_weighted_sum("sum", run_blas(calls, n * n, [&](cublasHandle_t handle, double *c) {
                       return cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a,
                                          n, &one, c, n);
                     }));
}

void matrix_vector(int n, int calls) {
  const double *a = upload(make_samples<double>(n * n, 8)), *x = upload(make_samples<double>(n, 5));
  print_weighted_sum("sum", run_blas(calls, n, [&](cublasHandle_t handle, double *y) {
                       return cublasDgemv(handle, CUBLAS_OP_T, n, n, &one, a, n, x, 1, &zero, y, 1);
                     }));
}

} // namespace

int main(int argc, char **argv) {
  tuned::require(argc == 4, "give a pattern, a length and a number of calls");
  const std::string_view name = argv[1];
  const auto pattern = name == "sum"             ? sum
                       : name == "prefix_sum"    ? prefix_sum
                       : name == "histogram"     ? histogram
                       : name == "product"       ? product
                       : name == "matrix_vector" ? matrix_vector
                                                 : nullptr;
  tuned::require(pattern != nullptr, "the pattern must be that of a probe");
  pattern(std::atoi(argv[2]), std::atoi(argv[3]));
}
