// An iteration may copy, pass and return vectors, and objects that hold them.

// RUN: cuport explain %s -- -std=c++20 | FileCheck %s
// RUN: cuport %s -o - -- -std=c++20 | grep -v '^ *//' | FileCheck %s --check-prefix=PORT
// RUN: cuport explain %s -- -std=c++17 | FileCheck %s --check-prefix=OLD
// RUN: %check %s

#include <exercise.h>
#include <utility>
#include <vector>

using Row = std::vector<int>;

// PORT: Row window_in_kernel(const int *b, int length) {
// PORT: return std::move(made);
static Row window(const int *b, int length) {
  Row made;
  for (int k = 0; k < length; ++k)
    made.push_back(b[k]);
  return made;
}

// PORT: Row doubled_in_kernel(Row row) {
// PORT-NEXT: CUPORT_OWN_PARAMETER(row);
static Row doubled(Row row) {
  for (int &each : row)
    each *= 2;
  return row;
}

static int weigh(const Row &row) {
  int sum = 0;
  for (std::size_t k = 0; k < row.size(); ++k)
    sum += row[k] * int(k + 1);
  return sum;
}

static Row either(int k) {
  if (k % 3 == 0)
    return {};
  if (k % 3 == 1)
    return {k, 2, 3};
  return Row(k % 5, k);
}

void returned(int *a, int *b, int n) {
  // CHECK: :[[@LINE+3]]:{{.*}} [independent]
  // OLD: :[[@LINE+2]]:{{.*}} host
  // PORT: const auto&& row = CUPORT_OWN(window_in_kernel(b + i, 5));
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    const auto row = window(b + i, 5);
    const Row &kept = either(i);
    Row twice = doubled(row), other(either(i + 1));
    a[i] = weigh(row) + weigh(twice) + weigh(doubled(window(b, 3))) + weigh(kept) + weigh(other) +
           weigh(i % 2 ? row : either(i)) + weigh({1, i}) + weigh(Row(2, i)) + either(1).at(0);
  }
}

// A vector from outside is copied, and keeps its values.
void from_outside(int *a, int *b, int n) {
  const Row shared(b, b + 7);
  std::vector<Row> rows(n, shared);
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = weigh(doubled(shared)) * i + weigh(doubled(rows[i])) + shared[i % 7] + rows[i][2];
}

// PORT: class Polynomial {
// PORT: auto members_for_gpu() { return cuport::members(terms_); }
class Polynomial {
public:
  explicit Polynomial(int degree, int modulus = 1009) : terms_(degree + 1, 1), modulus_(modulus) {}
  explicit Polynomial(Row terms) : terms_(std::move(terms)) {}

  Polynomial plus(int k) const {
    Polynomial sum = *this;
    for (int &each : sum.terms_)
      each = (each * 3 + k) % modulus_;
    return sum;
  }
  int value() const { return weigh(terms_); }

private:
  Row terms_;
  int modulus_ = 101;
};

struct Fit {
  Polynomial curve;
  Row residuals;
  int order;
};

static Fit fit(const Polynomial &curve, int k) { return {curve.plus(k), either(k), k}; }

void objects(int *a, int *b, int n) {
  const Polynomial base(Row(b, b + 4));
  const std::vector<Fit> known(3, fit(base, 4));
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    Polynomial own(i % 4), copy = base;
    Fit first = {own, either(i), 2};
    Fit second = known[i % 3];
    const auto [curve, residuals, order] = fit(copy, i);
    second.curve = own;
    first = second;
    second.residuals.push_back(i);
    a[i] = curve.value() + weigh(residuals) + order + first.curve.value() + weigh(first.residuals) +
           weigh(second.residuals) + Polynomial(window(b + i, 3)).plus(1).value();
  }
}

// Each step frees what the one before made, or the thread would run out of memory.
void many_steps(int *a, int *b, int n) {
  Row buffer;
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    buffer = window(b + i, 40);
    Polynomial state(buffer);
    for (int step = 0; step < 2000; ++step) {
      Polynomial next = state.plus(step).plus(i);
      state = std::move(next);
    }
    a[i] = state.value();
  }
}

void moved_from_outside(int *a, int *b, int n) {
  Row shared(b, b + 7);
  // CHECK: :[[@LINE+1]]:{{.*}} resizes a vector from outside the loop
  for (int i = 0; i < n; ++i)
    a[i] = weigh(doubled(std::move(shared)));
}

void copied_after_a_write(int *a, int *b, int n) {
  Row shared(b, b + n);
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i < n; ++i)
    a[i] = shared[i] = weigh(doubled(shared)) % 100;
}

void discarded(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} discarding the result of 'window(b, 2)'
  for (int i = 0; i < n; ++i) {
    window(b, 2);
    a[i] = i;
  }
}

struct Counted {
  static inline int ended = 0;
  Row cells;
  ~Counted() { ++ended; }
};

void with_destructor(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} host
  for (int i = 0; i < n; ++i) {
    const Counted own{window(b, 2)};
    a[i] = weigh(own.cells);
  }
  b[0] = Counted::ended;
}

int main(int argc, char **argv) {
  exercise(argc, argv, returned, from_outside, objects, many_steps, moved_from_outside,
           copied_after_a_write, discarded, with_destructor);
}
