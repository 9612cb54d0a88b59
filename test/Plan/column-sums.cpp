// Where a loop over rows adds each to the same vector, a team takes a column and shares the rows.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: cuport explain --fp=exact %s -- | FileCheck %s --check-prefix=EXACT
// RUN: cuport %s -o - -- | grep -v '^ *//' | FileCheck %s --check-prefix=PORT
// RUN: %check %s

#include <cmath>
#include <exercise.h>
#include <vector>

// CHECK: :[[@LINE+3]]:{{.*}} combine 'b[j]'; {{.*}} [team]
// CHECK: :[[@LINE+4]]:{{.*}} [independent]
void transposed(int *a, int *b, int n) {
  for (int i = 0; i < n * 3; ++i) { // EXPECT parallel
    const int *row = a + i * n;
    for (int j = 0; j < n; ++j) // EXPECT parallel
      b[j] += row[j] * (i % 5);
  }
}
// PORT: for (int j : team.outer<cuport::uniform>(0, n)) {
// PORT-NEXT: int b_part = cuport::no_terms();
// PORT-NEXT: for (int i : team.share(0, n * 3, cuport::fold::add(b_part))) {
// PORT: team.part(b_part, b[j]) += row[j] * (i % 5);
// PORT: if (team.leads() && b_part != cuport::no_terms()) b[j] += b_part;

// Few columns and so many rows that the teams pause.
void moments(int *a, int *b, int n) {
  const int rows = n * 150, columns = n / 8;
  std::vector<double> sum(columns, 0.5), squares(columns);
  int i, j;
  // CHECK: :[[@LINE+2]]:{{.*}} combine 'sum[j]' and 'squares[j]'; {{.*}} [team]
  // EXACT: :[[@LINE+1]]:{{.*}} in order
  for (i = rows - 1; i >= 0; i--) {
    if (a[i] < 0) continue;
    for (j = 0; j < columns; j++) {
      const double x = a[i + j * 7] * 0.25;
      sum[j] += x;
      squares[j] -= x * x;
    }
  }
  for (j = 0; j < columns; j++)
    b[j] = int(sum[j] * 4) + int(squares[j] * 16);
}

// Adding +0 to -0 gives +0. Adding -0, or nothing, leaves it.
void zeros(int *a, int *b, int n) {
  std::vector<double> sum(n, -0.0);
  // CHECK: :[[@LINE+1]]:{{.*}} [team]
  for (int i = 0; i < n * 3; ++i)
    for (int j = 0; j < n; ++j)
      if (j % 3 != 0)
        sum[j] += a[j] * 0.0;
  for (int j = 0; j < n; ++j)
    b[j] = std::signbit(sum[j]);
}

// Each row sees the total so far.
void running(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} in order
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      b[j] += a[i * n + j];
      a[i * n + j] = b[j];
    }
}

void decaying(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} in order
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      b[j] = b[j] / 2 + a[i * n + j];
}

void weighted_by_turn(int *a, int *b, int n) {
  int weight = 1;
  // CHECK-NOT: [team]
  for (int i = 0; i < n; ++i) {
    weight = weight * 3 % 7;
    for (int j = 0; j < n; ++j)
      b[j] += a[i * n + j] * weight;
  }
}

int main(int argc, char **argv) { exercise(argc, argv, transposed, moments, zeros, running, decaying, weighted_by_turn); }
