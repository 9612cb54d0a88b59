// Each range, under the grid that the runtime picks, visits every iteration exactly once.
#include "harness.h"

#include <cuport/cuport.h>

#include <algorithm>
#include <climits>
#include <cstddef>
#include <vector>

namespace ranges_suite {

namespace {

enum colour { red, green, blue };

template <class Range> using index_of = decltype(*std::declval<Range>().begin());
static_assert(std::is_same_v<index_of<decltype(cuport::grid_x(short(), blue))>, int>);
static_assert(std::is_same_v<index_of<decltype(cuport::grid_y(0, 1U))>, long>);
static_assert(std::is_same_v<index_of<decltype(cuport::grid_z(0, 1, 2L))>, long>);
static_assert(std::is_same_v<index_of<decltype(cuport::on_wave(0L, 0, 1))>, int>);
static_assert(cuport::trips(-2000000000, 2000000000) == 4000000000);
static_assert(cuport::trips(9, -1, -3) == 4 && cuport::trips(5, 5) == 0);
static_assert(cuport::trips(0, std::size_t(0) - 1) == 0);
static_assert(cuport::least(-1, 2U) == -1 && cuport::most(-1, std::size_t(2)) == 2);

template <class Body> __global__ void visit_kernel(int *visits, Body body) { body(visits); }

/// `body` counts visits to each of `cells` iterations, and then how often `has_last` was true.
template <class Shape, class Body> void expect_each_once(Shape shape, long cells, Body body) {
  std::vector<int> on_host(cells + 1), on_device(cells + 1);
  body(on_host.data());
  {
    cuport::region gpu;
    auto d = gpu.acquire("visit", shape, cuport::update(on_device));
    visit_kernel<Body><<<d.grid, d.block, 0, d.stream>>>(d(on_device), body);
  }
  EXPECT(std::count(on_host.begin(), on_host.end(), 1) == cells + 1);
  EXPECT(on_device == on_host);
}

enum class axis { x, striding_x, y, rows_of_y, z };

template <axis Axis, class Index> struct one_loop {
  Index first, end, step;

  __host__ __device__ auto range() const {
    if constexpr (Axis == axis::x)
      return cuport::grid_x(first, end, step);
    else if constexpr (Axis == axis::striding_x)
      return cuport::stride_x(first, end, step);
    else if constexpr (Axis == axis::y)
      return cuport::grid_y(first, end, step);
    else if constexpr (Axis == axis::rows_of_y)
      return cuport::grid_y<4>(first, end, step);
    else
      return cuport::grid_z(first, end, step);
  }

  __host__ __device__ void operator()(int *visits) const {
    const long trips = cuport::trips(first, end, step);
    long latest = -1;
    for (long i : range())
      ++visits[latest = (i - first) / step];
    if (range().has_last())
      visits[trips] += latest == trips - 1 ? 1 : 100;
  }
};

template <class Index> void on_every_axis(Index first, Index end, Index step) {
  const long n = cuport::trips(first, end, step);
  expect_each_once(cuport::shape(n), n, one_loop<axis::x, Index>{first, end, step});
  expect_each_once(cuport::shape(n).block_per_row(), n,
                   one_loop<axis::striding_x, Index>{first, end, step});
  expect_each_once(cuport::shape(1, n), n, one_loop<axis::y, Index>{first, end, step});
  expect_each_once(cuport::shape<4>(1, n), n, one_loop<axis::rows_of_y, Index>{first, end, step});
  expect_each_once(cuport::shape(1, 1, n), n, one_loop<axis::z, Index>{first, end, step});
}

template <int Rows> struct plane {
  long width, height;
  __host__ __device__ void operator()(int *visits) const {
    const auto rows = cuport::grid_y<Rows>(0, height);
    const auto columns = cuport::grid_x(0, width);
    for (long j : rows)
      for (long i : columns)
        ++visits[j * width + i];
    if (rows.has_last() && columns.has_last())
      ++visits[width * height];
  }
};

struct column {
  int depth;
  __host__ __device__ void operator()(int *visits) const {
    for (int i : cuport::stride_x(0, 1)) {
      for (int k : cuport::grid_z(0, depth))
        ++visits[k + i];
      if (cuport::grid_z(0, depth).has_last())
        ++visits[depth];
    }
  }
};

struct cube {
  int n;
  __host__ __device__ void operator()(int *visits) const {
    for (int k : cuport::grid_z(0, n))
      for (int j : cuport::grid_y(0, n))
        for (int i : cuport::grid_x(0, n))
          ++visits[(k * n + j) * n + i];
    if (cuport::grid_z(0, n).has_last() && cuport::grid_y(0, n).has_last() &&
        cuport::grid_x(0, n).has_last())
      ++visits[n * n * n];
  }
};

struct slabs {
  long width, height, depth;
  __host__ __device__ void operator()(int *visits) const {
    const auto rows = cuport::plane_y<4>(0, height);
    for (long k : cuport::grid_z(0, depth))
      for (long j : rows)
        for (long i : cuport::grid_x(0, width))
          ++visits[(k * height + j) * width + i];
    if (cuport::grid_z(0, depth).has_last() && rows.has_last() &&
        cuport::grid_x(0, width).has_last())
      ++visits[width * height * depth];
  }
};

struct five_deep {
  __host__ __device__ void operator()(int *visits) const {
    const auto outer = cuport::grid_z(cuport::range<int>(0, 3), cuport::range<int>(1, 10, 2),
                                      cuport::range<int>(6, -1, -1));
    for (auto [a, b, c] : outer)
      for (int y : cuport::grid_y(0, 11))
        for (int x : cuport::grid_x(0, 3))
          ++visits[(((a * 5 + b / 2) * 7 + c) * 11 + y) * 3 + x];
    if (outer.has_last() && cuport::grid_y(0, 11).has_last() && cuport::grid_x(0, 3).has_last())
      ++visits[3 * 5 * 7 * 11 * 3];
  }
};

struct triangle {
  int n;
  __host__ __device__ void operator()(int *visits) const {
    for (int i : cuport::grid_y(0, n)) {
      for (int j : cuport::grid_x(0, i + 1))
        ++visits[i * (i + 1) / 2 + j];
      if (i == n - 1 && cuport::grid_x(0, i + 1).has_last())
        ++visits[n * (n + 1) / 2];
    }
  }
};

template <class Range> std::vector<long> values_of(Range range) {
  std::vector<long> values;
  for (long value : range)
    values.push_back(value);
  return values;
}

} // namespace

TEST_CASE(ragged_counts_and_steps) {
  for (int n : {1, 2, 5, 31, 257, 1001}) {
    on_every_axis(3, 3 + n, 1);
    on_every_axis(-7, n, 3);
    on_every_axis(n, -1, -2);
  }
}

TEST_CASE(bounds_at_the_limits_of_their_type) {
  on_every_axis(INT_MAX - 1000, INT_MAX, 1);
  on_every_axis(INT_MAX - 1000, INT_MAX, 7);
  on_every_axis(INT_MIN + 1000, INT_MIN, -7);
  on_every_axis(-2000000000, 2000000000, 1000003);
  on_every_axis((1L << 33) - 500, (1L << 33) + 500, 1L);
  on_every_axis(0L, LONG_MAX, 1L << 60);
}

TEST_CASE(more_rows_than_a_grid_has) {
  // These shapes are wider than the loops, which leaves a block few rows of threads.
  expect_each_once(cuport::shape(128, 140001), 140001, plane<1>{1, 140001});
  expect_each_once(cuport::shape<2>(128, 270001), 270001, plane<2>{1, 270001});
  expect_each_once(cuport::shape(1, 1, 70001).block_per_row(), 70001, column{70001});
}

TEST_CASE(planes_of_every_width) {
  for (long width : {1, 3, 32, 33, 149, 300}) {
    expect_each_once(cuport::shape(width, 77), width * 77, plane<1>{width, 77});
    expect_each_once(cuport::shape<4>(width, 77), width * 77, plane<4>{width, 77});
  }
}

TEST_CASE(a_cube_whose_threads_take_several_rows) {
  expect_each_once(cuport::shape(171, 171, 171), 171 * 171 * 171, cube{171});
}

TEST_CASE(adjacent_rows_in_planes) {
  for (const long depth : {1, 5})
    expect_each_once(cuport::shape<4>(37, 30, depth), 37 * 30 * depth, slabs{37, 30, depth});
  expect_each_once(cuport::shape<4>(128, 530001, 1), 530001, slabs{1, 530001, 1});
}

TEST_CASE(collapsed_levels) {
  expect_each_once(cuport::shape(3, 11, 3 * 5 * 7), 3 * 5 * 7 * 11 * 3, five_deep{});
}

TEST_CASE(bounds_that_differ_between_threads) {
  expect_each_once(cuport::shape(70, 70), 70 * 71 / 2, triangle{70});
}

TEST_CASE(the_host_runs_in_order) {
  using values = std::vector<long>;
  EXPECT(values_of(cuport::grid_y<4>(2, 7)) == values{2, 3, 4, 5, 6});
  EXPECT(values_of(cuport::stride_x(7, 0, -3)) == values{7, 4, 1});
  EXPECT(values_of(cuport::grid_x(0, std::size_t(0) - 1)).empty());
  EXPECT(!cuport::grid_x(4, 4).has_last());
  values pairs;
  for (auto [a, b] : cuport::grid_z(cuport::range<int>(1, 3), cuport::range<int>(5, 3, -1)))
    pairs.push_back(10 * a + b);
  EXPECT(pairs == values{15, 14, 25, 24});
}

TEST_CASE(a_wave_holds_only_iterations_of_its_loop) {
  for (int value = -12; value <= 12; ++value) {
    const bool upward = value == 1 || value == 4 || value == 7;
    const bool downward = value == 2 || value == 0 || value == -2;
    EXPECT(values_of(cuport::on_wave(value, 1, 10, 3)) == std::vector<long>(upward, value));
    EXPECT(values_of(cuport::on_wave(value, 2, -4, -2)) == std::vector<long>(downward, value));
    EXPECT(cuport::on_wave(value, 1, 10, 3).has_last() == (value == 7));
  }
}

} // namespace ranges_suite
