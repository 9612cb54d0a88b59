// Batches of products, and triangles of a matrix times its transpose, are offered to cuBLAS.

// RUN: cuport %s -o - -- | grep -v '^ *//' | tr -d '\n' | FileCheck %s
// RUN: %check %s
// RUN: cuport build --target=emulate -o %t %s --
// RUN: env CUPORT_OFFLOAD=always CUPORT_LOG=1 %t 2>&1 | grep -c 'cuBLAS multiplies' | grep -x 4

#include <exercise.h>
#include <vector>

void store(const std::vector<double> &from, int *to) {
  for (std::size_t i = 0; i < from.size(); ++i)
    to[i] = static_cast<int>(from[i]);
}

std::vector<double> repeated(const int *from, int count) {
  std::vector<double> all;
  while (int(all.size()) < count)
    all.push_back(from[all.size() % 1000]);
  return all;
}

// A short sum is not worth a call of the library.
void batches(int *a, int *b, int n) {
  const int depth = 16 * n;
  const std::vector<double> x = repeated(a, 3 * n * depth), w = repeated(b, 3 * depth * (n + 1));
  std::vector<double> y(3 * n * (n + 1));
  // CHECK: cuport::gemm({{[^;]*}}.every({{[^;]*}}cuport::batch(2)))
  for (int p = 1; p < 3; ++p) // EXPECT parallel
    for (int i = 0; i < n; ++i)
      for (int j = 0; j <= n; ++j)
        for (int k = 0; k < depth; ++k)
          y[(p * n + i) * (n + 1) + j] += x[(p * n + i) * depth + k] * w[(p * depth + k) * (n + 1) + j];
  // One matrix serves the whole batch.
  // CHECK: cuport::gemm({{[^;]*}}cuport::batch(3)))
  for (int p = 0; p < 3; ++p) // EXPECT parallel
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j)
        for (int k = 0; k < depth; ++k)
          y[(p * n + i) * n + j] += 2 * x[(p * n + i) * depth + k] * w[j * depth + k];
  store(y, a);
}

void triangles(int *a, int *b, int n) {
  const int depth = 16 * n;
  const std::vector<double> x = repeated(b, n * depth);
  std::vector<double> gram(a, a + n * n);
  // CHECK: cuport::gemm({{[^;]*}}cuport::lower_triangle))
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j <= i; ++j)
      for (int k = 0; k < depth; ++k)
        gram[i * n + j] += x[i * depth + k] * x[j * depth + k];
  // CHECK: cuport::gemm({{[^;]*}}cuport::upper_triangle))
  for (int i = 1; i < n; ++i) // EXPECT parallel
    for (int j = i; j < n; ++j)
      for (int k = 0; k < depth; ++k)
        gram[i * n + j] += x[k * n + i] * x[k * n + j];
  // CHECK-NOT: cuport::gemm
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j < i; ++j)
      for (int k = 0; k < depth; ++k)
        gram[i * n + j] += x[i * depth + k] * x[j * depth + k];
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j <= i; ++j)
      for (int k = 0; k < depth; ++k)
        gram[i * n + j] += x[i * depth + k] * x[k * n + j];
  store(gram, a);
}

int main(int argc, char **argv) { exercise(argc, argv, batches, triangles); }
