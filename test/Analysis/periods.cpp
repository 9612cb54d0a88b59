// Two iterations differ by a whole stride, and two equal remainders by a whole divisor.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <algorithm>
#include <exercise.h>
#include <vector>

void named_half(int *a, int *, int n) {
  for (int len = 2; len <= n; len <<= 1) {
    const int half = len / 2;
    // CHECK: :[[@LINE+1]]:{{.*}} [independent]
    for (int i = 0; i < 2 * n; i += len) // EXPECT parallel
      for (int j = 0; j < half; ++j)
        a[i + j + half] -= a[i + j];
  }
}

void stale_half(int *a, int *, int n) {
  for (int len = 2; len <= n; len *= 8) {
    const int half = len / 2;
    len = half;
    // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
    for (int i = 0; i < 2 * n; i += len)
      for (int j = 0; j < half; ++j)
        a[i + j + half] -= a[i + j];
  }
}

void butterflies(int *a, int *, int n) {
  for (int len = 2; len <= n; len *= 2)
    // CHECK: :[[@LINE+1]]:{{.*}} [independent]
    for (int i = 0; i < 2 * n; i += len) // EXPECT parallel
      for (int j = 0; j < len / 2; ++j) {
        const int u = a[i + j], v = a[i + j + len / 2];
        a[i + j] = u + v;
        a[i + j + len / 2] = u - v;
      }
}

void blocks_that_meet(int *a, int *b, int n) {
  const int size = b[1];
  // CHECK: :[[@LINE+1]]:{{.*}} in one iteration
  for (int i = 0; i < n; i += size)
    for (int j = 0; j <= size; ++j)
      a[i + j] = a[i + j] / 2 + j;
}

// The blocks of one row start elsewhere than those of the next.
void staggered(int *a, int *b, int n) {
  const int size = b[1];
  // CHECK: :[[@LINE+1]]:{{.*}} in one iteration
  for (int r = 0; r < n; ++r)
    for (int i = r; i < n; i += size)
      for (int j = 0; j < size; ++j)
        a[i + j] = a[i + j] / 2 + j + r;
}

void blocked_product(int *a, int *b, int n) {
  const int size = b[1];
  // CHECK: :[[@LINE+1]]:{{.*}}blocked_product_ii_jj_i_j{{.*}} [independent]
  for (int ii = 0; ii < n; ii += size) // EXPECT parallel
    for (int kk = 0; kk < n; kk += size)
      for (int jj = 0; jj < n; jj += size) // EXPECT parallel
        for (int i = ii; i < std::min(ii + size, n); i++)
          for (int k = kk; k < std::min(kk + size, n); k++)
            for (int j = jj; j < std::min(jj + size, n); j++)
              a[i * n + j] = a[i * n + j] / 2 + b[i * n + k] * b[k * n + j];
}

void shifted(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int y = 0; y < n; ++y)   // EXPECT parallel
    for (int x = 0; x < n; ++x) // EXPECT parallel
      a[(y + 1) % n * n + (x + 2) % n] = b[y * n + x];
}

void once_too_far(int *a, int *b, int n) {
  if (n == 0)
    return;
  // CHECK: :[[@LINE+1]]:{{.*}} in one iteration
  for (int x = 0; x <= n; ++x)
    a[(x + 1) % n] = b[x];
}

const int cx[5] = {0, 1, 0, -1, 0}, cy[5] = {0, 0, 1, 0, -1};

void streaming(int *a, int *b, int n) {
  std::vector<int> next(5 * n * n);
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int y = 0; y < n; ++y) // EXPECT parallel
    for (int x = 0; x < n; ++x)
      for (int k = 0; k < 5; ++k)
        next[((y + cy[k] + n) % n * n + (x + cx[k] + n) % n) * 5 + k] = b[y * n + x] + k;
  std::copy(next.begin(), next.end(), a);
}

// Without k in the subscript, two directions lead to one place.
void gathering(int *a, int *b, int n) {
  std::vector<int> next(n);
  // CHECK: :[[@LINE+1]]:{{.*}} in one iteration
  for (int x = 0; x < n; ++x)
    for (int k = 0; k < 5; ++k)
      next[(x + cx[k] + n) % n] = b[x] + k;
  std::copy(next.begin(), next.end(), a);
}

void pooled(int *a, int *b, int n) {
  const int size = b[1] / 2, across = n / size;
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int y = 0; y + size <= n; y += size) // EXPECT parallel
    for (int x = 0; x + size <= n; x += size) // EXPECT parallel
      b[y / size * across + x / size + 9] = a[y * n + x] + a[y * n + x + size - 1];
}

// The last block of each row has no place of its own, so the guard fails.
void pooled_too_far(int *a, int *b, int n) {
  const int size = b[1] / 2, across = n / size;
  for (int y = 0; y < n; y += size)
    for (int x = 0; x < n; x += size)
      b[y / size * across + x / size + 9] = a[y * n + x];
}

void pooled_by_another_size(int *a, int *b, int n) {
  const int size = b[1] / 2, wider = b[1];
  // CHECK: :[[@LINE+1]]:{{.*}} in one iteration
  for (int x = 0; x < 9 * n; x += size)
    b[x / wider + 9] = a[x];
}

int main(int argc, char **argv) {
  exercise(argc, argv, named_half, stale_half, butterflies, blocks_that_meet, staggered, blocked_product, shifted,
           once_too_far, streaming, gathering, pooled, pooled_too_far, pooled_by_another_size);
}
