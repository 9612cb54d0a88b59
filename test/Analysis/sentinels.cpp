// An unsigned 64-bit value may stand for "none" or "no limit". As a long it is then negative.

// RUN: cuport %s -o - -- | grep -v '^ *//' | FileCheck %s
// RUN: %check %s

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exercise.h>
#include <limits>
#include <string>
#include <vector>

using std::size_t;
constexpr size_t none = size_t(-1);

// CHECK-LABEL: void two_limits(
// CHECK: cuport::require(long(limit) >= 0
void two_limits(const int *a, int *b, size_t n, size_t limit) {
  for (size_t i = 0; i < n; ++i)
    for (size_t j = 0; j < n && j < limit; ++j)
      b[i] += a[j];
}

void at_most(const int *a, int *b, size_t n, size_t limit) {
  for (size_t i = 0; i < std::min(n, limit); ++i)
    b[i] += a[i];
}

void from(const int *a, int *b, size_t n, size_t found) {
  for (size_t i = found; i < n; ++i)
    b[i] = a[i];
}

void tails(const int *a, int *b, size_t n, size_t found) {
  for (size_t i = 0; i < n; ++i) {
    int sum = 0;
    for (size_t j = found; j < n; ++j)
      sum += a[j];
    b[i] = sum;
  }
}

void lagged(const int *a, int *b, size_t n, size_t lag) {
  for (size_t i = 0; i < n; ++i)
    for (size_t t = 0; t + lag < n; ++t)
      b[i] += a[t];
}

void below(const int *a, int *b, size_t n, size_t limit) {
  for (size_t i = 0; i < n; ++i)
    if (i < limit)
      b[i] += a[i];
}

// A test for equality needs no guard.
// CHECK-LABEL: void all_but(
// CHECK-NOT: require
void all_but(const int *a, int *b, size_t n, size_t skipped) {
  for (size_t i = 0; i < n; ++i) // EXPECT parallel
    if (i != skipped)
      b[i] = a[i];
}

// Nor does a remainder that is no subscript.
void scrambled(const int *a, int *b, size_t n, std::uint64_t hash) {
  for (size_t i = 0; i < n; ++i) // EXPECT parallel
    b[i] += a[i] * int((hash + i) % 97);
}

// Nor does a value that is made of sizes and counters.
void rest_of(const int *a, int *b, size_t n, size_t pivot) {
  for (size_t i = pivot + 1; i < n; ++i)
    b[i] += a[pivot];
}

// CHECK: gpu.acquire("rest_of_i"
// CHECK-NOT: require
// CHECK-LABEL: void constants(
void constants(int *a, int *b, int n) {
  const size_t size = n;
  for (size_t i = 0; i < size; ++i)
    if (i < none && i != std::string::npos && i <= SIZE_MAX)
      b[i] += a[i];
  for (size_t i = 0; i < std::min(size, std::numeric_limits<size_t>::max()); ++i)
    b[i] += 2 * a[i];
  for (size_t i = none; i < size; ++i)
    b[i] = 0;
  for (size_t k = 0; k < size; k += 7) {
    rest_of(a, b, size, k);
    std::printf("%d\n", b[k]);
  }
}

void in_bucket(const int *a, int *b, size_t n, std::uint64_t hash) {
  for (size_t i = 0; i < n; ++i)
    b[hash % 5 * n + i] += a[hash / (none / 64) + i];
}

// A pitch may be a step backwards, and a shift may be one back.
void backwards(const int *a, int *b, size_t n, size_t first, size_t pitch) {
  for (size_t i = 0; i < n; ++i)
    b[i] += a[first + i * pitch];
}

void beside_first(int *b, size_t n, size_t last) {
  for (size_t i = 0; i < n; ++i)
    b[last + 1 + i] += b[0];
}

void each_step(int *a, int *b, int n) {
  for (const size_t value : {size_t(3), none}) {
    backwards(a, b, n, 200, value);
    beside_first(b, n, value);
  }
}

struct Options {
  size_t limit = none;
  std::vector<size_t> starts = {none};
};

void members(int *a, int *b, int n) {
  const size_t size = n;
  const Options options;
  for (size_t i = 0; i < size && i < options.limit; ++i)
    b[i] += a[i];
  for (size_t i = options.starts[0]; i < size; ++i)
    b[i] = 1;
}

void parents(int *a, int *b, int n) {
  std::vector<size_t> parent(n, none);
  for (int i = 2; i < n; i += 2)
    parent[i] = i / 2;
  for (size_t i = 0; i < parent.size(); ++i) // EXPECT parallel
    if (parent[i] != none)
      b[i] = a[parent[i]];
  for (size_t i = 0; i < parent.size(); ++i) // EXPECT parallel
    if (i < parent[i])
      b[i] += a[i];
}

void each_way(int *a, int *b, int n) {
  for (const size_t value : {size_t(3), none, none - 2, none / 2 + 1}) {
    two_limits(a, b, n, value);
    at_most(a, b + n, n, value);
    from(a, b + 2 * n, n, value);
    tails(a, b + 3 * n, n, value);
    lagged(a, b + 4 * n, n, value);
    below(a, b + 5 * n, n, value);
    all_but(a, b + 6 * n, n, value);
    scrambled(a, b, n, value);
    in_bucket(a, b, n, value);
    for (int i = 0; i < 7 * n; ++i)
      b[7 * n + i] = b[7 * n + i] % 1000 * 3 + b[i];
  }
}

int main(int argc, char **argv) { exercise(argc, argv, constants, members, parents, each_way, each_step); }
