// A call whose loop stays on the host is put back whole, though its callee launches kernels.

// RUN: cuport %s -o - -- -std=c++20 | grep -v '^ *//' | FileCheck %s
// RUN: %check %s

#include <algorithm>
#include <array>
#include <cstdio>
#include <exercise.h>
#include <vector>

using Signature = std::array<int, 64>;

Signature sign(int value) {
  Signature signature;
  signature.fill(1000);
  for (int round = 0; round < 3; ++round) {
    for (int k = 0; k < 64; ++k) // EXPECT parallel
      signature[k] = std::min(signature[k], (value * k + round) % 997);
    if (value == -12345)
      std::puts("rare");
  }
  return signature;
}

// CHECK-LABEL: void in_block(
// CHECK:      std::transform(b, b + n, all.begin(), [](int value) { return sign(value); });
// CHECK-NOT:  }
// CHECK:      acquire(
void in_block(int *a, int *b, int n) {
  std::vector<Signature> all(n);
  std::transform(b, b + n, all.begin(), [](int value) { return sign(value); });
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = all[i][i % 64];
}

void as_body(int *a, int *b, int n) {
  std::vector<Signature> all(n);
  for (int pass = 0; pass < 2; ++pass)
    if (n > 1)
      std::transform(b, b + n, all.begin(), [=](int value) { return sign(value + pass); });
    else
      std::for_each(b, b + n, [&](int value) { all[0] = sign(value); });
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = all[i][i % 64];
}

int main(int argc, char **argv) { exercise(argc, argv, in_block, as_body); }
