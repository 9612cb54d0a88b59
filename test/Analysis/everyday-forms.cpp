// Tuples in tests, a cursor in a row, scratch that grows, and filters that also scatter.

// RUN: cuport explain %s -- -std=c++20 | FileCheck %s
// RUN: %check %s

#include <algorithm>
#include <array>

#include <bit>
#include <exercise.h>
#include <numeric>
#include <tuple>
#include <vector>

void tuples(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    const int next = i + 1;
    const std::pair<int, double> own(b[i] % 2, i), other(b[next] % 2, 7.5);
    a[i] = (std::tie(b[i], i) > std::tie(b[next + 18], next)) + 2 * (own < other) + 4 * (own != other) +
           8 * (std::make_tuple(b[i] % 3, 1) >= std::make_tuple(1, i % 3));
  }
}

void cursor(int *a, int *b, int n) {
  std::vector<std::vector<int>> rows;
  for (int i = 0; i <= n; ++i)
    rows.emplace_back(b + i, b + i + i % 4);
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    auto at = rows[i].begin();
    while (at != rows[i].end() && *at % 2)
      ++at;
    a[i] = at == rows[i].end() ? -1 : (*at += 3);
  }
  // CHECK: :[[@LINE+1]]:{{.*}} stays on the host
  for (int i = 0; i < n; ++i) { // EXPECT host
    auto at = rows[i].begin();
    for (int hop = 0; hop < b[i] % 2; ++hop)
      at = rows[i + 1].begin();
    if (i % 4 == 1 || i % 4 == 2)
      a[i] += (*at = *at * 3 % 101);
  }
}

void growing(int *a, int *b, int n) {
  std::vector<int> work(n + 1, 7), kept(n + 1, 7);
  // CHECK: :[[@LINE+1]]:{{.*}} [scratch]
  for (int t = 0; t < n; ++t) { // EXPECT parallel
    for (int s = 0; s <= t; ++s)
      work[s] = b[s] * t;
    for (int s = 0; s <= t; ++s)
      a[t] += work[t - s] * s;
  }
  // Earlier iterations leave elements that the last does not set.
  // CHECK: :[[@LINE+1]]:{{.*}} 'kept[
  for (int t = 0; t < n; ++t) {
    for (int s = t; s < n; ++s)
      kept[s] = b[s] * t;
    for (int s = t; s < n; ++s)
      a[t] += kept[n - 1 - s + t] * s;
  }
  for (int s = 0; s <= n; ++s)
    b[s] = work[s] + kept[s];
}

void filter_and_scatter(int *a, int *b, int n) {
  std::vector<int> order(n), later, counts(n + 20);
  int small[3] = {};
  std::iota(order.rbegin(), order.rend(), 0);
  for (int k = 0; k < n; ++k) { // EXPECT parallel
    if (b[k] % 3)
      later.push_back(k);
    else
      a[order[k]] = b[k];
    ++counts[b[k]];
    small[k % 3] += b[k];
  }
  for (const int each : later)
    b[0] = (b[0] * 3 + each + counts[each] + small[each % 3]) % 10007;
}

void running_peak(int *a, int *b, int n) {
  std::inclusive_scan(a, a + n, b, [](int x, int y) { return std::max(x, y); }); // EXPECT parallel
  std::partial_sum(a, a + n, a, [](int x, int y) { return (x * 2 - y) % 101; });
}

struct Triple {
  int part[3];
  int &operator[](int k) { return part[k]; }
};

// It changes only its own variable, and is the longest of its overloads.
int descend(int depth, int seed) {
  Triple own{{seed, 1, 2}};
  own[depth % 3] += std::countr_one(unsigned(seed)) + std::countl_one(static_cast<unsigned char>(seed * 16));
  return depth == 0 ? own[0] : own[0] + own[1] + descend(depth - 1, seed + 1);
}
int descend(int seed) { return descend(4, seed); }

void recursive(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = descend(b[i]);
}

void swapped_rows(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    std::array<std::array<int, 2>, 3> rows{{{a[i], 1}, {b[i], 2}, {i, 3}}};
    std::swap(rows[0], rows[i % 3]);
    a[i] = rows[0][0] * rows[0][1] + rows[2][0];
  }
  std::vector<std::array<int, 2>> pairs(2 * n + 1);
  for (int i = 0; i < n; ++i) // EXPECT parallel
    pairs[i] = {a[i], b[i]};
  for (int i = 0; i < n; ++i) // EXPECT parallel
    std::swap(pairs[i], pairs[n + i]);
  // CHECK: [[@LINE+1]]:3: {{.*}}'pairs[i + 1]', written in one iteration, may be 'pairs[i]'
  for (int i = 0; i < 2 * n; ++i)
    std::swap(pairs[i], pairs[i + 1]);
  std::swap(pairs[0], pairs[n]);
  for (int i = 0; i < n; ++i) // EXPECT parallel
    b[i] = pairs[i][0] + 3 * pairs[n + i][1];
}

int main(int argc, char **argv) { exercise(argc, argv, swapped_rows, recursive,  tuples, cursor, growing, filter_and_scatter, running_peak); }
