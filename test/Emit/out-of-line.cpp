// The loop of a function that is defined outside its namespace finds the same names in a kernel.

// RUN: %check %s

#include <exercise.h>
#include <cmath>

struct Pair {
  int x, y;
};

namespace util {
int weight(int x) { return x + 1; }
} // namespace util

namespace sim {
using namespace std;
namespace util {
int weight(int x) { return 2 * x; }
} // namespace util
namespace detail {
int square(int x) { return x * x; }
} // namespace detail
Pair operator+(Pair p, Pair q) { return {p.x + q.x, p.y + q.y}; }

struct Solver {
  static void overload(int *a, int *b, int n);
};
void hidden(int *a, int *b, int n);
void nested(int *a, int *b, int n);
void adds(int *a, int *b, int n);
} // namespace sim

// Outside the namespace, abs takes an int.
void sim::Solver::overload(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = 2 * abs(i - 0.5);
}

void sim::hidden(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = util::weight(i);
}

void sim::nested(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = detail::square(i);
}

void sim::adds(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    const Pair p{i, 1};
    a[i] = (p + p).x;
  }
}

int main(int argc, char **argv) {
  exercise(argc, argv, sim::Solver::overload, sim::hidden, sim::nested, sim::adds);
}
