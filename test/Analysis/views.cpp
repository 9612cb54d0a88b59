// Data that a loop reaches through a view, a class's iterators, a namespace or a record.
// RUN: %check %s

#include <cmath>
#include <cstdio>
#include <span>
#include <string>
#include <vector>

namespace physics {
double gravity = 9.5;
}

class Series {
public:
  explicit Series(int n) : values_(n, 2.0) {}
  auto begin() { return values_.begin(); }
  auto end() { return values_.end(); }
  double last() const { return values_.back(); }

private:
  std::vector<double> values_;
};

struct Station {
  std::string name;
  double level = 0;
};

static double total(std::span<const double> row) {
  double sum = 0;
  for (double v : row)
    sum += v;
  return sum;
}

int main() {
  const int rows = 101, width = 7;
  std::vector<double> table(rows * width), sums(rows);
  for (int i = 0; i < rows * width; ++i) // EXPECT parallel
    table[i] = std::hypot(2.0 * i, 3.0 * i, 6.0 * i) + physics::gravity;

  const std::span<const double> all(table);
  for (int r = 0; r < rows; ++r) // EXPECT parallel
    sums[r] = total(all.subspan(r * width, width));

  for (int r = 0; r < rows; ++r) // EXPECT parallel
    sums[r] += total({table.data() + r * width, table.data() + r * width + r % width});

  Series series(rows);
  for (double &v : series) // EXPECT parallel
    v *= physics::gravity;

  std::vector<Station> stations(rows, {"a name too long to be stored inside the string"});
  for (int r = 0; r < rows; ++r) // EXPECT parallel
    stations[r].level = sums[r] / 2;
  std::printf("%.3f %.3f %s\n", series.last(), stations[100].level, stations[100].name.c_str());
}
