// An outer loop calls two independent procedures, and then uses both results.
#include <cmath>
#include <cstdio>
#include <vector>

using Matrix = std::vector<double>;

Matrix blurred(const Matrix &m, int n) {
  Matrix out(n * n);
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      out[i * n + j] = (m[i * n + j] + m[i * n + (j + 1) % n]) / 2;
  return out;
}

Matrix mirrored(const Matrix &m, int n) {
  Matrix out(n * n);
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      out[i * n + j] = std::hypot(m[i * n + j], m[j * n + i]);
  return out;
}

void relax(Matrix &state, Matrix &trace, int n, int rounds) {
  Matrix blend(n * n);
  for (int round = 0; round < rounds; ++round) {
    const Matrix a = blurred(state, n);
    const Matrix b = mirrored(state, n);
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j)
        blend[i * n + j] = std::sqrt(a[i * n + j] * b[i * n + j]);
    for (int k = 0; k < n * n; ++k)
      state[k] = 0.7 * state[k] + 0.2 * blend[k];
    for (int k = 0; k < n * n; ++k)
      trace[k] += blend[k];
  }
}

int main() {
  const int n = 90;
  Matrix state(n * n, 1.0), trace(n * n);
  state[200] = 9;
  relax(state, trace, n, 10);
  std::printf("%.6f %.6f\n", state[199], trace[198]);
}
