// An index array may repeat -1 where the loop passes over it.

// RUN: %check %s
// RUN: cuport build --target=emulate -o %t %s
// RUN: env CUPORT_OFFLOAD=always CUPORT_LOG=1 %t 2>&1 | grep -E "launch|falls back" | FileCheck %s

// CHECK:      launch by_sign_i
// CHECK-NEXT: launch by_value_i
// CHECK-NEXT: launch by_npos_i
// CHECK-NEXT: launch by_greatest_i
// CHECK-NEXT: repeated_i falls back
// CHECK-NEXT: shifted_i falls back
// CHECK-NEXT: shifted_wide_i falls back
// CHECK-NEXT: half_tested_i falls back

#include <cstdint>
#include <exercise.h>
#include <string>
#include <vector>

void by_sign(const std::vector<int> &map, const int *in, int *out) {
  for (size_t i = 0; i < map.size(); i++) // EXPECT parallel
    if (map[i] >= 0)
      out[map[i]] = in[i];
}

void by_value(const int *map, const int *in, int *out, int n) {
  for (int i = 0; i < n; i++) { // EXPECT parallel
    const int to = map[i];
    if (to == -1)
      continue;
    out[to] = 2 * out[to] + in[i];
  }
}

void by_npos(const std::vector<size_t> &map, std::vector<int> &inverse) {
  for (size_t i = 0; i < map.size(); i++) // EXPECT parallel
    if (map[i] != std::string::npos)
      inverse[map[i]] = i;
}

void by_greatest(const std::vector<uint16_t> &map, int *out) {
  for (size_t i = 0; i < map.size(); i++) // EXPECT parallel
    if (map[i] != UINT16_MAX)
      out[map[i]] = i;
}

void repeated(const std::vector<int> &map, int *out) {
  for (size_t i = 0; i < map.size(); i++)
    if (map[i] >= 0)
      out[map[i]] = i;
}

// In these, -1 leads to an element.
void shifted(const std::vector<int> &map, int *out) {
  for (size_t i = 0; i < map.size(); i++)
    out[map[i] + 1] = i;
}

void shifted_wide(const std::vector<size_t> &map, std::vector<int> &out) {
  for (size_t i = 0; i < map.size(); i++)
    out[map[i] + 1] = i;
}

void half_tested(const std::vector<int> &map, int *out) {
  for (size_t i = 0; i < map.size(); i++) {
    if (map[i] >= 0)
      out[map[i]] = 5;
    out[map[i]] = out[map[i]] / 2 + i;
  }
}

void all(int *a, int *b, int n) {
  std::vector<int> map(n), inverse(n + 1);
#pragma cuport host
  for (int i = 0; i < n; i++)
    map[i] = i % 3 ? -1 : n - 1 - i;
  const std::vector<size_t> wide(map.begin(), map.end());
  by_sign(map, b, a);
  by_value(map.data(), b, a + 100, n);
  by_npos(wide, inverse);
  by_greatest({map.begin(), map.end()}, a + 200);
  repeated({2, -1, 2, -1}, a + 300);
  shifted(map, a + 400);
  b[0] = inverse[n / 2];
  shifted_wide(wide, inverse);
  b[1] = inverse[0];
  half_tested(map, a + 500);
}

int main(int argc, char **argv) { exercise(argc, argv, all); }
