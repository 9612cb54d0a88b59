#include <cstdio>

void scale(float *a, int n) {
  for (int i = 0; i < n; ++i)
    a[i] *= 2;
}

int main() {
  float a[] = {1, 2, 3};
  scale(a, 3);
  std::printf("scaled: %g %g %g\n", a[0], a[1], a[2]);
}
