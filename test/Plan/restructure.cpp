// Loops are interchanged, and nests split, where that gives the grid more axes.

// RUN: cuport --dump=kernels %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>

// CHECK-LABEL: nest in product,
// CHECK-NEXT: kernel product_i_j
// CHECK-DAG: i along y
// CHECK-DAG: j along x, hoisted
void product(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int k = 0; k < n; ++k)
      for (int j = 0; j < n; ++j) // EXPECT parallel
        a[i * n + j] += b[i * n + k] * b[k * n + j];
}

// Each step of k reads another column's result of the step before, so j cannot move out of k.
// CHECK-LABEL: nest in shifting,
// CHECK-NOT: hoisted
void shifting(int *a, int *b, int n) {
  for (int i = 0; i < 3; ++i)
    for (int k = 1; k < n; ++k)
      for (int j = 1; j < n; ++j)
        a[(i * n + k) * n + j] = a[(i * n + k - 1) * n + j - 1] / 2 + b[j];
}

// CHECK-LABEL: nest in eliminate,
// CHECK-NEXT: kernel eliminate_i
// CHECK-NEXT: i along x
// CHECK-NEXT: kernel eliminate_i_j
void eliminate(int *a, int *b, int n) {
  for (int i = 1; i < n; ++i) { // EXPECT parallel
    a[i * n] /= b[0];
    for (int j = 1; j < n; ++j) // EXPECT parallel
      a[i * n + j] -= a[i * n] * a[j];
  }
}

int main(int argc, char **argv) { exercise(argc, argv, product, shifting, eliminate); }
