// Copies of sizes around the limits of each path, and large enough for several threads.
#include "harness.h"
#include "loops.h"

#include <cuport/cuport.h>

#include <cstdlib>
#include <memory>
#include <numeric>
#include <thread>
#include <vector>

namespace transfers_suite {

namespace {

void copy_through_device(long n) {
  std::vector<int> from(n), to(n + 1, -1);
  std::iota(from.begin(), from.end(), static_cast<int>(n));
  EXPECT(test::copy(to.data(), from.data(), n));
  EXPECT(to.back() == -1);
  to.pop_back();
  EXPECT(to == from);
}

template <class Value> void update_sparsely(long n, long step) {
  std::vector<Value> a(n, 1);
  EXPECT(test::add(a.data(), 1, n - 1, 2, step));
  long wrong = 0;
  for (long i = 0; i < n; ++i)
    wrong += a[i] != (i >= 1 && i < n - 1 && (i - 1) % step == 0 ? 3 : 1);
  EXPECT(wrong == 0);
}

} // namespace

TEST_CASE(sizes_around_each_limit) {
  for (const long bytes : {64L << 10, 1L << 20, 2L << 20, 4L << 20})
    for (const long extra : {-1, 0, 1})
      copy_through_device(bytes / 4 + extra);
}

TEST_CASE(changes_of_every_element_size) {
  for (const long step : {1, 3, 70001}) {
    update_sparsely<char>(2200001, step);
    update_sparsely<short>(1100001, step);
    update_sparsely<int>(550001, step);
    update_sparsely<double>(280001, step);
  }
}

TEST_CASE(changes_beyond_one_mask) { update_sparsely<char>((16 << 20) + 70000, 7); }

TEST_CASE(two_threads_share_the_copying_threads) {
  std::thread other(copy_through_device, 17000001);
  update_sparsely<double>(9000001, 5);
  other.join();
}

// The first copy starts the team, whose ring has 16 batches of a MiB.
TEST_CASE(shared_copies_around_each_limit_of_the_ring) {
  copy_through_device(17000001);
  for (const long mebibytes : {1, 4, 5, 16, 17})
    for (const long extra : {-1, 0, 1})
      copy_through_device((mebibytes << 20) / 4 + extra);
}

TEST_CASE(memory_that_was_never_touched_keeps_its_zeros) {
  constexpr long n = 17000001;
  copy_through_device(n);
  const std::unique_ptr<int, void (*)(void *)> fresh(
      static_cast<int *>(std::calloc(n, sizeof(int))), std::free);
  EXPECT(test::add(fresh.get(), 0, n, 1, 1000));
  EXPECT(std::accumulate(fresh.get(), fresh.get() + n, 0L) == n / 1000 + 1);
}

TEST_CASE(unchanged_stretches_stay_on_the_device) {
  std::vector<double> a(1 << 20, 1);
  const test::counts counted;
  test::add(a.data(), 0, a.size(), 1, a.size() - 1);
  EXPECT(a.front() == 2 && a.back() == 2);
  EXPECT(counted["bytes_to_host"] == (1 << 20) / 8 + 2 * 64 * 8); // the mask, and two words' worth
}

} // namespace transfers_suite
