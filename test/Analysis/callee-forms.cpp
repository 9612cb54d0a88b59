// Callees that return from a loop, use globals inside lambdas, recur along a pointer, or nest in calls.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <vector>

static int position(const int *values, int count, int wanted) {
  for (int p = 0; p < count; ++p)
    if (values[p] == wanted) return p;
  return count;
}

static void advance(const int *values, int count, int &at) {
  for (int p = 0; p < count; ++p) {
    if (values[p] > 15) return;
    at = p;
  }
}

void returns(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = position(b, n, i);
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i < n; ++i) {
    int at = i;
    advance(b, n, at);
    a[at] = a[at] / 2 + i;
  }
}

const int weights[] = {3, 5, 7};
std::vector<int> offsets = {1, 2};

static int shifted(int x) { return x + offsets[x & 1]; }
template <class Step> int twice(Step step, int x) { return step(step(x)); }

static int weigh(int x) {
  const auto by_copy = [=](int t) { return weights[1] * t + x + offsets[0]; };
  return twice([](int t) { return shifted(t) % 11 + weights[2]; }, by_copy(x));
}

static auto maker(int x) {
  return [x](int t) { return weights[0] * t + x; };
}

void lambdas(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = weigh(b[i]);
  // CHECK: :[[@LINE+1]]:{{.*}} loop stays on the host
  for (int i = 0; i < n; ++i)
    a[i] += maker(i)(b[i]);
}

static int pairwise(const int *x, int count) {
  return count == 1 ? x[0] : pairwise(x, count / 2) + 2 * pairwise(x + count / 2, count - count / 2);
}

void recursion(int *a, int *b, int n) {
  std::vector<int> x(b, b + 8 * n);
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = pairwise(&x[8 * i], 8);
  // CHECK: :[[@LINE+1]]:{{.*}} loop stays on the host
  for (int i = 1; i < n; ++i)
    x[i] = pairwise(&x[i - 1], 3) % 7;
  a[0] = n > 0 ? x[n - 1] : 0;
}

static int total(const int *b, int count, int scale) {
  int sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} [team]
  for (int k = 0; k < count; ++k) sum += b[k] * scale;
  return sum;
}
static int mix(int x, int y) { return x - y; }

void nested_calls(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = mix(i, total(b, 9 * n, i));
}

void stacks(int *a, int *b, int n) {
  std::vector<int> sums(20 * 40);
  // CHECK: :[[@LINE+1]]:{{.*}} [atomic]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int p = 0; p < 40; ++p) sums[b[i] * 40 + p] += a[i * 40 + p];
  for (int p = 0; p < 800; ++p) a[p] = sums[p];
}

int main(int argc, char **argv) {
  exercise(argc, argv, returns, lambdas, recursion, nested_calls, stacks);
}
