// The innermost counted loop around launches says how far it has got, if it runs to its end.

// RUN: cuport %s -o %t.cu -- >/dev/null 2>&1 && grep -v CHECK %t.cu | FileCheck %s --implicit-check-not=progress
// RUN: %check %s

#include <exercise.h>

void step(int *a, const int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = (a[i] * 3 + b[i + 1]) % 101;
}

void counted(int *a, int *b, int n) {
  for (int round = 0; round < n; ++round)
    // CHECK: for (int t = n; t >= cuport::progress(t, n / 2); --t)
    for (int t = n; t >= n / 2; --t) {
      step(a, b, n);
      step(b, a, n);
    }
}

void may_stop(int *a, int *b, int n) {
  for (int t = 0; t < n; ++t) {
    step(a, b, n);
    step(b, a, n);
    if (a[0] == 7)
      break;
  }
}

void may_return(int *a, int *b, int n) {
  for (int t = 0; t < n; ++t) {
    step(a, b, n);
    step(b, a, n);
    if (a[0] == 7)
      return;
  }
}

void factorises(int *a, int *, int n) {
  // CHECK: for (int k = 0; k < cuport::progress(k, n); ++k)
  for (int k = 0; k < n; ++k) {
    if (a[k * n + k] == 100)
      return;
    for (int i = k + 1; i < n; ++i)
      for (int j = k + 1; j < n; ++j)
        a[i * n + j] = (a[i * n + j] + a[i * n + k] * a[k * n + j]) % 101;
  }
}

void few_steps(int *a, int *b, int n) {
  for (int t = 0; t < 3; ++t) {
    step(a, b, n);
    step(b, a, n);
  }
}

struct Plan {
  unsigned steps : 5;
};
void bit_field(int *a, int *b, int n) {
  const Plan plan{9};
  for (int t = -2; t < plan.steps; ++t) {
    step(a, b, n);
    step(b, a, n);
  }
}

template <class Position> void between(Position first, Position last, int *a, int *b, int n) {
  for (Position t = first; t != last; ++t) {
    step(a, b, n);
    step(b, a, n);
  }
}
void generic(int *a, int *b, int n) {
  between(0, 9, a, b, n);
  between(a, a + 9, a, b, n);
}

int main(int argc, char **argv) { exercise(argc, argv, counted, may_stop, may_return, factorises, few_steps, bit_field, generic); }
