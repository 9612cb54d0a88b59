// Output through a buffer of the program's own may touch any array.

// RUN: %check %s

#include <exercise.h>
#include <iostream>

struct Spy : std::streambuf {
  int *watched = nullptr;
  int overflow(int character) override {
    watched[1] += watched[2];
    return character;
  }
};

void spied(int *a, int *, int n) {
  Spy spy;
  spy.watched = a;
  std::ostream out(&spy);
  std::streambuf *const before = std::cout.rdbuf(&spy);
  for (int t = 0; t < 3; ++t) {
    for (int i = 0; i < n; ++i) // EXPECT parallel
      a[i] += i;
    out << t;
    for (int i = 0; i < n; ++i) // EXPECT parallel
      a[i] *= 2;
    std::cout << t;
  }
  std::cout.rdbuf(before);
}

int main(int argc, char **argv) { exercise(argc, argv, spied); }
