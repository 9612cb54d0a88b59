// A kernel repeats the declaration that names a row of an array which it also uses.

// RUN: cuport %s -o - -- | grep -v '^ *//' | FileCheck %s
// RUN: %check %s
// RUN: cuport verify --target=emulate %s

#include <algorithm>
#include <exercise.h>
#include <vector>

using Row = std::vector<int>;
using Table = std::vector<Row>;

Table table_of(const int *values, int n) { return Table(n + 1, Row(values, values + n + 1)); }

// CHECK-LABEL: void from_above_j(
// CHECK-NEXT: const Row &above = table[k - 1];
// CHECK-LABEL: void from_above(
// CHECK-NOT: above =
// CHECK: cuport::update(table))
void from_above(int *a, int *b, int n) {
  Table table = table_of(a, n);
  for (int k = 1; k <= n; ++k) {
    const Row &above = table[k - 1];
    for (int j = 1; j <= n; ++j) // EXPECT parallel
      table[k][j] += (above[j] + above[j - 1]) % 7;
  }
  b[0] = table[n][n];
}

void eliminate(int *a, int *b, int n) {
  Row cells(a, a + n * n + 1);
  for (int k = 0; k < n; ++k) {
    const int *pivot = cells.data() + k * n;
    const int scale = pivot[k] % 3 + 4;
    if (scale == 2)
      continue;
    for (int i = k + 1; i < n; ++i) // EXPECT parallel
      for (int j = k; j < n; ++j)
        cells[i * n + j] -= pivot[j] / scale;
  }
  b[0] = cells[n * n / 2 + n / 3];
}

void shortest(int *, int *b, int n) {
  for (int k = 0; k < n; ++k) {
    const int *through = b + k * n;
    for (int i = 0; i < n; ++i) // EXPECT parallel
      for (int j = 0; j < n; ++j)
        b[i * n + j] = std::min(b[i * n + j], b[i * n + k] + through[j]);
  }
}

struct Grid {
  int width;
  Row cells;
  int *row(int y) { return &cells[y * width]; }

  void spread() {
    for (int y = 1; y < width; ++y) {
      const int *above = &cells[(y - 1) * width];
      for (int x = 0; x < width; ++x) // EXPECT parallel
        cells[y * width + x] += above[x] % 5;
    }
  }
};

void in_a_class(int *a, int *b, int n) {
  Grid grid{n, Row(a, a + n * n + 1)};
  grid.spread();
  for (int y = 1; y < n; ++y) {
    const int *above = grid.row(y - 1);
    for (int x = 0; x < n; ++x) // EXPECT parallel
      grid.row(y)[x] += above[x] % 3;
  }
  b[0] = grid.cells[n * n / 2];
}

void two_names(int *a, int *b, int n) {
  Table table = table_of(a, n);
  for (int k = 2; k <= n; ++k) {
    Row &own = table[k];
    const Row &above = table[k - 1];
    for (int j = 1; j <= n; ++j) // EXPECT parallel
      own[j] = (above[j - 1] + table[k - 2][j]) % 9;
  }
  b[0] = table[n][n];
}

// In each of these the declaration would name another row by the time of the loop.
// CHECK-LABEL: void moved_on(
// CHECK: cuport::read(row
void moved_on(int *a, int *b, int n) {
  Table table = table_of(a, n);
  for (int k = 0; k < n;) {
    const Row &row = table[k];
    ++k;
    for (int j = 0; j <= n; ++j)
      table[k][j] += row[j] % 7;
  }
  b[0] = table[n][n];
}

void swapped(int *a, int *b, int n) {
  Table table = table_of(a, n);
  for (int k = 0; k < n; ++k) {
    const int *row = table[k].data();
    std::swap(table[k], table[k + 1]);
    for (int j = 0; j <= n; ++j)
      table[k][j] += row[j] % 7 + k;
  }
  b[0] = table[n / 2][n];
}

void by_an_index(int *a, int *b, int n) {
  Table table = table_of(a, n);
  Row order(n + 1, 0);
  for (int k = 1; k <= n; ++k) {
    const Row &row = table[order[k]];
    order[k] = k;
    for (int j = 0; j <= n; ++j)
      table[k][j] += row[j] % 7 + k;
  }
  b[0] = table[n][n];
}

struct Cursor {
  int at = 0;
  double time = 0;
};
struct Advance {
  int &at;
  ~Advance() { ++at; }
};

void by_a_member(int *a, int *b, int n) {
  Table table = table_of(a, n + 3);
  table[1][0] = 100;
  table[2][0] = 1000;
  Cursor cursor;
  const Row &timed = table[int(cursor.time)];
  cursor.time += 1;
  for (int j = 0; j <= n; ++j)
    table[3][j] += timed[j];

  int *pointer = &cursor.at;
  const Row &first = table[cursor.at];
  pointer[0] += 1;
  for (int j = 0; j <= n; ++j)
    table[3][j] += first[j];

  const Row &second = table[cursor.at];
  { Advance step{cursor.at}; }
  for (int j = 0; j <= n; ++j)
    table[3][j] += second[j];
  b[0] = table[3][0];
}

// In a kernel, the parameter `top` would hide the constant.
constexpr int top = 1;
void hidden(int *a, int *b, int n) {
  Table table = table_of(a, n + 3);
  table[1][0] = 100;
  const Row &row = table[top];
  const auto scaled = [](int value) { return value * top; };
  const int top = 2 + n % 2;
  for (int j = 0; j <= n; ++j)
    table[top][j] += row[j];
  for (int j = 0; j <= n; ++j)
    b[j] = scaled(table[top][j]);
}

int main(int argc, char **argv) {
  exercise(argc, argv, from_above, eliminate, shortest, in_a_class, two_names, moved_on, swapped,
           by_an_index, by_a_member, hidden);
}
