// Dependences are exact, and a reason names both accesses.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>

void same_element(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 1; i < n; ++i) // EXPECT parallel
    a[i] = a[i] * 2 + b[i - 1];
}

void reads_earlier(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} 'a[i]', written in one iteration, may be 'a[i - 1]', read{{.*}} [dependence]
  for (int i = 1; i < n; ++i)
    a[i] = a[i - 1] / 2 + b[i];
}

void reads_later(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} 'a[i + 1]', read in one iteration, may be 'a[i]', written{{.*}} [dependence]
  for (int i = 0; i < n; ++i)
    a[i] = a[i + 1] + b[i];
}

void even_from_odd(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[2 * i] = a[2 * i + 3];
}

void even_from_even(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i < n; ++i)
    a[2 * i] = a[2 * i + 4];
}

void halves(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i + n] = a[i];
}

void halves_touch(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i <= n; ++i)
    a[i + n] = a[i];
}

int main(int argc, char **argv) {
  exercise(argc, argv, same_element, reads_earlier, reads_later, even_from_odd, even_from_even,
           halves, halves_touch);
}
