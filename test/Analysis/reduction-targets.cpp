// A reduction may be guarded, logical or bitwise, and may go into a member or through a pointer.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>

void logical(int *a, int *b, int n) {
  bool all = true, any = false;
  int bits = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    all = all && a[i] < 13;
    if (b[i] == 17)
      any = true;
    bits ^= b[i];
  }
  // CHECK: :[[@LINE+1]]:{{.*}} 'bits'{{.*}} [carried-scalar]
  for (int i = 0; i < n; ++i) {
    bits ^= a[i];
    bits &= b[i];
  }
  a[0] = all + 2 * any + 4 * bits;
}

struct Totals {
  int sum, count;
};

void members(int *a, int *b, int n) {
  Totals t{1, 2};
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    if (a[i] > 0) {
      t.sum += a[i];
      ++t.count;
    }
  // CHECK: :[[@LINE+1]]:{{.*}} [carried-scalar]
  for (int i = 0; i < n; ++i)
    if (a[i] > t.sum % 5)
      t.sum += a[i];
  b[0] = t.sum * 100 + t.count;
}

static void sum_into(int *total, const int *x, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  for (int i = 0; i < n; ++i)
    *total += x[i];
}

void through_pointer(int *a, int *b, int n) { sum_into(a, b, n); }
// The launch finds that the total is one of the terms.
void into_a_term(int *a, int *b, int n) { sum_into(b + n / 2, b, n); }

void small_array(int *a, int *b, int n) {
  int sums[4] = {};
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    sums[i % 4] += a[i];
  b[0] = sums[0] + 3 * sums[1] + 5 * sums[2] + 7 * sums[3];
}

int main(int argc, char **argv) {
  exercise(argc, argv, logical, members, through_pointer, into_a_term, small_array);
}
