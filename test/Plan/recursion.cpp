// A function that calls itself counts its depth on the GPU. Past the limit, the host runs the loop.
// RUN: cuport explain %s | FileCheck %s
// RUN: cuport %s -o - | grep -v '^ *//' | FileCheck %s --check-prefix=PORT
// RUN: %check %s

#include <cstdio>
#include <cstdlib>
#include <vector>

// PORT: double legendre(int n, double x, int depth = 0) {
// PORT-NEXT: cuport::check_depth(depth);
// PORT: legendre(n - 1, x, depth + 1)
static double legendre(int n, double x) {
  if (n < 2)
    return n == 0 ? 1 : x;
  return ((2 * n - 1) * x * legendre(n - 1, x) - (n - 1) * legendre(n - 2, x)) / n;
}

constexpr int steps(long v) { return v == 1 ? 0 : 1 + steps(v % 2 ? 3 * v + 1 : v / 2); }
static_assert(steps(27) == 111);

static int root(const std::vector<int> &parent, int v) {
  return parent[v] == v ? v : root(parent, parent[v]);
}

static void halve(int x, int &left, int &right) {
  left = x / 2;
  right = x - left - 1;
}

static int leaves(int x) {
  int left, right;
  halve(x, left, right);
  return x < 2 ? 1 : leaves(left) + leaves(right);
}

static int counted(int x, int &calls) {
  int rest;
  halve(x, calls, rest);
  return x < 2 ? 1 : counted(rest, calls);
}

static void spread(std::vector<int> &a, int at, int left) {
  a[at] += left;
  if (left > 0)
    spread(a, at / 2, left - 1);
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 301;
  std::vector<double> p(n);
  std::vector<int> parent(n), top(n), length(n);
  // CHECK: :[[@LINE+1]]:3: remark: loop runs in parallel
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    p[i] = legendre(i % 7, 0.001 * i);
    parent[i] = i % 5 == 0 ? i : i / 2;
  }
  // CHECK: :[[@LINE+1]]:3: remark: loop runs in parallel
  for (int i = 0; i < n; ++i) // EXPECT parallel
    top[i] = root(parent, i);
  // CHECK: :[[@LINE+1]]:3: remark: loop runs in parallel
  for (int i = 0; i < n; ++i)
    length[i] = steps(i + 1);
  // Each level reads what other iterations write.
  // CHECK: :[[@LINE+1]]:3: remark: loop runs in order on the device{{.*}} may be {{.*}} [one-thread]
  for (int i = 0; i < n; ++i)
    parent[i] = root(parent, i);
  // CHECK: :[[@LINE+1]]:3: remark: loop stays on the host: 'spread' is recursive {{.*}} [recursion]
  for (int i = 0; i < n; ++i) // EXPECT host
    spread(top, i, 3);

  // CHECK: :[[@LINE+1]]:3: remark: loop runs in parallel
  for (int i = 0; i < n; ++i) // EXPECT parallel
    length[i] += leaves(i);
  // CHECK: :[[@LINE+1]]:3: remark: loop stays on the host: 'counted' is recursive {{.*}} [recursion]
  for (int i = 0; i < n; ++i) // EXPECT host
    length[i] += counted(i, top[i]);

  double sum = 0;
  for (int i = 0; i < n; ++i)
    sum += (p[i] + top[i] + length[i] + parent[i]) * (i % 11 + 1);
  std::printf("%.10g\n", sum);
}
