// `npos` may also lie in an array, or in a variable that an inner loop sets. One more than it is 0.

// RUN: cuport %s -o - -- | grep -v '^ *//' | FileCheck %s
// RUN: cuport explain %s -- | FileCheck %s --check-prefix=VERDICT
// RUN: %check %s

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exercise.h>
#include <string>
#include <vector>

using std::size_t;
using Marks = std::vector<size_t>;
constexpr size_t none = std::string::npos;

void tails(const int *a, int *b, size_t n, const Marks &at) {
  for (size_t i = 0; i < n; ++i) { // EXPECT parallel
    int sum = 0;
    for (size_t j = at[i]; j < n; ++j) // EXPECT parallel
      sum += a[j];
    b[i] += sum;
  }
}

// CHECK-LABEL: void after(
// CHECK: cuport::read(a, 0, n)
void after(const int *a, int *b, size_t n, const Marks &at) {
  for (size_t i = 0; i < n; ++i) // EXPECT parallel
    for (size_t j = at[i] + 1; j < n; ++j)
      b[i * n + j] += a[j];
}

void after_either(const int *a, int *b, size_t n, const Marks &at) {
  for (size_t i = 1; i < n; ++i) // EXPECT parallel
    for (size_t j = std::max(at[i], at[i - 1]) + 1; j < n; ++j)
      b[i] += a[j];
}

void after_last(const int *a, int *b, size_t n, const Marks &at) {
  for (size_t i = 0; i < n; ++i) { // EXPECT parallel
    size_t last = none;
    for (size_t j = 0; j < i; ++j)
      if (at[j] != none)
        last = j;
    for (size_t j = last + 1; j <= i; ++j)
      b[i] += a[j];
  }
}

// CHECK-LABEL: void signed_start_i(
// CHECK: team.share(long(i - 2), long(n)
// CHECK: team.share(std::size_t(from[i]), n
void signed_start(const int *a, int *b, size_t n, const int *from) {
  for (size_t i = 0; i < n; ++i) { // EXPECT parallel
    int sum = 0, rest = 0;
    for (long j = i - 2; j < long(n); ++j)
      sum += int(j);
    for (size_t j = from[i]; j < n; ++j)
      rest += a[j];
    b[i] += sum + rest;
  }
}

// The host bounds `a` by looking at `where`, and must not take `npos` for the least limit.
void limited(const int *a, int *b, size_t n, const Marks &at, const int *where) {
  for (size_t i = 0; i < n; ++i) // EXPECT parallel
    for (size_t j = 0; j < std::min(n, at[i]); ++j)
      b[i] += a[j + 100] * a[where[i] + 9];
}

void present(const int *a, int *b, size_t n, const Marks &at, size_t limit) {
  for (size_t i = 0; i < n; ++i)
    if (at[i] < limit)
      b[i] += a[at[i]];
}

// Each of these tests can hold, so the iterations depend on each other.
// VERDICT-COUNT-4: loop runs in order on the device in chained_i
void chained(int *b, size_t n, const Marks &at) {
  for (size_t i = 1; i < n; ++i)
    if (at[i] + 1 == 0)
      b[i] ^= b[i - 1];
  for (size_t i = 1; i < n; ++i)
    if (static_cast<long>(at[i]) < 0)
      b[i] ^= b[i - 1];
  for (size_t i = 1; i < n; ++i)
    if (at[i] + at[i - 1] < at[i])
      b[i] ^= b[i - 1];
  for (size_t i = 1; i < n; ++i)
    if (static_cast<std::int64_t>(i * 0x9e3779b97f4a7c15) < 0)
      b[i] ^= b[i - 1];
}

// A position that has wrapped fails an unsigned test, which so bounds it on both sides.
// CHECK-LABEL: void window(
// CHECK: cuport::read(a, 0, n),
// CHECK-NEXT: cuport::update(b, 0, n)))
void window(const int *a, int *b, size_t n) {
  for (size_t i = 0; i < n; ++i) // EXPECT parallel
    for (size_t k = 0; k < 5; ++k)
      if (const size_t p = i + k - 2; p < n)
        b[i] += a[p];
}

// The guard that the offsets rise keeps these rows apart.
void rows(const int *a, int *b, size_t n, const Marks &start) {
  for (size_t i = 0; i < n; ++i) // EXPECT parallel
    for (size_t k = start[i + 1]; k > start[i]; --k)
      b[k - 1] += a[k - 1] + int(i);
  for (size_t i = 0; i < n; ++i) // EXPECT parallel
    if (start[i + 1] > start[i])
      b[start[i + 1] - 1] = int(i);
  for (size_t i = 0; i < n; ++i) // EXPECT parallel
    for (size_t k = start[i]; k < std::min(start[i + 1], n); ++k)
      b[k] *= 3;
  for (size_t i = 0; i < n; ++i) // EXPECT parallel
    for (size_t k = start[i]; k < start[i + 1]; ++k) {
      if (a[k] > 9)
        break;
      b[k] += 7;
    }
}

void down_to(int *b, size_t n, const Marks &at) {
  for (size_t i = 0; i < n; ++i) { // EXPECT parallel
    int sum = 0;
    for (size_t j = n; j > at[i]; --j) // EXPECT parallel
      sum += int(j);
    b[i] = sum;
  }
}

void clamped(const int *a, int *b, size_t n, const Marks &at) {
  for (size_t i = 0; i < at.size(); ++i) // EXPECT parallel
    b[i] = a[std::min(at[i], n - 1)];
}

void all(int *a, int *b, int n) {
  Marks at(n, none);
  for (int i = 1; i < n; i += 3)
    at[i] = i / 2;
  tails(a, b, n, at);
  after(a, b + n, n, at);
  after_either(a, b + 2000, n, at);
  after_last(a, b + 2100, n, at);
  signed_start(a, b + 2200, n, a);
  limited(a, b + 2300, n, at, a);
  present(a, b + 2400, n, at, 9);
  present(a, b + 2500, n, at, none);
  chained(b + 2600, n, at);
  window(a, b + 2700, n);
  down_to(b + 2800, n, at);
  clamped(a, b + 2900, n, at);
  Marks start = {0};
  while (start.size() <= at.size())
    start.push_back(start.back() + start.size() % 4);
  rows(a, b + 3000, n, start);
}

int main(int argc, char **argv) { exercise(argc, argv, all); }
