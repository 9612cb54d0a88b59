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

void integer_flags(int *a, int *b, int n) {
  int all = 1, any = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    all = all && b[i];
    any = any || a[i] == 13;
  }
  a[0] = 10 * all + any;
}

// A flag that starts as neither 0 nor 1 fails the guard.
void flag_starts_as_two(int *a, int *b, int n) {
  int all = 2;
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  for (int i = 0; i < n; ++i)
    all = all && b[i];
  a[0] = all;
}

void logical_and_bitwise(int *a, int *b, int n) {
  int any = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} [carried-scalar]
  for (int i = 0; i < n; ++i) {
    any = any || a[i] > 0;
    any |= b[i];
  }
  a[0] = any;
}

int main(int argc, char **argv) {
  exercise(argc, argv, field_by_field, fields_cross, beside_a_scan, integer_flags,
           flag_starts_as_two, logical_and_bitwise);
}
