// The analysis sees through helper functions and knows the library's scalar ones.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <algorithm>
#include <cmath>

static void add_to(int &to, const int &from) { to += from; }

void helper(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    add_to(a[i], b[i + 1]);
}

void helper_carries(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} 'add_to(a[i], a[i + 1])', read{{.*}} [dependence]
  for (int i = 0; i < n; ++i)
    add_to(a[i], a[i + 1]);
  // CHECK-NEXT: :[[@LINE-1]]:{{.*}} note: read here
}

void library(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    a[i] = std::clamp(a[i], -3, 3) + std::max(a[i], std::min(b[i], 4)) + std::sqrt(b[i] + 0.5);
    std::swap(a[i], b[i]);
  }
}

void swaps_neighbours(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i < n; ++i)
    std::swap(a[i], a[i + 1]);
}

int main(int argc, char **argv) {
  exercise(argc, argv, helper, helper_carries, library, swaps_neighbours);
}
