// Where the points of several parallel loops each walk along a row, or are few, each gets a team.

// RUN: cuport --dump=kernels %s -- | FileCheck %s --implicit-check-not=teams
// RUN: cuport %s -o - -- | grep -v '^ *//' | FileCheck %s --check-prefix=PORT
// RUN: %check %s
// RUN: cuport build --target=emulate --races -o %t %s && env CUPORT_OFFLOAD=always %t

#include <algorithm>
#include <exercise.h>
#include <vector>

// CHECK: kernel pool_image_channel
// CHECK: teams share 1 loops, and pause at 1
void pool(int *a, int *b, int n) {
  const int channels = n / 12, area = 2 * n;
  for (int image = 0; image < n / 2; ++image) // EXPECT parallel
    for (int channel = 0; channel < channels; ++channel) {
      int sum = image;
      for (int i = 0; i < area; ++i) // EXPECT parallel
        sum += b[(image * channels + channel) * area + i];
      a[image * channels + channel] = sum;
    }
}
// PORT: for (int image : team.outer(0, n / 2).with_inner(channels))
// PORT-NEXT: for (int channel : team.inner(0, channels)) {

// Counters of two types, steps, a declaration between the loops, and an early end.
// CHECK: kernel normalise_page_row
// CHECK: teams share 2 loops
void normalise(int *a, int *b, int n) {
  const int rows = n / 3, width = 3 * n;
  for (long page = n / 8; page > 0; --page) {
    int *const out = a + page * rows * width;
    for (int row = 1; row < rows; row += 2) { // EXPECT parallel
      if (b[row] == 2)
        continue;
      int top = 0;
      for (int i = 0; i < width; ++i) // EXPECT parallel
        top = std::max(top, b[(page * rows + row) * width + i] * (i + row));
      for (int i = 0; i < width; ++i)
        out[row * width + i] -= top;
    }
  }
}

// A triangle, beside a total of the whole nest.
// CHECK: kernel triangle_i_j
// CHECK: teams share 1 loops
void triangle(int *a, int *b, int n) {
  const int side = n / 4, depth = 2 * n;
  int i, j, k, total = 0;
  for (i = 0; i < side; ++i)
    for (j = i; j < side; ++j) { // EXPECT parallel
      int sum = 0;
      for (k = 0; k < depth; ++k) // EXPECT parallel
        sum += b[(i * side + j) * depth + k] * (k % 3);
      a[i * side + j] = sum;
      total += sum % 7;
    }
  a[8000] = total;
}
// PORT-LABEL: void triangle_i_j(
// PORT-NOT: int k;
// PORT: for (int j : team.inner(i, side)) {

// So few points, and such long rows, that they pause. The row's own element takes the sum.
// CHECK: kernel long_rows_z_y_x
// CHECK: teams share 1 loops, and pause at 1
void long_rows(int *a, int *b, int n) {
  const int length = n * 130, side = std::min(n, 2);
  std::vector<int> rows(12 * length);
  for (int i = 0; i < 12 * length; ++i)
    rows[i] = b[i % 8000] + i / 1000;
  for (int z = 0; z < side; ++z)
    for (int y = 0; y < 3; ++y)
      for (int x = 0; x < side; ++x)
        for (int i = 0; i < length; ++i) // EXPECT parallel
          a[(z * 3 + y) * side + x] += rows[((z * 3 + y) * side + x) * length + i];
}

// Scratch space, whose last contents are used.
// CHECK: kernel scratch_i_j
// CHECK: teams share 2 loops
void scratch(int *a, int *b, int n) {
  const int side = n / 5, depth = 3 * n;
  std::vector<int> work(depth);
  for (int i = 0; i < side; ++i)
    for (int j = 0; j < side; ++j) { // EXPECT parallel
      for (int k = 0; k < depth; ++k)
        work[k] = b[(i * side + j) * depth + k] * k;
      int sum = 0;
      for (int k = 0; k < depth; ++k)
        sum += work[k] ^ work[depth - 1 - k];
      a[i * side + j] = sum;
    }
  std::copy(work.begin(), work.end(), a + 4000);
}

// CHECK: kernel few_i_j
// CHECK: teams share 1 loops
void few(int *a, int *b, int n) {
  for (int i = 0; i < 6; ++i)
    for (int j = 0; j < 7; ++j) {
      int sum = 0;
      for (int s = 0; s < 20 * n; ++s) // EXPECT parallel
        sum += b[s * 8 + i] * b[s * 8 + j];
      a[i * 7 + j] = sum;
    }
}

// Neighbouring threads read neighbours here, or nearly.
void columns(int *a, int *b, int n) {
  const int side = n / 3;
  for (int i = 0; i < side; ++i)
    for (int j = 0; j < side; ++j) { // EXPECT parallel
      int sum = 0;
      for (int t = 0; t < n; ++t)
        sum += b[(t * side + i) * side + j];
      a[i * side + j] = sum;
    }
}
void strided_filter(int *a, int *b, int n) {
  const int stride = n / 16, taps = n / 9, side = n / 2;
  for (int y = 0; y < side; ++y)
    for (int x = 0; x < side; ++x) { // EXPECT parallel
      int sum = 0;
      for (int dy = 0; dy < taps; ++dy)
        for (int dx = 0; dx < taps; ++dx)
          sum += b[(y * stride + dy) * 2 * n + x * stride + dx];
      a[y * side + x] = sum;
    }
}

// The points share rows, whose lengths only the kernel finds.
void pairs(int *a, int *b, int n) {
  const std::vector<std::vector<int>> rows(n, std::vector<int>(b, b + 5));
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) { // EXPECT parallel
      int sum = 0;
      for (std::size_t k = 0; k < rows[i].size(); ++k)
        sum += rows[i][k] * rows[j][k] + i;
      a[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  exercise(argc, argv, pool, normalise, triangle, long_rows, scratch, few, columns, strided_filter,
           pairs);
}
