// Running values, and appending to a vector.
#include "harness.h"

#include <cuport/complex.h>
#include <cuport/scan.h>

#include <cassert>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

namespace scans_suite {

namespace {

/// Around a tile and a group of tiles, then with two rows, and with full tiles.
#if defined(__SANITIZE_THREAD__)
constexpr int sizes[] = {1, 481, 15361, 493001};
#elif defined(CUPORT_EMULATE)
constexpr int sizes[] = {1, 33, 480, 481, 15360, 15361, 125001, 493001};
#else
constexpr int sizes[] = {1, 33, 480, 481, 15360, 15361, 125001, 491520, 493001, 20000003};
#endif

__global__ void __launch_bounds__(cuport::scan_block)
    offsets_kernel(const int *lengths, long *starts, int n, cuport::scan<long> scan) {
  scan.run(
      cuport::sum, scan.initial, cuport::range<int>(0, n),
      [&](int r, long &running) { running += lengths[r]; },
      [&](int r, long &running) {
        starts[r] = running;
        running += lengths[r];
      });
}

template <class Value> __global__ void in_place_kernel(Value *a, int n, cuport::scan<Value> scan) {
  scan.run(
      cuport::sum, a[0], cuport::range<int>(1, n), [&](int i, Value &running) { running += a[i]; },
      [&](int i, Value &running) { a[i] = running += a[i]; });
}

template <class Value> std::vector<Value> summed_in_place(std::vector<Value> a) {
  const int n = int(a.size());
  cuport::region gpu;
  if (auto d =
          gpu.acquire("in_place", cuport::shape(n), cuport::update(a), cuport::scanned<Value>(n)))
    in_place_kernel<Value><<<cuport::scan_grid<Value>(n), cuport::scan_block, 0, d.stream>>>(
        d(a), n, cuport::scan_of<Value>(d));
  gpu.release();
  return a;
}

template <class Operation, class Value> __host__ __device__ void step(long i, Value &running) {
  const auto value = static_cast<Value>(i * 7919 % 10007 - 5000);
  if constexpr (std::is_same_v<Operation, cuport::product_operation>)
    running *= static_cast<Value>(2 * i + 1);
  else if constexpr (std::is_same_v<Operation, cuport::minimum_operation>)
    running = value < running ? value : running;
  else
    running = running < value ? value : running;
}

template <class Operation, class Value>
__global__ void __launch_bounds__(cuport::scan_block)
    backwards_kernel(Value *out, long n, cuport::scan<Value> scan) {
  scan.run(
      Operation(), scan.initial, cuport::range<long>(n - 1, -1, -3),
      [&](long i, Value &running) { step<Operation>(i, running); },
      [&](long i, Value &running) {
        step<Operation>(i, running);
        out[i] = running;
      });
}

template <class Operation, class Value>
void expect_backwards(Operation /*operation*/, Value running) {
  constexpr long n = 25000;
  std::vector<Value> out(n);
  std::vector<Value> expected(n);
  Value total = running;
  for (long i = n - 1; i > -1; i -= 3) {
    step<Operation>(i, total);
    expected[i] = total;
  }
  const long trips = cuport::trips(n - 1, -1, -3);
  const auto kernel = backwards_kernel<Operation, Value>;
  cuport::region gpu;
  if (auto d = gpu.acquire("backwards", cuport::shape(trips), cuport::update(out),
                           cuport::reduce(running), cuport::scanned<Value>(trips)))
    kernel<<<cuport::scan_grid<Value>(trips), cuport::scan_block, 0, d.stream>>>(
        d(out), n, cuport::scan_of(d, running));
  gpu.sync();
  EXPECT(out == expected && running == total);
}

struct hit {
  __host__ __device__ hit(int at, double strength) : index(at), weight(strength) {}
  bool operator==(const hit &other) const { return index == other.index && weight == other.weight; }

