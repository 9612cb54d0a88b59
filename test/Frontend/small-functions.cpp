// The compiler's bit functions, wide integers, whole std::arrays and some more algorithms.

// RUN: cuport explain %s -- -std=c++20 | FileCheck %s
// RUN: %check %s

#include <algorithm>
#include <array>
#include <bit>
#include <exercise.h>
#include <numeric>
#include <vector>

void bits(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    const auto wide = static_cast<unsigned __int128>(b[i] * 0x123456789abcdefUL) * (i + 0xfffffffffUL);
    a[i] = __builtin_popcount(a[i]) + 3 * __builtin_popcountll(a[i]) + __builtin_clz(b[i]) +
           __builtin_ctzl(b[i]) + int(wide % 1000003) + int(wide >> 90) +
           std::bit_cast<int>(float(i)) % 1000;
  }
}

void wide_sum(int *a, int *b, int n) {
  __int128 sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} [carried-scalar]
  for (int i = 0; i < n; ++i)
    sum += static_cast<__int128>(b[i]) << 70;
  a[0] = int(sum >> 70);
}

void arrays(int *a, int *b, int n) {
  std::vector<std::array<int, 3>> rows(n + 1);
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    rows[i].fill(b[i] / 8);
    rows[i][1] = 1;
  }
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    std::array<int, 3> ones;
    ones.fill(1);
    a[i] = (rows[i] == ones) + 2 * (rows[i] != rows[i + 1]);
  }
}

void algorithms(int *a, int *b, int n) {
  std::replace(b, b + n, 6, 1);              // EXPECT parallel
  std::replace(a, a + n, a[0], 5);
  const bool same = std::equal(b, b + n, a); // EXPECT parallel
  a[n] = same + 2 * std::equal(b, b + n / 8, b + 19);
}

int main(int argc, char **argv) { exercise(argc, argv, bits, wide_sum, arrays, algorithms); }
