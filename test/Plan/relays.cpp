// A team runs a recurrence in stretches, if it forgets its past. The result is exact in any case.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: cuport %s -o - -- | grep -v '^ *//' | FileCheck %s --check-prefix=PORT
// RUN: %check %s
// RUN: cuport build --target=emulate --races -o %t %s && env CUPORT_OFFLOAD=always %t 9

#include <cstring>
#include <exercise.h>
#include <vector>

using Reals = std::vector<double>;

Reals start(const int *a, int size) {
  Reals made(size + 1);
  for (int i = 0; i < size; ++i)
    made[i] = 0.3 + (a[i % 8000] + 9) / 29.0;
  return made;
}

// Every bit counts.
void digest(const Reals &values, int *b) {
  for (const double each : values) {
    unsigned halves[2];
    std::memcpy(halves, &each, sizeof each);
    b[0] = int((unsigned(b[0]) * 31 + halves[0] + halves[1]) >> 1);
  }
}

void thomas(const double *r, double *v, double *work, int length) {
  // CHECK: :[[@LINE+1]]:{{.*}} [relay]
  for (int i = 1; i < length - 1; ++i) { // EXPECT parallel
    const double pivot = 1 + 2 * r[i] - r[i] * work[i - 1];
    work[i] = r[i] / pivot;
    v[i] = (v[i] + r[i] * v[i - 1]) / pivot + work[i] / 8;
  }
  // CHECK: :[[@LINE+1]]:{{.*}} [relay]
  for (int i = length - 2; i >= 1; --i) // EXPECT parallel
    v[i] += work[i] * v[i + 1];
}
// PORT: cuport::relayed<double> work_relay;
// PORT-NEXT: cuport::relayed<double> v_relay;
// PORT-NEXT: for (int i : team.relay(1, length - 1, work_relay, v_relay)) {
// PORT-NEXT: const double pivot = 1 + 2 * r[i] - r[i] * work_relay.before(work[i - 1]);
// PORT-NEXT: work_relay.set(work[i]) = r[i] / pivot;
// PORT-NEXT: v_relay.set(v[i]) = (v[i] + r[i] * v_relay.before(v[i - 1])) / pivot + work_relay.current(work[i]) / 8;
// PORT: for (int i : team.relay_down(length - 2, long(1) - 1, v_relay_2))

void solve_rows(int *a, int *b, int n) {
  const int rows = n / 3 + 1, length = n * 61 + 3;
  Reals r = start(a, rows * length), v = start(b, rows * length), work(rows * length);
  for (int row = 0; row < rows; ++row) // EXPECT parallel
    thomas(&r[row * length], &v[row * length], &work[row * length], length);
  digest(v, b);
}

// With the larger weight it never forgets, and the threads take turns.
void filter(int *a, int *b, int n) {
  const int rows = n / 3 + 1, length = n * 33;
  Reals x = start(a, rows * length), ends(rows);
  for (const double weight : {0.25, 0.9999})
    for (int row = 0; row < rows; ++row) { // EXPECT parallel
      double last = row, second = 0;
      // CHECK: :[[@LINE+1]]:{{.*}} [relay]
      for (int i = 0; i < length; ++i) {
        const double value = x[row * length + i] + weight * last - second / 1e6;
        x[row * length + i] = value;
        second = last;
        last = value;
      }
      ends[row] += last - second;
    }
  digest(x, b);
  digest(ends, b);
}

void down_columns(int *a, int *b, int n) {
  const int rows = n * 31, columns = n / 2 + 1;
  Reals x = start(a, rows * columns);
  for (const double weight : {0.25, 0.9999})
    // CHECK: :[[@LINE+1]]:{{.*}} [relay]
    for (int y = 2; y < rows; ++y) // EXPECT parallel
      for (int i = 0; i < columns; ++i) {
        const int at = y * columns + i;
        x[at] += weight * x[at - columns] - x[at - 2 * columns] / 1e6;
      }
  digest(x, b);
}
// PORT: x_relay.before(x[at - 2 * columns], 2)

// CHECK-NOT: [relay]
void others(int *a, int *b, int n) {
  const int length = n * 9;
  Reals x = start(a, n * length), table = start(b, 64);
  for (int row = 0; row < n; ++row) // A running sum.
    for (int i = 1; i < length; ++i)
      x[row * length + i] = x[row * length + i - 1] + 0.5 * x[row * length + i];
  for (int row = 0; row < n; ++row) // It reads what a later iteration overwrites.
    for (int i = 1; i < length - 1; ++i)
      x[row * length + i] = 0.25 * x[row * length + i - 1] + 0.25 * x[row * length + i + 1];
  for (int row = 0; row < n; ++row) // Its values decide a subscript.
    for (int i = 1; i < length; ++i)
      x[row * length + i] = 0.5 * x[row * length + i - 1] + table[int(x[row * length + i - 1]) & 63];
  for (int row = 0; row < n; ++row) // It does not always store.
    for (int i = 1; i < length; ++i)
      if (i % 3 != 0)
        x[row * length + i] = 0.5 * x[row * length + i - 1] + 1;
  for (int row = 0; row < n; ++row) // It reaches back too far.
    for (int i = 9; i < length; ++i)
      x[row * length + i] = 0.5 * x[row * length + i - 1] + 0.25 * x[row * length + i - 9];
  digest(x, b);
}

int main(int argc, char **argv) { exercise(argc, argv, solve_rows, filter, down_columns, others); }
