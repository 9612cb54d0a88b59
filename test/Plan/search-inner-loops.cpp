// A search also tries elements beyond its exit, so the loops in its test must end on any data.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>

int bits_in(unsigned mask) {
  int count = 0;
  for (; mask; mask &= mask - 1)
    ++count;
  return count;
}

int digit_sum(int number) {
  int sum = 0;
  while (number > 0) {
    sum += number % 10;
    number /= 10;
  }
  return sum;
}

int width(int number) {
  int bits = 0;
  while (number != 0) {
    number >>= 1;
    ++bits;
  }
  return bits;
}

void ends(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    if (bits_in(b[i]) == 2 && digit_sum(b[i]) == 9) {
      a[0] = i;
      break;
    }
}

// A negative number never gets to 0.
void may_not_end(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [early-exit]
  for (int i = 0; i < n; ++i) // EXPECT host
    if (width(b[i]) == 5) {
      a[0] = i;
      break;
    }
}

int main(int argc, char **argv) { exercise(argc, argv, ends, may_not_end); }
