// A team shares a loop that keeps only the position of the best value, as `std::max_element` does.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: cuport %s -o - -- | grep -v '^ *//' | FileCheck %s --check-prefix=PORT
// RUN: %check %s
// RUN: %check --flag=--mapping=child %s
// RUN: cuport build --target=emulate --races -o %t %s && env CUPORT_OFFLOAD=always %t

#include <algorithm>
#include <cmath>
#include <exercise.h>
#include <vector>

// Many values tie, and in some rows the first is the best.
// PORT: cuport::fold::first_minimum_by([&] { return row[best]; }, best))
void first_least(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    const int *row = a + 3 * i;
    int best = 0;
    // CHECK: :[[@LINE+1]]:{{.*}} combine 'best'; {{.*}} [team]
    for (int k = 1; k < 4 * n; ++k) // EXPECT parallel
      if (row[k] < row[best])
        best = k;
    b[i] = best;
  }
}

// So few and so long that they pause. A NaN never wins, and never loses as the start.
void long_rows(int *a, int *b, int n) {
  static float heights[8192];
  for (int k = 0; k < 8192; ++k)
    heights[k] = a[k] == 5 ? NAN : float(a[k] + k / 1100);
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    int top = i, beside = -1;
    // CHECK: :[[@LINE+1]]:{{.*}} combine 'top' and 'beside'; {{.*}} [team]
    for (int k = n * 150; k > i; --k)
      if (heights[k] > heights[top]) {
        top = k;
        beside = a[k + 1];
      }
    b[i] = top * 100 + beside;
  }
}

void less_their_largest(int *a, int *, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    int *row = a + i * 2 * n;
    // CHECK: :[[@LINE+1]]:{{.*}} [team]
    const int top = *std::max_element(row, row + 2 * n);
    for (int k = 0; k < 2 * n; ++k) // EXPECT parallel
      row[k] -= top + i;
  }
}

// No key is read in an empty row.
void ragged(int *a, int *b, int n) {
  std::vector<std::vector<int>> rows(n);
  for (int i = 0; i < n; ++i)
    rows[i].assign(a + i, a + i + i % 3 * n);
  for (int i = 0; i < n; ++i) // EXPECT parallel
    // CHECK: :[[@LINE+1]]:{{.*}} [team]
    b[i] = int(std::max_element(rows[i].begin(), rows[i].end()) - rows[i].begin());
}

// The key of the best so far changes with the counter.
void moving_key(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    int best = 0;
    // CHECK: :[[@LINE+1]]:{{.*}} [unshared]
    for (int k = 0; k < 4 * n; ++k) {
      const int shift = k % 3;
      if (a[k + shift] > a[best + shift])
        best = k;
    }
    b[i] = best;
  }
}

int main(int argc, char **argv) {
  exercise(argc, argv, first_least, long_rows, less_their_largest, ragged, moving_key);
}
