// Where parameters say which part of one array is old and which is new, a guard keeps them apart.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: cuport %s -o - -- | grep -v '^ *//' | FileCheck %s --check-prefix=PORT
// RUN: %check %s

#include <exercise.h>
#include <utility>
#include <vector>

void by_offset(int *u, int now, int before, int n) {
  for (int i = 1; i < n - 1; ++i) // EXPECT parallel
    u[now + i] += u[before + i - 1] - u[before + i + 1];
}

void planes(int *u, int now, int before, int n) {
  // CHECK: :[[@LINE+2]]:{{.*}} [independent]
  // CHECK: :[[@LINE+2]]:{{.*}} [independent]
  for (int i = 1; i < n - 1; ++i)
    for (int j = 1; j < n - 1; ++j)
      u[now + i * n + j] = u[before + (i - 1) * n + j] + u[before + i * n + j + 1];
}

void along_rows(int *u, int cur, int prev, int n) {
  // CHECK: :[[@LINE+2]]:{{.*}} [independent]
  // CHECK: :[[@LINE+2]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i)
    for (int j = 1; j < n; ++j)
      u[(cur * n + i) * n + j] = u[(prev * n + i) * n + j - 1] + 1;
}

void three_levels(int *u, int t, int n) {
  for (int j = 1; j < n - 1; ++j) // EXPECT parallel
    u[(t + 1) % 3 * n + j] = u[t % 3 * n + j - 1] - u[(t + 2) % 3 * n + j + 1];
}

void steps(int *, int *b, int n) {
  int now = n * n, before = 0;
  for (int t = 0; t < 3; ++t) {
    by_offset(b, now, before, n);
    planes(b, now, before, n);
    along_rows(b, t % 2, 1 - t % 2, n);
    three_levels(b, t, n);
    std::swap(now, before);
  }
}

// PORT: cuport::require(cur != (cur ^ 1))
void knapsack(int *a, int *b, int n) {
  std::vector<std::vector<int>> best(2, std::vector<int>(n + 1));
  int cur = 0;
  for (int item = 0; item < 5; ++item) {
    cur ^= 1;
    const int weight = item + 2;
    for (int room = 0; room <= n; ++room) // EXPECT parallel
      best[cur][room] = best[cur ^ 1][room] + (room >= weight ? best[cur ^ 1][room - weight] + a[item] : 0);
  }
  b[0] = best[cur][n];
}

// The guard fails for some of these.
// PORT: cuport::require(to >= long(n) + from || from >= long(n) + to)
void move_within(int *u, int to, int from, int n) {
  for (int i = 0; i < n; ++i)
    u[to + i] = u[from + i] + 1;
}
void overlapping(int *, int *b, int n) {
  for (int to = 0; to < 3 * n; to += 1 + n / 5)
    move_within(b, to, n, n);
  move_within(b, 2 * n - (n > 0), n, n);
  move_within(b, 2 * n, n, n);
}

// A guard on these whole nests would fail: the tiles interleave, and the planes are one.
void tile(int *d, int rows, int columns, int through, int n, int size) {
  for (int i = 0; i < size; ++i)
    for (int j = 0; j < size; ++j) // EXPECT parallel
      d[(rows + i) * n + columns + j] += d[(rows + i) * n + through + j] * d[(through + i) * n + columns + j];
}
void in_place(int *u, int out, int in, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) // EXPECT parallel
      u[(out * n + i) * n + j] = u[(in * n + i) * n + j] / 2;
}
void unguarded(int *, int *b, int n) {
  tile(b, 0, n / 3, n / 3 * 2, n, n / 3);
  in_place(b, n % 2, n % 2, n);
}

// One offset alone is the distance of a recurrence.
void lagging(int *, int *b, int n) {
  const int first = n / 2, lag = n / 3;
  // CHECK: :[[@LINE+1]]:{{.*}} may be
  for (int i = 0; i < n; ++i)
    b[first + i] += b[first + i - lag];
}

// The level that is written has a recurrence of its own.
void smoothed(int *, int *b, int n) {
  const int now = 3 * n, before = n / 2;
  // CHECK: :[[@LINE+1]]:{{.*}} may be
  for (int i = 1; i < n; ++i)
    b[now + i] = b[now + i - 1] / 2 + b[before + i];
}

int main(int argc, char **argv) {
  exercise(argc, argv, steps, knapsack, overlapping, unguarded, lagging, smoothed);
}
