// A running total is a scan, unless it decides what is added to it.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>

void offsets(int *a, int *b, int n) {
  int total = 2;
  // CHECK: :[[@LINE+1]]:{{.*}} 'total'{{.*}} [scan]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    a[i] = total;
    total += b[i];
  }
  b[0] = total;
}

void restarts(int *a, int *b, int n) {
  int total = 2;
  // CHECK: :[[@LINE+1]]:{{.*}} 'total'{{.*}} [carried-scalar]
  for (int i = 0; i < n; ++i) {
    a[i] = total;
    total += total > 30 ? -30 : b[i];
  }
}

void in_place(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} 'a{{.*}} [scan]
  for (int i = 1; i < n; ++i) // EXPECT parallel
    a[i] += a[i - 1];
}

void two_back(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 2; i < n; ++i)
    a[i] += a[i - 2];
}

int main(int argc, char **argv) { exercise(argc, argv, offsets, restarts, in_place, two_back); }
