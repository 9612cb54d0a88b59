// The host may keep a reduced variable in a register only if nothing else names it.

// RUN: cuport %s -o - | grep -v '^ *//' | FileCheck %s
// RUN: %check %s

#include <exercise.h>

// CHECK: void own_i({{.*}}int& __restrict__ sum)
void own(int *a, int *b, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) // EXPECT parallel
    sum += a[i] * b[i];
  a[0] = sum;
}

// CHECK: void lent_i({{.*}}int& sum)
void lent(const int *a, int &sum, int n) {
  for (int i = 0; i < n; i++)
    sum += a[i];
}

void into_element(int *a, int *, int n) { lent(a, a[n / 2], n); }

int main(int argc, char **argv) { exercise(argc, argv, own, into_element); }
