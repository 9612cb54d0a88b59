// An OpenMP pragma is a promise only in a file that is built with -fopenmp.

// RUN: cuport explain %s -- -fopenmp | FileCheck %s
// RUN: cuport explain %s -- | FileCheck %s --check-prefix=IGNORED

int out[1000];

void promised(const int *b, int n) {
  // IGNORED: :[[@LINE+3]]:{{.*}} [dependence]
  // CHECK: :[[@LINE+2]]:{{.*}} [promised]
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    out[(i * 7 ^ 5) % 1000] = b[i];
}

int clauses(const int *b, int n) {
  int sum = 0, t;
  // IGNORED: :[[@LINE+3]]:{{.*}} [reduction]
  // CHECK: :[[@LINE+2]]:{{.*}} [reduction]
#pragma omp parallel for private(t) reduction(+ : sum) schedule(dynamic)
  for (int i = 0; i < n; ++i) {
    t = b[i];
    sum += t * t;
  }
  return sum;
}

void contradicted(int *a, int n) {
  // IGNORED: :[[@LINE+3]]:{{.*}} [dependence]
  // CHECK: :[[@LINE+2]]:{{.*}} warning: {{.*}} [broken-promise]
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    a[i + 1] = a[i] / 2;
}

void region(int *a, int n) {
  // IGNORED: :[[@LINE+4]]:{{.*}} [independent]
  // CHECK: :[[@LINE+3]]:{{.*}} [unsupported-place]
#pragma omp parallel
#pragma omp for
  for (int i = 0; i < n; ++i)
    a[i] /= 2;
}
