// A pragma keeps a loop on the host, or promises what cannot be proved. It never overrides a proof.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <vector>

void promised(int *a, int *b, int n) {
  std::vector<int> out(1000);
#pragma cuport parallel
  // CHECK: :[[@LINE+1]]:{{.*}} 'out'{{.*}} [promised]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    out[(i * 7 ^ 5) % 1000] = b[i];
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i < n; ++i)
    out[(i * 7 ^ 5) % 1000] *= b[i];
  a[0] = out[5] + out[2];
}

void contradicted(int *a, int *b, int n) {
#pragma cuport parallel
  // CHECK: :[[@LINE+1]]:{{.*}} warning:{{.*}} [broken-promise]
  for (int i = 0; i < n; ++i)
    a[i + 1] = a[i] / 2 + b[i];
}

void placed(int *a, int *b, int n) {
#pragma cuport mapping(flatten)
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] += b[i];
#pragma cuport host
  // CHECK: :[[@LINE+1]]:{{.*}} [kept-by-pragma]
  for (int i = 0; i < n; ++i)
    a[i] += b[i];
#pragma cuport paralel
  // CHECK: :[[@LINE+1]]:{{.*}} warning:{{.*}} [unknown-pragma]
  for (int i = 0; i < n; ++i)
    a[i] += b[i];
}

int main(int argc, char **argv) { exercise(argc, argv, promised, contradicted, placed); }
