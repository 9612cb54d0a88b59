// A team shares a loop whose test adds something to the counter, if that sum cannot wrap.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <cstddef>
#include <exercise.h>

void lagged(int *a, int *b, int n) {
  const std::size_t size = std::size_t(n) * 4;
  for (std::size_t k = 0; k < size + 9; ++k) // EXPECT parallel
    // CHECK: :[[@LINE+1]]:{{.*}} [team]
    for (std::size_t t = 0; t + k < size; ++t) // EXPECT parallel
      b[k] += a[t] * a[t + k];
}

void downwards(int *a, int *b, int n) {
  for (int k = 0; k < n; ++k) // EXPECT parallel
    // CHECK: :[[@LINE+1]]:{{.*}} [team]
    for (int t = n * 5; t + k >= n; t -= 2) // EXPECT parallel
      b[k] += a[t];
}

void narrow(int *a, int *b, int n) {
  for (unsigned k = 0; k < unsigned(n); ++k)
    // CHECK-NOT: [team]
    for (unsigned t = 1; t + (k - 1) < unsigned(n) * 4; ++t)
      b[k] += a[t];
}

int main(int argc, char **argv) { exercise(argc, argv, lagged, downwards, narrow); }
