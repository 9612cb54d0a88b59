// `sizeof` of an array means the same in a kernel, where the array is a pointer.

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

int main(int argc, char **argv) {
  exercise(argc, argv, global, in_callee, member, type_of_array, private_table);
}
