// A `_Pragma` before a loop goes with it, and nothing comes between the two where the loop stays.

// RUN: %check %s
// RUN: cuport build --target=emulate -o %t %s -- -fopenmp
// RUN: c++ -o %t.original %s && %t.original >%t.expected
// RUN: env CUPORT_OFFLOAD=always %t | diff - %t.expected

#include <exercise.h>

#define PARALLEL _Pragma("omp parallel for")
#define UNROLL _Pragma("GCC unroll 4")
#define COUNT_QUIETLY(x) _Pragma("GCC diagnostic push") ++x; _Pragma("GCC diagnostic pop")

void direct(int *a, int *, int n) { _Pragma("omp parallel for") for (int i = 0; i < n; i++) a[i] += 1; }

void by_macro(int *a, int *b, int n) {
  PARALLEL
  for (int i = 0; i < n; i++) // EXPECT parallel
    a[i] += b[i];
  if (n > 1)
    UNROLL for (int i = 0; i < n; i++) // EXPECT parallel
      b[i] -= a[i];
}

void inner(int *a, int *b, int n) {
  for (int i = 0; i < n; i++) { // EXPECT parallel
    UNROLL
    for (int j = 0; j < n; j++)
      a[i * n + j] += b[j];
  }
}

void around(int *a, int *b, int n) {
  UNROLL
  for (int step = 0; step < 9; step++)
    for (int i = 0; i < n; i++) // EXPECT parallel
      a[i] = a[i] % 1000 * 3 + b[step];
}

void with_code(int *a, int *, int n) {
  COUNT_QUIETLY(n)
  for (int i = 0; i < n; i++) // EXPECT parallel
    a[i] = i;
}

int main(int argc, char **argv) { exercise(argc, argv, direct, by_macro, inner, around, with_code); }
