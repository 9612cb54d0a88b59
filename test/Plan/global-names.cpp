// A callee's global is passed by name, so only a local in the loop's scope stands in its way.
// RUN: cuport explain %s | FileCheck %s
// RUN: %check %s

#include <cstdio>

int gain = 2;
int a[999];

static int amplify(int i) { return gain * i; }

static void hidden() {
  const int gain = 5;
  // CHECK: :[[@LINE+1]]:3: remark: loop stays on the host{{.*}} [global-in-callee]
  for (int i = 0; i < 999; ++i)
    a[i] += amplify(i) + gain;
}

int main() {
  ++gain;
  for (int gain = 0; gain < 2; ++gain)
    std::printf("%d\n", gain);
  for (int i = 0; i < 999; ++i) // EXPECT parallel
    a[i] = amplify(i);
  hidden();
  const int gain = 7;
  std::printf("%d\n", a[gain]);
}
