// A loop over one row of a flat table may read any column of another row.

// RUN: cuport %s -o - -- | grep -v '^ *//' | FileCheck %s
// RUN: %check %s

#include <algorithm>
#include <exercise.h>

// CHECK-LABEL: void step(
// CHECK: cuport::require(pitch >= n)
void step(int *table, int row, int n, int pitch) {
  for (int s = 0; s < n; ++s) // EXPECT parallel
    table[row * pitch + s] += table[(row + 1) * pitch + n - 1 - s];
}

void follow(int *table, const int *to, int row, int n, int pitch) {
  for (int s = 0; s < n; ++s) // EXPECT parallel
    table[row * pitch + s] += table[(row + 1) * pitch + to[s]];
}

void pack(int *best, const int *weight, int item, int n, int pitch) {
  for (int room = 0; room < n; ++room) { // EXPECT parallel
    best[item * pitch + room] = best[(item - 1) * pitch + room];
    if (room >= weight[item])
      best[item * pitch + room] += best[(item - 1) * pitch + room - weight[item]];
  }
}

// CHECK-LABEL: void same_row(
// CHECK-NOT: d.grid
// CHECK-LABEL: void overlapping(
void same_row(int *table, const int *to, int row, int n, int pitch) {
  for (int s = 0; s < n; ++s)
    table[row * pitch + s] += table[row * pitch + to[s]];
}

// These two are given rows that overlap, and columns that lie in the row before.
void overlapping(int *table, int row, int n, int pitch) {
  for (int s = 0; s < n; ++s)
    table[row * pitch + s] += table[(row - 1) * pitch + s];
}

void straying(int *table, const int *to, int row, int n, int pitch) {
  for (int s = 0; s < n; ++s)
    table[row * pitch + s] += table[(row + 1) * pitch + to[s] - pitch / 2 * 2];
}

void tables(int *a, int *b, int n) {
  for (int s = 0; s < n + 4; ++s)
    a[s] = n == 0 ? 0 : (s * 5 + 1) % n;
  step(b, 2, n, n + 3);
  follow(b, a, 1, n, n + 3);
  pack(b, a, 3, n, 2 * n + 3);
  same_row(b, a, 4, n, n + 3);
  overlapping(b, 5, n, n / 3 + 1);
  straying(b, a, 6, n, n + 3);
}

int main(int argc, char **argv) { exercise(argc, argv, tables); }
