// A standard algorithm that is not ported still has its line in the report.

// RUN: cuport explain %s -- | FileCheck %s

#include <algorithm>

void order(int *a, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} std::sort{{.*}} [algorithm]
  std::sort(a, a + n);
}
