// A reduced value goes to a one-thread stage without a wait.

// RUN: cuport %s -o - | grep -v '^ *//' | FileCheck %s
// RUN: %check %s

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

// CHECK-LABEL: void normalise(
// CHECK: cuport::pending squares_on_gpu(squares);
// CHECK: cuport::one_thread()
// CHECK: cuport::after(squares_on_gpu)
void normalise(double *a, double *norm, int n) {
  double squares;
  for (int k = 0; k < 5; k++) {
    squares = 1;
    for (int i = 0; i < n; i++) // EXPECT parallel
      squares += a[i] * a[i];
    norm[k] = std::sqrt(squares);
    for (int i = 0; i < n; i++) { // EXPECT parallel
      a[i] = a[i] / norm[k] + i;
      norm[5 + i] = a[i];
    }
  }
}

// CHECK-LABEL: void relax(
// CHECK: cuport::after(sum_on_gpu)
void relax(double *a, int n) {
  for (int k = 0; k < 5; k++) {
    double sum = 0;
    for (int i = 0; i < n; i++) // EXPECT parallel
      sum += a[i];
    const double mean = sum / n;
    for (int b = 1; b < 3; b++) // EXPECT device
      a[b] = std::sqrt(a[b - 1] + mean);
    for (int i = 0; i < n; i++) // EXPECT parallel
      a[i] += k;
  }
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 300;
  std::vector<double> a(n, 2), norm(n + 5);
  normalise(a.data(), norm.data(), n);
  relax(a.data(), n);
  std::printf("%.8g %.8g %.8g\n", a[2], norm[0], norm[4]);
}
