// The area under a bell curve, and its height, by the midpoint rule. Usage: integrate [SLICES]
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cuport/reduce.h>

static __host__ __device__ double bell(double x) { return std::exp(-x * x); }

// From integrate: the threads share the iterations of i. Called on the host, it runs them all.
static __host__ __device__ void integrate_i(double from, int slices, const double width, double& __restrict__ area,
    double& __restrict__ peak) {
  for (int i : cuport::stride_x(0, slices)) {
    const double y = bell(from + (i + 0.5) * width);
    area += y * width;
    peak = std::max(peak, y);
  }
}
static __global__ void integrate_i_kernel(double from, int slices, const double width,
    cuport::result<double> area_result, cuport::result<double> peak_result) {
  double area = 0;
  double peak = peak_result.initial;
  integrate_i(from, slices, width, area, peak);
  area_result.add(area);
  peak_result.maximum(peak);
}

void integrate(double from, double to, int slices) {
  const double width = (to - from) / slices;
  double area = 0, peak = 0;
  if (cuport::region gpu; auto d = gpu.acquire("integrate_i", cuport::shape(slices).work(45), cuport::reduce(area),
      cuport::reduce(peak)))
    integrate_i_kernel<<<d.grid, d.block, 0, d.stream>>>(from, slices, width, d.result(area), d.result(peak));
  else
    integrate_i(from, slices, width, area, peak);
  std::printf("area %.8f, peak %.8f\n", area, peak);
}

int main(int argc, char **argv) { integrate(-6, 6, argc > 1 ? std::atoi(argv[1]) : 10001); }
