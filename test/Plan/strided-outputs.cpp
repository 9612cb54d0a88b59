// A vector whose rows are known only at run time is not uploaded if the loop writes all of each.

// RUN: cuport %s -o - -- -std=c++20 | grep -v '^ *//' | FileCheck %s
// RUN: %check %s
// RUN: cuport build --target=emulate -o %t %s -- -std=c++20
// RUN: env CUPORT_OFFLOAD=always CUPORT_STATS=%t.whole %t 0
// RUN: FileCheck --check-prefix=WHOLE %s < %t.whole
// RUN: env CUPORT_OFFLOAD=always CUPORT_CHECK=1 %t 3 | FileCheck --check-prefix=PADDED %s

// WHOLE: "bytes_to_device": 0,
// PADDED: {{^}}gaps 840, sum 63240{{$}}

#include <cstdio>
#include <cstdlib>
#include <vector>

// CHECK-LABEL: void ramp(
// CHECK: cuport::write_if(pitch == columns, cells, 0,
void ramp(std::vector<int> &cells, int rows, int columns, int pitch) {
  for (int i = 0; i < rows; ++i) // EXPECT parallel
    for (int j = 0; j < columns; ++j)
      cells[i * pitch + j] = i + j;
}

int main(int argc, char **argv) {
  const int rows = 40, columns = 40, pitch = columns + (argc > 1 ? std::atoi(argv[1]) : 1);
  std::vector<int> cells(rows * pitch, 7);
  ramp(cells, rows, columns, pitch);
  long gaps = 0, sum = 0;
  for (int k = 0; k < rows * pitch; ++k) {
    gaps += k % pitch >= columns ? cells[k] : 0;
    sum += cells[k];
    if (sum < 0)
      std::puts("negative");
  }
  std::printf("gaps %ld, sum %ld\n", gaps, sum);
}