  int index;
  double weight;
};

template <class Hits> __device__ void find(int i, int period, Hits &hits) {
  if (i % period == 1)
    hits.push_back({i, 0.5});
  if (i % period == 1 && i % 2 == 0)
    hits.emplace_back(-i, 2);
}

__global__ void __launch_bounds__(cuport::scan_block)
    find_kernel(int n, int period, cuport::appending<hit> end) {
  end.run(
      cuport::range<int>(0, n), [&](int i, auto &hits) { find(i, period, hits); },
      [&](int i, auto &hits) { find(i, period, hits); });
}

/// Enough iterations fail to end every working thread of some blocks.
__global__ void __launch_bounds__(cuport::scan_block)
    failing_kernel(int *out, int n, cuport::scan<int> scan, cuport::alarm alarm) {
  alarm.arm();
  scan.run(
      cuport::sum, scan.initial, cuport::range<int>(0, n),
      [&](int i, int &running) {
        CUPORT_ASSERT(i < 1000 || i > 2000);
        ++running;
      },
      [&](int /*i*/, int &running) { out[running++] = 1; });
}

__global__ void __launch_bounds__(cuport::scan_block) mark_kernel(hit *hits) { hits[0].weight = 9; }

} // namespace

TEST_CASE(offsets_and_their_total) {
  for (const int n : sizes) {
    std::vector<int> lengths(n);
    std::vector<long> starts(n);
    std::vector<long> expected(n);
    long running = 1L << 40;
    long total = running;
    for (int r = 0; r < n; ++r) {
      expected[r] = total;
      total += lengths[r] = r % 13;
    }
    cuport::region gpu;
    if (auto d =
            gpu.acquire("offsets", cuport::shape(n), cuport::read(lengths), cuport::write(starts),
                        cuport::reduce(running), cuport::scanned<long>(n)))
      offsets_kernel<<<cuport::scan_grid<long>(n), cuport::scan_block, 0, d.stream>>>(
          d(lengths), d(starts), n, cuport::scan_of(d, running));
    gpu.sync();
    EXPECT(starts == expected && running == total);
  }
}

TEST_CASE(in_place_with_no_variable) {
  for (const int n : {1, 2, 1000}) {
    const std::vector<int> counts = summed_in_place(std::vector<int>(n, 3));
    const auto waves = summed_in_place(std::vector<cuport::complex<double>>(n, {1, -2}));
    for (int i = 0; i < n; ++i)
      EXPECT(counts[i] == 3 * (i + 1) && waves[i] == cuport::complex<double>(i + 1, -2 * (i + 1)));
  }
}

TEST_CASE(other_operations_and_steps) {
  expect_backwards(cuport::product, 3U);
  expect_backwards(cuport::minimum_of, 4000.0F);
  expect_backwards(cuport::maximum_of, short(-6000));
}

TEST_CASE(rounding_repeats_exactly) {
#ifdef CUPORT_EMULATE
  std::vector<double> a(15001);
#else
  std::vector<double> a(20000003);
#endif
  double total = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    total += a[i] = 1.0 / double(1 + i % 1009);
  const std::vector<double> first = summed_in_place(a);
  EXPECT(std::fabs(first.back() / total - 1) < 1e-9);
  for (int round = 0; round < 3; ++round)
    EXPECT(summed_in_place(a) == first);
}

TEST_CASE(appends_keep_their_order) {
  for (const auto &[n, period] : {std::pair(1, 3), {500, 1}, {8000, 3}, {8000, 1001}}) {
    std::vector<hit> hits{{-1, 0}};
    std::vector<hit> expected{{-1, 9}};
    for (int i = 1; i < n && period > 1; i += period) {
      expected.emplace_back(i, 0.5);
      if (i % 2 == 0)
        expected.emplace_back(-i, 2);
    }
    cuport::region gpu;
    // The vector's old storage is newer on the device when it has to grow.
    if (auto d = gpu.acquire("mark", cuport::shape(1), cuport::update(hits)))
      mark_kernel<<<1, 1, 0, d.stream>>>(d(hits));
    if (auto d = gpu.acquire("find", cuport::shape(n), cuport::appended(hits, n, 2 * n))) {
      find_kernel<<<cuport::scan_grid<long>(n), cuport::scan_block, 0, d.stream>>>(
          n, period, cuport::end_of(d, hits));
      cuport::collect(d, hits);
    }
    gpu.sync();
    EXPECT(hits == expected);
  }
}

namespace {

constexpr int digits = 1000;

__global__ void __launch_bounds__(cuport::scan_block)
    digits_kernel(int n, int *space, cuport::scan<long> scan) {
  const auto step = [&](int i, long &running) {
    const cuport::span<int> own = cuport::own_part(space, digits);
    for (int k = 0; k < digits; ++k)
      own[k] = i;
    running += own[0] + own[digits - 1];
  };
  scan.run(cuport::sum, scan.initial, cuport::range<int>(0, n), step, step);
}

} // namespace

TEST_CASE(every_thread_of_a_scan_has_scratch_space) {
  constexpr int n = 960;
  std::vector<int> own(digits);
  long total = 0;
  cuport::region gpu;
  if (auto d = gpu.acquire("digits", cuport::shape(n), cuport::scratch(own, digits),
                           cuport::reduce(total), cuport::scanned<long>(n)))
    digits_kernel<<<cuport::scan_grid<long>(n), cuport::scan_block, 0, d.stream>>>(
        n, d.scratch(own).data(), cuport::scan_of(d, total));
  EXPECT(total == long{n} * (n - 1));
}

TEST_CASE(appends_that_cannot_fit_fall_back) {
  std::string letters;
  cuport::region gpu;
  EXPECT(!gpu.acquire("huge", cuport::shape(9), cuport::appended(letters, 9, 1L << 62)));
}

TEST_CASE(a_failure_leaves_no_block_waiting) {
  constexpr int n = 9000;
  std::vector<int> out(n);
  int running = 0;
  bool done = true;
  cuport::region gpu;
  if (auto d = gpu.acquire("failing", cuport::shape(n), cuport::update(out),
                           cuport::reduce(running), cuport::scanned<int>(n), cuport::may_fail)) {
    failing_kernel<<<cuport::scan_grid<int>(n), cuport::scan_block, 0, d.stream>>>(
        d(out), n, cuport::scan_of(d, running), d.alarm());
    done = d.succeeded();
  }
  EXPECT(!done && running == 0 && out == std::vector<int>(n));
}

} // namespace scans_suite
