// A store to an atomic may tell another thread to look, so the arrays come back before it.

// RUN: cuport %s -o - -- -std=c++20 | grep -v '^ *//' | FileCheck %s

#include <atomic>

void steps(double *u, int n, std::atomic<int> &done) {
  for (int t = 1; t <= 3; ++t) {
    // CHECK: <<<
    for (int i = 0; i < n; ++i)
      u[i] += i;
    // CHECK: gpu.release();
    // CHECK-NEXT: done = t;
    done = t;
  }
}
