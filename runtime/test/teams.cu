// Teams share inner loops, pause at long ones, and leave those to helpers or to child launches.
#include "harness.h"
#include "team_size.h"

#include <cuport/reduce.h>
#include <cuport/team.h>

#include <algorithm>
#include <numeric>
#include <thread>
#include <vector>

namespace teams_suite {

namespace {

/// Sums each row, takes its greatest difference from that sum, and counts its visits.
__host__ __device__ void rows_r(const int *start, const int *value, long *out, int *visits,
                                int rows, long &total, const cuport::team &team) {
  for (int r : team.outer(0, rows)) {
    if (team.leads())
      ++visits[r];
    long sum = r;
    for (int k : team.share(start[r], start[r + 1], cuport::fold::add(sum)))
      sum += value[k];
    if (team.paused())
      continue;
    long most = -1;
    for (int k : team.share(start[r + 1] - 1, start[r] - 1, -1, cuport::fold::maximum(most)))
      most = cuport::most(most, sum - value[k]);
    if (team.paused())
      continue;
    if (team.leads()) {
      out[r] = sum + 3 * most;
      total += sum;
    }
  }
}

__global__ void rows_child(const int *start, const int *value, long *out, int *visits, int rows,
                           cuport::team team) {
  long total = 0;
  rows_r(start, value, out, visits, rows, total, team);
}

template <bool Children>
__global__ void rows_kernel(const int *start, const int *value, long *out, int *visits, int rows,
                            cuport::result<long> result, cuport::team team) {
  long total = 0;
  rows_r(start, value, out, visits, rows, total, team);
  if constexpr (!Children)
    team.hand_over();
  else if (auto child = team.child())
    rows_child<<<child.grid, child.block, 0, cudaStreamFireAndForget>>>(start, value, out, visits,
                                                                        rows, child.team());
  result.add(total);
}

enum class mapping : unsigned char { teams, helpers, children };

/// `trips` is what the shape says of the rows.
bool rows_agree(const std::vector<int> &lengths, long trips, mapping how, bool along_rows = true) {
  const int rows = static_cast<int>(lengths.size());
  std::vector<int> start(rows + 1);
  std::partial_sum(lengths.begin(), lengths.end(), start.begin() + 1);
  std::vector<int> value(start.back() + 1), visits(rows), plain_visits(rows);
  for (std::size_t k = 0; k < value.size(); ++k)
    value[k] = static_cast<int>(k * 7919 % 1013);
  std::vector<long> out(rows), plain(rows);
  long total = 5, plain_total = 5;
  rows_r(start.data(), value.data(), plain.data(), plain_visits.data(), rows, plain_total, {});

  auto shape = cuport::shape(rows).teams(trips);
  shape = along_rows ? shape.along_rows() : shape;
  shape = how == mapping::teams ? shape : shape.pauses(2, 2);
  shape = how == mapping::children ? shape.children() : shape;
  const auto kernel = how == mapping::children ? rows_kernel<true> : rows_kernel<false>;
  if (cuport::region gpu;
      auto d = gpu.acquire("rows", shape, cuport::read(start), cuport::read(value),
                           cuport::write(out), cuport::update(visits), cuport::reduce(total))) {
    do
      kernel<<<d.grid, d.block, 0, d.stream>>>(d(start), d(value), d(out), d(visits), rows,
                                               d.result(total), cuport::team_of(d));
    while (d.next_pass());
  }
  return out == plain && total == plain_total && visits == plain_visits;
}

std::vector<int> power_law(int rows) {
  std::vector<int> lengths(rows);
  for (int r = 0; r < rows; ++r)
    lengths[r] = r % 7 == 3 ? 0 : 4 * rows / (r * 31 % rows + 1);
  return lengths;
}

__global__ void idle() {}

} // namespace

TEST_CASE(every_width_of_team_gives_the_same_totals) {
  for (const mapping how : {mapping::teams, mapping::helpers, mapping::children})
    for (const auto &[rows, length] : {std::pair(3000, 3), {70, 100}, {5, 1500}, {2, 9001}, {1, 0}})
      EXPECT(rows_agree(std::vector<int>(rows, length), length, how));
}

TEST_CASE(teams_that_share_a_warp_keep_apart) {
  int processors = 0;
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  std::vector<int> lengths(processors * 32 + 3);
  for (std::size_t r = 0; r < lengths.size(); ++r)
    lengths[r] = static_cast<int>(r * 7 % 71);
  const auto shape = cuport::shape(lengths.size()).teams(70);
  EXPECT(cuport::detail::size_teams(shape, true, processors).width == 8);
  EXPECT(rows_agree(lengths, 70, mapping::teams, false));
}

TEST_CASE(long_rows_among_short_and_empty_ones_go_to_helpers) {
  for (const int rows : {40, 5003}) {
    const test::counts since;
    EXPECT(rows_agree(power_law(rows), cuport::ragged, mapping::helpers));
    EXPECT(since.of("launches", "rows") == 5 && since["child_launches"] == 0);
  }
  EXPECT(rows_agree(power_law(300), cuport::ragged, mapping::teams));
}

TEST_CASE(only_rows_longer_than_a_warp_get_a_child) {
  const test::counts since;
  EXPECT(rows_agree({32, 0, 5}, cuport::ragged, mapping::children));
  EXPECT(since["child_launches"] == 0);
  EXPECT(rows_agree({32, 33, 5, 2000}, cuport::ragged, mapping::children));
  EXPECT(since["child_launches"] == 4); // two rows, at two loops each
}

TEST_CASE(more_rows_than_may_be_pending_share_their_children) {
#ifdef CUPORT_EMULATE
  constexpr int rows = 2500;
#else
  constexpr int rows = 1000000;
#endif
  const test::counts since;
  EXPECT(rows_agree(std::vector<int>(rows, 40), 40, mapping::children));
  EXPECT(since["child_launches"] > 0 && since["child_launches"] <= 2048);
}

TEST_CASE(two_parents_run_side_by_side) {
  bool first = false;
  std::thread other(
      [&] { first = rows_agree(power_law(2003), cuport::ragged, mapping::children); });
  EXPECT(rows_agree(power_law(1511), cuport::ragged, mapping::children));
  other.join();
  EXPECT(first);
}

namespace {

/// Uses up the pending launches before it asks for its own child.
__global__ void crowded_kernel(long *sum, int *refused, cuport::team team) {
  for (int r : team.outer(0, 1)) {
    long own = 0;
    for (int k : team.share(0, 1000, cuport::fold::add(own)))
      own += k;
    if (team.paused())
      continue;
    if (team.leads())
      sum[r] = own;
  }
  if (auto child = team.child()) {
    for (int tries = 0; tries < 100000 && *refused == 0; ++tries) {
      idle<<<1, 1, 0, cudaStreamTailLaunch>>>();
      *refused = cudaGetLastError() != cudaSuccess ? 1 : 0;
    }
    crowded_kernel<<<child.grid, child.block, 0, cudaStreamFireAndForget>>>(sum, refused,
                                                                            child.team());
  }
}

} // namespace

SCENARIO(team_past_the_pending_limit) {
  std::vector<long> sum(1);
  std::vector<int> refused(1);
  const test::counts since;
  if (cuport::region gpu;
      auto d = gpu.acquire("crowded", cuport::shape(1).teams(1000).pauses(1, 1).children(),
                           cuport::update(sum), cuport::update(refused))) {
    do
      crowded_kernel<<<d.grid, d.block, 0, d.stream>>>(d(sum), d(refused), cuport::team_of(d));
    while (d.next_pass());
  }
  EXPECT(refused[0] == 1 && since["child_launches"] == 0);
  EXPECT(sum[0] == 499500);
}

// In a process of its own, since memcheck stops at a launch past the limit.
TEST_CASE(a_child_past_the_pending_limit_is_left_to_the_continuation) {
  const test::outcome crowded = test::run("team_past_the_pending_limit", "CUPORT_OFFLOAD=always");
  EXPECT_STATUS(crowded, 0);
}

} // namespace teams_suite
