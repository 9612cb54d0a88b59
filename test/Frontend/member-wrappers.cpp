// A member function may hold the loop that runs a lambda; iterators may be declared by their type.

// RUN: cuport explain %s -- -std=c++20 | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <vector>

struct Flock {
  std::vector<int> birds;
  int scale = 3;

  template <class Visit> void each(Visit visit) {
    for (int &bird : birds) // EXPECT parallel
      visit(bird);
  }
  template <class Visit> void each_scaled(Visit visit) const {
    for (int i = 0; i < count(); ++i) // EXPECT parallel
      visit(i, this->birds[i] * scale);
  }
  int count() const { return birds.size(); }

  void age(int birds) {
    each([birds](int &bird) { bird += birds; });
  }
};

void wrappers(int *a, int *b, int n) {
  Flock flock{{b, b + n}};
  const int scale = 100;
  flock.age(5);
  flock.each([](int &bird) { bird *= 2; });
  flock.each_scaled([&](int i, int value) { a[i] = value + scale; });
}

class Hidden {
public:
  template <class Visit> void each(Visit visit) {
    // CHECK: :[[@LINE+2]]:{{.*}} stays on the host
    // CHECK: note: the loop can port if {{.*}} can name all that the loop uses
    for (int &value : values)
      visit(value);
  }

private:
  std::vector<int> values = std::vector<int>(50, 2);
};

void private_members(int *a, int *, int) {
  Hidden hidden;
  hidden.each([](int &value) { ++value; });
  hidden.each([&](int value) { a[0] = a[0] % 7 + value; });
}

int total(const std::vector<int> &row) {
  int sum = 0;
  for (std::vector<int>::const_iterator it = row.begin(), end = row.end(); it != end; ++it)
    sum = (sum * 3 + *it) % 1009;
  return sum;
}

void iterators(int *a, int *b, int n) {
  std::vector<std::vector<int>> rows(n, std::vector<int>(b, b + 5));
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    std::vector<int>::iterator second = rows[i].begin() + 1;
    *second += i;
    a[i] = total(rows[i]);
  }
}

struct Cell {
  int charge;
  bool fires(int input) { return (charge += input) > 9 && (charge /= 2) != 0; }
};

// The test has effects, so it may run only once.
void update_and_collect(int *a, int *b, int n) try {
  std::vector<Cell> cells(n * 40, Cell{2});
  std::vector<int> fired;
  for (int i = 0; i < n * 40; ++i) { // EXPECT parallel
    if (cells[i].fires(b[i]))
      fired.push_back(i);
    if (cells[i].charge == 5)
      fired.push_back(-i);
  }
  for (const int each : fired)
    a[0] = (a[0] * 3 + each + cells[n].charge) % 10007;
} catch (...) {
  a[0] = 0;
}

int main(int argc, char **argv) { exercise(argc, argv, wrappers, private_members, iterators, update_and_collect); }
