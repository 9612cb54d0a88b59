// What cannot run on the device keeps its loop on the host, and the notes lead to it.

// RUN: cuport explain %s -- | FileCheck %s

#include <cstdio>

static int twice(int x) { return 2 * x; }
static int logged(int x) { return std::puts("called") + x; }
static int depth(int &x) { return x == 1 ? 0 : 1 + depth(x /= 2); }
thread_local int seed;
static int seeded(int x) { return x + seed; }
int elsewhere(int x);

void calls(int *a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i)
    a[i] = twice(a[i]);
  // CHECK: :[[@LINE+1]]:{{.*}} 'puts'{{.*}} [opaque-call]
  for (int i = 0; i < n; ++i)
    a[i] = logged(a[i]);
  // CHECK-NEXT: :[[@LINE-1]]:{{.*}} note: 'logged' is called here
  // CHECK-NEXT: device-code.cpp:8:{{.*}} note: it is here
  // CHECK: :[[@LINE+1]]:{{.*}} 'elsewhere'{{.*}} [opaque-call]
  for (int i = 0; i < n; ++i)
    a[i] = elsewhere(a[i]);
  // CHECK: :[[@LINE+1]]:{{.*}} 'depth'{{.*}} [recursion]
  for (int i = 0; i < n; ++i)
    a[i] = depth(a[i]);
  // CHECK: :[[@LINE+1]]:{{.*}} 'seeded' uses 'seed'{{.*}} [global-in-callee]
  for (int i = 0; i < n; ++i)
    a[i] = seeded(a[i]);
}

void statements(int *a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [unsupported]
  for (int i = 0; i < n; ++i) {
    asm("nop");
    a[i] = 0;
  }
}

void types(double *a, long double *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i)
    a[i] *= 2;
  // CHECK: :[[@LINE+1]]:{{.*}} [unsupported-type]
  for (int i = 0; i < n; ++i)
    b[i] *= 2;
}
