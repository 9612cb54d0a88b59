// A record that is added up by its own operator is a reduction of each field.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>

struct Pair {
  long x, y;
};

static Pair operator+(const Pair &p, const Pair &q) { return {p.x + q.x, p.y + q.y}; }
static Pair operator*(const Pair &p, const Pair &q) { return {p.y + q.x, p.x - q.y}; }

void field_by_field(int *a, int *b, int n) {
  Pair total{1, 2};
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    total = total + Pair{a[i], b[i]};
  a[0] = total.x * 1000 + total.y;
}

void fields_cross(int *a, int *b, int n) {
  Pair total{1, 2};
  // CHECK: :[[@LINE+1]]:{{.*}} [carried-scalar]
  for (int i = 0; i < n; ++i)
    total = total * Pair{a[i], b[i]};
  a[0] = total.x * 1000 + total.y;
}

void beside_a_scan(int *a, int *b, int n) {
  int running = 0, most = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} [scan]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    running += b[i];
    a[i] = running;
    if (b[i] > most)
      most = b[i];
  }
  b[0] = most;
}

int main(int argc, char **argv) {
  exercise(argc, argv, field_by_field, fields_cross, beside_a_scan);
}
