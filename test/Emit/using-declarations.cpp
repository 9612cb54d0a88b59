// A kernel repeats the using-declarations that are in force at its loop, and no others.

// RUN: %check %s

#include <algorithm>
#include <exercise.h>

namespace settings {
constexpr int scale = 10;
}
namespace others {
constexpr int scale = 4;
}

void in_force(int *a, int *b, int n) {
  using settings::scale;
  using std::max;
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = max(a[i], b[i]) * scale;
}

void hidden(int *a, int *, int n) {
  using settings::scale;
  using std::max;
  for (int scale = 2; scale < 4; ++scale) {
    int max = 0;
    for (int i = 0; i < n; ++i) // EXPECT parallel
      if (a[i] * scale > max)
        max = a[i] * scale;
    a[0] = max % 17;
  }
}

void ended(int *a, int *b, int n) {
  {
    using settings::scale;
    b[0] = scale;
  }
  using others::scale;
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] += scale;
}

int main(int argc, char **argv) { exercise(argc, argv, in_force, hidden, ended); }
