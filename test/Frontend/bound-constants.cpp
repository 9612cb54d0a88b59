// The device cannot bind a reference to a constant, so a call that takes one is given a copy.

// RUN: cuport %s -o - -- | grep -v '^ *//' | FileCheck %s

#include <algorithm>
#include <optional>

constexpr int most = 1000;

void clip(int *a, int n, std::optional<int> limit) {
  // CHECK: a[i] = std::min(a[i], int(most)) + limit.value_or(int(most));
  for (int i = 0; i < n; ++i)
    a[i] = std::min(a[i], most) + limit.value_or(most);
}
