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

// So does a step that is a fraction of something, or that is called a hop.
void add_by_step(int *out, const int *in, int frames, int step, int length) {
  for (int f = 0; f < frames; f++) // EXPECT parallel
    for (int k = 0; k < length; k++)
      out[f * step + k] += in[k];
}
void add_by_hop(int *out, const int *in, int frames, int hop_size, int length) {
  for (int f = 0; f < frames; f++) // EXPECT parallel
    for (int k = 0; k < length; k++)
      out[f * hop_size + k] += in[k];
}
void overlapped_at_run_time(int *a, int *b, int n) {
  add_by_step(a, b, n, n / 4, n);
  add_by_hop(a, b, n, b[1], n);
}

// An unsigned test of a signed position tests both ends.
// CHECK-LABEL: nest in one_test
// CHECK: array b from 0 to length{{$}}
bool is_inside(int at, int length) { return static_cast<unsigned>(at) < static_cast<unsigned>(length); }
void one_test(int *a, const int *b, int n, int length) {
  const int stride = n / 16 + 1, taps = n / 8;
  for (int t = 0; t < 4 * n; t++)
    for (int k = 0; k < taps; k++)
      if (is_inside(t * stride + k - 2, length))
        a[t] += b[t * stride + k - 2];
}
void scattered_by_one_test(int *a, int *b, int n) {
  const int stride = n / 16 + 1, taps = n / 8, length = 5 * n;
  for (int t = 0; t < 4 * n; t++) // EXPECT parallel
    for (int k = 0; k < taps; k++) {
      const int at = t * stride + k - 2;
      if ((unsigned)at >= (unsigned)length)
        continue;
      a[at] += b[t] * k;
    }
  one_test(a, b, n, length);
  // Nearly all positions lie below a negative length.
  one_test(a, b, n, -2);
}

// Particles share their cells, which no order of diagonals would part.
void periodic(int *a, int *b, int n) {
  for (int p = 0; p < 9 * n; p++) { // EXPECT parallel
    const int x = b[p], y = b[p + 1];
    for (int dx = 0; dx < 2; dx++)
      for (int dy = 0; dy < 2; dy++)
        a[2000 + (x + dx) % n * n + (y + dy) % n] += dx + 1;
  }
}

int main(int argc, char **argv) {
  exercise(argc, argv, padded, causal, clipped, beside, scattered, scaled, overlapped,
           overlapped_at_run_time, scattered_by_one_test, periodic);
}
