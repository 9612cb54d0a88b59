// The position of an extreme is the original's, whichever way it breaks ties.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <tuple>
#include <utility>

void first_wins(int *a, int *b, int n) {
  int best = -100, where = -1;
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  for (int i = 0; i < 3 * n; ++i) // EXPECT parallel
    if (a[i] > best) {
      best = a[i];
      where = i;
    }
  b[0] = best * 1000 + where;
}

void last_wins(int *a, int *b, int n) {
  int where = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  for (int i = 0; i < 3 * n; ++i) // EXPECT parallel
    if (a[i] <= a[where])
      where = i;
  b[0] = where;
}

// How often the record is broken depends on the order.
void counts_records(int *a, int *b, int n) {
  int best = -100, records = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} [carried-scalar]
  for (int i = 0; i < n; ++i)
    if (a[i] > best) {
      best = a[i];
      ++records;
    }
  b[0] = records;
}

void in_pairs(int *a, int *b, int n) {
  int best = -100;
  std::pair<int, int> cell = {-1, -1};
  std::tuple<int, int> mirrored = {-1, -1};
  for (int y = 0; y < n; ++y) // EXPECT parallel
    for (int x = 0; x < n; ++x)
      if (a[y * n + x] > best) {
        best = a[y * n + x];
        cell = {y, x};
        mirrored = {x, y};
      }
  std::pair<int, int> least = {100, -1};
  for (int i = 0; i < 3 * n; ++i) // EXPECT parallel
    if (b[i] < least.first)
      least = {b[i], i};
  b[0] = cell.first * 100 + cell.second;
  b[1] = std::get<0>(mirrored);
  b[2] = least.first * 1000 + least.second;
}

int main(int argc, char **argv) { exercise(argc, argv, first_wins, last_wins, counts_records, in_pairs); }
