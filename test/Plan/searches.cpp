// A loop that only looks for its exit is searched by the GPU, and finished by the host.
// RUN: cuport explain %s | FileCheck %s
// RUN: %check %s

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

long first_above(const double *x, long n, double bar) {
  // CHECK: :[[@LINE+1]]:3: remark: loop runs in parallel {{.*}} [search]
  for (long i = 0; i < n; ++i) // EXPECT parallel
    if (x[i] > bar)
      return i;
  return -1;
}

int last_even_multiple(const std::vector<int> &a, int of) {
  int i;
  // CHECK: :[[@LINE+1]]:3: remark: loop runs in parallel {{.*}} [search]
  for (i = int(a.size()) - 1; i >= 0; i -= 2) { // EXPECT parallel
    const int rest = a[i] % of;
    if (rest == 0) {
      std::printf("at %d\n", i);
      break;
    }
  }
  return i;
}

int first_pair(const std::vector<int> &a, int n, int sum) {
  // CHECK: :[[@LINE+1]]:3: remark: loop runs in parallel {{.*}} [search]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = i + 1; j < n; ++j)
      if (a[i] + a[j] == sum)
        return i * 1000 + j;
  return -1;
}

bool cap_first(std::vector<int> &a, int limit) {
  // CHECK: :[[@LINE+1]]:3: remark: loop runs in parallel {{.*}} [search]
  for (int &v : a) // EXPECT parallel
    if (v > limit) {
      v = limit;
      return true;
    }
  return false;
}

void double_until(std::vector<int> &a, int stop) {
  // What follows the exit must stay unwritten.
  // CHECK: :[[@LINE+1]]:3: remark: loop stays on the host: 'break' leaves the loop early [early-exit]
  for (std::size_t i = 0; i < a.size(); ++i) { // EXPECT host
    if (a[i] == stop)
      break;
    a[i] *= 2;
  }
}

int first_through(const std::vector<int> &a, const std::vector<int> &where) {
  // Past the exit, `where` may hold anything, so the launch looks at it first.
  // CHECK: :[[@LINE+1]]:3: remark: loop runs in parallel{{.*}} [search]
  for (std::size_t i = 0; i < where.size(); ++i)
    if (a[where[i]] > 5)
      return int(i);
  return -1;
}

int first_through_square(const std::vector<int> &a, const std::vector<int> &where) {
  // CHECK: :[[@LINE+1]]:3: remark: loop stays on the host: 'return' leaves the loop early [early-exit]
  for (std::size_t i = 0; i < where.size(); ++i) // EXPECT host
    if (a[where[i] * where[i]] > 5)
      return int(i);
  return -1;
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 501;
  std::vector<int> a(n);
  std::vector<double> x(n);
  for (int i = 0; i < n; ++i)
    x[i] = a[i] = i * 37 % 211 + 1;
  std::printf("%ld %ld\n", first_above(x.data(), n, 205), first_above(x.data(), n, 500));
  std::printf("%d\n", last_even_multiple(a, 53));
  std::printf("%d\n", last_even_multiple(a, 999));
  std::printf("%d %d\n", first_pair(a, n, 400), first_pair(a, n, 1));
  std::printf("%d\n", cap_first(a, 209));
  std::printf("%d\n", cap_first(a, 999));
  double_until(a, 75);
  std::printf("%d\n", first_through(a, {0, 1, 1 << 30}));
  std::printf("%d\n", first_through_square(a, {0, 1, 1 << 15}));

  // CHECK: :[[@LINE+1]]:19: remark: loop runs in parallel {{.*}} [search]
  const auto at = std::find(a.begin(), a.end(), 75); // EXPECT parallel
  // CHECK: :[[@LINE+1]]:22: remark: loop runs in parallel {{.*}} [search]
  const bool small = std::all_of(a.begin(), a.end(), [](int v) { return v < 300; }); // EXPECT parallel
  long sum = 0;
  for (int i = 0; i < n; ++i)
    sum += a[i] * (i % 7 + 1);
  std::printf("%ld %d %ld\n", long(at - a.begin()), small, sum);
}
