// Updates of elements that several threads share, and the blocks' private copies of them.
#include "harness.h"

#include <cuport/atomic.h>

#include <cmath>
#include <vector>

namespace atomics_suite {

namespace {

template <class Element> __host__ __device__ void update_all(Element *a, int n) {
  for (int i : cuport::stride_x(0, n)) {
    cuport::atomic(a[0]) += i % 7;
    cuport::atomic(a[1]) -= 2U;
    ++cuport::atomic(a[2]);
    cuport::atomic(a[2])++;
    --cuport::atomic(a[3]);
    cuport::atomic(a[3])--;
    cuport::atomic(a[4]).minimum(Element(i * 31 % 1009 - 5));
    cuport::atomic(a[5]).maximum(Element(i * 31 % 1009 - 5));
    cuport::atomic(a[6]).maximum(i * 100.5);
    cuport::atomic(a[7]) += -0.5; // an integer element falls by 1
    cuport::atomic(a[8]).minimum(NAN);
    if constexpr (std::is_integral_v<Element>) {
      cuport::atomic(a[9]) |= Element(1) << i % 23;
      cuport::atomic(a[10]) &= ~(i % 64);
      cuport::atomic(a[11]) ^= i * 977;
    }
  }
}

template <class Element> __global__ void update_kernel(Element *a, int n) { update_all(a, n); }

template <class Element> void expect_as_on_host() {
  constexpr int n = 3001;
  std::vector<Element> a(12, 100001);
  std::vector<Element> expected = a;
  update_all(expected.data(), n);
  EXPECT(expected[1] == 100001 - 2 * n && expected[2] == 100001 + 2 * n && expected[8] == 100001);
  cuport::region gpu;
  if (auto d = gpu.acquire("update", cuport::shape(n), cuport::update(a), cuport::strided))
    update_kernel<Element><<<d.grid, d.block, 0, d.stream>>>(d(a), n);
  gpu.sync();
  EXPECT(a == expected);
}

enum class colour : unsigned char { white, grey };

template <class Element> __global__ void mark_kernel(Element *a, Element value, int n) {
  for (int i : cuport::grid_x(0, n))
    cuport::marked(a[i % 3 * 2]) = value;
}

template <class Element> void expect_marks(Element blank, Element value) {
  constexpr int n = 3001;
  std::vector<Element> a(6, blank);
  cuport::region gpu;
  if (auto d = gpu.acquire("mark", cuport::shape(n), cuport::update(a)))
    mark_kernel<Element><<<d.grid, d.block, 0, d.stream>>>(d(a), value, n);
  gpu.sync();
  EXPECT(a == std::vector<Element>({value, blank, value, blank, value, blank}));
}

__global__ void local_kernel(int *a, int n) {
  for (int i : cuport::grid_x(0, n)) {
    int own[5] = {};
    int *counts = i % 2 == 0 ? own : a;
    for (int k = 0; k < i; ++k)
      ++cuport::atomic(counts[k % 5]);
    cuport::atomic(a[5]) += own[i % 5];
  }
}

__host__ __device__ void count(int n, int first, int end, unsigned *counts,
                               cuport::span<double> weights, long (*pairs)[3]) {
  for (int i : cuport::stride_x(0, n)) {
    const int bin = first + int(i * 7919L % (end - first));
    ++cuport::atomic(counts[bin]);
    cuport::atomic(weights[bin]) += double(weights.size() + i % 4) / 4;
    cuport::atomic(pairs[bin][i % 3]) -= i * (i % 2 == 0 ? 1 : -3000000007L);
  }
}

__global__ void count_kernel(int n, int first, int end, unsigned *counts,
                             cuport::span<double> weights, long (*pairs)[3]) {
  cuport::in_shared_memory<3>(counts, first, end, [&](auto own_counts) {
    cuport::in_shared_memory<3>(weights, first, end, [&](auto own_weights) {
      cuport::in_shared_memory<3>(pairs, first, end, [&](auto own_pairs) {
        count(n, first, end, own_counts, own_weights, own_pairs);
      });
    });
  });
}

struct tables {
  explicit tables(int size) : counts(size, 3), weights(size, 0.5), flat_pairs(3 * size, 9) {}
  auto pairs() { return reinterpret_cast<long (*)[3]>(flat_pairs.data()); }

  std::vector<unsigned> counts;
  std::vector<double> weights;
  std::vector<long> flat_pairs;
};

} // namespace

TEST_CASE(every_update_of_every_type) {
  expect_as_on_host<int>();
  expect_as_on_host<unsigned>();
  expect_as_on_host<long>();
  expect_as_on_host<unsigned long long>();
  expect_as_on_host<float>();
  expect_as_on_host<double>();
}

TEST_CASE(marks_leave_their_neighbours) {
  expect_marks('.', 'x');
  expect_marks<short>(-1, 7);
  expect_marks(1.5, -0.25);
  expect_marks(colour::white, colour::grey);
}

TEST_CASE(local_memory_is_updated_plainly) {
  std::vector<int> a(6);
  std::vector<int> expected(6);
  for (int i = 0; i < 100; ++i)
    for (int k = 0; k < i; ++k)
      i % 2 == 0 ? expected[5] += k % 5 == i % 5 : ++expected[k % 5];
  cuport::region gpu;
  if (auto d = gpu.acquire("local", cuport::shape(100), cuport::update(a)))
    local_kernel<<<d.grid, d.block, 0, d.stream>>>(d(a), 100);
  gpu.sync();
  EXPECT(a == expected);
}

// A third of the shared memory holds 341 rows of pairs, 1024 weights or 2048 counts.
TEST_CASE(private_copies_that_fit_and_that_do_not) {
  constexpr int n = 20011;
  constexpr int first = 5;
  for (const int bins : {1, 10, 31, 100, 341, 342, 1024, 1025, 2048, 2049}) {
    const int end = first + bins;
    tables actual(end + 2);
    tables expected(end + 2);
    count(n, first, end, expected.counts.data(), expected.weights, expected.pairs());
    cuport::region gpu;
    if (auto d = gpu.acquire("count", cuport::shape(n), cuport::update(actual.counts, first, end),
                             cuport::update(actual.weights),
                             cuport::update(actual.pairs(), first, end), cuport::strided))
      count_kernel<<<d.grid, d.block, 0, d.stream>>>(n, first, end, d(actual.counts),
                                                     d.view(actual.weights), d(actual.pairs()));
    gpu.sync();
    EXPECT(actual.counts == expected.counts && actual.weights == expected.weights);
    EXPECT(actual.flat_pairs == expected.flat_pairs);
  }
}

} // namespace atomics_suite
