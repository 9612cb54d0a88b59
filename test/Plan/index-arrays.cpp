// An index array gives a read its extent, and a write its guard, when the loop is launched.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <vector>

static int table[30] = {0, 1, 4, 9, 16, 25, 36, 49};

void gathers(int *a, int *b, int n) {
  const int *squares = table;
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] += squares[b[i] + 2];
}

void gathers_in_place(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i < n; ++i)
    a[i] = a[b[i]] + 1;
}

void permutes(int *a, int *b, int n) {
  std::vector<int> where(n);
  for (int i = 0; i < n; ++i)
    where[i] = n - 1 - i;
  // CHECK: :[[@LINE+1]]:{{.*}} 'where' has no repeats{{.*}} [index-guard]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[where[i]] = b[i];
}

// The guard fails, and the host keeps the order.
void repeats(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} 'b' has no repeats{{.*}} [index-guard]
  for (int i = 0; i < n; ++i)
    a[b[i]] = a[b[i]] / 2 + i;
}

void windows(int *a, int *b, int n) {
  std::vector<int> start(n + 1);
  for (int r = 0; r <= n; ++r)
    start[r] = r * r / 4;
  // CHECK: :[[@LINE+1]]:{{.*}} 'start' never decreases{{.*}} [index-guard]
  for (int r = 0; r < n; ++r) // EXPECT parallel
    for (int k = start[r]; k < start[r + 1]; ++k)
      a[k] = b[r];
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int r = 0; r < n; ++r)
    for (int k = start[r]; k <= start[r + 1]; ++k)
      a[k] = b[r];
}

void spaced(int *a, int *b, int n) {
  std::vector<int> start(n), length(n);
  for (int r = 0; r < n; ++r) {
    start[r] = r * (r + 3);
    length[r] = r % 3 * r;
  }
  // CHECK: :[[@LINE+1]]:{{.*}} 'start' starts windows that do not meet{{.*}} [index-guard]
  for (int r = 0; r < n; ++r) // EXPECT parallel
    for (int k = 0; k < length[r]; ++k)
      a[start[r] + k] = b[r] + k;
  // CHECK: :[[@LINE+1]]:{{.*}} 'start' starts windows that do not meet{{.*}} [index-guard]
  for (int r = 0; r < n; ++r) // EXPECT parallel
    for (int k = 0; k < 4; ++k)
      a[start[r] + k] = a[start[r] + k] / 2 + r;
  // These windows meet, so the guard fails.
  // CHECK: :[[@LINE+1]]:{{.*}} 'length' starts windows that do not meet{{.*}} [index-guard]
  for (int r = 0; r < n; ++r)
    for (int k = 0; k < start[r]; ++k)
      a[length[r] + k] = a[length[r] + k] / 2 + r;
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int r = 0; r < n; ++r)
    for (int k = 0; k <= length[r]; ++k)
      a[start[r] + k] = b[r];
}

int main(int argc, char **argv) {
  exercise(argc, argv, gathers, gathers_in_place, permutes, repeats, windows, spaced);
}
