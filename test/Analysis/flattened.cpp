// Flat subscripts with a run-time stride get their dimensions back. What that takes and cannot be
// proved becomes a guard.

// RUN: cuport --dump=accesses %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>

// CHECK-LABEL: nest in square,
// CHECK-DAG: read [j][i]
// CHECK-DAG: write [i][j]
// CHECK-NOT: guard
void square(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j < n; ++j)
      a[i * n + j] = b[j * n + i];
}

// CHECK-LABEL: nest in pitched,
// CHECK: write [i][j]
// CHECK: guard pitch >= n
void pitched(int *a, int n, int pitch) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      a[i * pitch + j] = a[i * pitch + j] / 2 + i;
}
void rows_apart(int *a, int *b, int n) { pitched(a, n, n + 3); }
void rows_overlap(int *a, int *b, int n) { pitched(a, n, n / 2); }

// CHECK-LABEL: nest in extent,
// CHECK-DAG: array b from 1 to n + 1
// CHECK-DAG: array a from 2 to n
void extent(int *a, int *b, int n) {
  for (int i = 2; i < n; ++i) // EXPECT parallel
    a[i] = b[i - 1] + b[i + 1];
}

int main(int argc, char **argv) { exercise(argc, argv, square, rows_apart, rows_overlap, extent); }
