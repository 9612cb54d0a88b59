// Four stages in a row, with statements between them. The last is sequential.
#include <cmath>
#include <cstdio>
#include <vector>

constexpr int bands = 64;

void shape(const double *signal, double *shaped, int n) {
  for (int i = 0; i < n; ++i)
    shaped[i] = std::tanh(signal[i]);
}

void smooth(const double *shaped, double *smoothed, int n, double weight) {
  for (int i = 0; i < n; ++i)
    smoothed[i] = weight * shaped[i] + (1 - weight) * shaped[i > 0 ? i - 1 : 0];
}

void measure(const double *smoothed, double *level, int width) {
  for (int b = 0; b < bands; ++b) {
    double energy = 0;
    for (int i = 0; i < width; ++i)
      energy += smoothed[b * width + i] * smoothed[b * width + i];
    level[b] = std::sqrt(energy / width);
  }
}

void follow(double *level, double target) {
  for (int b = 1; b < bands; ++b)
    level[b] = std::sqrt(level[b - 1] * target / (0.05 + level[b]));
}

void equalise(std::vector<double> &signal, int passes) {
  const int n = signal.size(), width = n / bands;
  std::vector<double> shaped(n), smoothed(n), level(bands);
  for (int pass = 0; pass < passes; ++pass) {
    shape(signal.data(), shaped.data(), n);
    const double weight = 1.0 / (pass + 2);
    smooth(shaped.data(), smoothed.data(), n, weight);
    measure(smoothed.data(), level.data(), width);
    const double target = 0.5 + 0.1 * weight;
    follow(level.data(), target);
    for (int i = 0; i < n; ++i)
      signal[i] = smoothed[i] * level[i / width];
  }
}

int main() {
  std::vector<double> signal(bands * 200, 0.7);
  signal[5000] = 3;
  equalise(signal, 8);
  std::printf("%g %g\n", signal[100], signal[5003]);
}
