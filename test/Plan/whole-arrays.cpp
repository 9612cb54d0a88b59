// An array keeps its size and type for `sizeof` and range-based loops, though a kernel gets a pointer.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>

int weights[5] = {3, 1, 4, 1, 5};

static int weight(int i) { return weights[i % (sizeof weights / sizeof weights[0])]; }

void global(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = weights[i % (sizeof(weights) / sizeof(*weights))];
}

void in_callee(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = weight(b[i]);
}

struct Filter {
  short taps[3] = {2, 7, 1};

  void run(int *a, int n) const {
    // CHECK: :[[@LINE+1]]:{{.*}} [independent]
    for (int i = 0; i < n; ++i) // EXPECT parallel
      a[i] = taps[i % 3] * sizeof taps;
  }
};

void member(int *a, int *b, int n) { Filter().run(a, n); }

void type_of_array(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [not-visible]
  for (int i = 0; i < n; ++i)
    a[i] = weights[i % 5] * sizeof(decltype(weights));
}

class Scale {
public:
  void run(int *a, int n) const {
    // CHECK: :[[@LINE+1]]:{{.*}} [independent]
    for (int i = 0; i < n; ++i) // EXPECT parallel
      a[i] = factor(i);
  }

private:
  static constexpr int factors[3] = {2, 7, 1};
  static int factor(int i) { return factors[i % 3] * sizeof factors; }
};

void private_table(int *a, int *b, int n) { Scale().run(a, n); }

// An operator takes no more parameters, so it copies the table.
struct Digits {
  static constexpr int bases[3] = {2, 7, 10};

  int operator()(int x) const {
    int sum = sizeof bases;
    for (int base : bases)
      sum += x % base;
    return sum;
  }
  int operator[](int x) const { return weights[x % 5]; }
};

void table_in_operator(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = Digits()(b[i]) + Digits::bases[i % 3];
  // CHECK: :[[@LINE+1]]:{{.*}} [global-in-callee]
  for (int i = 0; i < n; ++i)
    a[i] += Digits()[b[i]];
}

int main(int argc, char **argv) {
  exercise(argc, argv, global, in_callee, member, type_of_array, private_table, table_in_operator);
}
