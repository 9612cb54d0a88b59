// The tests that keep a strided window inside its image also bound the range that is read.

// RUN: cuport --dump=accesses %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>

// CHECK-LABEL: nest in padded
// CHECK: array b from 0 to long(height) * width{{$}}
void padded(int *a, int *b, int n) {
  const int height = n, width = n + 5, stride = n / 16 + 1, taps = n / 8, pad = taps / 2;
  const int rows = height / stride, columns = width / stride;
  for (int y = 0; y < rows; y++) // EXPECT parallel
    for (int x = 0; x < columns; x++) {
      int sum = 0;
      for (int ky = 0; ky < taps; ky++)
        for (int kx = 0; kx < taps; kx++) {
          const int iy = y * stride - pad + ky, ix = x * stride - pad + kx;
          if (iy < 0 || iy >= height || ix < 0 || ix >= width)
            continue;
          sum += b[iy * width + ix] * (kx + 1);
        }
      a[y * columns + x] = sum;
    }
}

// CHECK-LABEL: nest in causal
// CHECK: array b from 0 to
void causal(int *a, int *b, int n) {
  const int stride = n / 10 + 1, taps = n / 4;
  for (int t = 0; t < 4 * n; t++) // EXPECT parallel
    for (int k = 0; k < taps; k++)
      if (t * stride >= k)
        a[t] += b[t * stride - k];
}

// CHECK-LABEL: nest in clipped
// CHECK: array b from 0 to length{{$}}
void clipped(int *a, int *b, int n) {
  const int stride = n / 10 + 1, taps = n / 4, length = 3 * n;
  for (int t = 0; t < 4 * n; t++) // EXPECT parallel
    for (int k = 0; k < taps; k++)
      if (t * stride + k < length)
        a[t] += b[t * stride + k];
}

// The test is of another value than the subscript.
void beside(int *a, int *b, int n) {
  const int stride = n / 10 + 1, taps = n / 4;
  for (int t = 0; t < 4 * n; t++) // EXPECT parallel
    for (int k = 0; k < taps; k++)
      if (t * stride - k >= 0 && t * stride - k < n)
        a[t] += b[t * stride + 9 * k] + b[2 * (t * stride - k) + 700];
}

// The transpose of such a filter scatters.
void scattered(int *a, int *b, int n) {
  const int stride = n / 16 + 1, taps = n / 8, length = 5 * n;
  for (int t = 0; t < 4 * n; t++) // EXPECT parallel
    for (int k = 0; k < taps; k++) {
      const int at = t * stride + k - 2;
      if (at >= 0 && at < length)
        a[at] += b[t] * k;
    }
}

// No atomic operation multiplies, so the guard stays.
void scaled(int *a, int *b, int n) {
  const int stride = n / 8 + 1, taps = n / 8, length = 5 * n;
  for (int t = 0; t < 4 * n; t++) // EXPECT parallel
    for (int k = 0; k < taps; k++)
      if (t * stride + k < length)
        a[t * stride + k] *= b[t];
}

// Its caller shows that these frames overlap.
void add_frames(int *out, const int *in, int frames, int hop, int length) {
  for (int f = 0; f < frames; f++) // EXPECT parallel
    for (int k = 0; k < length; k++)
      out[f * hop + k] += in[f * length + k];
}
void overlapped(int *a, int *b, int n) { add_frames(a, b, n, 25, 100); }

int main(int argc, char **argv) {
  exercise(argc, argv, padded, causal, clipped, beside, scattered, scaled, overlapped);
}
