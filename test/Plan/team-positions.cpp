// Teams that look for the position of the best value, in an inner loop or among the outer ones.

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

// The leader of each team chooses among the outer iterations, of which many tie.
void best_candidate(int *a, int *b, int n) {
  int most = -1, which = -1;
  for (int c = 0; c < 5 * n; ++c) { // EXPECT parallel
    int near = 0;
    // CHECK: :[[@LINE+1]]:{{.*}} combine 'near'; {{.*}} [team]
    for (int k = 0; k < 100 * n; ++k) // EXPECT parallel
      near += a[k] == b[c] % 7;
    if (near > most) {
      most = near;
      which = c;
    }
  }
  int least = 1 << 30, row = -1, column = -1;
  for (int y = 0; y < 33; ++y) // EXPECT parallel
    for (int x = 0; x < 40; ++x) {
      int error = 0;
      // CHECK: :[[@LINE+1]]:{{.*}} combine 'error'; {{.*}} [team]
      for (int k = 0; k < 3 * n; ++k)
        error += std::abs(a[(y * 40 + x) * 5 + k] - x % 4);
      if (error <= least) {
        least = error;
        row = y;
        column = x;
      }
    }
  b[0] = most * 1000 + which;
  b[1] = row * 100 + column;
}

// Here it would have to choose among the inner iterations too.
void best_pair(int *a, int *b, int n) {
  int most = -99, first = -1, second = -1;
  for (int i = 0; i < n; ++i) // EXPECT parallel
    // CHECK: :[[@LINE+1]]:{{.*}} runs in order on the device
    for (int k = b[i]; k < 9 * n; ++k)
      if (a[k] - a[i] > most) {
        most = a[k] - a[i];
        first = i;
        second = k;
      }
  b[0] = first * 1000 + second;
}

int main(int argc, char **argv) {
  exercise(argc, argv, first_least, long_rows, less_their_largest, ragged, moving_key, best_candidate, best_pair);
}
