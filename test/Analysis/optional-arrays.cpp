// A null pointer that the loop does not follow sends nothing to the host.

// RUN: %check %s
// RUN: cuport build --target=emulate -o %t %s
// RUN: env CUPORT_OFFLOAD=always CUPORT_LOG=1 %t 2>&1 | FileCheck %s --implicit-check-not="falls back"
// RUN: cuport verify --target=emulate %s

// CHECK-COUNT-3: launch layer_i
// CHECK-COUNT-2: launch apply_i

#include <exercise.h>

void layer(const int *in, const int *bias, int *out, int *mask, int n) {
  for (int i = 0; i < n; i++) { // EXPECT parallel
    out[i] = in[i] + (bias ? bias[i] : 0);
    if (mask != nullptr)
      mask[i] = out[i] > 0;
  }
}

void layers(int *a, int *b, int n) {
  layer(b, nullptr, a, nullptr, n);
  layer(b, b + 100, a + 100, nullptr, n);
  layer(b, nullptr, a + 200, a + 300, n);
}

struct Scale {
  bool weighted;
  const int *weights;

  void apply(int *values, int n) const {
    for (int i = 0; i < n; i++) // EXPECT parallel
      values[i] *= weighted ? weights[i] : 2;
  }
};

void members(int *a, int *b, int n) {
  Scale{false, nullptr}.apply(a, n);
  Scale{true, b}.apply(a, n);
}

// A block's copy of the bins would not be null.
void count(const int *in, int *out, int *bins, int n) {
  for (int i = 0; i < n; i++) { // EXPECT parallel
    out[i] = 2 * in[i];
    if (bins)
      bins[(in[i] * 5) & 63]++;
  }
}

void histograms(int *a, int *b, int n) {
  count(b, a, nullptr, n);
  count(b, a + 100, a + 200, n);
}

int main(int argc, char **argv) { exercise(argc, argv, layers, members, histograms); }
