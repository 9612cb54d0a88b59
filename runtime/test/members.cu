// C++20, where kernels can call the members of a vector's image.
#include "harness.h"

#include <cuport/cuport.h>

#include <span>
#include <vector>

namespace {

class grid {
public:
  __host__ __device__ void sum_row(std::size_t row) {
    for (const int value : cells_[row])
      sums_[row] += value;
    sums_[row] += 100 * cells_[row].size() + 1000 * cells_.size() + weights_[row];
    if (!cells_[row].empty())
      cells_[row][0] = cells_[row].back();
  }

  void check();

private:
  std::vector<std::vector<int>> cells_{{1, 2, 3}, {}, {4}};
  std::vector<long> sums_{0, 0, 0};
  std::vector<int> storage_{10000, 20000, 30000};
  std::span<const int> weights_{storage_};
};

__global__ void sum_rows_kernel(const __grid_constant__ cuport::mirror<grid> self) {
  for (int row : cuport::grid_x(0, 3))
    self->sum_row(row);
}

void grid::check() {
  {
    cuport::region gpu;
    if (auto d = gpu.acquire("sum_rows", cuport::shape(3), cuport::update(cells_),
                             cuport::update(sums_), cuport::read(weights_.begin(), 0, 3)))
      sum_rows_kernel<<<d.grid, d.block, 0, d.stream>>>(d.mirror(*this, cells_, sums_, weights_));
  }
  EXPECT(sums_[0] == 13306 && sums_[1] == 23000 && sums_[2] == 33104 && cells_[0][0] == 3);
}

__global__ void negate_kernel(const __grid_constant__ cuport::mirror<std::vector<int>> a) {
  for (long i : cuport::grid_x(0, a->size()))
    (*a)[i] = -(*a)[i];
}

} // namespace

TEST_CASE(members_of_a_class) { grid().check(); }

TEST_CASE(a_vector_itself) {
  std::vector<int> a(1000, 3);
  {
    cuport::region gpu;
    if (auto d = gpu.acquire("negate", cuport::shape(a.size()), cuport::update(a)))
      negate_kernel<<<d.grid, d.block, 0, d.stream>>>(d.mirror(a));
  }
  EXPECT(a == std::vector(1000, -3));
}
