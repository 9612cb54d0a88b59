// Two pointers may be one array. The runtime finds out, and then runs the loop in order.

// RUN: cuport build --target=emulate %s -o %t --
// RUN: env CUPORT_OFFLOAD=always CUPORT_STATS=%t.json %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=STATS <%t.json
// CHECK: apart 1, overlapping 99
// STATS: "launches": {"add_one_i": 1}
// STATS: "fallbacks": {"add_one_i": 1}

// RUN: cuport build --target=emulate --fallback=none %s -o %t --
// RUN: %outcome %t | FileCheck %s --check-prefix=NONE
// NONE: error: {{.*}} [cuport-no-fallback]
// NONE-NEXT: exit 1

#include <cstdio>

void add_one(int *to, const int *from, int n) {
  for (int i = 0; i < n; ++i)
    to[i] = from[i] + 1;
}

int main() {
  int a[100] = {}, b[100] = {};
  add_one(b + 1, a, 99);
  add_one(a + 1, a, 99);
  std::printf("apart %d, overlapping %d\n", b[99], a[99]);
}
