// Sums, minima and maxima run in parallel, unless the loop uses the running value.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <algorithm>

void sum(int *a, int *b, int n) {
  long total = 5;
  // CHECK: :[[@LINE+1]]:{{.*}} 'total'{{.*}} [reduction]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j < n; ++j)
      total += a[i] * b[j];
  a[0] = total;
}

void extremes(int *a, int *b, int n) {
  int low = 100, high = -100;
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    low = std::min(low, a[i]);
    if (b[i] > high)
      high = b[i];
  }
  a[0] = low;
  a[1] = high;
}

void feeds_back(int *a, int *b, int n) {
  int total = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} 'total'{{.*}} [carried-scalar]
  for (int i = 0; i < n; ++i)
    total += total > 20 ? a[i] : b[i];
  a[0] = total;
}

int main(int argc, char **argv) { exercise(argc, argv, sum, extremes, feeds_back); }
