// A store under a test that compares nothing is no choice of a best value.

// RUN: %check %s

#include <exercise.h>
#include <vector>

void flags(int *a, int *b, int n) {
  std::vector<unsigned> set(n);
  std::vector<long> odd(n);
  for (int i = 0; i < n; ++i) // EXPECT parallel
    if (a[i])
      set[i] = 1;
  for (int i = 0; i < n; ++i) // EXPECT parallel
    if (a[i] % 2)
      odd[i] = i;
  for (int i = 0; i < n; ++i)
    b[i] = int(set[i] + odd[i]);
}

int main(int argc, char **argv) { exercise(argc, argv, flags); }
