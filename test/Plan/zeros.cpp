// A vector of zeros that only kernels use is made without touching its pages, and is still zeros.
// RUN: cuport %s -o - | grep -v '^ *//' | FileCheck %s
// RUN: %check %s

#include <cstdio>
#include <vector>

long sparse(int n, int step) {
  // CHECK: {{^ *}}std::vector<long> marks(cuport::zeros<long>(n)), ones(n, 1), seeded(n);
  std::vector<long> marks(n, 0), ones(n, 1), seeded(n);
  seeded[0] = std::printf("step %d\n", step);
  for (int i = 0; i < n / step; ++i)
    marks[i * step] = i + ones[i] + seeded[i];
  long sum = 0;
  for (int i = 0; i < n; ++i)
    sum += marks[i] * (i % 7);
  return sum;
}

int main() {
  // Later rounds get the memory that earlier ones have filled.
  for (int round = 0; round < 4; ++round) {
    std::vector<long>(140001, -1).clear();
    std::printf("%ld\n", sparse(140001, round + 1));
  }
}
