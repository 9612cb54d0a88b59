// A file with nothing to port is copied, and stays plain C++.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: cuport %s -o "it's a.cu" >report
// RUN: FileCheck %s <report
// RUN: cmp %s "it's a.cu"
// CHECK: nothing-to-port.cpp:1:1: remark: nothing to port in this file [nothing-to-port]
// CHECK-NOT: nvcc

// RUN: tail -n 1 report | sh && "./it's a"

// The runtime is linked all the same.
// RUN: cuport build --target=emulate %s -o built
// RUN: env CUPORT_STATS=stats.json ./built
// RUN: FileCheck %s --check-prefix=STATS <stats.json
// STATS: "device_started": false

int main() {}
