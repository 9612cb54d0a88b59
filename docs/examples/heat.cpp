// Heat spreads over a square plate from its hot top edge. Usage: heat [SIZE]
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

void heat(std::vector<double> &u, std::vector<double> &next, int n, int steps) {
  for (int t = 0; t < steps; ++t) {
    for (int i = 1; i < n - 1; ++i)
      for (int j = 1; j < n - 1; ++j)
        next[i*n + j] = 0.25 * (u[(i-1)*n + j] + u[(i+1)*n + j] + u[i*n + j-1] + u[i*n + j+1]);
    std::swap(u, next);
  }
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 101, steps = 200;
  if (n < 3 || n > 46340) {
    std::fprintf(stderr, "heat: the size must be from 3 to 46340\n");
    return 2;
  }
  std::vector<double> u(n, 100.0);
  u.resize(n * n);
  std::vector<double> next = u;
  heat(u, next, n, steps);
  for (int i = 1; i < n - 1 && i <= 16; i *= 2)
    std::printf("row %2d: %9.6f degrees\n", i, u[i*n + n/2]);
}
