// Loops that look like a pattern, and whose meaning a careless port would change.
// RUN: %check %s

#include <cstdio>
#include <numeric>
#include <vector>

struct Base {
  int factor = 2;
  int scaled(int x) const { return x * factor; }
};
struct Padding {
  int unused = 1;
};
struct Left : virtual Base {
  int offset = 3;
};
struct Right : virtual Base, Padding {};
struct Diamond : Left, Right {};

// A virtual base lies outside the bytes of the object that a reference names.
static int through_virtual_base(const Left &left) {
  std::vector<int> a(100, 1);
  for (auto &x : a)
    x = left.scaled(x) + left.offset;
  return a[7];
}

// An algorithm's arguments are evaluated once.
static int calls_of_argument() {
  std::vector<int> a(100, 1);
  int calls = 0;
  auto first = [&] {
    ++calls;
    return a.begin();
  };
  const int sum = std::accumulate(first(), a.end(), 0);
  return 1000 * calls + sum;
}

// The record is truncated, so every later element beats it again.
static int narrowed_argmax(int n) {
  std::vector<double> a(n, 1.5);
  a[3] = 1.9;
  int best = 0, where = 0;
  for (int i = 0; i < n; ++i) {
    const double x = a[i];
    if (x > best) {
      best = x;
      where = i;
    }
  }
  return where;
}

int main() {
  Diamond diamond;
  diamond.factor = 6;
  std::vector<int> results(64);
  for (int i = 0; i < 64; ++i) // EXPECT parallel
    results[i] = i;
  std::printf("%d %d %d %d\n", through_virtual_base(diamond), calls_of_argument(),
              narrowed_argmax(1003), results[63]);
}
