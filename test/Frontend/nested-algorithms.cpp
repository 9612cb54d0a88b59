// An algorithm inside another's lambda is written out too, and so is one in a later declarator.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <algorithm>
#include <exercise.h>
#include <numeric>
#include <vector>

using Row = std::vector<int>;

template <class Body> void each(int n, Body body) {
  for (int i = 0; i < n; ++i)
    body(i);
}

void rows(int *a, int *b, int n) {
  const Row x(b, b + n + 1);
  std::vector<Row> table(n + 1, Row(a, a + n + 1));
  each(n, [&](int i) { std::iota(table[i].begin(), table[i].end(), i); });
  std::for_each(table.begin(), table.end(), [](Row &row) { // EXPECT parallel
    // CHECK: :[[@LINE+1]]:22: {{.*}} on the device
    const int top = *std::max_element(row.begin(), row.end());
    std::transform(row.begin(), row.end(), row.begin(), [top](int value) { // EXPECT device
      return value * 3 % (top + 20);
    });
  });
  std::transform(table.begin(), table.end(), b, [&](const Row &row) { // EXPECT parallel
    // CHECK: :[[@LINE+1]]:12: {{.*}} on the device
    return std::inner_product(row.begin(), row.end(), x.begin(), 0);
  });
}

void extremes(int *a, int *b, int n) {
  const int low = *std::min_element(a, a + n + 1), // EXPECT parallel
      high = *std::max_element(a, a + n + 1);      // EXPECT parallel
  // The second call needs the first declarator.
  // CHECK: :[[@LINE+1]]:{{.*}} [algorithm]
  const int half = n / 2, sum = std::accumulate(a, a + half, 0);
  b[0] = low * 100 + high + sum;
}

void order_shows(int *a, int *b, int n) {
  int calls = 0;
  const long before = calls, odd = std::count_if(a, a + n, [&](int x) { return ++calls, x % 2; });
  const int lines = std::accumulate(a,
                                    a + n, __LINE__);
  b[0] = int(before * 100 + odd);
  b[1] = lines;
}

int main(int argc, char **argv) { exercise(argc, argv, rows, extremes, order_shows); }
