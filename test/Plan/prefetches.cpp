// A thread that runs a recurrence along a line fetches what its later iterations are sure to read.

// RUN: cuport %s -o - -- | grep -v '^ *//' | FileCheck %s --implicit-check-not=cuport::ahead
// RUN: %check %s

#include <exercise.h>
#include <vector>

// Its text serves two strides.
void sweep(int *x, const int *lower, int n, int stride) {
  // CHECK: cuport::ahead(i, long(n - 1) + 1, 1, [&](int i, auto fetch) { fetch(lower[i * stride], x[i * stride]); });
  for (int i = 1; i <= n - 1; ++i) x[i * stride] -= lower[i * stride] * x[(i - 1) * stride] % 97;
}

void both_ways(int *a, int *b, int n) {
  for (int row = 0; row < n; ++row) // EXPECT parallel
    sweep(a + row * n, b + row * n, n, 1);
  for (int column = 0; column < n; ++column) // EXPECT parallel
    sweep(a + column, b + column, n, n);
}

// What the iteration before has stored is in the cache.
void upwards(int *a, int *b, int n) {
  // CHECK: cuport::ahead(j, long(0) - 1, -1, [&](int j, auto fetch) { const int at = j * n + i; fetch(b[at]); });
  for (int j = n - 2; j >= 0; --j)
    for (int i = 0; i < n; ++i) { // EXPECT parallel
      const int at = j * n + i;
      a[at] = (a[at + n] * 3 + b[at] + b[at + 1]) % 1009;
    }
}

void table(int *a, int *b, int n) {
  std::vector<std::vector<int>> x(n, std::vector<int>(b, b + n));
  // CHECK: cuport::ahead<cuport::along_row>(j, n, 1, [&](int j, auto fetch) { fetch({{.*}}x[i]{{.*}}[j]); });
  for (int i = 0; i < n; ++i) // EXPECT parallel
    if (i % 3)
      for (int j = 1; j < n; ++j) {
        x[i][j] += x[i][j - 1] * i % 7;
      }
  for (int i = 0; i < n; ++i)
    a[i] = x[i][n - 1];
}

// A fetch would stand before the names that it needs.
void local_names(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 1; j < n; ++j) {
      constexpr int gap = 2;
      using Index = long;
      a[i * n + j] = a[i * n + j - 1] / 2 + b[i * n + j * gap] + b[Index(i) * n + j];
    }
}

// A later iteration may not come, or may not read.
void uncertain(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    for (int j = 1; j < n; ++j) {
      if (j > i)
        break;
      a[i * n + j] = a[i * n + j - 1] / 2 + b[i * n + j];
    }
    for (int j = 1; j < n; ++j) {
      if (j > i)
        continue;
      a[i * n + j] = a[i * n + j - 1] / 2 + b[i * n + j];
    }
    for (int j = 1; j < n; ++j)
      a[i * n + j] = a[i * n + j - 1] / 2 + (j < i ? b[i * n + j] : 0);
  }
}

int main(int argc, char **argv) { exercise(argc, argv, both_ways, upwards, table, local_names, uncertain); }
