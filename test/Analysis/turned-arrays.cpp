// Where a flag turns a matrix, the range that is read follows the flag.

// RUN: cuport --dump=accesses %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>

// CHECK-LABEL: nest in by_bool
// CHECK: array a from 0 to ({{.*}}turned{{.*}} ? long(depth) * pitch + rows - pitch : long(rows) * pitch + depth - pitch)
void by_bool(bool turned, const int *a, int pitch, int rows, int depth, int *out) {
  for (int i = 0; i < rows; ++i) // EXPECT parallel
    for (int k = 0; k < depth; ++k)
      out[i] += turned ? a[k * pitch + i] : a[i * pitch + k];
}

// CHECK-LABEL: nest in by_letter
// CHECK: array a from 0 to ({{.*}}how{{.*}} ?
void by_letter(char how, const int *a, int pitch, int rows, int depth, int *out) {
  for (int i = 0; i < rows; ++i) // EXPECT parallel
    for (int k = 0; k < depth; ++k) {
      if (how == 'N' || how == 'n')
        out[i] += a[i * pitch + k];
      else
        out[i] -= a[k * pitch + i];
    }
}

// The flag adds to what is read, and so parts nothing.
// CHECK-LABEL: nest in both_ways
// CHECK-NOT: ?
void both_ways(bool also, const int *a, int n, int *out) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int k = 0; k < 2 * n; ++k) {
      if (also)
        out[i] += a[k * n + i];
      out[i] += a[i * n + k];
    }
}

// A square of the longer side would reach the array that is written.
void all(int *a, int *, int n) {
  int *out = a + 3 * n * n;
  by_bool(true, a, n, n, 3 * n, out);
  by_bool(false, a, 3 * n, n, 3 * n, out);
  by_letter('n', a, 3 * n, n, 3 * n, out);
  by_letter('T', a, n, n, 3 * n, out);
  both_ways(true, a, n, out);
}

int main(int argc, char **argv) { exercise(argc, argv, all); }
