// Before host code whose effects cannot be marked one by one, everything comes back.

// RUN: cuport --dump=transfers %s -- | FileCheck %s

void unknown(int *a);
static int first(const int *a) { return a[0]; }

int between(int *a, int n) {
  // CHECK: line [[@LINE+1]]: launch
  for (int i = 0; i < n; ++i)
    a[i] = i;
  // CHECK-NEXT: line [[@LINE+1]]: sync
  const int seen = first(a);
  // CHECK-NEXT: line [[@LINE+1]]: launch
  for (int i = 0; i < n; ++i)
    a[i] += seen;
  // CHECK-NEXT: line [[@LINE+1]]: release
  unknown(a);
  // CHECK-NEXT: line [[@LINE+1]]: launch
  for (int i = 0; i < n; ++i)
    a[i] *= 2;
  return seen;
}
