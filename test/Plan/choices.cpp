// Loops that could run on the device, but have a reason not to.

// RUN: cuport explain --skip=skipped %s -- | FileCheck %s

#include <utility>

void time_steps(int *a, int *b, int n, int steps) {
  // CHECK: :[[@LINE+1]]:{{.*}} [launches-kernels]
  for (int t = 0; t < steps; ++t) {
    // CHECK: :[[@LINE+1]]:{{.*}} [independent]
    for (int i = 1; i < n; ++i)
      a[i] = b[i - 1];
    std::swap(a, b);
  }
}

void skipped(int *a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [not-selected]
  for (int i = 0; i < n; ++i)
    a[i] = 0;
}

void idle(const int *a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [no-effect]
  for (int i = 0; i < n; ++i)
    (void)a[i];
}

void clear(int *row, int n) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} [inside-kernel]
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} a kernel calls 'clear'{{.*}} [called-by-kernel]
  for (int j = 0; j < n; ++j)
    row[j] = 0;
}

void clear_all(int *a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i)
    clear(a + i * n, n);
  clear(a + n * n, n);
}
