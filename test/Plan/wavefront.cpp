// Where both loops carry dependences, the diagonals may still be parallel.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s
// RUN: cuport build --target=emulate --races -o %t %s && env CUPORT_OFFLOAD=always %t

#include <exercise.h>

void table(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} the same i + j{{.*}} [wavefront]
  for (int i = 1; i < n; ++i) // EXPECT parallel
    for (int j = 1; j < n; ++j)
      a[i * n + j] = (a[(i - 1) * n + j] + a[i * n + j - 1]) / 2 + b[j];
}

void skewed(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} the same 2 * i + j{{.*}} [wavefront]
  for (int i = 1; i < n; ++i) // EXPECT parallel
    for (int j = 1; j < n - 1; ++j)
      a[i * n + j] = (a[(i - 1) * n + j + 1] + a[i * n + j - 1]) / 2 + b[j];
}

// Its tiles take several blocks, and several launches each.
void large(int *a, int *, int n) {
  const int rows = 4 * n + 1, columns = n + 2;
  // CHECK: :[[@LINE+1]]:{{.*}} [wavefront]
  for (int i = rows - 2; i >= 0; --i) // EXPECT parallel
    for (int j = 1; j < columns - 1; ++j)
      a[i * columns + j] = (3 * a[(i + 1) * columns + j + 1] + a[i * columns + j - 1] + i) % 1009;
}

// A row starts from the end of the row before, so no two iterations are independent.
void snake(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 1; i < n; ++i)
    for (int j = 1; j < n; ++j)
      a[i * n + j] = (a[(i - 1) * n + n - 1] + a[i * n + j - 1]) / 2 + b[j];
}

// A triangular solve goes by diagonals, not by a launch for each element's sum.
void solve(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [wavefront]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    for (int j = 0; j < i; ++j)
      b[i] -= a[i * n + j] * b[j];
    b[i] %= 101;
  }
}

// Sweeps follow one another at a distance, so the time loop is parallel too.
void relax(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} the same 4 * t + 2 * i + j{{.*}} [wavefront]
  for (int t = 2; t < 40; ++t) // EXPECT parallel
    for (int i = 1; i < n - 1; ++i)
      for (int j = 1; j < n - 1; ++j)
        a[i * n + j] = (a[(i - 1) * n + j + 1] + a[i * n + j - 1] + a[(i + 1) * n + j + 1] + b[t]) % 1009;
}

void backwards(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} the same 2 * t - i - j{{.*}} [wavefront]
  for (int t = -3; t < 35; ++t) // EXPECT parallel
    for (int i = n - 2; i > 0; --i)
      for (int j = n - 2; j > 0; --j)
        a[i * n + j] = (a[(i + 1) * n + j] + a[i * n + j + 1] + a[(i - 1) * n + j] + b[j] + t) % 1009;
}

// A sweep starts from the last element of the sweep before.
void wraps(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int t = 0; t < 33; ++t)
    for (int i = 1; i < n; ++i) // EXPECT parallel
      for (int j = 1; j < n; ++j)
        a[i * n + j] = (a[(i - 1) * n + j] + a[i * n + j - 1] + b[j]) % 1009 + (i == 1 && j == 1 ? a[n * n - 1] : 0) % 7;
}

// A team shares the sum of each element on the diagonal.
void factorise(int *a, int *, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} the same i + j{{.*}} [wavefront]
  for (int i = 0; i < 2 * n; ++i) { // EXPECT parallel
    for (int j = 0; j < i; ++j) {
      // CHECK: :[[@LINE+1]]:{{.*}} [team]
      for (int k = 0; k < j; ++k)
        a[i * 2 * n + j] -= a[i * 2 * n + k] * a[k * 2 * n + j];
      a[i * 2 * n + j] %= 101;
    }
    for (int j = i; j < 2 * n; ++j) {
      for (int k = 0; k < i; ++k)
        a[i * 2 * n + j] -= a[i * 2 * n + k] * a[k * 2 * n + j];
      a[i * 2 * n + j] %= 103;
    }
  }
}

// A sum may read the array that it adds to, but not its own element.
void sums_in_place(int *a, int *, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    // CHECK: :[[@LINE+1]]:{{.*}} [team]
    for (int k = 1; k < 200; ++k)
      a[i * 200] += a[i * 200 + k] % 7;
  for (int i = 0; i < n; ++i) // EXPECT parallel
    // CHECK: :[[@LINE+1]]:{{.*}} [unshared]
    for (int k = 0; k < 200; ++k)
      a[i * 200 + 99] += a[i * 200 + k] % 7;
}

// A row that ends early must do so in every launch.
void blocked_rows(int *a, int *b, int n) {
  for (int i = 1; i < n; ++i) {
    if (b[i] % 4 == 0) { a[i * n] = 5; continue; }
    for (int j = 1; j < n; ++j)
      a[i * n + j] = (a[(i - 1) * n + j] + a[i * n + j - 1]) % 101;
  }
}

int main(int argc, char **argv) {
  exercise(argc, argv, table, skewed, large, snake, solve, relax, backwards, wraps, factorise,
           sums_in_place, blocked_rows);
}
