// Scratch space may be a member, and may be used only where the data says so.

// RUN: cuport explain %s -- -std=c++20 | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <vector>

class Filter {
public:
  explicit Filter(int taps) : window(taps) {}

  void run(const int *in, int *out, int n) {
    // CHECK: :[[@LINE+1]]:{{.*}} [scratch]
    for (int i = 0; i < n; ++i) { // EXPECT parallel
      load(in + i);
      out[i] = fold();
    }
  }
  // CHECK: :[[@LINE+2]]:{{.*}} 'window[i % 3]', written in one iteration, may be 'window[k]'
  void keep_some(const int *in, int *out, int n) {
    for (int i = 0; i < n; ++i) {
      window[i % 3] = in[i];
      out[i] = fold();
    }
  }
  int at(const int *in) {
    load(in);
    return fold();
  }
  int fold() const {
    int value = 0;
    for (std::size_t k = 0; k < window.size(); ++k)
      value = (value * 3 + window[k]) % 1009;
    return value;
  }

private:
  void load(const int *in) {
    for (std::size_t k = 0; k < window.size(); ++k)
      window[k] = in[k] * 2;
  }
  std::vector<int> window;
};

void member(int *a, int *b, int n) {
  Filter filter(n + 3);
  filter.run(b, a, n);
  a[n] = filter.fold();
  filter.keep_some(b, a + 100, n);
  // CHECK: :[[@LINE+1]]:{{.*}} [scratch]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[200 + i] = filter.at(b + 2 * i);
  a[n + 1] = filter.fold();
}

void after_continue(int *a, int *b, int n) {
  int in[4];
  // CHECK: :[[@LINE+1]]:{{.*}} [scratch]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    if (b[i] % 3 == 0)
      continue;
    for (int q = 0; q < 4; ++q)
      in[q] = b[i + q];
    for (int q = 0; q < 4; ++q)
      a[i] += in[3 - q] * q;
  }
}

void in_branch(int *a, int *b, int n) {
  int in[4];
  // CHECK: :[[@LINE+1]]:{{.*}} [scratch]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    if (b[i] * 0.5 > 3) {
      for (int q = 0; q < 4; ++q)
        in[q] = b[i + q];
      a[i] = in[0] - in[3];
    }
}

void other_branch(int *a, int *b, int n) {
  int in[2] = {};
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i < n; ++i) { // EXPECT host
    if (b[i] * 0.5 > 3) {
      in[0] = b[i];
      a[i] = in[0];
    }
    if (b[i] * 0.5 > 1) {
      a[i] += in[0];
    }
  }
}

void filled_in_part(int *a, int *b, int n) {
  int in[4] = {};
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i < n; ++i) { // EXPECT host
    if (b[i] * 0.5 > 7)
      continue;
    for (int q = 0; q < 4; ++q) {
      if (b[i + q] * 0.5 > 4)
        continue;
      in[q] = b[i + q];
    }
    a[i] = in[0] + in[3];
  }
}

int main(int argc, char **argv) {
  exercise(argc, argv, member, after_continue, in_branch, other_branch, filled_in_part);
}
