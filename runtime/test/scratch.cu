// Device memory with no counterpart on the host: each thread's scratch space, and workspaces.
#include "harness.h"
#include "probe.h"

#include <cuport/cuport.h>

#include <climits>
#include <vector>

namespace scratch_suite {

namespace {

__global__ void windows_kernel(long *sums, int rows, int n, long *window, long length,
                               int (*pairs)[2]) {
  for (int row : cuport::grid_y(0, rows)) {
    for (int i : cuport::stride_x(0, n)) {
      const cuport::span<long> mine = cuport::own_part(window, length);
      mine[0] = mine[2] = row * n + i;
      cuport::own_part(pairs, 2)[1][1] = 1;
      sums[row * n + i] = mine[0] + mine[2] + cuport::own_part(pairs, 2).back()[1];
    }
  }
}

/// Returns the threads of the grid.
long check_windows(int rows, int n, long window_size, bool row_per_block = false) {
  std::vector<long> sums(static_cast<std::size_t>(rows) * n), window;
  int pairs[2][2];
  const auto shape =
      row_per_block ? cuport::shape(n, rows).block_per_row() : cuport::shape(n, rows);
  long threads = 0;
  {
    cuport::region gpu;
    auto d =
        gpu.acquire("windows", shape, cuport::write(sums), cuport::scratch(window, window_size),
                    cuport::scratch(pairs, 2), cuport::no_fallback);
    windows_kernel<<<d.grid, d.block, 0, d.stream>>>(d(sums), rows, n, d.scratch(window).data(),
                                                     d.scratch(window).length(),
                                                     d.scratch(pairs).data());
    threads = 1L * d.grid.x * d.grid.y * d.block.x * d.block.y;
  }
  long wrong = 0;
  for (long i = 0; i < 1L * rows * n; ++i)
    wrong += sums[i] != 2 * i + 1;
  EXPECT(wrong == 0);
  return threads;
}

__global__ void count_kernel(unsigned *count, int n) {
  for ([[maybe_unused]] int i : cuport::stride_x(0, n))
    atomicAdd(count, 1U);
}

} // namespace

TEST_CASE(each_thread_has_its_own) {
  check_windows(1, 1, 3);
  check_windows(37, 1001, 3);
}

TEST_CASE(large_scratch_shrinks_the_grid) {
  EXPECT(check_windows(50, 1000, 200000) < check_windows(50, 1000, 3));
  check_windows(50, 1000, 200000, true);
}

TEST_CASE(scratch_that_cannot_fit_falls_back) {
  int a[4] = {};
  EXPECT(test::launches(cuport::update(a), cuport::scratch(a, 4), cuport::scratch(a + 1, -1)));
  EXPECT(!test::launches(cuport::scratch(a, LONG_MAX)));
  EXPECT(!test::launches(cuport::detail::workspace(a, 1L << 45, 0)));
}

TEST_CASE(a_workspace_starts_zeroed_and_can_be_fetched) {
  unsigned count = 0;
  int a[4] = {};
  cuport::region gpu;
  if (auto d = gpu.acquire("count", cuport::shape(1 << 30), cuport::strided, cuport::update(a),
                           cuport::detail::workspace(&count, 100, 4))) {
    EXPECT(d.grid.x < 10000);
    count_kernel<<<d.grid, d.block, 0, d.stream>>>(static_cast<unsigned *>(d.workspace(&count)),
                                                   5000);
    d.fetch(&count, d.workspace(&count), sizeof count);
    d.forget(a, sizeof a);
  }
  const test::counts counted;
  EXPECT(count == 5000 && test::launches(cuport::read(a)) &&
         counted["bytes_to_device"] == sizeof a);
}

TEST_CASE(a_reduction_has_a_limit_and_overlaps_nothing) {
  struct {
    int total[80];
  } record{};
  EXPECT(test::launches(cuport::reduce(record.total, 0, 64)));
  EXPECT(!test::launches(cuport::constant(record), cuport::reduce(record.total, 0, 64)));
  EXPECT(!test::launches(cuport::reduce(record.total, 0, 65)));
  EXPECT(!test::launches(cuport::constant(record.total[1]), cuport::reduce(record.total, 0, 2)));
}

} // namespace scratch_suite
