// Printing one element of an array that is then freed brings back that element alone.

// RUN: %check %s
// MAX_BYTES 100000

#include <stdio.h>
#include <stdlib.h>

int main(void) {
  const int n = 100000;
  long *x = (long *)malloc(n * sizeof *x);
  long sum = 0;
  for (int i = 0; i < n; i++) // EXPECT parallel
    x[i] = i * 7L % 1013;
  for (int i = 0; i < n; i++) // EXPECT parallel
    sum += x[i] * x[n - 1 - i];
  printf("%ld %ld\n", sum, x[n - 1]);
  free(x);
  return 0;
}
