// A block keeps its own copy of a table of counts or sums, if its rows have a fixed length.

// RUN: cuport %s -o - -- | grep -v CHECK | FileCheck %s
// RUN: %check %s

#include <array>
#include <exercise.h>
#include <vector>

// CHECK: cuport::in_shared_memory<1>(joint,
void pairs(int *a, int *b, int n) {
  long joint[5][7] = {{3}};
  for (int i = 0; i < n * 50; ++i) // EXPECT parallel
    ++joint[(a[i] + 9) % 5][b[i] % 7];
  for (int i = 0; i < 35; ++i)
    b[i] = int(joint[i / 7][i % 7]);
}

// CHECK: cuport::in_shared_memory<1>(sums,
void clusters(int *a, int *b, int n) {
  std::vector<std::array<double, 3>> sums(20 + n * 40, {0.5, 0, 1});
  for (int i = 0; i < n * 50; ++i) // EXPECT parallel
    for (int d = 0; d < 3; ++d)
      sums[b[i]][d] += a[i + d] * 0.25;
  for (int i = 0; i < 60; ++i)
    a[i] = int(sums[i / 3][i % 3] * 4);
}

// CHECK-NOT: in_shared_memory
struct Bin { int count; float weight; };
void fields(int *a, int *b, int n) {
  Bin bins[20][2] = {};
  for (int i = 0; i < n * 50; ++i) // EXPECT parallel
    bins[b[i]][i % 2].count += a[i];
  for (int i = 0; i < 40; ++i)
    a[i] = bins[i / 2][i % 2].count;
}

int main(int argc, char **argv) { exercise(argc, argv, pairs, clusters, fields); }
