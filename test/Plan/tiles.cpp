// A nest is tiled where rows and columns share loads, and one number passes through its inner loop.

// RUN: cuport --dump=kernels %s -- | FileCheck %s --implicit-check-not=tiles
// RUN: %check %s
// RUN: cuport build --target=emulate --races -o %t %s && env CUPORT_OFFLOAD=always %t

#include <algorithm>
#include <exercise.h>
#include <vector>

constexpr int half = 4096;

// CHECK: kernel product_i_j
// CHECK: tiles step through k
// CHECK-NEXT: two loads in shared memory
void product(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int k = 0; k < n + 3; ++k) {
      const int scaled = 3 * b[i * (n + 3) + k];
      for (int j = 0; j < n; ++j)
        a[i * n + j] += scaled * b[half + k * n + j];
    }
}

// CHECK: kernel min_plus_i_j
// CHECK: tiles step through k
// CHECK-NEXT: two loads in shared memory
void min_plus(int *a, int *b, int n) {
  int i, j, k, through;
  for (k = 0; k < n; k++)
    for (i = 1; i <= n; i++) // EXPECT parallel
      for (j = 0; j < n; j++) {
        through = b[i * n + k] + b[half + j * n + k] - 9;
        if (through < a[i * n + j])
          a[i * n + j] = through;
      }
}

// Not every step makes the load of the column, so no block can make it beforehand.
// CHECK: kernel gated_i_j
// CHECK: tiles step through k
// CHECK-NOT: shared memory
void gated(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j < n; ++j) {
      int sum = 0;
      for (int k = 0; k < n; ++k)
        if (b[i * n + k] > 9)
          sum += b[half + k * n + j];
      a[i * n + j] = sum;
    }
}

// The steps do not commute, so each point must keep their order.
// CHECK: kernel hashed_i_j
// CHECK: tiles step through k
void hashed(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    const int *row = b + i * n;
    for (int j = 0; j < n + 30; ++j) {
      unsigned hash = a[i * (n + 30) + j];
      for (int k = 0; k < n; ++k)
        hash = hash * 31 + (row[k] ^ b[half + k * (n + 30) + j]);
      a[i * (n + 30) + j] = hash % 1001 + row[0];
    }
  }
}

// CHECK: kernel triangle_i_j
// CHECK: tiles step through k
void triangle(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = i + 1; j < n; ++j) {
      int farthest = 0;
      for (int k = 0; k < n; ++k)
        farthest = std::max(farthest, b[i * n + k] - b[j * n + k]);
      a[i * n + j] = a[j * n + i] = farthest;
    }
}

// CHECK: kernel batch_s_i_j
// CHECK: tiles step through k
void batch(int *a, int *b, int n) {
  for (int s = 0; s < 3; ++s) // EXPECT parallel
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) {
        a[(s * n + i) * n + j] = s;
        for (int k = 0; k < n; ++k)
          a[(s * n + i) * n + j] += b[(s * n + i) * n + k] * b[k * n + j];
      }
}

// With no steps, `c` is empty and must not be touched.
// CHECK: kernel no_steps_i_j
// CHECK: tiles step through k
void no_steps(int *a, int *b, int n) {
  const int depth = n / 2;
  std::vector<int> c(depth > 0 ? n * n : 0);
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < depth; ++k)
        c[i * n + j] += b[i * n + k] * b[half + k * n + j];
  std::copy(c.begin(), c.end(), a);
}

// CHECK: kernel two_sums_i_j
void two_sums(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j < n; ++j) {
      int sum = 0, weight = 0;
      for (int k = 0; k < n; ++k) {
        sum += b[i * n + k] * b[half + k * n + j];
        weight += b[i * n + k];
      }
      a[i * n + j] = sum - weight;
    }
}

// The old value would be read again after the element has changed.
// CHECK: kernel remembers_i_j
void remembers(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j < n; ++j) {
      const int old = a[i * n + j];
      for (int k = 0; k < n; ++k)
        a[i * n + j] += b[i * n + k] * b[half + k * n + j];
      a[i * n + j] *= old;
    }
}

// Beyond the edge, `j - i - 1` would be negative.
// CHECK: kernel mixes_i_j
void mixes(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = i + 1; j < n; ++j)
      for (int k = 0; k < n; ++k)
        a[i * n + j] += b[i * n + k] * b[j * n + k] + b[(j - i - 1) * n + k];
}

// The inner `scale` would hide the outer one from the last statement.
// CHECK: kernel shadows_i_j
void shadows(int *a, int *b, int n) {
  const int scale = n + 1;
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    for (int j = 0; j < n; ++j) {
      const int scale = j;
      a[i * n + j] = scale;
    }
    for (int j = 0; j < n; ++j) {
      a[i * n + j] += scale;
      for (int k = 0; k < n; ++k)
        a[i * n + j] += b[i * n + k] * b[half + k * n + j];
    }
  }
}

// The test keeps the subscript within `c`.
// CHECK: kernel guarded_i_j
void guarded(int *a, int *b, int n) {
  std::vector<int> c(n, 99);
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k)
        if (i == 0 && b[i * n + k] + b[k * n + j] < c[i * n + j])
          c[i * n + j] = b[i * n + k] + b[k * n + j];
  std::copy(c.begin(), c.end(), a);
}

int main(int argc, char **argv) {
  exercise(argc, argv, product, min_plus, gated, hashed, triangle, batch, no_steps, two_sums, remembers,
           mixes, shadows, guarded);
}
