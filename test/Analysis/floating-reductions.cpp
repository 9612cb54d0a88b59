// A floating-point reduction is reordered only with leave, and only where a NaN cannot show it.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: cuport explain --fp=exact %s -- | FileCheck %s --check-prefix=EXACT
// RUN: %check %s

#include <algorithm>
#include <cmath>
#include <cstdio>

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
  return best;
}

// A NaN restarts this search, so a kernel that meets one leaves the loop to the host.
double restarts(const double *a, int n) {
  double best = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  for (int i = 0; i < n; ++i)
    best = std::max(a[i], best);
  return best;
}

// The test for a NaN cannot be written into a macro.
#define RAISE_BEST(x) best = std::max(x, best)

double restarts_in_macro(const double *a, int n) {
  double best = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} 'best'{{.*}} [ordered-nan]
  for (int i = 0; i < n; ++i)
    RAISE_BEST(a[i]);
  return best;
}

int main() {
  double a[100] = {9, 1, 2};
  std::printf("%g %g\n", sum(a, 100), restarts(a, 100));
  a[50] = NAN;
  a[70] = 3;
  std::printf("%g %g\n", largest(a, 100), restarts(a, 100));
}
