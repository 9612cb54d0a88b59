// An array of structs is not uploaded if the nest writes every byte of each, a field at a time.

// RUN: cuport %s -o - -- | grep -v CHECK | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <vector>

struct Pair { int low, high; };
struct Point { int at[3]; Pair range; };
struct Padded { char tag; int value; };

void fold(const std::vector<Point> &points, int *b) {
  int *out = b;
  for (const Point &p : points)
    *out++ = p.at[0] + p.at[1] * 3 + p.at[2] * 5 + p.range.low * 7 + p.range.high * 11;
}

// CHECK-LABEL: void every_field(
// CHECK: cuport::write(points, 0, n)
void every_field(int *a, int *b, int n) {
  std::vector<Point> points(n + 1, {{1, 2, 3}, {4, 5}});
  for (int i = 0; i < n; ++i) {
    points[i].range = {a[i], i};
    points[i].at[0] = i;
    points[i].at[1] = points[i].at[2] = a[i];
  }
  fold(points, b);
}

// CHECK-LABEL: void short_of_one(
// CHECK: cuport::update(points)
void short_of_one(int *a, int *b, int n) {
  std::vector<Point> points(n, {{1, 2, 3}, {4, 5}});
  for (int i = 0; i < n; ++i) {
    points[i].range = {a[i], i};
    for (int d = 0; d < 2; ++d) points[i].at[d] = a[i + d];
  }
  fold(points, b);
}

// CHECK-LABEL: void sometimes(
// CHECK: cuport::update(points)
void sometimes(int *a, int *b, int n) {
  std::vector<Point> points(n, {{1, 2, 3}, {4, 5}});
  for (int i = 0; i < n; ++i) {
    points[i].at[0] = points[i].at[1] = points[i].at[2] = points[i].range.low = a[i];
    if (a[i] > 0) points[i].range.high = i;
  }
  fold(points, b);
}

// The program may look at the padding.
// CHECK-LABEL: void padded(
// CHECK: cuport::update(items)
void padded(int *a, int *b, int n) {
  std::vector<Padded> items(n + 1);
  for (int i = 0; i < n; ++i) {
    items[i].tag = char(i);
    items[i].value = a[i];
  }
  b[0] = items[n / 2].tag + items[n / 3].value;
}

int main(int argc, char **argv) { exercise(argc, argv, every_field, short_of_one, sometimes, padded); }
