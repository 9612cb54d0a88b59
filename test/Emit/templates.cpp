// One kernel template serves all instantiations, so they must all port alike.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s
// RUN: cuport %s -o - -- | grep -c '__global__ void scale[_]' | grep -x 1

#include <exercise.h>
#include <vector>

template <class T> void scale(T *x, T by, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    x[i] *= by;
}

void two_types(int *a, int *b, int n) {
  std::vector<double> x(n + 1, 1.5);
  scale(a, 3, n);
  scale(x.data(), 4.0, n);
  b[0] = x[0];
}

template <int Distance> void shift(int *x, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i < n; ++i)
    x[i] = x[i + Distance] * 2;
}

// Each is parallel, but only one is a reduction.
template <bool Sums> int fold(int *x, int n) {
  int total = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} the instantiations of 'fold'{{.*}} [instances]
  for (int i = 0; i < n; ++i)
    if constexpr (Sums)
      total += x[i];
    else
      x[i] = total;
  return total;
}

void differ(int *a, int *b, int n) {
  shift<0>(a, n);
  shift<1>(b, n);
  b[0] = fold<true>(b, n) + fold<false>(a + n, n);
}

int main(int argc, char **argv) { exercise(argc, argv, two_types, differ); }
