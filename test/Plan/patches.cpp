// The shape of a warp, and of a reduction's threads, follows how the nest goes through memory.

// RUN: cuport %s -o - -- | grep -v CHECK | FileCheck %s
// RUN: %check %s

#include <exercise.h>

// CHECK-LABEL: void transposes(
// CHECK: .patches()
void transposes(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) a[j * n + i] = b[i * n + j];
}

// CHECK-LABEL: void converges(
// CHECK: .patches()
void converges(int *a, int *, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      int x = i * j + 1, steps = 0;
      while (x != 1) x = x % 2 ? 3 * x + 1 : x / 2, ++steps;
      a[i * n + j] = steps;
    }
}

// CHECK-LABEL: void copies(
// CHECK-NOT: .patches()
void copies(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) a[i * n + j] = b[i * n + j];
}

// A thread runs the short loop, and the host's loop that clears the totals keeps `b` on the GPU.
// CHECK: for (int r : cuport::stride_x(0, n))
// CHECK-NEXT: for (int c = 0; c < 3; ++c)
// CHECK-LABEL: void channels(
// CHECK-NOT: release
// CHECK: gpu.host_write(a[c]) = 0;
void channels(int *a, int *b, int n) {
  for (int i = 0; i < 3 * n; ++i) b[i] *= 2;
  for (int c = 0; c < 3; ++c) a[c] = 0;
  for (int r = 0; r < n; ++r)
    for (int c = 0; c < 3; ++c) a[c] += b[3 * r + c];
}

int main(int argc, char **argv) { exercise(argc, argv, transposes, converges, copies, channels); }
