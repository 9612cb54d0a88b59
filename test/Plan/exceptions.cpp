// A loop that may throw ports, and the handler finds the data as the original left it.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <stdexcept>
#include <vector>

static void halve(int *a, const int *b, int n, int bad) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) {
    if (b[i] == bad)
      throw i;
    a[i] /= 2;
  }
}

void throws(int *a, int *b, int n) {
  try {
    halve(a, b, n, -1);
    halve(a, b, n, 15);
  } catch (int where) {
    b[0] = where;
  }
}

void checked(int *a, int *b, int n) {
  std::vector<int> table(19, 5);
  try {
    // CHECK: :[[@LINE+1]]:{{.*}} [independent]
    for (int i = 0; i < n; ++i)
      a[i] += table.at(b[i]);
  } catch (const std::out_of_range &) {
    b[0] = -1;
  }
}

void catches_inside(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [unsupported]
  for (int i = 0; i < n; ++i) {
    try {
      if (b[i] == 15)
        throw i;
      a[i] /= 2;
    } catch (int) {
    }
  }
}

int main(int argc, char **argv) { exercise(argc, argv, throws, checked, catches_inside); }
