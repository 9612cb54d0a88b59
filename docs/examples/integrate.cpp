// The area under a bell curve, and its height, by the midpoint rule. Usage: integrate [SLICES]
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

static double bell(double x) { return std::exp(-x * x); }

void integrate(double from, double to, int slices) {
  const double width = (to - from) / slices;
  double area = 0, peak = 0;
  for (int i = 0; i < slices; ++i) {
    const double y = bell(from + (i + 0.5) * width);
    area += y * width;
    peak = std::max(peak, y);
  }
  std::printf("area %.8f, peak %.8f\n", area, peak);
}

int main(int argc, char **argv) { integrate(-6, 6, argc > 1 ? std::atoi(argv[1]) : 10001); }
