// A reduced value that only the next nests need stays on the device.
// RUN: cuport %s -o - | grep -v '^ *//' | FileCheck %s
// RUN: %check %s
// RUN: cuport build --target=emulate -o %t %s
// RUN: env CUPORT_OFFLOAD=always CUPORT_STATS=/dev/stdout %t 500 | FileCheck %s --check-prefix=STATS
// STATS: "host_waits": 1,

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

// CHECK: {{^}}void standardise(
// CHECK: cuport::pending sum_on_gpu(sum);
// CHECK-NOT: mean
// CHECK: cuport::pending squares_on_gpu(squares);
// CHECK: {{^}}}
void standardise(std::vector<double> &a) {
  const int n = a.size();
  double sum = 0.5;
  for (int i = 0; i < n; ++i)
    sum += a[i];
  const double mean = sum / n;
  double squares = 0;
  for (int i = 0; i < n; ++i)
    squares += (a[i] - mean) * (a[i] - mean);
  const double spread = std::sqrt(squares / n);
  for (int i = 0; i < n; ++i)
    a[i] = (a[i] - mean) / spread + i % 3;
}

// CHECK: {{^}}double normalise(
// CHECK-NOT: pending
// CHECK: return length;
double normalise(std::vector<double> &a) {
  double squares = 0;
  for (double x : a)
    squares += x * x;
  const double length = std::sqrt(squares);
  for (double &x : a)
    x /= length;
  return length;
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 301;
  std::vector<double> a(n);
  for (int i = 0; i < n; ++i)
    a[i] = i * i % 17;
  for (int round = 0; round < 200; ++round)
    standardise(a);
  std::printf("%.10g\n", a[n / 2]);
  if (n != 500)
    std::printf("%.10g\n", normalise(a));
}
