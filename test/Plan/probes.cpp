// A short loop that records a few elements leaves the arrays on the device.

// RUN: cuport %s -o - | grep -v '^ *//' | FileCheck %s
// RUN: %check %s

#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 500;
  int *field = new int[n]();
  std::vector<int> trace;
  for (int step = 0; step < 40; step++) {
    for (int i = 0; i < n; i++) // EXPECT parallel
      field[i] += i % 7 + step;
    // CHECK-NOT: release
    // CHECK: cuport::reallocating(trace).push_back(gpu.host_read(field[
    for (int probe = 1; probe <= 3; probe++)
      trace.push_back(field[probe * n / 4]);
  }
  // These grow what kernels write.
  std::vector<int> level(n, 1), grown(n, 1);
  std::vector<std::vector<int>> rows(3);
  for (int step = 0; step < 9; step++) {
    for (int i = 0; i < n; i++) // EXPECT parallel
      level[i] += grown[i]++;
    for (int probe = 0; probe < 3; probe++)
      grown.push_back(level[probe]);
    for (int probe = 0; probe < 3; probe++)
      rows[probe].push_back(level[probe]);
    for (int probe = 0; probe < 3; probe++)
      for (int i = 0; i <= step; i++)
        rows[probe][i] += level[i % n];
  }
  std::printf("%d %d %d %d\n", grown[0], grown.back(), rows[0][0], rows[2][8]);

  long sum = 0;
  for (size_t i = 0; i < trace.size(); i++) // EXPECT parallel
    sum += trace[i] * long(i);
  std::printf("%ld\n", sum);
  delete[] field;
}
