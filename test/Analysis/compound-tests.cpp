// An inner loop whose test has more than a limit still keeps its counter within that limit.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>

void walks_up(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    int k = 0;
    while (k < 7 && b[i + k] > 3)
      ++k;
    a[8 * i + k] += i;
  }
}

// The counter may reach its limit, which is the next row.
void reaches_next_row(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i < n; ++i) {
    int k = 0;
    while (k < 2 && b[i + k] > 3)
      ++k;
    a[2 * i + k] = a[2 * i + k] / 2 + i;
  }
}

void insertion_sort(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 1; j < 12; ++j) {
      const int key = a[12 * i + j];
      int k = j;
      for (; k > 0 && a[12 * i + k - 1] > key; --k)
        a[12 * i + k] = a[12 * i + k - 1];
      a[12 * i + k] = key;
    }
}

void flag_first(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    bool done = false;
    for (int k = 0; !done && k < n; ++k)
      done = ++a[i * n + k] > b[k];
  }
}

void outermost(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} it also ends when 'b[i] != 4' fails{{.*}} [not-counted]
  for (int i = 0; i < n && b[i] != 4; ++i)
    a[i] = i;
}

void best_of_row(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    int best = 0;
    for (int k = 1; k < n; ++k)
      if (b[i * n + k] > b[i * n + best])
        best = k;
    a[i * n + best] = a[i * n + best] / 2 + i;
  }
}

void best_may_be_none(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 1; i < n; ++i) {
    int best = -1;
    for (int k = 0; k < 3; ++k)
      best = b[i + k] > 15 ? k : best;
    a[3 * i + best] = a[3 * i + best] / 2 + i;
  }
}

int main(int argc, char **argv) {
  exercise(argc, argv, walks_up, reaches_next_row, insertion_sort, flag_first, outermost,
           best_of_row, best_may_be_none);
}
