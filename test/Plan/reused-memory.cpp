// A range may reach past its array, into memory that a new vector then gets.

// RUN: %check %s

#include <cstdio>
#include <vector>

long run(int *out, const int *weights, int used, int n) {
  for (int i = 0; i < 3 * n; ++i) // EXPECT parallel
    if (out[i] < used) out[i] += weights[i];
  std::vector<int> made(n, 7), grown;
  grown.resize(n, 5);
  long sum = 0;
  for (int i = 0; i < n; ++i) // EXPECT parallel
    sum += made[i] + 3 * grown[i] + out[i];
  return sum;
}

int out[3 * 222];

int main() {
  for (int i = 0; i < 3 * 222; ++i) out[i] = i;
  const std::vector<int> weights(222, 1);
  {
    const std::vector<int> second(222, 3), first(222, 4);
    std::printf("%d\n", first[5] + second[5]);
  }
  std::printf("%ld\n", run(out, weights.data(), 222, 222));
}
