// Two loops that depend only on one row and one column run in three launches.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: cuport %s -o - -- | grep -v '^ *//' | FileCheck %s --check-prefix=PORT
// RUN: %check %s
// RUN: cuport build --target=emulate --races -o %t %s && env CUPORT_OFFLOAD=always %t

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
// PORT: if (cuport::side(i, k) != wave) continue;
// PORT-NEXT: for (auto [first, end] : cuport::sides(0, n, k)) {
// PORT-NEXT: cuport::sync_block();
// PORT-NEXT: for (int j : cuport::stride_x(first, end))
// PORT: for (long wave : dev.waves(-1, 2))

// A row is tested first, by an element that it may then change.
void warshall(int *a, int *, int n) {
  for (int k = 0; k < n; ++k)
    // CHECK: :[[@LINE+1]]:{{.*}} [pivot]
    for (int i = 0; i < n; ++i) { // EXPECT parallel
      const int before = a[i * n + k];
      if (before % 3 == 0) continue;
      for (int j = 0; j < n; ++j)
        a[i * n + j] = (a[i * n + j] + before + a[i * n + k] + a[k * n + j]) % 1009;
    }
}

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

// The row is read backwards, so the pivot's own row depends on itself.
void mirrored(int *a, int *, int n) {
  const int k = n / 3;
  // CHECK-NOT: [pivot]
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      a[i * n + j] = (a[i * n + j] + a[i * n + k] + a[k * n + n - 1 - j]) % 1009;
}

// A row is tested by an element of the row before.
void after_neighbour(int *a, int *, int n) {
  const int k = n / 2;
  for (int i = 1; i < n; ++i) {
    if (a[(i - 1) * n + k] % 3 == 0) continue;
    for (int j = 0; j < n; ++j)
      a[i * n + j] = (a[i * n + j] + a[k * n + j]) % 1009;
  }
}

// The row has another p.
void hidden(int *a, int *, int n) {
  for (int p = 0; p < n; ++p)
    for (int i = 0; i < n; ++i) {
      const int k = p;
      const int p = a[i * n + k];
      for (int j = 0; j < n; ++j)
        a[i * n + j] = (a[i * n + j] + p + a[i * n + k] + a[k * n + j]) % 101;
    }
}

int main(int argc, char **argv) { exercise(argc, argv, floyd, warshall, in_rows, with_neighbour, mirrored, after_neighbour, hidden); }
