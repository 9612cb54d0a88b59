// Small arrays may hold a grid's extents, and a chessboard's colour may be any number.

// RUN: cuport explain %s -- -std=c++20 | FileCheck %s
// RUN: %check %s

#include <array>
#include <cstring>
#include <exercise.h>
#include <vector>

class Tensor {
public:
  Tensor(int rows, int columns) : shape{rows, columns}, values(rows * columns) {}
  int extent(int axis) const { return shape[axis]; }
  std::vector<int> &all() { return values; }
  int &operator()(int i, int j) { return values[i * shape[1] + j]; }

private:
  std::array<int, 2> shape;
  std::vector<int> values;
};

void tensor(int *a, int *b, int n) {
  Tensor t(n + 1, n + 2);
  for (int i = 0; i < t.extent(0); ++i) // EXPECT parallel
    for (int j = 0; j < t.extent(1); ++j) // EXPECT parallel
      t(i, j) = b[i] * j;
  for (int &each : t.all()) // EXPECT parallel
    each += 3;
  a[0] = t(n, n);
}

struct Box {
  int size[2];
  int at(int i, int j) const { return i * size[1] + j; }
};

void box(int *a, int *b, int n) {
  const Box box{{n, n + 1}};
  for (int i = 0; i < box.size[0]; ++i) // EXPECT parallel
    for (int j = 0; j < box.size[1]; ++j) // EXPECT parallel
      a[box.at(i, j)] += b[j];
}

void changing(int *a, int *b, int n) {
  int size[2] = {n, n};
  // CHECK: :[[@LINE+1]]:{{.*}} [{{dependence|unknown-extent}}]
  for (int i = 0; i < n; ++i) { // EXPECT host
    a[i * size[1]] = b[i] + a[i];
    size[1] = b[i] % 3;
  }
}

void relax(int *u, int n, int colour) {
  for (int i = 1; i < n - 1; ++i) // EXPECT parallel
    for (int j = 1 + (i + colour) % 2; j < n - 1; j += 2)
      u[i * n + j] = (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1]) % 1009;
}

void chessboard(int *a, int *b, int n) {
  for (int colour = 0; colour < 2; ++colour) {
    relax(a, n, colour);
    for (int i = 1; i < n - 1; ++i) // EXPECT parallel
      for (int j = 1; j < n - 1; ++j)
        if (((i + j - 7) & 1) == colour)
          b[i * n + j] += b[(i - 1) * n + j] - b[i * n + j + 1] % 5;
  }
}

void stripes(int *a, int *, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} runs in order
  for (int i = 1; i < n; ++i)
    for (int j = 0; j < n; ++j)
      if (j & 1)
        a[i * n + j] += a[(i - 1) * n + j] % 5;
}

void splice(int *a, int *b, int n) {
  struct Genes {
    int at[4];
  };
  std::vector<Genes> child(n);
  const Genes genes{{1, 2, 3, 4}};
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    const int cut = b[i] % 4;
    std::memcpy(child[i].at + cut, genes.at, (4 - cut) * sizeof(int));
  }
  for (int i = 0; i < n; ++i)
    a[i] = child[i].at[1];
}

int main(int argc, char **argv) { exercise(argc, argv, tensor, box, changing, chessboard, stripes, splice); }
