// Algorithms on reversed ranges, on whole containers and on records, inside an iteration.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <algorithm>
#include <array>
#include <exercise.h>
#include <numeric>
#include <utility>
#include <vector>

void reversed(int *a, int *b, int n) {
  const std::vector<int> taps = {1, 2, 5, 9}, x(b, b + n + 4);
  std::vector<int> y(n), z(n);
  for (int i = 0; i < n; ++i) // EXPECT parallel
    y[i] = std::inner_product(taps.rbegin(), taps.rend(), x.begin() + i, 0);
  std::partial_sum(y.rbegin(), y.rend(), z.rbegin());
  std::transform(z.crbegin(), z.crend(), y.begin(), [](int v) { return v % 97; });
  a[n] = static_cast<int>(std::max_element(y.rbegin(), y.rend()) - y.rbegin());
  a[n + 1] = static_cast<int>(std::find(y.rbegin(), y.rend(), 3) - y.rbegin());
  a[n + 2] = std::accumulate(y.rbegin(), y.rbegin() + n / 2, 0);
  std::copy(y.begin(), y.end(), a);
}

void whole_containers(int *a, int *b, int n) {
  const std::vector<int> table = {2, 3, 5, 7, 11, 13};
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    std::array<int, 3> own = {b[i], b[i + 1], b[i + 2]};
    std::ranges::sort(own);
    std::ranges::reverse(own);
    a[i] = own[0] * 100 + std::ranges::binary_search(table, own[1]) * 10 +
           static_cast<int>(std::ranges::lower_bound(table, own[2]) - table.begin());
  }
  // CHECK: :[[@LINE+1]]:3: remark: loop stays on the host
  for (int i = 0; i < n; ++i)
    a[i] += std::ranges::binary_search(table, -b[i], std::greater<>(), [](int v) { return -v; });
}

struct Scored {
  Scored() {}
  int score = 0, at = 0;
  bool operator<(const Scored &other) const { return score < other.score; }
};

void records(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    std::pair<int, int> best{0, 0};
    Scored low, next;
    low.score = 99;
    for (int k = 0; k < 9; ++k) {
      best = std::max(best, std::make_pair(b[i + k] / 4, k));
      next.score = b[i + k] / 4;
      next.at = k;
      low = std::min(low, next);
    }
    std::swap(low, next);
    a[i] = best.first * 100 + best.second * 10 + next.at;
  }
}

void scratch_by_its_size(int *a, int *b, int n) {
  std::vector<int> frame(n);
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    for (int k = 0; k < n; ++k) frame[k] = b[i + k] * k;
    int sum = 0;
    for (std::size_t k = 0; k < frame.size(); ++k) sum += frame[k] % 7;
    a[i] = sum;
  }
  // The last element keeps its value from one iteration to the next, so the guard fails.
  std::vector<int> longer(n + 1, 5);
  for (int i = 0; i < n; ++i) {
    for (int k = 0; k < n; ++k) longer[k] = b[i + k];
    for (std::size_t k = 0; k < longer.size(); ++k) a[i] += longer[k]++;
  }
}

struct Triangle {
  int node[3];
};

void assembles(int *a, int *b, int n) {
  std::vector<Triangle> mesh(n);
  for (int e = 0; e < n; ++e) mesh[e] = {{b[e], b[e + 1], b[e + 2]}};
  std::vector<int> load(20);
  // CHECK: :[[@LINE+1]]:3: {{.*}} [atomic]
  for (std::size_t e = 0; e < mesh.size(); ++e) // EXPECT parallel
    for (int c = 0; c < 3; ++c) load[mesh[e].node[c]] += c + 1;
  std::copy(load.begin(), load.end(), a);
}

int table[] = {4, 5, 6}, bias = 3;

static int weigh(int x) {
  return [](int t) {
    for (int v : table) t += v;
    return t;
  }(x);
}

static int bump(int x) {
  decltype(bias) own = bias;
  return x + ++own;
}

void globals(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = weigh(b[i]);
  // CHECK: :[[@LINE+1]]:3: {{.*}} [global-in-callee]
  for (int i = 0; i < n; ++i)
    a[i] += bump(b[i]);
}

struct Padded {
  Padded() {}
  int wide = 1;
  char narrow = 2;
};
struct Filled : Padded {
  char last = 7;
};

void fills_a_base(int *a, int *, int n) {
  Filled all[2];
  Padded *base = &all[1];
  std::fill(base, base + (n > 0), Padded());
  a[0] = all[1].last;
}

constexpr int spent = -1;

void exchanges(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    b[i] += std::exchange(a[i], spent);
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    int low = 0, high = b[i] % 7;
    for (int k = 0; k < 5; ++k)
      low = std::exchange(high, low + high);
    a[i] = low;
  }
  int before = 0;
  // CHECK: :[[@LINE+1]]:3: {{.*}} [carried-scalar]
  for (int i = 0; i < n; ++i)
    b[i] = std::exchange(before, before / 2 + a[i]);
  // CHECK: :[[@LINE+1]]:3: {{.*}} [carried-scalar]
  for (int i = 0; i < n; ++i)
    a[i] = std::exchange(before, before + 1) + std::exchange(before, b[i] % 9);
  // CHECK: :[[@LINE+1]]:3: {{.*}} [dependence]
  for (int i = 1; i < n; ++i)
    b[i] = std::exchange(b[i - 1], a[i]);
}

void signed_size(int *a, int *b, int n) {
  std::vector<int> all(a, a + n);
  for (int i = 0; i < std::ssize(all) - 1; ++i) // EXPECT parallel
    b[i] = all[i + 1] + (i - std::ssize(all) < -3);
}

int main(int argc, char **argv) {
  exercise(argc, argv, reversed, whole_containers, records, scratch_by_its_size, assembles, globals, fills_a_base,
           exchanges, signed_size);
}
