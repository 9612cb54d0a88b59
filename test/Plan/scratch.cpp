// An array that each iteration fills before reading is each thread's own, wherever it is declared.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <vector>

void outside(int *a, int *b, int n) {
  std::vector<int> window(n + 1);
  // CHECK: :[[@LINE+1]]:{{.*}} 'window'{{.*}} [scratch]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    for (int k = 0; k < n; ++k)
      window[k] = b[i + k];
    for (int k = 0; k < n; ++k)
      a[i] += window[k] * window[n - 1 - k];
  }
  b[0] = window[n / 2];
}

// The last element is left over from the iteration before.
void partly_filled(int *a, int *b, int n) {
  std::vector<int> window(n + 1);
  // CHECK: :[[@LINE+1]]:{{.*}} 'window[n - 1]', read{{.*}} [dependence]
  for (int i = 0; i < n; ++i) {
    a[i] = window[n - 1];
    for (int k = 0; k < n; ++k)
      window[k] = b[i + k];
  }
}

void inside(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    std::vector<int> counts(n, 1);
    for (int k = 0; k < n; ++k)
      counts[b[i + k] % n] += k;
    a[i] = counts[i];
  }
}

void sized_by_data(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    std::vector<int> counts(b[i] * b[i + 1] + 1, i);
    a[i] = counts[b[i]];
  }
}

static int pick(int (&window)[4], int at) { return window[at & 3] += window[0]; }

void passed_whole(int *a, int *b, int n) {
  int window[4];
  // CHECK: :[[@LINE+1]]:{{.*}} [scratch]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    for (int k = 0; k < 4; ++k)
      window[k] = b[i + k];
    a[i] = pick(window, a[i]);
  }
}

void passed_partly_filled(int *a, int *b, int n) {
  int window[4] = {};
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i < n; ++i) {
    for (int k = 0; k < 3; ++k)
      window[k] = b[i + k];
    a[i] = pick(window, a[i]);
  }
}

// The step is known only at run time.
void framed(int *a, int *b, int n) {
  std::vector<int> frame(n + 2);
  const int hop = n / 16 + 1;
  // CHECK: :[[@LINE+1]]:{{.*}} in parallel
  for (int start = 0; start < 4 * n; start += hop) { // EXPECT parallel
    for (int k = 0; k < n + 2; ++k)
      frame[k] = b[start + k];
    a[start] = frame[frame[0] % 2] + frame[n];
  }
}

int main(int argc, char **argv) {
  exercise(argc, argv, outside, partly_filled, inside, sized_by_data, passed_whole,
           passed_partly_filled, framed);
}
