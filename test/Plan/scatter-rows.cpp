// Sums into rows that an index array picks are atomic, since the indices may repeat.
// RUN: cuport explain %s | FileCheck %s
// RUN: %check %s

#include <cstdio>
#include <vector>

using Table = std::vector<std::vector<double>>;

void gather(const std::vector<int> &owner, int width, std::vector<int> &count, Table &sum) {
  // CHECK: :[[@LINE+1]]:3: remark: loop runs in parallel {{.*}} 'sum'{{.*}} [atomic-rounding]
  for (int i = 0; i < int(owner.size()); ++i) { // EXPECT parallel
    ++count[owner[i]];
    for (int d = 0; d < width; ++d)
      sum[owner[i]][d] += i * d;
  }
}

int main() {
  std::vector<int> owner(801), count(6);
  for (int i = 0; i < 801; ++i)
    owner[i] = i % 6;
  Table sum(6, std::vector<double>(5));
  gather(owner, 5, count, sum);
  std::printf("%g %d\n", sum[2][3], count[1]);
}
