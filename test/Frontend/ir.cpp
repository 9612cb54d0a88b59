// The IR spells out every load, and gives C++'s many ways to reach memory a few forms.

// RUN: cuport --dump=ir %s -- | FileCheck %s

#include <array>

// CHECK-LABEL: function scale
// CHECK-NEXT: block
// CHECK-NEXT: for (< (load i) (load n))
// CHECK-NEXT: declare int i 0
// CHECK-NEXT: evaluate (assign* (index (load a) (load i)) 2)
void scale(int *a, int n) {
  for (int i = 0; i < n; ++i)
    a[i] *= 2;
}

struct Point {
  int x;
};

// CHECK-LABEL: function arrow
// CHECK: return (load (member x (deref (load p))))
int arrow(Point *p) { return p->x; }

// CHECK-LABEL: function container
// CHECK: return (load (index (data v) {{.*}}1
int container(std::array<int, 4> &v) { return v[1]; }

// CHECK-LABEL: function calls
// CHECK-NEXT: block
// CHECK-NEXT: evaluate (call scale
// CHECK-NEXT: evaluate ({{opaque|host-call}} elsewhere
void elsewhere();
void calls(int *a) {
  scale(a, 1);
  elsewhere();
}
