// A launch cannot stand in a function that the compiler evaluates.

// RUN: cuport explain %s -- | FileCheck %s

void ordinary(int *a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i)
    a[i] = i;
}

constexpr void at_compile_time(int *a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [unsupported-place]
  for (int i = 0; i < n; ++i)
    a[i] = i;
}
