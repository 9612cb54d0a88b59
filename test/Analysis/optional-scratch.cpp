// A thread's copy of a scratch array is never null, so a null one keeps the loop on the host.

// RUN: %check %s
// RUN: cuport build --target=emulate -o %t %s
// RUN: env CUPORT_OFFLOAD=always CUPORT_LOG=1 %t 2>&1 | FileCheck %s

// CHECK: mix_i falls back
// CHECK: launch mix_i

#include <exercise.h>

void mix(const int *in, int *out, int *work, bool mixes, int n, int m) {
  for (int i = 0; i < n; i++) {
    int sum = work != nullptr;
    if (mixes) {
      for (int k = 0; k < m; k++)
        work[k] = 2 * in[i + k];
      for (int k = 0; k < m; k++)
        sum += work[m - 1 - k] * k;
    }
    out[i] = sum;
  }
}

void both(int *a, int *b, int n) {
  mix(b, a, nullptr, false, n, 9);
  mix(b, a + 100, a + 200, true, n, 9);
}

int main(int argc, char **argv) { exercise(argc, argv, both); }
