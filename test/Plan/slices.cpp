// Where a few tiles only add up many steps, several blocks each take a slice of the steps.

// RUN: cuport --dump=kernels %s -- | FileCheck %s --implicit-check-not=slices
// RUN: cuport --dump=kernels --fp=exact %s -- | FileCheck %s --check-prefix=EXACT
// RUN: cuport explain %s -- | FileCheck %s --check-prefix=WHY
// RUN: %check %s
// RUN: cuport build --target=emulate --races -o %t %s
// RUN: env CUPORT_OFFLOAD=always CUPORT_LOG=1 %t 2>&1 | FileCheck %s --check-prefix=GRID

#include <algorithm>
#include <cmath>
#include <exercise.h>
#include <vector>

// CHECK: tiles step through s in slices
// GRID: launch gram_i_j with 4x17x1 blocks
// WHY: :[[@LINE+2]]:{{.*}} [slices]
void gram(int *a, int *b, int n) {
  for (int s = 1; s < 61 * n; ++s)
    for (int i = 0; i < n; ++i) // EXPECT parallel
      for (int j = i; j < n; ++j)
        a[i * n + j] += (b[s * 3 + i] - i) * b[s * 2 + j];
}

// What stands before and after the steps runs once. Only some steps add.
// CHECK: tiles step through s in slices
void framed(int *a, int *b, int n) {
  std::vector<int> counts(2 * n * n, 2);
  for (int batch = 0; batch < 2; ++batch)
    for (int i = 0; i < n; ++i) // EXPECT parallel
      for (int j = 0; j < n; ++j) {
        const int at = (batch * n + i) * n + j;
        long sum = ++counts[at];
        for (int s = 0; s < 57 * n; ++s)
          if (b[s * 3 + i] > 9 + batch)
            sum -= b[s * 2 + j];
        a[at] += sum * counts[at];
      }
}

// A sum of nothing but -0 keeps its sign.
// CHECK: tiles step through s in slices
// EXACT: kernel signs_i_j
// EXACT-NOT: slices
// EXACT: kernel normal_equations_j
void signs(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j < n; ++j) {
      double sum = -0.0;
      for (int s = 0; s < 56 * n; ++s)
        sum += b[s * 3 + i] * (b[s * 2 + j] * (j % 2 ? -0.0 : 0.5));
      a[i * n + j] = int(sum) + std::signbit(sum);
    }
}

// Each row adds to a vector and to a matrix. Neither addition is atomic.
// CHECK: kernel normal_equations_j
// CHECK: teams share 1 loops, and pause at 0
// CHECK: kernel normal_equations_j_k
// CHECK: tiles step through row in slices
void normal_equations(int *a, int *b, int n) {
  std::vector<int> right(n, 1);
  for (int row = 0; row < 58 * n; ++row) {
    const int weight = row % 3;
    for (int j = 0; j < n; ++j) { // EXPECT parallel
      right[j] += weight * b[row * 3 + j];
      for (int k = 0; k <= j; ++k)
        a[j * n + k] += weight * b[row * 3 + j] * b[row * 3 + k];
    }
  }
  std::copy(right.begin(), right.end(), a + 4000);
}

// These steps depend on the sum so far.
void decays(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j < n; ++j) {
      int sum = 0;
      for (int s = 0; s < 56 * n; ++s)
        sum += b[s * 3 + i] * b[s * 2 + j] - sum / 1000;
      a[i * n + j] = sum;
    }
}
void saturates(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j < n; ++j)
      for (int s = 0; s < 56 * n; ++s) {
        const int term = b[s * 3 + i] * b[s * 2 + j];
        if (a[i * n + j] < 90000)
          a[i * n + j] += term;
      }
}
void truncates(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j < n; ++j) {
      int sum = -9000;
      for (int s = 0; s < 56 * n; ++s)
        sum += 0.375 * b[s * 3 + i] * b[s * 2 + j];
      a[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  exercise(argc, argv, gram, framed, signs, normal_equations, decays, saturates, truncates);
}
