// Iterations may share elements that they only add to.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s
// RUN: cuport explain --fp=exact %s -- | FileCheck %s --check-prefix=EXACT

#include <exercise.h>
#include <vector>

void counts(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} 'a'{{.*}} [atomic]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    ++a[b[i]];
}

void decays(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i < n; ++i)
    a[b[i] % 7] = a[b[i] % 7] / 2 + i;
}

void weighs(int *a, int *b, int n) {
  std::vector<double> bins(100);
  // EXACT: :[[@LINE+2]]:{{.*}} [dependence]
  // CHECK: :[[@LINE+1]]:{{.*}} 'bins'{{.*}} [atomic-rounding]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    bins[b[i] % 100] += 0.5 * a[i];
  a[0] = 2 * bins[1] + 6 * bins[6];
}

void counts_and_weighs(int *a, int *b, int n) {
  std::vector<int> count(100);
  std::vector<double> sum(100);
  // CHECK: :[[@LINE+1]]:{{.*}} 'sum'{{.*}} [atomic-rounding]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    ++count[b[i] % 100];
    sum[b[i] % 100] += 0.5 * a[i];
  }
  a[0] = 2 * sum[1] + count[6];
}

int main(int argc, char **argv) { exercise(argc, argv, counts, decays, weighs, counts_and_weighs); }
