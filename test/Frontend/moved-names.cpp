// A loop that moves to its caller, or into a member function, keeps the meaning of its names.

// RUN: %check %s

#include <exercise.h>
#include <vector>

int weight(int x) { return x + 1; }

template <class Change> void apply(int *a, int n, Change change) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = weight(change(a[i]));
}

namespace other {
int weight(int x) { return x * 9; }
void hidden(int *a, int *, int n) {
  apply(a, n, [](int x) { return x + 2; });
}
} // namespace other

#define FACTOR 3
template <class Change> void scale(int *a, int n, Change change) {
  for (int i = 0; i < n; ++i)
    a[i] = FACTOR * change(a[i]);
}
#undef FACTOR
#define FACTOR 4
void redefined(int *a, int *, int n) {
  scale(a, n, [](int x) { return x + FACTOR; });
}

struct Line {
  int n;
  std::vector<int> cells;
  template <class Visit> void each(Visit visit) {
    for (int i = 0; i < n; ++i) // EXPECT parallel
      visit(cells[i], i);
  }
  void add_to(Line &other) {
    other.each([&](int &cell, int i) { cell += cells[i] + n; });
  }
};

void same_class(int *a, int *b, int n) {
  Line first{n + 1, {a, a + n + 1}}, second{n, {b, b + n + 1}};
  first.add_to(second);
  a[0] = second.cells[n / 2];
}

int main(int argc, char **argv) { exercise(argc, argv, other::hidden, redefined, same_class); }
