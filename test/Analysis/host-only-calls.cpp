// Virtual calls, function pointers, shared random engines and allocation stay on the host.

// RUN: cuport explain %s -- | FileCheck %s

#include <random>

struct Shape {
  int sides() const { return 3; }
  virtual int area(int size) const;
};

void calls(int *a, int n, const Shape &shape, int (*pointer)(int), std::mt19937 &engine) {
  // CHECK: :[[@LINE+1]]:{{.*}} the virtual call of 'area'{{.*}} [unsupported]
  for (int i = 0; i < n; ++i)
    a[i] = shape.area(i);
  // CHECK: :[[@LINE+1]]:{{.*}} a call through a pointer{{.*}} [unsupported]
  for (int i = 0; i < n; ++i)
    a[i] = pointer(i);
  // CHECK: :[[@LINE+1]]:{{.*}} [opaque-call]
  for (int i = 0; i < n; ++i)
    a[i] = engine();
  // CHECK: :[[@LINE+1]]:{{.*}} memory allocation{{.*}} [unsupported]
  for (int i = 0; i < n; ++i) {
    int *own = new int(i);
    a[i] = *own;
    delete own;
  }
}
