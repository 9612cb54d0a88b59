// An assignment to one of two variables, as in a bisection.
// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>

void bisect(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    int low = 0, high = 64;
    while (high - low > 1) {
      const int middle = (low + high) / 2;
      (middle * middle <= 100 * b[i] ? low : high) = middle;
    }
    a[i] = low;
  }
}

// Each of the two keeps its value through the iterations that choose the other.
void remembers(int *a, int *b, int n) {
  int even = 0, odd = 0;
  // CHECK: :[[@LINE+1]]:3: remark: loop stays on the host{{.*}} [carried-scalar]
  for (int i = 0; i < n; ++i) {
    (b[i] % 2 ? odd : even) = b[i];
    a[i] = even - odd;
  }
}

void keeps_last(int *a, int *b, int n) {
  int even = 0, odd = 0, sum = 0, other = 0;
  for (int i = 0; i < n; ++i)
    (b[i] % 2 ? odd : even) = i;
  for (int i = 0; i < n; ++i)
    (b[i] % 2 ? sum : other) = sum + b[i];
  a[0] = even + 100 * odd;
  a[1] = sum + 100 * other;
}

int main(int argc, char **argv) { exercise(argc, argv, bisect, remembers, keeps_last); }
