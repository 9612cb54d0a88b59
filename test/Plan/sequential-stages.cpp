// A short sequential loop between two kernels runs in one GPU thread.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>

static void spread(int *a, const int *b, int n) {
  for (int i = 0; i < n + 64; ++i)
    a[i] += b[i];
}

void between_kernels(int *a, int *b, int n) {
  spread(a, b, n);
  int state = 1;
  // CHECK: :[[@LINE+1]]:{{.*}} 'state' carries{{.*}} up to about {{[0-9]+}} iterations [one-thread]
  for (int i = 0; i < n; ++i) { // EXPECT device
    state = (state * 5 + a[i]) % 101;
    b[i] = state;
  }
  spread(a, b, n);
  a[0] = state;
}

static void damp(int *a) {
  // CHECK: :[[@LINE+1]]:{{.*}} about {{[0-9.]+}} µs against 20 µs [one-thread]
  for (int i = 1; i < 40; ++i) // EXPECT device
    a[i] = a[i] / 2 + a[i - 1] / 3;
}

void in_a_time_loop(int *a, int *b, int n) {
  for (int step = 0; step < 3; ++step) {
    spread(a, b, n);
    damp(a);
  }
}

void too_long(int *a, int *b, int n) {
  spread(a, b, n);
  // CHECK: :[[@LINE+1]]:{{.*}} stays on the host{{.*}} [dependence]
  for (int i = 1; i < 8000; ++i)
    a[i] = a[i] / 2 + a[i - 1] / 3;
  spread(a, b, n);
}

void nothing_follows(int *a, int *b, int n) {
  spread(a, b, n);
  // CHECK: :[[@LINE+1]]:{{.*}} stays on the host{{.*}} [dependence]
  for (int i = 1; i < 40; ++i)
    a[i] = a[i] / 2 + a[i - 1] / 3;
}

int main(int argc, char **argv) {
  exercise(argc, argv, between_kernels, in_a_time_loop, too_long, nothing_follows);
}
