// Calls that divide a range among them become a tree of child launches, unless the mapping is flat.

// RUN: cuport --mapping=child --dump=kernels %s | FileCheck %s --implicit-check-not=_call
// RUN: cuport --dump=kernels %s | FileCheck %s --implicit-check-not=_call
// RUN: cuport --mapping=flatten --dump=kernels %s | not grep _call
// RUN: %check --flag=--mapping=child --needs child_launches %s \
// RUN:   %S/../corpus/nested/recursive_halves.cpp

#include <algorithm>
#include <cstddef>
#include <exercise.h>
#include <vector>

// CHECK: kernel butterfly_call
// Its work follows its calls, and it gives them a pointer of their own.
void butterfly(int *x, int count) {
  if (count <= 2)
    return;
  const int half = count / 2;
  butterfly(x, half);
  butterfly(x + half, count - half);
  for (int k = 0; k < half; ++k) { // EXPECT parallel
    const int low = x[k], high = x[k + half];
    x[k] = (low + high) % 1009;
    x[k + half] = (low - high) % 1009;
  }
}

int weights[8192];

// CHECK: kernel thirds_call
// It needs a sum from before its calls after them.
int thirds(std::vector<int> &v, std::size_t first, std::size_t end) {
  if (end - first < 9) {
    for (std::size_t i = first; i < end; ++i)
      v[i] += weights[i];
    return first == end ? 0 : v[first];
  }
  int sum = 0;
  for (std::size_t i = first; i < end; ++i) // EXPECT parallel
    sum += v[i] % 7;
  const std::size_t third = (end - first) / 3;
  int most = thirds(v, first, first + third);
  most = std::max(most, thirds(v, first + third, end - third));
  if (sum % 4 != 0)
    most += thirds(v, end - third, end);
  v[first] = (sum + most) % 101;
  return most + sum % 3;
}

// CHECK: kernel marks_call
// Its range includes its end, and it leaves out its middle.
long marks(int *a, const int *b, int left, int right, int level) {
  if (left > right)
    return 0;
  const int middle = (left + right) / 2;
  for (int i = left; i <= right; ++i) // EXPECT parallel
    a[i] += b[i] * level;
  a[middle] = -level;
  return 1 + marks(a, b, left, middle - 1, level + 1) + 2 * marks(a, b, middle + 1, right, level) % 5;
}

// CHECK: kernel peels_call
// It goes deeper than a thread's stack, so the host runs its first levels.
void peels(int *a, int lo, int hi) {
  if (hi - lo > 1) {
    for (int i = lo; i < hi; ++i)
      a[i] = (a[i] * 3 + lo) % 1013;
    peels(a, lo, lo + 1);
    peels(a, lo + 1, hi);
  }
}

// None of the following is a tree.

void overlaps(int *a, int lo, int hi) {
  for (int i = lo; i < hi; ++i)
    a[i] = (a[i] * 3 + lo) % 1013;
  if (hi - lo > 8) {
    overlaps(a, lo, (lo + hi) / 2 + 1);
    overlaps(a, (lo + hi) / 2, hi);
  }
}

void reaches_out(int *a, int lo, int hi) {
  for (int i = lo; i < hi; ++i)
    a[i] = (a[i] + lo) % 1013;
  a[hi] += 1;
  if (hi - lo > 8) {
    reaches_out(a, lo, (lo + hi) / 2);
    reaches_out(a, (lo + hi) / 2, hi);
  }
}

int carries(int *a, int lo, int hi, int carry) {
  for (int i = lo; i < hi; ++i)
    a[i] += carry;
  if (hi - lo <= 8)
    return carry + 1;
  const int left = carries(a, lo, (lo + hi) / 2, carry);
  return carries(a, (lo + hi) / 2, hi, left);
}

int forgets(int *a, int lo, int hi) {
  if (hi - lo <= 8)
    return 0;
  const int before = a[lo];
  for (int i = lo; i < hi; ++i)
    a[i] += 1;
  return before + forgets(a, lo, (lo + hi) / 2) + forgets(a, (lo + hi) / 2, hi);
}

void divides(int *a, int *b, int n) {
  butterfly(a, 90 * n);
  std::copy(b, b + 8192, weights);
  std::vector<int> v(a, a + 40 * n);
  b[0] = thirds(v, 0, v.size());
  std::copy(v.begin(), v.end(), a);
  b[1] = marks(a, b, 2, 9 * n, 1);
  peels(a, 0, std::min(2 * n, 50));
}

void stays(int *a, int *b, int n) {
  overlaps(a, 0, 3 * n);
  reaches_out(a, 0, 3 * n);
  b[0] = carries(a, 0, 3 * n, 0);
  b[1] = forgets(a, 0, 3 * n);
}

int main(int argc, char **argv) {
  exercise(argc, argv, [](int *a, int *b, int n) { divides(a, b, n); }, stays);
}
