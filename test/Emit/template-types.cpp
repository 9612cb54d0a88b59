// One kernel template serves instantiations whose types only contain the arguments.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <algorithm>
#include <exercise.h>
#include <numeric>
#include <vector>

template <class T> struct Body {
  T position, speed;
};

template <class T> static long moved(const int *b, int n) {
  std::vector<Body<T>> bodies(n + 1, Body<T>{1, 0});
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    bodies[i].speed = b[i] + bodies[i].position / 2;
  std::vector<T> speeds(n + 1);
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  std::transform(bodies.begin(), bodies.end(), speeds.begin(), // EXPECT parallel
                 [](const Body<T> &body) { return body.speed; });
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  const auto fastest = std::max_element(speeds.begin(), speeds.end()); // EXPECT parallel
  const long at = fastest - speeds.begin();
  // The sum has the type of the elements, so the halves count in only one instantiation.
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  const auto sum = std::reduce(speeds.begin(), speeds.end()); // EXPECT parallel
  return at + 1000 * long(2 * sum);
}

void nested_argument(int *a, int *b, int n) {
  a[0] = moved<int>(b, n);
  a[1] = moved<double>(b, n);
}

template <class T> class Signal {
public:
  explicit Signal(int n) : samples_(n) {}

  T fill(const int *b, int n) {
    T sum = 0;
    // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
    for (int i = 0; i < n; ++i) { // EXPECT parallel
      at(i) = T(b[i]) / 4;
      sum += at(i);
    }
    return sum;
  }

private:
  T &at(int i) { return samples_[i]; }
  std::vector<T> samples_;
};

void in_class(int *a, int *b, int n) {
  a[0] = 4 * Signal<int>(n).fill(b, n);
  a[1] = 4 * Signal<float>(n).fill(b, n);
}

constexpr int primes[] = {2, 3, 5, 7};

static int divisors(int x) {
  int count = 0;
  for (int prime : primes)
    count += x % prime == 0;
  return count;
}

template <class F> static std::vector<int> tabulate(int n, F f) {
  std::vector<int> table(n + 1);
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    const auto twice = [&](int x) { return f(f(x)); };
    table[i] = twice(i) + primes[i % 4];
  }
  return table;
}

void wrapper_with_result(int *a, int *b, int n) {
  const std::vector<int> table = tabulate(n, [&](int x) { return divisors(b[x & 63] * x); });
  a[0] = table[n / 2] + 100 * table[n / 3];
}

template <class F> static long mapped_sum(const std::vector<int> &in, std::vector<int> &out, F f) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  std::transform(in.begin(), in.end(), out.begin(), f); // EXPECT parallel
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  return std::accumulate(out.begin(), out.end(), 0); // EXPECT parallel
}

void wrapper_of_algorithms(int *a, int *b, int n) {
  const std::vector<int> i(b, b + n);
  std::vector<int> out(n);
  a[0] = mapped_sum(i, out, [n](int x) { return x * n; });
}

namespace units {
using length = long;
static length doubled(length x) { return 2 * x; }

template <class F> void each(int *out, int n, F f) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    out[i] = doubled(length(f(i))) + units::doubled(i);
}

using std::max;
// Where it is called, `max` is unknown. The other calls in the file are still written out.
template <class F> void each_at_least(int *out, int n, F f) {
  // CHECK: :[[@LINE+1]]:{{.*}} lambda 'f', which is made elsewhere
  for (int i = 0; i < n; ++i)
    out[i] = max(f(i), 5);
}
} // namespace units

void wrapper_in_namespace(int *a, int *b, int n) {
  units::each(a, n, [&](int i) { return b[i]; });
  units::each_at_least(b, n, [&](int i) { return a[i]; });
}

int main(int argc, char **argv) {
  exercise(argc, argv, nested_argument, in_class, wrapper_with_result, wrapper_of_algorithms,
           wrapper_in_namespace);
}
