// A host loop that walks through an array lists the rest of it too, so that it travels in one copy.

// RUN: cuport %s -o - -- | grep -v CHECK | FileCheck %s
// RUN: %check %s

#include <exercise.h>

// CHECK-LABEL: void forwards(
// CHECK: cuport::read(b, t, n)
void forwards(int *a, int *b, int n) {
  for (int t = 0; t < n; ++t) {
    for (int i = 0; i < n; ++i) a[i] = a[i + n + 1] + b[t];
    for (int i = 0; i < n; ++i) a[i + n + 1] = a[n - 1 - i] / 2;
  }
}

// CHECK-LABEL: void backwards(
// CHECK: cuport::read(b, 3, t + 1)
void backwards(int *a, int *b, int n) {
  for (int t = n; t >= 3; --t) {
    for (int i = 0; i < n; ++i) a[i] = a[i + n + 1] + b[t];
    for (int i = 0; i < n; ++i) a[i + n + 1] = a[n - 1 - i] / 2;
  }
}

// The loop may end long before the array would.
// CHECK-LABEL: void may_stop(
// CHECK: cuport::read(b, t, t + 1)
void may_stop(int *a, int *b, int n) {
  for (int t = 0; t < 1000000000; ++t) {
    if (t == n) break;
    for (int i = 0; i < n; ++i) a[i] = a[i + n + 1] + b[t];
    for (int i = 0; i < n; ++i) a[i + n + 1] = a[n - 1 - i] / 2;
  }
}

// The nest stops touching `b` long before the loop ends.
// CHECK-LABEL: void runs_dry(
// CHECK: cuport::read(b, t, t + 1)
// CHECK: cuport::read(b, t, t + 1)
void runs_dry(int *a, int *b, int n) {
  for (int t = 0; t < 9000; ++t) {
    for (int i = 0; i < n - t; ++i) a[i] = a[i + n + 1] + b[t];
    for (int i = 0; i < n - t; ++i)
      if (t < 5) a[i + n + 1] = a[n - 1 - i] / 2 + b[t];
  }
}

// At the launch, the name of the loop's bound means something else.
// CHECK-LABEL: void hidden_bound(
// CHECK: cuport::read(b, t, t + 1)
void hidden_bound(int *a, int *b, int n) {
  const int steps = n;
  for (int t = 0; t < steps; ++t) {
    const int steps = t / 2;
    for (int i = 0; i < n; ++i) a[i] = a[i + n + 1] + b[t] + steps;
    for (int i = 0; i < n; ++i) a[i + n + 1] = a[n - 1 - i] / 2;
  }
}

// CHECK-LABEL: void host_writes(
// CHECK: cuport::read(b, t, t + 1)
void host_writes(int *a, int *b, int n) {
  for (int t = 0; t < n; ++t) {
    for (int i = 0; i < n; ++i) a[i] = a[i + n + 1] + b[t];
    for (int i = 1; i < n; ++i) a[i + n + 1] = (a[i + n] + a[i]) % 100 + !std::getenv("NONESUCH");
  }
}

int main(int argc, char **argv) {
  exercise(argc, argv, forwards, backwards, may_stop, runs_dry, hidden_bound, host_writes);
}
