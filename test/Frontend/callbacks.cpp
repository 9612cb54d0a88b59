// A loop that calls a function pointer or a std::function ports where its caller names the function.

// RUN: cuport explain %s -- -std=c++20 | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <functional>

static int square(int x) { return x * x; }
static int third(int x) { return x / 3; }

static int total(int (*f)(int), int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i) // EXPECT parallel
    sum += f(i);
  return sum;
}

static void tabulate(int *out, int n, const std::function<int(int)> &f) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    out[i] = f(i);
}

void named(int *a, int *b, int n) {
  const int first = total(square, n);
  b[0] = first + total(third, n + 1);
  tabulate(a, n, [&](int i) { return b[i] + first; });
  tabulate(a + n, n, square);
}

// The std::function converts what the lambda returns.
static void halves(double *out, int n, const std::function<int(int)> &f) {
  // CHECK: :[[@LINE+1]]:{{.*}} [opaque-call]
  for (int i = 0; i < n; ++i)
    out[i] = f(i);
}

static int largest(int (*f)(int), int n) {
  int most = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} a call through a pointer{{.*}} [unsupported]
  for (int i = 0; i < n; ++i)
    most = most > f(i) ? most : f(i);
  return most;
}

void unnamed(int *a, int *, int n) {
  double out[40] = {};
  halves(out, n, [](int i) { return i / 2.0; });
  a[0] = int(out[1] * 2);
  a[1] = largest(n % 2 ? square : third, n);
}

int main(int argc, char **argv) { exercise(argc, argv, named, unnamed); }
