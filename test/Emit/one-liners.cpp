// A function that was written on one line gets a line for each statement once it holds a launch.

// RUN: cuport %s -o - | grep -v '^ *//' | FileCheck %s --strict-whitespace
// RUN: %check %s

#include <exercise.h>
#include <numeric>

//      CHECK: {{^}}int dot(const int *a, const int *b, int n) {{[{]$}}
// CHECK-NEXT: {{^  [a-z]}}
//      CHECK: {{^}}  if (cuport::region gpu;
//      CHECK: {{^}}  return total;{{$}}
// CHECK-NEXT: {{^[}]$}}
int dot(const int *a, const int *b, int n) { return std::inner_product(a, a + n, b, 0); }

//      CHECK: {{^}}void shift(int *a, int n) {{[{]$}}
// CHECK-NEXT: {{^}}  int by = n / 2;{{$}}
// CHECK-NEXT: {{^}}  if (cuport::region gpu;
//      CHECK: {{^[}]}} // in place{{$}}
void shift(int *a, int n) { int by = n / 2; for (int i = 0; i < n; i++) a[i] += by; } // in place

//      CHECK: {{^}}void tight(int *a, int n){{[{]$}}
// CHECK-NEXT: {{^}}  if (cuport::region gpu;
void tight(int *a, int n){for(int i=0;i<n;i++)a[i]*=2;}

// CHECK: {{^}}int untouched(int n) { return n + 1; }{{$}}
int untouched(int n) { return n + 1; }

void all(int *a, int *b, int n) {
  shift(b, n);
  tight(b, n);
  a[0] = untouched(dot(a, b, n));
}

int main(int argc, char **argv) { exercise(argc, argv, all); }
