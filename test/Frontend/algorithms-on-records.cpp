// Algorithms may add up records, and compare by any function. Callees may read private tables.

// RUN: cuport explain %s -- -std=c++20 | FileCheck %s
// RUN: %check %s

#include <algorithm>
#include <exercise.h>
#include <numeric>
#include <vector>

struct Point {
  int x = 0, y = 0;
};
Point operator+(Point p, Point q) { return {p.x + q.x, p.y + q.y}; }
int apart(int p, int q) { return (p - q) * (p - q); }

void records(int *a, int *b, int n) {
  std::vector<Point> points(n);
  for (int i = 0; i < n; ++i)
    points[i] = {a[i], b[i]};
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  const Point sum = std::accumulate(points.begin(), points.end(), Point{1, 2}); // EXPECT parallel
  // CHECK: :[[@LINE+1]]:{{.*}} stays on the host
  const Point mixed = std::accumulate(points.begin(), points.end(), Point{}, [](Point p, Point q) { // EXPECT host
    const int x = (p.y + q.x) % 101;
    return Point{x, p.x + q.y};
  });
  a[0] = sum.x * 3 + sum.y + mixed.x * 5 + mixed.y;
}

void nearest(int *a, int *b, int n) {
  const std::vector<int> marks(b, b + 9);
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    const int own = a[i];
    a[i] = *std::min_element(marks.begin(), marks.end(), [own](int p, int q) { return apart(p, own) < apart(q, own); });
  }
}

class Tariff {
public:
  int price(int amount) const { return amount * rates[amount % 3] + base[0]; }

private:
  static constexpr int rates[3] = {19, 20, 7};
  std::vector<int> base = {4};
};

void priced(int *a, int *b, int n) {
  const Tariff tariff;
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = tariff.price(b[i]);
}

int main(int argc, char **argv) { exercise(argc, argv, records, nearest, priced); }
