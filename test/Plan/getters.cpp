// A getter that a time loop calls fetches its element, and leaves the array on the device.

// RUN: cuport %s -o - -- | grep -v '^ *//' | FileCheck %s
// RUN: %check %s
// MAX_BYTES 700000

#include <algorithm>
#include <cstdio>
#include <vector>

struct Field {
  std::vector<int> u = std::vector<int>(50000, 1);

  void step() {
    for (std::size_t i = 0; i < u.size(); ++i) // EXPECT parallel
      u[i] = (u[i] * 3 + int(i)) % 1009;
  }
  // CHECK-LABEL: int probe(
  // CHECK: return gpu.host_read(u[i]);
  int probe(int i) const { return u[i]; }
  int jump(int i) const { return*(u.data() + i + 1) - u[i]; }
  int take(int i) { return u[i]++; }
  // A loop on the host calls this one, and would pay for a mark at each call.
  // CHECK: int at(int i) const { return u[i]; }
  int at(int i) const { return u[i]; }
};

int main() {
  Field field;
  std::vector<long> trace;
  int peak = 0;
  for (int t = 0; t < 40; ++t) {
    field.step();
    std::printf("%d\n", field.probe(7));
    trace.push_back(field.jump(t));
    peak = std::max(peak, field.take(900));
    if (field.probe(11) % 2 == 0)
      std::printf("even at %d\n", t);
  }
  std::printf("%d %ld %d\n", peak, trace[20], field.probe(900));
  for (int i = 0; i < 50000; i += 4999)
    std::printf("%d\n", field.at(i));
}
