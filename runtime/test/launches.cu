// When `acquire` gives a launch, and what the launch offers.
#include "harness.h"
#include "loops.h"
#include "probe.h"

#include <cuport/cuport.h>

#include <climits>
#include <cstdint>
#include <string>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

namespace launches_suite {

namespace {

__global__ void length_kernel(cuport::span<const char> text, int (*table)[3]) {
  table[1][2] = static_cast<int>(text.length()) + text[text.size()];
}

__global__ void wave_kernel(int *paths, int n, long wave) {
  for (int i : cuport::grid_x(1, n))
    for (int j : cuport::on_wave(wave - i, 1, n))
      paths[i * n + j] = paths[(i - 1) * n + j] + paths[i * n + j - 1];
}

__global__ void rotate_kernel(int *a, int *scratch, int rows, int n) {
  for (int row : cuport::grid_y(0, rows)) {
    for (int i : cuport::stride_x(0, n))
      scratch[row * n + i] = a[row * n + (i + 1) % n];
    cuport::sync_block();
    for (int i : cuport::stride_x(0, n))
      cuport::swap(a[row * n + i], scratch[row * n + i]);
  }
}

__global__ void idle_kernel() {}

using test::launches;

} // namespace

TEST_CASE(overlaps_fall_back) {
  int a[8] = {};
  const test::counts counted;
  EXPECT(launches(cuport::update(a, 0, 4), cuport::read(a, 4, 8), cuport::read(a + 5, 0, 2)));
  EXPECT(launches(cuport::update(a, 0, 4), cuport::constant(a[4]), cuport::read(a, 2, 2)));
  EXPECT(counted.of("fallbacks", "probe") == 0);
  EXPECT(!launches(cuport::update(a, 0, 4), cuport::read(a, 3, 8)));
  EXPECT(!launches(cuport::update(a), cuport::constant(a[7])));
  EXPECT(!launches(cuport::read(a), cuport::reduce(a[0])));
  EXPECT(counted.of("fallbacks", "probe") == 3);
}

TEST_CASE(the_host_path_sees_current_data) {
  std::vector<int> a(100, 1);
  cuport::region gpu;
  test::add(a.data(), 0, 100, 1);
  EXPECT(!test::copy(a.data() + 1, a.data(), 50) && a[50] == 2);
  test::add(a.data(), 0, 100, 1);
  EXPECT(launches(cuport::constant(a[70])) && a[70] == 3);
  EXPECT(!launches(cuport::require(false)) && a[50] == 3 && a[99] == 3);
}

TEST_CASE(an_empty_shape_counts_nothing) {
  const test::counts counted;
  cuport::region gpu;
  EXPECT(!gpu.acquire("empty", cuport::shape(5, 0), cuport::no_fallback));
  EXPECT(!gpu.acquire("empty", cuport::shape(-3, -3), cuport::require(false)));
  EXPECT(counted.of("launches", "empty") == 0 && counted.of("fallbacks", "empty") == 0);
}

TEST_CASE(ranges_beyond_their_memory_fall_back) {
  const long page = getpagesize();
  for (const long size : {page, 2048 * page}) {
    auto *memory = static_cast<char *>(
        mmap(nullptr, size + page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(memory + size, page, PROT_NONE);
    EXPECT(launches(cuport::update(memory, 0, size))); // read-only, and never written
    EXPECT(!launches(cuport::read(memory, 0, size + 1)));
    munmap(memory, size + page);
  }
  std::vector<double> a(4);
  EXPECT(launches(cuport::read(static_cast<int *>(nullptr), 0, 1))); // an optional array
  EXPECT(!launches(cuport::write(static_cast<int *>(nullptr), 0, 1)));
  EXPECT(!launches(cuport::read(a.data(), LONG_MIN, LONG_MAX)));
  EXPECT(launches(cuport::read(a, LONG_MIN, LONG_MAX))); // a container knows its bounds
}

TEST_CASE(a_full_device_falls_back) {
  // One base pointer puts both ranges in one block, which then spans from the globals to the stack.
  static char global = 0;
  char local = 0;
  const long distance =
      reinterpret_cast<std::intptr_t>(&local) - reinterpret_cast<std::intptr_t>(&global);
  std::vector<int> a(100, 1);
  cuport::region gpu;
  test::add(a.data(), 0, 100, 1);
  EXPECT(!launches(cuport::read(&global, 0, 1), cuport::read(&global, distance, distance + 1)));
  EXPECT(test::add(a.data(), 0, 100, 1) && gpu.host_read(a[0]) == 3);
}

TEST_CASE(device_pointers) {
  std::vector<double> a(1000), untouched(1);
  double *__restrict__ start = a.data();
  const int *null = nullptr;
  cuport::region gpu;
  auto d = gpu.acquire("pointers", cuport::shape(1), cuport::read(start, 701, 800),
                       cuport::read(untouched, 0, 0), cuport::read(null, 0, 0));
  static_assert(std::is_same_v<decltype(d(null)), const int *>);
  EXPECT(d(null) == nullptr && d(untouched) != nullptr);
  EXPECT(d(start) != start && reinterpret_cast<std::uintptr_t>(d(a)) % 256 == 0);
  EXPECT(d(start + 750) == d(start) + 750);
}

TEST_CASE(strings_and_arrays_of_rows) {
  const std::string text = "seventeen letters";
  int table[2][3] = {};
  {
    cuport::region gpu;
    if (auto d = gpu.acquire("length", cuport::shape(1), cuport::read(text), cuport::update(table)))
      length_kernel<<<1, 1, 0, d.stream>>>(d.view(text), d(table));
  }
  EXPECT(table[1][2] == 17 && table[1][1] == 0);
}

TEST_CASE(waves_are_launches) {
  constexpr int n = 11;
  std::vector<int> paths(n * n, 1);
  const test::counts counted;
  cuport::region gpu;
  if (auto d = gpu.acquire("wave", cuport::shape(n - 1), cuport::update(paths)))
    for (long wave : d.waves(2, 2 * n - 1))
      wave_kernel<<<d.grid, d.block, 0, d.stream>>>(d(paths), n, wave);
  EXPECT(gpu.host_read(paths.back()) == 184756); // 20 choose 10
  EXPECT(counted.of("launches", "wave") == 2 * n - 3);
}

TEST_CASE(several_kernels_and_a_block_for_each_row) {
  constexpr int rows = 5, n = 700;
  std::vector<int> a(rows * n), scratch(rows * n);
  for (int i = 0; i < rows * n; ++i)
    a[i] = i;
  const test::counts counted;
  cuport::region gpu;
  if (auto d = gpu.acquire("nest", cuport::shape(1), cuport::update(a), cuport::update(scratch))) {
    EXPECT(!d.next("nothing", cuport::shape(0)));
    for (int turn = 0; turn < 2; ++turn)
      if (d.next("rotate", cuport::shape(n, rows).block_per_row()))
        rotate_kernel<<<d.grid, d.block, 0, d.stream>>>(d(a), d(scratch), rows, n);
  }
  gpu.sync();
  for (int i = 0; i < rows * n; ++i)
    EXPECT(a[i] == i - i % n + (i + 2) % n);
  EXPECT(counted.of("launches", "rotate") == 2);
  EXPECT(counted.of("launches", "nest") == 0 && counted.of("launches", "nothing") == 0);
}

TEST_CASE(blocks_suit_the_shape) {
  cuport::region gpu;
  const auto block_for = [&](auto shape) { return gpu.acquire("block", shape).block; };
  const dim3 channels = block_for(cuport::shape(3, 1000, 1000));
  EXPECT(channels.x == 3 && channels.x * channels.y * channels.z > 224);
  EXPECT(block_for(cuport::shape(10000000)).x == 256);
  EXPECT(block_for(cuport::shape(100)).x == 32);
}

constexpr int oversized_line = __LINE__ + 3;
SCENARIO(oversized_block) {
  cuport::region gpu;
  if (auto d = gpu.acquire("idle", cuport::shape(1)))
    idle_kernel<<<1, 2048, 0, d.stream>>>();
}

TEST_CASE(a_failed_launch_names_its_line) {
  const test::outcome run = test::run("oversized_block", "CUPORT_OFFLOAD=always");
  EXPECT(run.status == 1);
  EXPECT_OUTPUT(run,
                "launches.cu:" + std::to_string(oversized_line) + ": error: could not launch idle");
}

SCENARIO(without_host_path) { EXPECT(launches(cuport::no_fallback)); }
SCENARIO(guard_without_host_path) { launches(cuport::no_fallback, cuport::require(false)); }

TEST_CASE(no_fallback_runs_or_stops) {
  EXPECT(test::run("without_host_path").status == 0);
  for (const test::outcome &run : {test::run("guard_without_host_path"),
                                   test::run("without_host_path", "CUPORT_OFFLOAD=never"),
                                   test::run("without_host_path", "CUDA_VISIBLE_DEVICES=")}) {
    EXPECT(run.status == 1);
    EXPECT_OUTPUT(run, "error: probe has no host path");
  }
}

SCENARIO(unlisted_array) {
  int listed[1] = {}, other[1] = {};
  cuport::region gpu;
  gpu.acquire("unlisted", cuport::shape(1), cuport::read(listed))(other);
}

SCENARIO(two_launches_at_once) {
  cuport::region gpu;
  auto d = gpu.acquire("first", cuport::shape(1));
  launches();
}

TEST_CASE(misuse_stops_the_program) {
  const test::outcome unlisted = test::run("unlisted_array", "CUPORT_OFFLOAD=always");
  EXPECT_OUTPUT(unlisted, "an array that its acquire does not list");
  const test::outcome twice = test::run("two_launches_at_once", "CUPORT_OFFLOAD=always");
  EXPECT_OUTPUT(twice, "before the launch acquired on line");
}

} // namespace launches_suite
