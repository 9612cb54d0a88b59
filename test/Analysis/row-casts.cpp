// A cast to a pointer to rows only regroups the elements.
// RUN: cuport explain %s | FileCheck %s
// RUN: %check %s

#include <cstdio>
#include <vector>

constexpr int N = 45;

void fill(double *flat, int rows) {
  // CHECK: :[[@LINE+1]]:3: remark: loop runs in parallel
  for (int i = 0; i < rows; ++i) // EXPECT parallel
    for (int j = 0; j < N; ++j)
      ((double(*)[N])flat)[i][j] = i * 3 + j % 7;
}

void shift(double *flat, int rows) {
  // Row i + 1 of the cast is what the next iteration reads through the flat pointer.
  // CHECK: :[[@LINE+1]]:3: remark: loop runs in order on the device{{.*}} may be {{.*}} [one-thread]
  for (int i = 0; i + 1 < rows; ++i) {
    auto grid = reinterpret_cast<double(*)[N]>(flat);
    grid[i + 1][2] = flat[i * N + 2] / 2 + 1;
  }
}

int main() {
  std::vector<double> a(70 * N);
  fill(a.data(), 70);
  shift(a.data(), 70);
  double sum = 0;
  for (int i = 0; i < 70 * N; ++i)
    sum += a[i] * (i % 13 + 1);
  std::printf("%.10g\n", sum);
}
