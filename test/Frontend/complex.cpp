// A file whose kernels use std::complex gets the runtime's type.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s
// RUN: cuport %s -o - -- | grep 'cuport::complex<double>[ ]z'

#include <exercise.h>
#include <complex>
#include <numbers>

void turns(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    const std::complex<double> z = std::polar(100.25, std::numbers::pi / b[i]);
    a[i] = std::real(z * z + std::conj(z)) + 0.123;
  }
}

void rotates(int *a, int *b, int n) {
  std::complex<double> phase(1, 0);
  // CHECK: :[[@LINE+1]]:{{.*}} 'phase'{{.*}} [carried-scalar]
  for (int i = 0; i < n; ++i) {
    phase = phase * std::complex<double>(0, 1) + 1.0 * b[i];
    a[i] = phase.real();
  }
}

int main(int argc, char **argv) { exercise(argc, argv, turns, rotates); }
