// Objects behind smart pointers, classes that are a std::array, and small arrays beside vectors.

// RUN: cuport explain %s -- -std=c++20 | FileCheck %s
// RUN: %check %s

#include <array>
#include <exercise.h>
#include <memory>
#include <stdexcept>
#include <vector>

struct Table {
  std::vector<int> cells;
  int shift;
  int at(int k) const { return cells[k % cells.size()] + shift; }
};

struct Model {
  std::unique_ptr<Table> table;
  int look(int k) const { return table->at(k) + (*table).shift; }
};

void owned(int *a, int *b, int n) {
  const auto table = std::make_unique<Table>(Table{{b, b + 9}, 3});
  const auto shared = std::make_shared<Table>(Table{{b + 1, b + n + 2}, 4});
  const Model model{std::make_unique<Table>(*table)};
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = table->at(i) + shared->cells[i] + model.look(i);
  table->shift = shared->cells[0] = 7;
  for (int i = 0; i < n; ++i) // EXPECT parallel
    shared->cells[i] += table->shift + a[i];
  b[0] = shared->cells[n / 2];
}

void owned_twice(int *a, int *b, int n) {
  const auto first = std::make_shared<Table>(Table{{b, b + n + 1}, 3});
  const auto second = first;
  for (int i = 0; i < n; ++i)
    first->cells[i + 1] += second->cells[i];
  a[0] = first->cells[n];
}

void replaced(int *a, int *, int n) {
  auto table = std::make_unique<Table>();
  // CHECK: :[[@LINE+1]]:{{.*}} 'unique_ptr::reset'{{.*}} [opaque-call]
  for (int i = 0; i < n; ++i) {
    table.reset();
    a[i] = i;
  }
}

struct State : std::array<int, 3> {
  State operator+(const State &other) const {
    State sum = *this;
    for (std::size_t k = 0; k < size(); ++k)
      sum[k] += other[k];
    return sum;
  }
  int weight() const {
    int sum = 0;
    for (int each : *this)
      sum = sum * 3 + each;
    return sum;
  }
};

void derived(int *a, int *b, int n) {
  const State start{{1, 2, n}};
  std::vector<State> all(n + 1, start);
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    all[i] = all[i] + State{{b[i], start[2], i}};
    all[i][1] += all[i].back();
  }
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = (all[i] + start).weight();
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i < n; ++i)
    all[i + 1][0] = all[i][0] * 3 % 11;
  b[0] = all[n][0];
}

struct Tally {
  std::vector<int> depths = std::vector<int>(50);
  std::array<long, 3> fates{1, 2, 3};
  int least[2] = {5, 50};
  void note(int k) {
    ++depths[k % 50];
    fates[k % 3] += k;
    least[k % 2] = std::min(least[k % 2], k);
  }
  void set(int k) { fates[k % 3] = depths[k % 50] + k; }
};

void tallied(int *a, int *b, int n) {
  Tally tally;
  for (int i = 0; i < n; ++i) // EXPECT parallel
    tally.note(b[i] + 3);
  a[0] = tally.fates[0] + 3 * tally.fates[1] + 7 * tally.fates[2] + tally.depths[5];
  a[1] = tally.least[0] + 100 * tally.least[1];
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i < n; ++i)
    tally.set(b[i]);
  a[2] = tally.fates[1];
}

static int pick(int k) {
  const std::array<int, 4> own = {3, 1, 4, k};
  return own.at(k % 23);
}

void checked(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = pick(b[i] % 4);
  try {
    for (int i = 0; i < n; ++i)
      a[i] += pick(i);
  } catch (const std::out_of_range &error) {
    std::puts(error.what());
  }
}

static int meet(const int *one, const int *other) { return one == other ? 1 : *one - *other; }

void compared(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    const int probe = i;
    a[i] = meet(&probe, b + i);
  }
}

// Two groups would be two threads, unless teams share their members.
void grouped(int *a, int *b, int n) {
  const std::vector<std::vector<int>> groups = {{b, b + 40 * n}, {b, b + n}};
  std::vector<int> bins(n + 20);
  for (const auto &group : groups)
    for (int member : group) // EXPECT parallel
      bins[member] += member;
  for (int k = 0; k < 20; ++k)
    a[k] = bins[k];
}

int main(int argc, char **argv) {
  exercise(argc, argv, owned, owned_twice, replaced, derived, tallied, checked, compared, grouped);
}
