// Range-based, iterator, pointer and while loops port if their trip count is known on entry.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <list>
#include <vector>

void ranges(int *a, int *b, int n) {
  std::vector<int> v(n + 1, 3);
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int &x : v) // EXPECT parallel
    x *= n;
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (auto it = v.begin(); it != v.end(); ++it) // EXPECT parallel
    *it += it - v.begin();
  std::list<int> linked(n + 1, 3);
  // CHECK: :[[@LINE+1]]:{{.*}} [not-counted]
  for (int &x : linked)
    x *= n;
  a[0] = v.back() + linked.back();
}

void pointers(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int *p = a; p != a + n; ++p) // EXPECT parallel
    *p *= 2;
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int *p = a; p != a + n; ++p)
    *p *= p[1];
}

void counted_while(int *a, int *b, int n) {
  int i = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  while (i < n) { // EXPECT parallel
    a[i] += b[i];
    ++i;
  }
  b[0] = i;
  // CHECK: :[[@LINE+1]]:{{.*}} [not-counted]
  while (i < 2 * n) {
    a[i] += b[i];
    i += b[i];
  }
}

void walks(int *a, int *b, int n) {
  int *p = a;
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    *p = b[i];
    p += 3;
  }
  // CHECK: :[[@LINE+1]]:{{.*}} 'p'{{.*}} [carried-scalar]
  for (int i = 0; i < n; ++i) {
    *p = b[i];
    p += b[i] % 2;
  }
}

int main(int argc, char **argv) { exercise(argc, argv, ranges, pointers, counted_while, walks); }
