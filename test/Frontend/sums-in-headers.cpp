// A sum that starts in its loop's first clause moves before the loop, if that is ported.

// RUN: cuport %s -o - -- | grep -v '^ *//' | FileCheck %s
// RUN: %check %s

#include <exercise.h>

// CHECK-LABEL: void before(
// CHECK: {{^}}  sum = b[0] * 0.5;
// CHECK: acquire("before_i"
void before(int *a, int *b, int n) {
  int i;
  double sum;
  for (sum = b[0] * 0.5, i = 0; i < n; i++) sum += a[i] * a[i]; // EXPECT parallel
  b[1] = int(sum);
}

// CHECK: {{^ *}}sum = 0;
// CHECK-NEXT: team.share(0, 2 * n
void after(int *a, int *b, int n) {
  int i, j, sum;
  for (i = 0; i < n; i++) { // EXPECT parallel
    for (j = 0, sum = 0; j < 2 * n; j++) // EXPECT parallel
      sum += b[i * 2 * n + j];
    a[i] = sum;
  }
}

// The sum needs the counter's first value, and the counter that of the sum.
// CHECK: for (i = 2, sum = i; i < n; i++)
// CHECK: for (i = sum % 2 + 1, sum = 0; i < n; i++)
void tangled(int *a, int *b, int n) {
  int i, sum;
  for (i = 2, sum = i; i < n; i++) sum += b[i];
  for (i = sum % 2 + 1, sum = 0; i < n; i++) sum += b[i];
  a[0] = sum;
}

// CHECK: for (i = first, sum = 0; i < n; i++)
// CHECK: for (i = peek(), total = 0; i < n; i++)
void aliased(int *a, int *b, int n) {
  int i, sum = 3, total = 4;
  const int &first = sum;
  const auto peek = [&] { return total; };
  for (i = first, sum = 0; i < n; i++) sum += b[i];
  for (i = peek(), total = 0; i < n; i++) total += b[i];
  a[0] = sum * 1000 + total;
}

// CHECK: #pragma cuport host
// CHECK-NEXT: for (sum = 0, i = 0; i < n; i++)
void kept(int *a, int *b, int n) {
  int i, sum;
#pragma cuport host // short; keep it here
  for (sum = 0, i = 0; i < n; i++) sum += b[i]; // EXPECT host
  a[0] = sum;
}

// CHECK: for (hash = 7, i = 0; i < n; i++)
void stays(int *a, int *b, int n) {
  int i, hash;
  for (hash = 7, i = 0; i < n; i++) hash = (hash * 31 + b[i]) % 1009;
  a[0] = hash;
}

// The host reads an element between two kernels.
void between(int *a, int *b, int n) {
  int i, step, hash;
  for (step = 0; step < 3; step++) {
    for (i = 0; i < n; i++) a[i] += b[i]; // EXPECT parallel
    for (hash = a[0], i = 0; i < n; i++) hash = (hash * 31 + std::printf("%d", a[i] & 1)) % 1009;
    for (i = 0; i < n; i++) b[i] += hash; // EXPECT parallel
  }
}

int main(int argc, char **argv) { exercise(argc, argv, before, after, tangled, aliased, kept, stays, between); }
