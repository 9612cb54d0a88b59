// A sum of m terms, each a function of a sum of n terms that another routine works out.
#include <cmath>
#include <cstdio>
#include <vector>
#include <cuport/reduce.h>
#include <cuport/team.h>

__host__ __device__ double field_at(double x, const double *sources, int n, const cuport::team& team = {}) {
  double sum = 0;
  for (int j : team.share(0, n, cuport::fold::add(sum)))
    sum += 1 / std::sqrt((x - sources[j]) * (x - sources[j]) + 0.01);
  if (team.paused()) return {};
  return sum;
}

// From exposure: a team of threads takes each i, and shares its inner loops. Called on the host, it runs them all.
static __host__ __device__ void exposure_i(const double* sources, int m, int n, double& __restrict__ total,
    const cuport::team& team) {
  for (int i : team.outer(0, m)) {
    const double field = field_at((i + 1.0) / m, sources, n, team);
    if (team.paused()) continue;
    if (team.leads()) total += std::log(1 + field / n);
  }
}
static __global__ void __launch_bounds__(cuport::widest_team) exposure_i_kernel(const double* __restrict__ sources,
    int m, int n, cuport::result<double> total_result, cuport::team team) {
  double total = 0;
  exposure_i(sources, m, n, total, team);
  team.hand_over();
  total_result.add(total);
}

double exposure(const double *sources, int m, int n) {
  double total = 0;
  if (cuport::region gpu; auto d = gpu.acquire("exposure_i", cuport::shape(m).work(21.0 * n).teams(n).pauses(1, 1),
      cuport::read(sources, 0, n), cuport::reduce(total))) {
    do
      exposure_i_kernel<<<d.grid, d.block, 0, d.stream>>>(d(sources), m, n, d.result(total), cuport::team_of(d));
    while (d.next_pass());
  } else {
    exposure_i(sources, m, n, total, cuport::team());
  }
  return total;
}

int main() {
  std::vector<double> sources(1000, 0.25);
  sources[7] = 0.9;
  std::printf("%g\n", exposure(sources.data(), 200, 1000));
}
