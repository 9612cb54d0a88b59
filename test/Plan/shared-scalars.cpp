// A temporary that other code can reach cannot be each thread's own.

// RUN: cuport explain %s -- | FileCheck %s

void by_value(int *a, int n, int t) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) {
    t = a[i];
    a[i] = t * t;
  }
}

// t may be an element of a.
void by_reference(int *a, int n, int &t) {
  // CHECK: :[[@LINE+1]]:{{.*}} 't'{{.*}} [shared-scalar]
  for (int i = 0; i < n; ++i) {
    t = a[i];
    a[i] = t * t;
  }
}
