// A loop counts by any constant step, up or down, to a bound that its body leaves alone.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>

void up(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 1; i <= n; i += 3) // EXPECT parallel
    a[i] = b[i] + i;
}

void down(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = n - 1; i >= 0; i -= 2) // EXPECT parallel
    a[i] = b[i] + i;
}

void wide(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (unsigned long i = 0; i < (unsigned long)n; i++) // EXPECT parallel
    a[i] = b[i] + i;
}

void doubles(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [not-counted]
  for (int i = 1; i < n; i *= 2)
    a[i] = b[i];
}

void moves_counter(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [not-counted]
  for (int i = 0; i < n; ++i) {
    a[i] = 0;
    i += b[i] % 2;
  }
}

void moves_bound(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [not-counted]
  for (int i = 0; i < n; ++i) {
    a[i] = 0;
    n -= b[i] % 2;
  }
}

int main(int argc, char **argv) {
  exercise(argc, argv, up, down, wide, doubles, moves_counter, moves_bound);
}
