// Where both loops carry dependences, the diagonals may still be parallel.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>

void table(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} the same i + j{{.*}} [wavefront]
  for (int i = 1; i < n; ++i) // EXPECT parallel
    for (int j = 1; j < n; ++j)
      a[i * n + j] = (a[(i - 1) * n + j] + a[i * n + j - 1]) / 2 + b[j];
}

void skewed(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} the same 2 * i + j{{.*}} [wavefront]
  for (int i = 1; i < n; ++i) // EXPECT parallel
    for (int j = 1; j < n - 1; ++j)
      a[i * n + j] = (a[(i - 1) * n + j + 1] + a[i * n + j - 1]) / 2 + b[j];
}

// A row starts from the end of the row before, so no two iterations are independent.
void snake(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 1; i < n; ++i)
    for (int j = 1; j < n; ++j)
      a[i * n + j] = (a[(i - 1) * n + n - 1] + a[i * n + j - 1]) / 2 + b[j];
}

// A triangular solve goes by diagonals, not by a launch for each element's sum.
void solve(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [wavefront]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    for (int j = 0; j < i; ++j)
      b[i] -= a[i * n + j] * b[j];
    b[i] %= 101;
  }
}

int main(int argc, char **argv) { exercise(argc, argv, table, skewed, snake, solve); }
