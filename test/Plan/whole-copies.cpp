// Copies and fills of whole arrays between kernels leave the data on the device.

// RUN: cuport %s -o - -- -std=c++20 | grep -v '^ *//' | FileCheck %s
// RUN: %check %s
// RUN: cuport build --target=emulate -o %t %s -- -std=c++20
// RUN: env CUPORT_OFFLOAD=never %t > %t.host
// RUN: env CUPORT_OFFLOAD=always CUPORT_CHECK=1 %t | diff - %t.host

// A round trip at each step of any one of these loops would pass this limit.
// MAX_BYTES 100000

#include <cstring>
#include <exercise.h>
#include <vector>

using Line = std::vector<int>;
constexpr int Steps = 60;

void smooth(const int *from, int *to, int n) {
  for (int i = 1; i < n - 1; ++i) // EXPECT parallel
    to[i] = (from[i - 1] + 2 * from[i] + from[i + 1] + to[i] + i) % 1009;
}

void assigned(int *a, int *, int n) {
  Line u(a, a + 8 * n), old;
  for (int t = 0; t < Steps; ++t) {
    // CHECK: cuport::assigning(old) = u;
    old = u;
    smooth(old.data(), u.data(), 8 * n);
  }
  std::memcpy(a, old.data(), old.size() * sizeof(int));
}

void declared(int *a, int *, int n) {
  Line u(a, a + 8 * n + 1);
  for (int t = 0; t < Steps; ++t) {
    // CHECK: const Line old = cuport::copy_of(u);
    const Line old = u;
    smooth(old.data(), u.data(), 8 * n);
    a[0] += old[n];
  }
}

void keep(int *to, const int *from, int n) {
  // CHECK: cuport::memcpy(to, from, n * sizeof(int));
  std::memcpy(to, from, n * sizeof(int));
}

void in_callee(int *a, int *b, int n) {
  for (int t = 0; t < Steps; ++t) {
    smooth(a, b + 1, 8 * n);
    keep(a, b + 1, 8 * n);
    // CHECK: cuport::memset(b + 1, t, 8 * n * sizeof(int));
    memset(b + 1, t, 8 * n * sizeof(int));
  }
}

void filled(int *a, int *, int n) {
  Line sum(8 * n);
  for (int t = 0; t < Steps; ++t) {
    // CHECK: cuport::assigning(sum).assign(8 * n, t);
    sum.assign(8 * n, t);
    smooth(a, sum.data(), 8 * n);
    smooth(sum.data(), a, 8 * n);
  }
}

void rows(int *a, int *, int n) {
  std::vector<Line> u(n / 4 + 1, Line(a, a + n));
  u.emplace_back(n + 5, 3);
  auto next = u;
  for (int t = 0; t < Steps; ++t) {
    for (int i = 1; i < n / 4 + 2; ++i) // EXPECT parallel
      for (int j = 1; j < n; ++j)
        next[i][j] = (u[i - 1][j] + u[i][j - 1] * 3) % 1009;
    // CHECK: cuport::assigning(u) = next;
    u = next;
  }
  for (const Line &row : u)
    for (const int each : row)
      a[0] = (a[0] * 7 + each) % 10007;
}

class Field {
public:
  Field(const int *first, int n) : values(first, first + n), weights(3, n) {}
  Line values;
  double age[2] = {};
  float weight() const { return weights[1]; }

private:
  std::vector<float> weights;
  // CHECK: cuport::assigning(values) = other.values;
  // CHECK: cuport::discard(weights) = other.weights;
};

void objects(int *a, int *b, int n) {
  Field now(a, 8 * n), next(b, 8 * n + 2);
  for (int t = 0; t < Steps; ++t) {
    smooth(now.values.data(), next.values.data(), 8 * n);
    next.age[1] += t;
    // CHECK: cuport::assigning(now) = next;
    now = next;
  }
  a[0] = now.values[n] + int(now.age[1] + now.weight());
}

// The target is no kernel's, and ends before the region does.
void into_local(int *a, int *b, int n) {
  for (int t = 0; t < 3; ++t) {
    smooth(a, b, 16 + n);
    int first[16];
    std::memcpy(first, b, sizeof first);
    a[5] = first[7];
  }
}

// The host uses `step` with no mark, and the other two classes can gain no member.
struct State {
  int cells[64];
  int step;
};
struct Tree {
  Line cells;
  std::vector<Tree> children;
};
void whole_objects(int *a, int *, int) {
  struct Local {
    Line cells;
  };
  static State now, old;
  Local here{Line(a, a + 64)}, before = here;
  Tree tree{here.cells, {}};
  for (int t = 0; t < 3; ++t) {
    for (int i = 1; i < 64; ++i) // EXPECT parallel
      now.cells[i] = (old.cells[i - 1] + before.cells[i] + tree.cells[i] + old.step) % 1009;
    ++now.step;
    std::memcpy(&old, &now, sizeof old);
    a[t] = old.step + old.cells[9];
    smooth(a, here.cells.data(), 64);
    before = here;
  }
}

// Bytes of another type, and a loop of copies, are the host's.
// CHECK-LABEL: void declined
void declined(int *a, int *b, int n) {
  const long wide = n;
  for (int t = 0; t < 2; ++t) {
    smooth(a, b, 16 + n);
    // CHECK: gpu.release();
    // CHECK-NEXT: std::memcpy(a, &wide
    std::memcpy(a, &wide, sizeof wide);
    smooth(a, b, 16 + n);
    // CHECK: gpu.release();
    // CHECK-NEXT: for (int length
    for (int length = 1; length < 8; length *= 2)
      std::memcpy(b + length, b, length * sizeof(int));
  }
}

// The copy comes before any kernel, and still stands in the region.
void before_kernels(int *a, int *, int n) {
  Line u(a, a + n);
  // CHECK: Line u(a, a + n);
  // CHECK-NEXT: cuport::region gpu;
  // CHECK: Line next = cuport::copy_of(u);
  Line next = u;
  for (int t = 0; t < 4; ++t) {
    smooth(u.data(), next.data(), n);
    u.swap(next);
  }
  a[0] = n > 0 ? u[n / 2] : 0;
}

int main(int argc, char **argv) {
  exercise(argc, argv, assigned, declared, in_callee, filled, rows, objects, into_local, whole_objects, declined,
           before_kernels);
}
