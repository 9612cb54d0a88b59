// A vector's elements stay on the device when it is returned, moved or passed by value, and are
// dropped there when it dies. What cannot be followed brings the data back first.

// RUN: cuport --dump=transfers %s -- | FileCheck %s
// RUN: %check %s

#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <vector>

using Vec = std::vector<double>;

Vec scaled(const Vec &x, double by) {
  // CHECK: line [[@LINE+1]]: expiring y
  Vec y(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) // EXPECT parallel
    y[i] = x[i] * by + i;
  if (by == 0)
    return x;
  // CHECK: line [[@LINE+1]]: keep
  return y;
}

Vec operator+(Vec x, const Vec &y) {
  // CHECK: line [[@LINE+1]]: expiring x
  for (std::size_t i = 0; i < x.size(); ++i) // EXPECT parallel
    x[i] += y[i];
  return x;
}

static void show(const Vec &x) { std::printf("%g %g\n", x[1], x.back()); }

void temporaries(Vec &state) {
  // CHECK: line [[@LINE+2]]: region
  // CHECK-NOT: release
  for (int step = 0; step < 4; ++step) {
    // CHECK-DAG: line [[@LINE+3]]: host_read_all state
    // CHECK-DAG: line [[@LINE+2]]: expiring state + state
    // CHECK-DAG: line [[@LINE+1]]: expiring next
    const Vec next = scaled(state + state, 0.25);
    if (step == 2)
      continue;
    // CHECK: line [[@LINE+1]]: discard state
    state = scaled(next, step);
  }
}

struct Reporter {
  const Vec &watched;
  ~Reporter() { show(watched); }
};

// The destructor reads `x` after the last statement, so its elements must come back.
void read_by_destructor(const Vec &start) {
  Vec x = start;
  // CHECK: line [[@LINE+1]]: release
  const Reporter reporter{x};
  // CHECK-NOT: expiring
  // CHECK: line [[@LINE+1]]: launch
  for (std::size_t i = 1; i < x.size(); i += 2) // EXPECT parallel
    x[i] += x[i - 1];
  for (std::size_t i = 2; i < x.size(); i += 2) // EXPECT parallel
    x[i] += x[i - 1];
}

struct Holder {
  Vec &&values;
};

// A temporary that a reference keeps alive has no guard, so no region outlasts it.
void kept_alive(Vec &state) {
  for (int step = 0; step < 3; ++step) {
    // CHECK: line [[@LINE+1]]: release
    const Holder holder{scaled(state, 2)};
    for (std::size_t i = 0; i < state.size(); ++i) // EXPECT parallel
      state[i] = holder.values[i] /= 3;
  }
}

// The vector that would have been returned is freed on the way out.
Vec checked(const Vec &x) {
  Vec y = scaled(x, 2);
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (x[i] > 50)
      throw std::range_error("too large");
    y[i] += 1;
  }
  return y;
}

void throws(Vec &state) {
  for (int step = 0; step < 3; ++step)
    state = checked(scaled(state, 0.001));
}

void host_code(Vec &state, Vec &other) {
  auto spent = std::chrono::steady_clock::duration::zero();
  for (int step = 0; step < 3; ++step) {
    // CHECK: line [[@LINE+2]]: wait
    // CHECK-NOT: {{release|sync}}
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < state.size(); ++i) // EXPECT parallel
      other[i] += state[i] /= 2;
    // CHECK: line [[@LINE+2]]: wait
    // CHECK-NOT: {{release|sync}}
    spent += std::chrono::steady_clock::now() - start;
    // CHECK: line [[@LINE+1]]: host_read_all state
    for (std::size_t i = 0; i < state.size(); i += 40)
      std::printf("%g\n", state[i]);
    // Which elements `state` has changes as the loop runs.
    // CHECK-NEXT: line [[@LINE+1]]: sync
    for (int turn = 0; turn < 34; ++turn) {
      std::printf("%g\n", state[3]);
      state.swap(other);
    }
  }
}

int main() {
  Vec state(100, 1.5), other(100);
  temporaries(state);
  read_by_destructor(state);
  kept_alive(state);
  try {
    throws(state);
  } catch (const std::range_error &error) {
    std::puts(error.what());
  }
  host_code(state, other);
  show(state);
  show(other);
}
