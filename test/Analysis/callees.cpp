// A body's calls are followed through value classes, overloads, default arguments and globals.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <cstring>

struct Pair {
  int x, y;
  Pair operator+(Pair other) const { return {x + other.x, y + other.y}; }
  void store(int *to) const { to[0] = x, to[1] = y; }
};

constexpr int scaled(int x, int by = 3) { return x * by; }
static Pair scaled(Pair p) { return {scaled(p.x), scaled(p.y, 2)}; }

void values(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    scaled(Pair{b[i], i} + Pair{1, a[2 * i]}).store(a + 2 * i);
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i < n; ++i)
    scaled(Pair{b[i], a[i] / 2}).store(a + i);
}

int bias = 4, state = 1;
static int biased(int x) { return x + bias; }
static int next() { return state = state * 5 % 101; }

void globals(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = biased(b[i]);
  // CHECK: :[[@LINE+1]]:{{.*}} 'state'{{.*}} [shared-scalar]
  for (int i = 0; i < n; ++i)
    b[i] = next();
}

void bytes(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    std::memcpy(a + 4 * i, b + i, 3 * sizeof(int));
    std::memset(a + 4 * i + 3, 0, sizeof(int));
  }
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i < n; ++i)
    std::memcpy(a + 4 * i, b + i, 5 * sizeof(int));
}

int main(int argc, char **argv) { exercise(argc, argv, values, globals, bytes); }
