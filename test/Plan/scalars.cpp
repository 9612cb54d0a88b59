// Scalars declared outside the loop become each thread's own, and keep their last values.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>

void outside(int *a, int *b, int n) {
  int i, t = -1;
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (i = 0; i < n; i += 2) { // EXPECT parallel
    t = a[i] + b[i];
    a[i] = t * t;
  }
  b[0] = i;
  b[1] = t;
}

void read_first(int *a, int *b, int n) {
  int t = -1;
  // CHECK: :[[@LINE+1]]:{{.*}} 't'{{.*}} [carried-scalar]
  for (int i = 0; i < n; ++i) {
    a[i] = t;
    t = t / 2 + b[i];
  }
}

void sometimes_assigned(int *a, int *b, int n) {
  int t = -1;
  // CHECK: :[[@LINE+1]]:{{.*}} 't'{{.*}} [last-value]
  for (int i = 0; i < n; ++i)
    if (b[i] > 9) {
      t = a[i];
      a[i] = t * t;
    }
  b[0] = t;
}

void second_counter(int *a, int *b, int n) {
  int pixel = 3;
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int y = 0; y < n; ++y) // EXPECT parallel
    for (int x = 0; x < n; ++x)
      a[pixel++] = b[x] * y;
  b[0] = pixel;
}

// A formula for k would need both counters, and one hides the other, so only the inner loop ports.
void hidden_counter(int *a, int *b, int n) {
  int k = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} [launches-kernels]
  for (int i = n - 1; i >= 0; --i) {
    const int row = i;
    for (int i = 0; i < n; ++i)
      a[k++] = row + i;
  }
}

int main(int argc, char **argv) {
  exercise(argc, argv, outside, read_first, sometimes_assigned, second_counter, hidden_counter);
}
