// A step down a column counts as a cache miss unless the rows are known to be short.

// RUN: cuport %s -o - -- | grep -v '^ *//' | FileCheck %s

constexpr int Width = 48;

// CHECK: cuport::shape(Width).work(2.0 * n)
void narrow(const double *a, double *top, int n) {
  for (int j = 0; j < Width; j++) {
    double sum = 0;
    for (int i = 0; i < n; i++)
      sum += a[i * Width + j];
    top[j] = sum;
  }
}

// CHECK: cuport::shape(width).work(10.0 * n)
void wide(const double *a, double *top, int n, int width) {
  for (int j = 0; j < width; j++) {
    double sum = 0;
    for (int i = 0; i < n; i++)
      sum += a[i * width + j];
    top[j] = sum;
  }
}
