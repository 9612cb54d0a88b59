// The device's mathematical functions set no errno, which matters only to a program that reads it.

// RUN: cuport explain %s -- | FileCheck %s --check-prefix=IGNORES
// RUN: cuport explain %s -- -DREADS | FileCheck %s --check-prefix=READS
// IGNORES: [independent]
// READS: 'log' may set errno{{.*}} [errno]

#include <cerrno>
#include <cmath>

void logarithms(double *a, int n) {
  for (int i = 0; i < n; ++i)
    a[i] = std::log(a[i]);
}

#ifdef READS
bool failed() { return errno == EDOM; }
#endif
