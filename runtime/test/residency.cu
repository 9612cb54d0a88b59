// What moves between the host and the device, and when.
#include "harness.h"
#include "loops.h"

#include <cuport/cuport.h>

#include <algorithm>
#include <cerrno>
#include <random>
#include <thread>
#include <vector>

namespace residency_suite {

namespace {

constexpr long n = 1024;
constexpr long array_bytes = n * sizeof(int);
constexpr long mask_bytes = n / 8;

bool all_are(const std::vector<int> &a, int value) {
  return std::all_of(a.begin(), a.end(), [&](int each) { return each == value; });
}

struct cell {
  int heat;
  int salt;
};

__global__ void warm_kernel(cuport::span<cell> cells) {
  for (long i : cuport::grid_x(0, cells.size()))
    cells[i].heat += 1000;
}

} // namespace

TEST_CASE(a_time_loop_copies_once_each_way) {
  std::vector<int> u(n, 1), next(n, -1);
  const test::counts counted;
  {
    cuport::region gpu;
    for (int step = 0; step < 9; ++step) {
      test::add(u.data(), 0, n, 2);
      test::copy(next.data(), u.data(), n);
      u.swap(next);
    }
    EXPECT(counted["bytes_to_host"] == 0 && counted["host_waits"] == 0);
  }
  EXPECT(all_are(u, 19) && all_are(next, 19));
  EXPECT(counted["bytes_to_device"] == array_bytes);
  EXPECT(counted["bytes_to_host"] == 2 * array_bytes);
  EXPECT(counted["host_waits"] == 1);
  EXPECT(counted.of("launches", "add") == 9 && counted.of("launches", "copy") == 9);
}

TEST_CASE(host_access_moves_one_element) {
  std::vector<int> a(n, 1);
  cuport::region gpu;
  test::add(a.data(), 0, n, 1);
  const test::counts counted;
  EXPECT(gpu.host_read(a[5]) == 2 && gpu.host_read(a[5]) == 2);
  gpu.host_write(a[9]) += 10;
  test::add(a.data(), 0, n, 1);
  EXPECT(counted["bytes_to_host"] == 2 * sizeof(int) && counted["bytes_to_device"] == 4);
  gpu.sync();
  EXPECT(a[5] == 3 && a[9] == 13 && a[n - 1] == 3);
}

TEST_CASE(an_element_that_kernels_wrote_goes_back_to_them_whole) {
  std::vector<int> a(n), from(n, 1);
  cuport::region gpu;
  test::copy(a.data(), from.data(), n);
  EXPECT(gpu.host_read(a[5]) == 1);
  gpu.host_write(a[9]) += 10;
  test::add(a.data(), 0, n, 1);
  const test::counts counted;
  gpu.sync();
  EXPECT(counted["bytes_to_host"] == array_bytes); // and no mask
  EXPECT(a[5] == 2 && a[9] == 12 && a[n - 1] == 2);
}

TEST_CASE(a_host_loop_over_device_data_fetches_ahead) {
  std::vector<int> a(n, 1);
  cuport::region gpu;
  test::add(a.data(), 0, n, 1);
  const test::counts counted;
  for (long i = n - 1; i >= 0; --i)
    EXPECT(gpu.host_read(a[i]) == 2);
  EXPECT(counted["bytes_to_host"] < array_bytes + 5 * mask_bytes); // each fetch has a mask word
}

TEST_CASE(sync_keeps_device_copies_and_release_drops_them) {
  std::vector<int> a(n, 0);
  const test::counts counted;
  cuport::region gpu;
  test::add(a.data(), 0, n, 1);
  gpu.sync();
  EXPECT(all_are(a, 1) && counted["bytes_to_host"] == array_bytes + mask_bytes);
  test::add(a.data(), 0, n, 1);
  EXPECT(counted["bytes_to_device"] == array_bytes);

  gpu.release();
  EXPECT(all_are(a, 2));
  std::fill(a.begin(), a.end(), 10);
  test::add(a.data(), 0, n, 1); // a root, which cleans up after itself
  EXPECT(all_are(a, 11));

  gpu.resume();
  {
    cuport::region().release();
  }
  test::add(a.data(), 0, n, 1);
  EXPECT(counted["bytes_to_host"] == 3 * (array_bytes + mask_bytes));
}

TEST_CASE(an_exception_brings_data_back) {
  std::vector<int> a(n, 0);
  try {
    cuport::region gpu;
    test::add(a.data(), 0, n, 1);
    throw 1;
  } catch (int) {
    EXPECT(all_are(a, 1));
  }
}

TEST_CASE(only_changed_bytes_come_back) {
  std::vector<short> a(n, 0);
  std::vector<cell> cells(n, cell{1, 1});
  {
    cuport::region gpu;
    test::add(a.data(), 0, n, 300, 2);
    if (auto d = gpu.acquire("warm", cuport::shape(n), cuport::update(cells)))
      warm_kernel<<<d.grid, d.block, 0, d.stream>>>(d.view(cells));
    // As another thread might, behind the runtime's back.
    for (long i = 0; i < n; ++i)
      cells[i].salt = a[i | 1] = 7;
  }
  for (long i = 0; i < n; ++i)
    EXPECT(a[i] == (i % 2 == 0 ? 300 : 7) && cells[i].heat == 1001 && cells[i].salt == 7);
}

TEST_CASE(a_growing_range_uploads_each_byte_once) {
  std::vector<int> a(n, 0);
  const test::counts counted;
  {
    cuport::region gpu;
    for (long reach = 8; reach <= n / 2; reach += 8)
      test::add(a.data() + n / 2, -reach, reach, 1);
  }
  EXPECT(counted["bytes_to_device"] == array_bytes);
  for (long i = 0; i < n; ++i)
    EXPECT(a[i] == std::min(i, n - 1 - i) / 8 + 1);
}

TEST_CASE(random_operations_match_the_host) {
  std::mt19937 random(7);
  const auto below = [&](long limit) { return static_cast<long>(random() % limit); };
  for (int round = 0; round < 20; ++round) {
    std::vector<int> a(600, 1), model = a;
    auto *bytes = reinterpret_cast<char *>(a.data());
    auto *model_bytes = reinterpret_cast<char *>(model.data());
    cuport::region gpu;
    for (int operation = 0; operation < 60; ++operation) {
      const long at = below(500), from = below(500), size = below(100), step = below(3) + 1;
      switch (below(7)) {
      case 0:
        test::add(a.data(), at, at + size, 257, step);
        for (long i = at; i < at + size; i += step)
          model[i] += 257;
        break;
      case 1:
        test::add(bytes + at, 3 * at, 3 * at + size, 1, step);
        for (long i = 0; i < size; i += step)
          ++model_bytes[4 * at + i];
        break;
      case 2:
        test::copy(a.data() + at, a.data() + from, size);
        for (long i = 0; i < size; ++i)
          model[at + i] = model[from + i];
        break;
      case 3:
        gpu.host_write(a[at]) = model[at] = operation;
        break;
      case 4:
        gpu.host_write(bytes[4 * at + 1]) = model_bytes[4 * at + 1] = 5;
        break;
      case 5:
        EXPECT(gpu.host_read(a[at]) == model[at]);
        break;
      default:
        if (size < 20) {
          gpu.sync();
          EXPECT(a == model);
        }
      }
    }
    gpu.release();
    EXPECT(a == model);
  }
}

TEST_CASE(threads_update_interleaved_elements) {
  constexpr int threads = 4;
  std::vector<int> a(n, 0);
  std::vector<std::thread> workers;
  for (int side = 0; side < threads; ++side)
    workers.emplace_back([&a, side] {
      for (int round = 0; round < 20; ++round)
        EXPECT(test::add(a.data(), side, n, side + 1, threads));
    });
  for (std::thread &worker : workers)
    worker.join();
  for (long i = 0; i < n; ++i)
    EXPECT(a[i] == 20 * (i % threads + 1));
}

TEST_CASE(errno_is_preserved) {
  std::vector<int> a(n, 0);
  errno = EDOM;
  test::add(a.data(), 0, n, 1);
  {
    cuport::region gpu;
    EXPECT(!gpu.acquire("unmapped", cuport::shape(1),
                        cuport::read(reinterpret_cast<const char *>(8192), 0, 1)));
  }
  EXPECT(errno == EDOM);
}

} // namespace residency_suite
