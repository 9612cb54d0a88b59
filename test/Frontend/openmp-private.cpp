// A variable that OpenMP makes private keeps its value from before the loop.
// RUN: cuport build --target=emulate -o %t %s -- -fopenmp
// RUN: env CUPORT_OFFLOAD=always %t | FileCheck %s
// CHECK: 5 -7 0 9801 99

#include <cstdio>
#include <vector>

int main() {
  std::vector<int> squares(100), copies(100), pair(2);
  int t = 5, i = -7;
#pragma omp parallel for private(t)
  for (i = 0; i < 100; i++) {
    t = i;
    squares[i] = t * t;
  }
#pragma omp parallel for firstprivate(pair)
  for (int j = 0; j < 100; j++) {
    for (int k = 0; k < 2; k++)
      pair[k] = j;
    copies[j] = pair[1];
  }
  std::printf("%d %d %d %d %d\n", t, i, pair[0], squares[99], copies[99]);
}
