// Logging, text and random numbers between kernels bring no array back.

// RUN: cuport %s -o - -- -std=c++20 | grep -v '^ *//' | FileCheck %s --implicit-check-not='gpu.release' --implicit-check-not='gpu.sync'
// RUN: %check %s
// RUN: cuport build --target=emulate -o %t %s -- -std=c++20
// RUN: env CUPORT_OFFLOAD=never %t > %t.host
// RUN: env CUPORT_OFFLOAD=always CUPORT_CHECK=1 %t | diff - %t.host

// MAX_BYTES 40000

#include <exercise.h>
#include <iomanip>
#include <iostream>
#include <map>
#include <random>
#include <sstream>
#include <string>

void smooth(const int *from, int *to, int n, int noise) {
  for (int i = 1; i < n - 1; ++i) // EXPECT parallel
    to[i] = (from[i - 1] + from[i + 1] + noise) % 1009;
}

void log_step(std::ostream &out, const std::string &label, int step) { out << label << std::setw(4) << step << ' '; }

void logged(int *a, int *b, int n) {
  std::mt19937 engine(n);
  std::uniform_int_distribution<int> dice(1, 6);
  std::ostringstream log;
  std::istringstream input("7 8 9");
  std::map<int, long> seen;
  std::FILE *file = stdout;
  for (int t = 0; t < 40; ++t) {
    smooth(a, b, 8 * n, dice(engine) + engine() % 3);
    const std::string label = "step" + std::to_string(t);
    log_step(log, label, t);
    // CHECK: log << std::hex << gpu.host_read(b[2]) << std::endl;
    log << std::hex << b[2] << std::endl;
    // CHECK: input >> gpu.host_write(b[3]);
    input >> b[3];
    seen[t % 3] += t;
    std::fprintf(file, "%s ", label.c_str());
    smooth(b, a, 8 * n, t);
  }
  // CHECK: gpu.release();
  std::cout << log.str() << seen.begin()->second << '\n';
}

std::ostream &first_of(std::ostream &out);

void unknown(int *a, int *b, int n) {
  for (int t = 0; t < 2; ++t) {
    smooth(a, b, n, t);
    // CHECK: gpu.release();
    // CHECK-NEXT: std::cout << first_of;
    std::cout << first_of;
    smooth(b, a, n, t);
  }
}

int *watched;
std::ostream &first_of(std::ostream &out) { return out << watched[1]; }

int main(int argc, char **argv) {
  exercise(argc, argv, logged, [](int *a, int *b, int n) { watched = b, unknown(a, b, n); });
}
