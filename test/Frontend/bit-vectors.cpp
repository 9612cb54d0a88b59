// A std::vector<bool> becomes a std::vector<char> where that means the same and lets a loop port.

// RUN: split-file %s %t
// RUN: cuport %t/mask.cpp -o - -- | FileCheck %s
// RUN: %check %t/mask.cpp
// CHECK: using Mask = std::vector<char>;
// CHECK: __global__

// RUN: cuport explain %t/twin.cpp -- | FileCheck %s --check-prefix=PORTS
// RUN: cuport explain %t/twin.cpp -- '-DUSE=m[1] = n' | FileCheck %s --check-prefix=STAYS
// RUN: cuport explain %t/twin.cpp -- '-DUSE=m.assign(n, 256)' | FileCheck %s --check-prefix=STAYS
// RUN: cuport explain %t/twin.cpp -- '-DUSE=std::cout << m[1]' | FileCheck %s --check-prefix=STAYS
// RUN: cuport explain %t/twin.cpp -- '-DUSE=auto bit = m[1]' | FileCheck %s --check-prefix=STAYS
// RUN: cuport explain %t/twin.cpp -- '-DUSE=for (auto b : m) {}' | FileCheck %s --check-prefix=STAYS
// RUN: cuport explain %t/twin.cpp -- '-DUSE=std::fill(m.begin(), m.end(), 2)' | FileCheck %s --check-prefix=STAYS
// RUN: cuport explain %t/twin.cpp -- '-DUSE=*m.begin() = 2' | FileCheck %s --check-prefix=STAYS
// RUN: cuport explain %t/twin.cpp -- '-DUSE=overloaded(m[1])' | FileCheck %s --check-prefix=STAYS
// RUN: cuport explain %t/twin.cpp -- '-DUSE=elsewhere(m)' | FileCheck %s --check-prefix=STAYS
// RUN: cuport explain %t/twin.cpp -- -Dmain=library | FileCheck %s --check-prefix=STAYS
// PORTS: [independent]
// STAYS: holds bits; use std::vector<char> [unsupported-type]

// RUN: cuport %t/needless.cpp -o - -- | FileCheck %s --check-prefix=KEPT
// KEPT: std::vector<bool> seen(9);

//--- mask.cpp
#include <algorithm>
#include <cstdio>
#include <vector>

using Mask = std::vector<bool>;

static int around(const Mask &solid, int i) { return solid[i - 1] + (solid[i + 1] ? 2 : 0); }

int main() {
  const int n = 1000;
  Mask solid(n), edge(n, false);
  std::vector<std::vector<bool>> grid(40, std::vector<bool>(50, true));
  std::fill(edge.begin(), edge.end(), 0);
  for (int i = 0; i < n; ++i) // EXPECT parallel
    solid[i] = i % 7 < 3;
  int total = 0;
  for (int i = 1; i < n - 1; ++i) { // EXPECT parallel
    if (!solid[i])
      edge[i] = around(solid, i) > 0;
    total += around(solid, i) * i;
  }
  for (int y = 0; y < 40; ++y) // EXPECT parallel
    for (int x = 0; x < 50; ++x)
      grid[y][x] = edge[y * x % n] && grid[y][x];
  for (const auto &row : grid)
    for (bool each : row)
      total = (total * 3 + each) % 10007;
  std::printf("%d %ld %d\n", total, std::count(edge.begin(), edge.end(), true), int(edge[3]));
}

//--- twin.cpp
#include <algorithm>
#include <iostream>
#include <vector>
#ifndef USE
#define USE m[1] = n > 2
#endif
void elsewhere(std::vector<bool> &);
void overloaded(int) {}
void overloaded(char) {}

int main(int n, char **) {
  std::vector<bool> m(n);
  for (int i = 0; i < n; ++i)
    m[i] = i % 3 == 0;
  USE;
  return m[0];
}

//--- needless.cpp
#include <vector>

int main(int n, char **) {
  std::vector<bool> seen(9);
  std::vector<int> a(n);
  for (int i = 0; i < n; ++i)
    a[i] = i;
  seen[a[0]] = true;
  return seen[1];
}
