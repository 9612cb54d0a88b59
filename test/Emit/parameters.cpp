// A kernel's parameters are restrict and const where that holds, and an array is uploaded only if
// its old values matter.

// RUN: cuport %s -o - -- | grep -v '// CHECK' | tr -d '\n' | FileCheck %s

// CHECK: __global__ void copy_i{{[^)]*}}const float* __restrict__ from
// CHECK: acquire("copy_i"{{[^;]*}} cuport::write(to, 0, n)
void copy(float *to, float *from, int n) {
  for (int i = 0; i < n; ++i)
    to[i] = from[i];
}

// CHECK: __global__ void some_i{{[^)]*[(,] ?}}float* __restrict__ to
// CHECK: acquire("some_i"{{[^;]*}} cuport::update(to, 0, n)
void some(float *to, float *from, int n) {
  for (int i = 0; i < n; ++i)
    if (from[i] > 0)
      to[i] = from[i];
}

// Counters keep their width, and extents are worked out in 64 bits.
// CHECK: for (long i : cuport::grid_y
// CHECK: acquire("large_i_j"{{[^;]*}}long(n) * n
void large(char *a, int n) {
  for (long i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      a[i * n + j] = 0;
}
