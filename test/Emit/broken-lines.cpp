// `__LINE__` keeps its value after a launch has broken its line in several.

// RUN: rm -f %t.cu && cuport %s -o %t.cu
// RUN: cuport build --target=emulate -o %t %t.cu && %t | FileCheck %s

#include <cstdio>

#define SAY(word) std::printf("%s %d\n", word, __LINE__)

// CHECK: before [[@LINE+2]]
// CHECK: after [[@LINE+1]]
void raise(int *a, int n) { SAY("before"); for (int i = 0; i < n; i++) a[i] += 1; SAY("after"); }

void lower(int *a, int n) {
  // CHECK: behind [[@LINE+1]]
  for (int i = 0; i < n; i++) a[i] -= 2; SAY("behind");
}

int main(int argc, char **) {
  int a[4] = {};
  raise(a, argc);
  lower(a, argc);
}
