// A floating-point reduction is reordered only with leave, and only where a NaN cannot show it.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: cuport explain --fp=exact %s -- | FileCheck %s --check-prefix=EXACT

#include <algorithm>

double sum(const double *a, int n) {
  double total = 0;
  // EXACT: :[[@LINE+2]]:{{.*}} 'total' would change its rounding [ordered-rounding]
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  for (int i = 0; i < n; ++i)
    total += a[i];
  return total;
}

int count(const double *a, int n) {
  int positive = 0;
  // EXACT: :[[@LINE+1]]:{{.*}} [reduction]
  for (int i = 0; i < n; ++i)
    positive += a[i] > 0;
  return positive;
}

double largest(const double *a, int n) {
  double best = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  for (int i = 0; i < n; ++i)
    best = std::max(best, a[i]);
  // CHECK: :[[@LINE+1]]:{{.*}} 'best'{{.*}} [ordered-nan]
  for (int i = 0; i < n; ++i)
    best = std::max(a[i], best);
  return best;
}
