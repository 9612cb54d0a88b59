// Objects that hold vectors are made, returned and assigned with their elements on the device.

// RUN: cuport %s -o - -- -std=c++20 | grep -v '^ *//' | FileCheck %s
// RUN: %check %s
// RUN: cuport build --target=emulate -o %t %s -- -std=c++20
// RUN: env CUPORT_OFFLOAD=never %t > %t.host
// RUN: env CUPORT_OFFLOAD=always CUPORT_CHECK=1 %t | diff - %t.host

// MAX_BYTES 120000

#include <exercise.h>
#include <vector>

class Matrix {
public:
  explicit Matrix(int side) : side_(side), cells_(side * side) {}
  int side() const { return side_; }
  int &operator()(int i, int j) { return cells_[i * side_ + j]; }
  int operator()(int i, int j) const { return cells_[i * side_ + j]; }

private:
  int side_;
  std::vector<int> cells_;
};

Matrix operator+(const Matrix &x, const Matrix &y) {
  Matrix sum(x.side());
  for (int i = 0; i < sum.side(); ++i) // EXPECT parallel
    for (int j = 0; j < sum.side(); ++j)
      sum(i, j) = (x(i, j) + y(j, i) + i) % 1009;
  // CHECK: sum_on_gpu.keep();
  return sum;
}

void expressions(int *a, int *, int n) {
  Matrix u(n + 1), v(n + 1);
  for (int t = 0; t < 30; ++t) {
    // CHECK: const Matrix twice = cuport::expiring(u + u).get() + v;
    const Matrix twice = u + u + v;
    // CHECK: cuport::discard(v) = twice + u;
    v = twice + u;
    std::swap(u, v);
  }
  // CHECK: Matrix copy = gpu.host_read_all(u);
  Matrix copy = u;
  copy = copy + v;
  a[0] = copy(n, 0) + u(0, n);
}

struct Pair {
  std::vector<int> low, high;
};

Pair split(const int *a, int n) {
  Pair parts{std::vector<int>(n), std::vector<int>(n)};
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    parts.low[i] = a[i] % 7;
    parts.high[i] = a[i] / 7;
  }
  if (n == 2)
    return {{1, 2}, {3, 4}};
  return parts;
}

void aggregates(int *a, int *, int n) {
  for (int t = 0; t < 30; ++t) {
    const Pair parts = split(a, n);
    for (int i = 0; i < n; ++i) // EXPECT parallel
      a[i] = parts.low[i] * 11 + parts.high[i] + t;
  }
}

// A member function names the accessor that is added below it.
class Hidden {
public:
  explicit Hidden(int n) : parts_{std::vector<int>(n), std::vector<int>(n)} {}
  Hidden next(int n) const {
    Hidden made(n);
    for (int i = 0; i < n; ++i) { // EXPECT parallel
      made.parts_.low[i] = parts_.high[i] + i;
      made.parts_.high[i] = parts_.low[i] + 1;
    }
    return made;
  }
  int first() const { return parts_.low[0]; }

private:
  Pair parts_;
};

void hidden(int *a, int *, int n) {
  Hidden state(n + 1);
  for (int t = 0; t < 3; ++t)
    state = state.next(n + 1);
  a[0] = state.first();
}

int main(int argc, char **argv) { exercise(argc, argv, expressions, aggregates, hidden); }
