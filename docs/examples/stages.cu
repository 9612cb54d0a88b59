// Four stages in a row, with statements between them. The last is sequential.
#include <cmath>
#include <cstdio>
#include <vector>
#include <cuport/team.h>
#include <cuport/zeros.h>

constexpr int bands = 64;

// From shape: the threads share the iterations of i. Called on the host, it runs them all.
static __host__ __device__ void shape_i(const double* signal, double* shaped, int n) {
  for (int i : cuport::grid_x(0, n))
    shaped[i] = std::tanh(signal[i]);
}
static __global__ void shape_i_kernel(const double* __restrict__ signal, double* __restrict__ shaped, int n)
{ shape_i(signal, shaped, n); }

void shape(const double *signal, double *shaped, int n) {
  if (cuport::region gpu; auto d = gpu.acquire("shape_i", cuport::shape(n).work(42), cuport::read(signal, 0, n),
      cuport::write(shaped, 0, n)))
    shape_i_kernel<<<d.grid, d.block, 0, d.stream>>>(d(signal), d(shaped), n);
  else
    shape_i(signal, shaped, n);
}

// From smooth: the threads share the iterations of i. Called on the host, it runs them all.
static __host__ __device__ void smooth_i(const double* shaped, double* smoothed, int n, double weight) {
  for (int i : cuport::grid_x(0, n))
    smoothed[i] = weight * shaped[i] + (1 - weight) * shaped[i > 0 ? i - 1 : 0];
}
static __global__ void smooth_i_kernel(const double* __restrict__ shaped, double* __restrict__ smoothed, int n,
    double weight)
{ smooth_i(shaped, smoothed, n, weight); }

void smooth(const double *shaped, double *smoothed, int n, double weight) {
  if (cuport::region gpu; auto d = gpu.acquire("smooth_i", cuport::shape(n).work(8), cuport::read(shaped, 0, n),
      cuport::write(smoothed, 0, n)))
    smooth_i_kernel<<<d.grid, d.block, 0, d.stream>>>(d(shaped), d(smoothed), n, weight);
  else
    smooth_i(shaped, smoothed, n, weight);
}

// From measure: a team of threads takes each b, and shares its inner loops. Called on the host, it runs them all.
static __host__ __device__ void measure_b(const double* smoothed, double* level, int width, const cuport::team& team) {
  for (int b : team.outer(0, bands)) {
    double energy = 0;
    for (int i : team.share(0, width, cuport::fold::add(energy)))
      energy += smoothed[b * width + i] * smoothed[b * width + i];
    if (team.paused()) continue;
    if (team.leads()) level[b] = std::sqrt(energy / width);
  }
}
static __global__ void __launch_bounds__(cuport::widest_team) measure_b_kernel(const double* __restrict__ smoothed,
    double* level, int width, cuport::team team) {
  measure_b(smoothed, level, width, team);
  team.hand_over();
}

void measure(const double *smoothed, double *level, int width) {
  if (cuport::region gpu; auto d = gpu.acquire("measure_b",
      cuport::shape(bands).work(4.0 * width).teams(width).along_rows().pauses(1, 1),
      cuport::read(smoothed, 0, long(bands) * width), cuport::write(level, 0, bands))) {
    do
      measure_b_kernel<<<d.grid, d.block, 0, d.stream>>>(d(smoothed), d(level), width, cuport::team_of(d));
    while (d.next_pass());
  } else {
    measure_b(smoothed, level, width, cuport::team());
  }
}

// From follow: one thread runs the loop, so that its data stays on the GPU.
static __host__ __device__ void follow_b(double* level, double target) {
  for (int b = 1; b < bands; ++b)
    level[b] = std::sqrt(level[b - 1] * target / (0.05 + level[b]));
}
static __global__ void follow_b_kernel(double* __restrict__ level, double target) { follow_b(level, target); }

void follow(double *level, double target) {
  if (cuport::region gpu; auto d = gpu.acquire("follow_b", cuport::one_thread().work(19.0 * (bands - 1)),
      cuport::update(level, 0, bands)))
    follow_b_kernel<<<1, 1, 0, d.stream>>>(d(level), target);
  else
    follow_b(level, target);
}

// From equalise: the threads share the iterations of i. Called on the host, it runs them all.
static __host__ __device__ void equalise_i(double* signal, const int n, const int width, const double* smoothed,
    const double* level) {
  for (int i : cuport::grid_x(0, n))
    signal[i] = smoothed[i] * level[i / width];
}
static __global__ void equalise_i_kernel(double* __restrict__ signal, const int n, const int width,
    const double* __restrict__ smoothed, const double* __restrict__ level)
{ equalise_i(signal, n, width, smoothed, level); }

void equalise(std::vector<double> &signal, int passes) {
  const int n = signal.size(), width = n / bands;
  std::vector<double> shaped(cuport::zeros<double>(n)), smoothed(cuport::zeros<double>(n)), level(bands);
  cuport::region gpu;
  cuport::expiring on_gpu(shaped, smoothed, level);
  for (int pass = 0; pass < cuport::progress(pass, passes); ++pass) {
    shape(signal.data(), shaped.data(), n);
    const double weight = 1.0 / (pass + 2);
    smooth(shaped.data(), smoothed.data(), n, weight);
    measure(smoothed.data(), level.data(), width);
    const double target = 0.5 + 0.1 * weight;
    follow(level.data(), target);
    if (auto d = gpu.acquire("equalise_i", cuport::shape(n).work(8), cuport::write(signal, 0, n),
        cuport::read(smoothed), cuport::read(level)))
      equalise_i_kernel<<<d.grid, d.block, 0, d.stream>>>(d(signal), n, width, d(smoothed), d(level));
    else
      equalise_i(signal.data(), n, width, smoothed.data(), level.data());
  }
}

int main() {
  std::vector<double> signal(bands * 200, 0.7);
  signal[5000] = 3;
  equalise(signal, 8);
  std::printf("%g %g\n", signal[100], signal[5003]);
}
