// A team shares an inner loop that looks for the first best value, and for what goes with it.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: cuport %s -o - -- | grep -v '^ *//' | FileCheck %s --check-prefix=PORT
// RUN: %check %s
// RUN: %check --flag=--mapping=child %s

#include <cmath>
#include <exercise.h>

// Many values tie, and some rows never beat the start.
void nearest(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    int best = 3, where = -1;
    // CHECK: :[[@LINE+1]]:{{.*}} combine 'best' and 'where'; {{.*}} [team]
    for (int j = 0; j < n * 5; ++j) { // EXPECT parallel
      if (j == i) continue;
      const int distance = std::abs(a[j] - a[i] * 2);
      if (distance < best) { best = distance; where = j; }
    }
    b[i] = where * 10 + best;
  }
}
// PORT: team.share(0, n * 5, cuport::except(i), cuport::fold::first_minimum(best, where))

struct Peak {
  float height = -1;
  short at = 0;
  double beside = 0;
  long sum = 0;
};
Peak peak_of(const int *a, int length, int shift) {
  Peak p;
  // CHECK: :[[@LINE+1]]:{{.*}} combine 'p.height' and 'p.at' and 'p.beside' and 'p.sum'; {{.*}} [team]
  for (int k = length - 1; k >= 0; k -= 1) {
    const float x = a[k] == 4 ? NAN : float((a[k] + k / 900 + shift) % 19);
    if (x > p.height) { p.at = short(k); p.height = x; p.beside = a[k + 1] * 0.5; }
    p.sum += a[k];
  }
  return p;
}
// So few and so long that they pause.
void sweep(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    const Peak p = peak_of(a, n * 150, i);
    b[i] = int(p.height + p.beside * 2) + p.at * 100 + int(p.sum);
  }
}

void in_a_plane(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    int most = -99, row = 0, column = 0;
    // CHECK: :[[@LINE+2]]:{{.*}} [team]
    // CHECK: :[[@LINE+2]]:{{.*}} [team]
    for (int y = 0; y < n; ++y)
      for (int x = 0; x < 2 * n; ++x)
        if (a[y * n + x + i] > most) { most = a[y * n + x + i]; row = y; column = x; }
    b[i] = most + row * 100 + column * 10000;
  }
}

// The last of equal values wins.
void takes_ties(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) {
    int best = 99, where = -1;
    // CHECK: :[[@LINE+1]]:{{.*}} [unshared]
    for (int j = 0; j < n * 5; ++j)
      if (a[i + j] <= best) { best = a[i + j]; where = j; }
    b[i] = where;
  }
}

void runner_up(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) {
    int best = 99, second = 99;
    // CHECK: :[[@LINE+1]]:{{.*}} [unshared]
    for (int j = 0; j < n * 5; ++j)
      if (a[i + j] < best) { second = best; best = a[i + j]; }
    b[i] = second;
  }
}

void two_choices(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) {
    int low = 99, high = -99, latest = 0;
    // CHECK: :[[@LINE+1]]:{{.*}} [unshared]
    for (int j = 0; j < n * 5; ++j) {
      if (a[i + j] < low) { low = a[i + j]; latest = j; }
      if (a[i + j] > high) { high = a[i + j]; latest = j; }
    }
    b[i] = latest;
  }
}

// The iteration that is left out may lie before the loop, in it or after it.
void all_but_one(int *a, int *b, int n) {
  for (unsigned i = 0; i < unsigned(n) * 4; ++i) { // EXPECT parallel
    int sum = 0;
    for (unsigned j = 9; j < unsigned(n) * 3; ++j)
      if (i != j) sum += a[j] * int(j) + a[i];
    b[i] = sum;
  }
}
// PORT: cuport::except(i), cuport::fold::add(sum))
// PORT-NOT: cuport::except

void one_apart(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    int sum = 0;
    for (int j = 0; j < n * 3; ++j) {
      if (j != i) sum += a[j];
      sum += 1;
    }
    b[i] = sum;
  }
}

int main(int argc, char **argv) {
  exercise(argc, argv, nearest, sweep, in_a_plane, takes_ties, runner_up, two_choices, all_but_one, one_apart);
}
