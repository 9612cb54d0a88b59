// A fixed array beside an object's vectors travels inside its mirror, so callees may only read it.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <array>
#include <exercise.h>
#include <vector>

struct Stencil {
  int weight[3];
  int apply(const int *x) const { return weight[0] * x[0] + weight[1] * x[1] + weight[2] * x[2]; }
};

static int sum(const std::array<int, 3> &all) { return all[0] + all[1] + all[2]; }

class Grid {
public:
  explicit Grid(const int *first, int n) : cells(first, first + n + 2) {}
  int at(int i) const { return cells[i] * spacing[i % 3] + table[i % 64] + scale_[i & 1]; }
  int whole(int i) const {
    int total = sum(spacing) + stencil.apply(&cells[i]);
    for (int each : scale_) total += each;
    return total;
  }
  void count(int i) { table[i % 64] += cells[i]; }
  void fill(int *out, int n) const {
    for (int i = 0; i < n; ++i) out[i] += at(i) + spacing[1]; // EXPECT parallel
  }

  std::vector<int> cells;
  std::array<int, 3> spacing = {2, 3, 5};
  int table[64] = {};
  Stencil stencil = {{1, -2, 4}};

private:
  int scale_[2] = {7, 11};
};

void reads(int *a, int *b, int n) {
  Grid grid(b, n);
  for (int round = 0; round < 3; ++round) {
    for (int k = 0; k < 64; ++k) grid.table[k] += b[k] + round; // EXPECT parallel
    for (int i = 0; i < n; ++i) a[i] += grid.at(i) + grid.whole(i); // EXPECT parallel
    grid.spacing[round] += a[0] % 5;
    grid.fill(a, n);
  }
}

void writes(int *a, int *b, int n) {
  Grid grid(b, n);
  // CHECK: :[[@LINE+1]]:3: {{.*}} the array 'grid.table', which changes or holds rows{{.*}} [unsupported]
  for (int i = 0; i < n; ++i) grid.count(i);
  a[0] = grid.table[1];
}

// The guard finds that the output is the array.
static void through(const Grid &grid, int *out) {
  for (int i = 1; i < 40; ++i) out[i] = grid.at(i - 1) % 100;
}

void overlaps(int *a, int *b, int) {
  Grid grid(b, 40);
  through(grid, grid.table);
  a[0] = grid.table[39];
}

int main(int argc, char **argv) { exercise(argc, argv, reads, writes, overlaps); }
