// Two loops that depend only on one row and one column run in five launches.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: cuport %s -o - -- | grep -v '^ *//' | FileCheck %s --check-prefix=PORT
// RUN: %check %s

#include <exercise.h>
#include <vector>

// The diagonal may be negative, so row and column k change.
void floyd(int *a, int *, int n) {
  for (int k = 0; k < n; ++k)
    // CHECK: :[[@LINE+1]]:{{.*}} one row and one column [pivot]
    for (int i = 0; i < n; ++i) // EXPECT parallel
      for (int j = 0; j < n; ++j)
        a[i * n + j] = (a[i * n + j] + a[i * n + k] * 3 + a[k * n + j]) % 1009;
}
// PORT: if (cuport::side(i, k) + cuport::side(j, k) != wave) continue;
// PORT: for (long wave : dev.waves(-2, 3))

void in_rows(int *a, int *b, int n) {
  std::vector<std::vector<int>> d(n + 2, std::vector<int>(b, b + n + 2));
  int i, j, k;
  for (k = 0; k < n + 2; k += 3)
    // CHECK: :[[@LINE+1]]:{{.*}} [pivot]
    for (i = 1; i <= n; ++i) // EXPECT parallel
      for (j = 0; j < n; ++j) {
        const int via = d[i][k] - d[k][j];
        if (via < d[i][j])
          d[i][j] = via % 101;
      }
  for (int row = 0; row < n; ++row)
    a[row] = d[row][row] + d[n - row][1] + i;
}

// An element also needs its left neighbour.
void with_neighbour(int *a, int *, int n) {
  const int k = n / 2;
  // CHECK: :[[@LINE+1]]:{{.*}} [wavefront]
  for (int i = 0; i < n; ++i)
    for (int j = 1; j < n; ++j)
      a[i * n + j] = (a[i * n + j - 1] + a[i * n + k] + a[k * n + j]) % 1009;
}

// The row is read backwards, so a part would need one to its right.
void mirrored(int *a, int *, int n) {
  const int k = n / 2;
  // CHECK-NOT: [pivot]
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      a[i * n + j] = (a[i * n + j] + a[i * n + k] + a[k * n + n - 1 - j]) % 1009;
}

int main(int argc, char **argv) { exercise(argc, argv, floyd, in_rows, with_neighbour, mirrored); }
