// A global is a kernel's parameter, so a lambda that uses it there has to capture it.
// RUN: %check %s

#include <cstdio>
#include <vector>

double gain = 1.5;
int offsets[3] = {4, 5, 6};

static double amplify(double x) { return gain * x; }

int main() {
  const int n = 203;
  std::vector<double> a(n);
  gain = 2.5;
  const auto before = [](int i) { return gain + offsets[i % 3]; };
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = before(i);
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    auto none = [](double x) { return amplify(x); };
    auto listed = [t = double(i)](double x) { return amplify(x + t); };
    auto copies = [=](double x) { return amplify(x + i); };
    auto refers = [&](double x) { return amplify(x - i); };
    auto one_reference = [&i](double x) { return [](double y) { return gain * y; }(x + i); };
    a[i] += none(1) + listed(2) + copies(3) + refers(4) + one_reference(5);
  }
  std::printf("%g %g\n", a[0], a[n - 1]);
}
