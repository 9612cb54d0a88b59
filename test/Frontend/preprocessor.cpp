// A loop may use macros, but its text must be able to move.

// RUN: cuport explain %s -- | FileCheck %s

#define AT(i, j) a[(i) * n + (j)]
#define CLEAR_ALL(a) a[n] = 1; for (int i = 0; i < n; ++i) a[i] = 0

void uses_macro(int *a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      AT(i, j) = 0;
}

void inside_macro(int *a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} it is part of a macro{{.*}} [preprocessor]
  CLEAR_ALL(a);
}

void holds_directive(int *a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} it depends on an #define{{.*}} [preprocessor]
  for (int i = 0; i < n; ++i) {
    // CHECK: :[[@LINE+1]]:{{.*}} note: the directive is here
#define ONE 1
    a[i] = ONE;
  }
}
