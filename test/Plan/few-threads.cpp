// A short loop stays on the host if its threads would each run a long loop that can be a kernel.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <vector>

int simulate(const int *start, int n, int rate) {
  std::vector<int> u(start, start + n + 2), next = u;
  for (int t = 0; t < 5; ++t) {
    // CHECK: :[[@LINE+1]]:{{.*}} [independent]
    for (int i = 1; i <= n; ++i) // EXPECT parallel
      next[i] = (u[i - 1] * rate + u[i + 1]) % 101;
    u.swap(next);
  }
  return u[n / 2];
}

void sweep(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} stays on the host
  for (int rate = 0; rate < 40; ++rate) // EXPECT host
    b[rate] = simulate(a, n, rate);
}

void sweep_of(int *a, int *b, int n, int rates) {
  // CHECK: :[[@LINE+1]]:{{.*}} stays on the host
  for (int rate = 0; rate < rates; ++rate) // EXPECT host
    b[rate] = simulate(a, n, rate);
}
void hundred(int *a, int *b, int n) {
  int rates = 100;
  sweep_of(a, b, n, rates);
}

std::vector<int> correlations(const int *a, int n, const std::vector<int> &lags) {
  std::vector<int> found;
  // CHECK: :[[@LINE+1]]:{{.*}} stays on the host
  for (int lag : lags) {
    int sum = 0;
    for (int i = 0; i + lag < n; ++i) // EXPECT parallel
      sum += a[i] * a[i + lag];
    found.push_back(sum);
  }
  return found;
}
void listed(int *a, int *b, int n) {
  const std::vector<int> lags{1, 2, 4, 8};
  const std::vector<int> found = correlations(a, n, lags);
  b[0] = found[0] + 3 * found[1] + 5 * found[2] + 7 * found[3];
}

// The inner loop is sequential.
void recurrences(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int rate = 0; rate < 40; ++rate) { // EXPECT parallel
    int level = 0;
    for (int i = 0; i < n; ++i)
      level = (level * rate + a[i]) % 101;
    b[rate] = level;
  }
}

// Teams share the inner loop.
void sums(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int rate = 0; rate < 40; ++rate) { // EXPECT parallel
    int sum = 0;
    for (int i = 0; i < n; ++i)
      sum += a[i] * rate % 7;
    b[rate] = sum;
  }
}

int main(int argc, char **argv) { exercise(argc, argv, sweep, hundred, listed, recurrences, sums); }
