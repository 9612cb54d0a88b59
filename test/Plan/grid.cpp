// Parallel loops of any depth share one grid, with unit stride along x.

// RUN: cuport --dump=kernels %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>

// CHECK-LABEL: nest in by_rows,
// CHECK-DAG: i along y
// CHECK-DAG: j along x
void by_rows(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j < n; ++j) // EXPECT parallel
      a[i * n + j] += b[i] - j;
}

// CHECK-LABEL: nest in by_columns,
// CHECK-DAG: i along x
// CHECK-DAG: j along y
void by_columns(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j < n; ++j) // EXPECT parallel
      a[j * n + i] += b[i] - j;
}

// CHECK-LABEL: nest in four_deep,
// CHECK-DAG: i along z
// CHECK-DAG: j along z
// CHECK-DAG: k along y
// CHECK-DAG: l along x
void four_deep(int *a, int *b, int n) {
  for (int i = 0; i < 3; ++i) // EXPECT parallel
    for (int j = 0; j < 4; ++j) // EXPECT parallel
      for (int k = 0; k < 5; ++k) // EXPECT parallel
        for (int l = 0; l < n; ++l) // EXPECT parallel
          a[((i * 4 + j) * 5 + k) * n + l] = i + 2 * j + 3 * k + b[l];
}

// CHECK-LABEL: nest in triangle,
// CHECK-DAG: i along y
// CHECK-DAG: j along x
void triangle(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j <= i; ++j) // EXPECT parallel
      a[i * n + j] += b[j];
}

// CHECK-LABEL: nest in ordered_rows,
// CHECK-NOT: j along
// CHECK: i along x
// CHECK-NOT: j along
void ordered_rows(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 1; j < n; ++j)
      a[i * n + j] = a[i * n + j - 1] / 2 + b[j];
}

int main(int argc, char **argv) {
  exercise(argc, argv, by_rows, by_columns, four_deep, triangle, ordered_rows);
}
