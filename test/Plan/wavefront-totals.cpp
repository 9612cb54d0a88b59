// A wavefront may also reduce, or choose its best cell.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s
// RUN: cuport build --target=emulate --races -o %t %s && env CUPORT_OFFLOAD=always %t

#include <algorithm>
#include <cmath>
#include <exercise.h>
#include <vector>

void relax(int *a, int *b, int n) {
  const int rows = 4 * n, columns = n + 3;
  std::vector<double> u(b, b + rows * columns);
  double change = 0.5, worst = 0;
  for (int i = 1; i < rows - 1; ++i) // EXPECT parallel
    for (int j = 1; j < columns - 1; ++j) {
      const int c = i * columns + j;
      const double step = std::floor((u[c - 1] + u[c + 1] + u[c - columns] + u[c + columns]) / 4) - u[c];
      u[c] += step;
      change += std::fabs(step);
      worst = std::max(worst, step);
    }
  a[0] = int(change);
  a[1] = int(worst);
}

// Many cells tie, and the first in the original order is not on the first diagonal.
void first_best(int *a, int *b, int n) {
  const int rows = 3 * n, columns = 2 * n - 1;
  int best = 0, best_i = -1, best_j = -1;
  for (int i = 1; i < rows; ++i) // EXPECT parallel
    for (int j = 1; j < columns; ++j) {
      int &cell = a[i * columns + j];
      cell = (std::abs(a[(i - 1) * columns + j]) + std::abs(a[i * columns + j - 1]) + b[i + j]) % 211;
      if (cell > best) {
        best = cell;
        best_i = i;
        best_j = j;
      }
    }
  b[0] = best, b[1] = best_i, b[2] = best_j;
}

// A cell has a loop, so that each diagonal is a launch. The loops run backwards.
void last_least(int *a, int *b, int n) {
  const int columns = n + 2;
  int least = 5, where = -1;
  for (int i = 2 * n; i >= 0; --i) // EXPECT parallel
    for (int j = n; j >= 0; --j) {
      int value = a[(i + 1) * columns + j] ^ a[i * columns + j + 1];
      for (int k = 0; k < 3; ++k)
        value = (value * 3 + b[i + k]) & 63;
      a[i * columns + j] = value;
      if (value <= least) {
        least = value;
        where = i * columns + j;
      }
    }
  b[0] = least, b[1] = where;
}

// The cells of a triangle have no place in a rectangle.
void triangle(int *a, int *b, int n) {
  int best = 0, where = -1;
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 1; i < n; ++i)
    for (int j = 1; j < i; ++j) {
      a[i * n + j] = (a[(i - 1) * n + j] + a[i * n + j - 1]) % 17;
      if (a[i * n + j] > best) {
        best = a[i * n + j];
        where = i - j;
      }
    }
  b[0] = where;
}

int main(int argc, char **argv) { exercise(argc, argv, relax, first_best, last_least, triangle); }
