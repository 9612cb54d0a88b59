// An outer loop calls two independent procedures, and then uses both results.
#include <cmath>
#include <cstdio>
#include <vector>
#include <cuport/zeros.h>

using Matrix = std::vector<double>;

// From blurred: the threads share the iterations of (i, j). Called on the host, it runs them all.
static __host__ __device__ void blurred_i_j(const double* m, int n, double* out) {
  for (int i : cuport::grid_y<4>(0, n))
    for (int j : cuport::grid_x(0, n))
      out[i * n + j] = (m[i * n + j] + m[i * n + (j + 1) % n]) / 2;
}
static __global__ void blurred_i_j_kernel(const double* __restrict__ m, int n, double* __restrict__ out)
{ blurred_i_j(m, n, out); }

Matrix blurred(const Matrix &m, int n) {
  cuport::region gpu;
  Matrix out(cuport::zeros<double>(n * n));
  cuport::expiring out_on_gpu(out);
  if (auto d = gpu.acquire("blurred_i_j", cuport::shape<4>(n, n).work(12), cuport::read(m),
      cuport::write(out, 0, long(n) * n)))
    blurred_i_j_kernel<<<d.grid, d.block, 0, d.stream>>>(d(m), n, d(out));
  else
    blurred_i_j(m.data(), n, out.data());
  out_on_gpu.keep();
  return out;
}

// From mirrored: the threads share the iterations of (i, j). Called on the host, it runs them all.
static __host__ __device__ void mirrored_i_j(const double* m, int n, double* out) {
  if (cuport::grid_x(0, n).empty()) return;
  CUPORT_UNROLL(4) for (int i : cuport::grid_y<4>(0, n))
    for (int j : cuport::grid_x(0, n))
      out[i * n + j] = std::hypot(m[i * n + j], m[j * n + i]);
}
static __global__ void mirrored_i_j_kernel(const double* __restrict__ m, int n, double* __restrict__ out)
{ mirrored_i_j(m, n, out); }

Matrix mirrored(const Matrix &m, int n) {
  cuport::region gpu;
  Matrix out(cuport::zeros<double>(n * n));
  cuport::expiring out_on_gpu(out);
  if (auto d = gpu.acquire("mirrored_i_j", cuport::shape<4>(n, n).patches().work(51), cuport::read(m),
      cuport::write(out, 0, long(n) * n)))
    mirrored_i_j_kernel<<<d.grid, d.block, 0, d.stream>>>(d(m), n, d(out));
  else
    mirrored_i_j(m.data(), n, out.data());
  out_on_gpu.keep();
  return out;
}

// From relax: the threads share the iterations of (i, j). Called on the host, it runs them all.
static __host__ __device__ void relax_i_j(int n, double* blend, const double* a, const double* b) {
  for (int i : cuport::grid_y<4>(0, n))
    for (int j : cuport::grid_x(0, n))
      blend[i * n + j] = std::sqrt(a[i * n + j] * b[i * n + j]);
}
static __global__ void relax_i_j_kernel(int n, double* __restrict__ blend, const double* __restrict__ a,
    const double* __restrict__ b)
{ relax_i_j(n, blend, a, b); }

// From relax: a thread takes the same k in each of 2 loops. Called on the host, it runs them all.
static __host__ __device__ void relax_k(double* state, double* trace, int n, const double* blend) {
  for (int k : cuport::grid_x(0, n * n))
    state[k] = 0.7 * state[k] + 0.2 * blend[k];
  for (int k : cuport::grid_x(0, n * n))
    trace[k] += blend[k];
}
static __global__ void relax_k_kernel(double* __restrict__ state, double* __restrict__ trace, int n,
    const double* __restrict__ blend)
{ relax_k(state, trace, n, blend); }

void relax(Matrix &state, Matrix &trace, int n, int rounds) {
  Matrix blend(cuport::zeros<double>(n * n));
  cuport::region gpu;
  cuport::expiring blend_on_gpu(blend);
  for (int round = 0; round < cuport::progress(round, rounds); ++round) {
    const Matrix a = blurred(state, n);
    cuport::expiring a_on_gpu(a);
    const Matrix b = mirrored(state, n);
    cuport::expiring b_on_gpu(b);
    if (auto d = gpu.acquire("relax_i_j", cuport::shape<4>(n, n).work(14), cuport::write(blend, 0, long(n) * n),
        cuport::read(a), cuport::read(b)))
      relax_i_j_kernel<<<d.grid, d.block, 0, d.stream>>>(n, d(blend), d(a), d(b));
    else
      relax_i_j(n, blend.data(), a.data(), b.data());
    if (auto d = gpu.acquire("relax_k", cuport::shape(long(n) * n).work(7), cuport::update(state),
        cuport::update(trace), cuport::read(blend)))
      relax_k_kernel<<<d.grid, d.block, 0, d.stream>>>(d(state), d(trace), n, d(blend));
    else
      relax_k(state.data(), trace.data(), n, blend.data());
  }
}

int main() {
  const int n = 90;
  Matrix state(n * n, 1.0), trace(n * n);
  state[200] = 9;
  relax(state, trace, n, 10);
  std::printf("%.6f %.6f\n", state[199], trace[198]);
}
