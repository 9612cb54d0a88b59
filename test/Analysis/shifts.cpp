// In a subscript, `x >> k` is the quotient by 2 to the power of k.

// RUN: %check %s

#include <exercise.h>

void halves(int *a, int *, int n) {
  for (int i = 0; i < n; i++) // EXPECT host
    a[i >> 1] = a[i >> 1] / 2 + i;
}

void eighths(int *a, int *b, int n) {
  for (int i = 400; i < 400 + n; i++) // EXPECT parallel
    a[i] = b[i >> 3];
}

void blocks(int *a, int *, int n) {
  for (int y = 0; y < 8 * n; y += 8) // EXPECT parallel
    a[y >> 3] = y;
}

void half_blocks(int *a, int *, int n) {
  for (int y = 0; y < 2 * n; y += 2) // EXPECT host
    a[y >> 2] = y;
}

void unshifted(int *a, int *b, int n) {
  for (int i = 0; i < n; i++) // EXPECT parallel
    a[i >> 0] = b[i];
}

void fixed(int *a, int *b, int n) {
  for (int i = 0; i < n >> 2; i++) // EXPECT parallel
    a[i + (n >> 3)] = b[(n >> 1) + i];
}

// -1 >> 1 is -1, whereas -1 / 2 is 0.
void negative(int *a, int *b, int n) {
  for (int i = 0; i < n; i++)
    a[i] = b[200 + ((i - 9) >> 1)];
}

int main(int argc, char **argv) {
  exercise(argc, argv, halves, eighths, blocks, half_blocks, unshifted, fixed, negative);
}
