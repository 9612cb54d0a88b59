// A flag, or an extreme with its position, may be stored through pointer parameters.

// RUN: %check %s
// RUN: cuport verify --target=emulate %s
// RUN: cuport build --target=emulate -o %t %s
// RUN: env CUPORT_OFFLOAD=always CUPORT_LOG=1 %t 2>&1 | grep -E "(peak|last_odd|relax)_i" | FileCheck %s

// CHECK: launch peak_i_j
// CHECK: launch last_odd_i
// CHECK: launch relax_i

#include <exercise.h>

void peak(const int *a, int rows, int columns, int *best, int *row, int *column) {
  *best = -100;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      if (a[i * columns + j] > *best) {
        *best = a[i * columns + j];
        *row = i;
        *column = j;
      }
}

void both_ends(const int *a, int n, long *lowest, long *highest) {
  *lowest = *highest = 0;
  for (int i = 1; i < n; i++) { // EXPECT parallel
    if (a[i] < a[*lowest])
      *lowest = i;
    if (a[i] >= a[*highest])
      *highest = i;
  }
}

void last_odd(const int *a, int n, int *where) {
  for (int i = 0; i < n; i++)
    if (a[i] % 2)
      *where = i;
}

void relax(int *a, const int *b, int n, bool *changed) {
  for (int i = 0; i < n; i++) // EXPECT parallel
    if (b[i] < a[i]) {
      a[i] = b[i];
      *changed = true;
    }
}

void plain(int *a, int *b, int n) {
  int best, row = -1, column = -1;
  peak(a, n, 5, &best, &row, &column);
  long lowest, highest;
  both_ends(a, n, &lowest, &highest);
  last_odd(a, n, &b[200]);
  bool changed[2] = {};
  for (bool &each : changed)
    relax(a, b, n, &each);
  std::printf("%d %d %d %ld %ld %d %d\n", best, row, column, lowest, highest, changed[0], changed[1]);
}

// The results meet each other or the input, or are null and never stored.
void aliased(int *a, int *b, int n) {
  peak(a, n, 5, &b[0], &b[1], &b[1]);
  peak(a, n, 5, &b[2], &b[2], &b[3]);
  peak(a, n, 5, &a[7], &a[20], &a[30]);
  last_odd(a, n, &a[n / 2]);
  last_odd(a, 0, nullptr);
  const int even[] = {2, 4, 6};
  last_odd(even, 3, nullptr);
}

void limit_is_result(const int *a, const int &limit, int *where, int n) {
  for (int i = 0; i < n; i++)
    if (a[i] > limit)
      *where = i;
}

void optional_flag(int *a, int n, int *clipped) {
  for (int i = 0; i < n; i++)
    if (a[i] > 5) {
      a[i] = 5;
      if (clipped)
        *clipped = 1;
    }
}

void running(const int *a, int *out, int n, int *where) {
  for (int i = 0; i < n; i++) { // EXPECT host
    if (a[i] > 8)
      *where = i;
    if (a[i] < 0)
      out[i] = *where;
  }
}

// Its data is on the device when the loop stores the position.
void chained(int *a, int *b, int n) {
  for (int i = 0; i < n + 2; i++)
    b[i] *= 3;
  last_odd(a, n, &b[1]);
  for (int i = 0; i < n + 2; i++)
    b[i] += 1;
}

void others(int *a, int *b, int n) {
  limit_is_result(a, b[0], &b[0], n);
  running(a, b + 100, n, &b[1]);
  optional_flag(a, n, nullptr);
  optional_flag(a + 100, n, &b[2]);
}

int main(int argc, char **argv) { exercise(argc, argv, plain, aliased, chained, others); }
