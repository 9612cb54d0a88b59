// A loop that may end the program ports, and fails at the original's iteration with its message.

// RUN: cuport build --target=emulate %s -o %t --
// RUN: export CUPORT_OFFLOAD=always
// RUN: env CUPORT_STATS=%t.json %outcome %t 0 | FileCheck %s --check-prefix=FINE
// RUN: grep -F '"launches": {"halve_i": 1}' %t.json
// FINE: exit 0

// RUN: %outcome %t -1 | FileCheck %s --check-prefix=EXIT
// EXIT: negative at 40
// EXIT-NEXT: exit 3

// RUN: %outcome %t 7 | FileCheck %s --check-prefix=ASSERT
// ASSERT: Assertion `a[i] != 7' failed
// ASSERT: exit 134

// RUN: %outcome %t 8 | FileCheck %s --check-prefix=ABORT
// ABORT: exit 134

// RUN: cuport explain %s -- | FileCheck %s

#include <cassert>
#include <cstdio>
#include <cstdlib>

void halve(int *a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) {
    assert(a[i] != 7);
    if (a[i] == 8)
      std::abort();
    if (a[i] < 0) {
      std::printf("negative at %d\n", i);
      std::exit(3);
    }
    a[i] /= 2;
  }
}

// A message that the loop survives is ordinary output.
void warn(int *a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} 'printf'{{.*}} [opaque-call]
  for (int i = 0; i < n; ++i) {
    if (a[i] < 0)
      std::printf("negative at %d\n", i);
    a[i] /= 2;
  }
}

int main(int, char **argv) {
  int a[100] = {};
  a[40] = a[90] = std::atoi(argv[1]);
  halve(a, 100);
}
