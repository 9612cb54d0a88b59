// A loop along a row counts for as much as the table's rows are long.

// RUN: cuport %s -o - | grep -v '^ *//' | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <vector>

using Grid = std::vector<std::vector<int>>;

// CHECK-LABEL: void scale(
// CHECK: .work({{[0-9]+}}.0 * cuport::row_length(grid))
void scale(Grid &grid) {
  for (size_t i = 0; i < grid.size(); i++) // EXPECT parallel
    for (size_t j = 1; j + 1 < grid[i].size(); j++)
      grid[i][j] *= 3;
}

// CHECK-LABEL: int total(
// CHECK: cuport::row_length<2>(cube) * cuport::row_length(cube))
int total(const std::vector<Grid> &cube) {
  int sum = 0;
  for (const auto &plane : cube) // EXPECT parallel
    for (const auto &row : plane)
      for (int each : row)
        sum += each;
  return sum;
}

// The host does not know how many rows a pointer leads to.
// CHECK-LABEL: void negate(
// CHECK-NOT: row_length
void negate(std::vector<int> *rows, int n) {
  for (int i = 0; i < n; i++) // EXPECT parallel
    for (int &each : rows[i])
      each = -each;
}

void all(int *a, int *b, int n) {
  Grid grid(n);
  for (int i = 0; i < n; i++)
    grid[i].assign(b, b + i);
  scale(grid);
  negate(grid.data(), n);
  a[0] = total({grid, {}, grid});
}

int main(int argc, char **argv) { exercise(argc, argv, all); }
