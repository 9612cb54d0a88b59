// `sign = -sign` is a running product.

// RUN: %check %s

#include <exercise.h>

void series(int *a, int *, int n) {
  double sum = 0, sign = 1;
  for (int k = 0; k < n; k++) { // EXPECT parallel
    sum += sign / (2 * k + 1);
    sign = -sign;
  }
  a[0] = int(sum * 1e6) + int(sign);
}

void modulate(int *a, int *b, int n) {
  int sign = -3;
  for (int i = 0; i < n; i++) { // EXPECT parallel
    sign = -sign;
    a[i] = sign * b[i];
  }
}

void parity(int *a, int *b, int n) {
  short sign = 1;
  for (int i = 0; i < n; i++) // EXPECT parallel
    if (a[i] < 0)
      sign = -sign;
  b[0] = sign;
}

void elements(int *a, int *b, int n) {
  for (int i = 0; i < n; i++) // EXPECT parallel
    a[i] = -a[i];
  for (int i = 0; i < n; i++) // EXPECT host
    a[b[i] / 2] = -a[b[i] / 2];
}

void truncated(int *a, int *, int n) {
  double step = 2.5;
  for (int i = 0; i < n; i++) { // EXPECT host
    a[i] = int(2 * step);
    step = -int(step);
  }
}

int main(int argc, char **argv) { exercise(argc, argv, series, modulate, parity, elements, truncated); }
