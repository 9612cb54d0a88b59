// The host sees a kernel's results, however its reads are spelled.

// RUN: %check %s

#include <cstdio>
#include <string>
#include <vector>

static void increment(std::vector<double> &a) {
  for (std::size_t i = 0; i < a.size(); ++i) // EXPECT parallel
    a[i] += 1;
}

// The call and the read have one place in the source.
#define RUN_AND_SHOW(f) f(a); std::printf("%g\n", a[0])

void in_macro() {
  std::vector<double> a(100);
  RUN_AND_SHOW(increment);
  RUN_AND_SHOW(increment);
}

// A short string holds its characters itself, so a swap moves them.
void short_strings() {
  std::string now(12, 'a'), next(12, 'a');
  for (int t = 0; t < 3; ++t) {
    for (std::size_t i = 0; i < now.size(); ++i) // EXPECT parallel
      next[i] = now[i] + 1;
    now.swap(next);
  }
  std::puts(now.c_str());
}

double totals[100];

void after_comma() {
  double sum = 0;
  int calls = 0;
  for (int t = 0; t < 3; ++t) {
    for (int i = 0; i < 100; ++i) // EXPECT parallel
      totals[i] += 1;
    sum += (++calls, totals[1]);
  }
  std::printf("%g %d\n", sum, calls);
}

int main() {
  in_macro();
  short_strings();
  after_comma();
}
