// Every mention of an accumulator is rewritten, not only the one that is assigned.
// RUN: %check %s

#include <cstdio>
#include <vector>

struct Summary {
  double peak, total;
};

static void summarise(const double *x, int n, Summary *s) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    if (x[i] <= 0)
      continue;
    s->total = s->total + x[i];
    if (x[i] > s->peak)
      s->peak = x[i];
  }
}

struct Meter {
  std::vector<double> x;
  double low = 1e9;
  void scan() {
    for (double v : x) // EXPECT parallel
      this->low = v < this->low ? v : this->low;
  }
};

int main() {
  Meter m;
  for (int i = 0; i < 501; ++i)
    m.x.push_back(i * 37 % 101 - 20);
  Summary s = {0, 0.5};
  summarise(m.x.data(), 501, &s);
  // The original never follows this pointer.
  const std::vector<double> none(70, -1);
  summarise(none.data(), 70, nullptr);
  m.scan();
  std::printf("%g %g %g\n", s.peak, s.total, m.low);
}
