// What CUPORT_OFFLOAD=auto decides. Start-up is paid once a process, so each story has its own.
#include "harness.h"
#include "loops.h"

#include <cuport/cuport.h>

#include <vector>

namespace cost_suite {

namespace {

constexpr long n = 100000;

/// Whether a loop that takes the host about this many microseconds runs on the device.
bool offloads(std::vector<double> &a, double microseconds) {
  return test::add(a.data(), 0, n, 1, 1, microseconds * 1e3 / 0.2 / n);
}

void expect_success(const char *scenario, const char *variables, const char *started) {
  const test::outcome run = test::run(scenario, variables);
  test::expect(run.status == 0, __FILE__, __LINE__, "success, not:\n" + run.output);
  EXPECT_OUTPUT(run, std::string(R"("device_started": )") + started);
  EXPECT_OUTPUT(run, R"("fallbacks": {})");
}

} // namespace

SCENARIO(small_and_copy_bound) {
  std::vector<double> a(n);
  for (int call = 0; call < 200000; ++call)
    EXPECT(!test::add(a.data(), 0, 10, 1));
  // 150 us of work each, for 180 us of copies: together they far outweigh start-up.
  for (int call = 0; call < 3000; ++call)
    EXPECT(!offloads(a, 150));
}

TEST_CASE(work_that_cannot_gain_never_starts_the_device) {
  expect_success("small_and_copy_bound", "", "false");
}

SCENARIO(few_threads_in_scratch_space) {
  std::vector<double> window;
  cuport::region gpu;
  EXPECT(!gpu.acquire("sweep", cuport::shape(48).work(4e8), cuport::scratch(window, 100)));
}

TEST_CASE(a_few_threads_that_wait_for_memory_stay_on_the_host) {
  expect_success("few_threads_in_scratch_space", "", "false");
}

SCENARIO(repeated_calls) {
  std::vector<double> a(n);
  for (int call = 1; call <= 6; ++call)
    EXPECT(offloads(a, 90e3) == (call >= 4));
  EXPECT(a[n - 1] == 6);
}

TEST_CASE(start_up_waits_for_savings_to_match_it) { expect_success("repeated_calls", "", "true"); }

SCENARIO(ends_before_the_device_pays) {
  std::vector<double> a(n);
  for (int call = 1; call <= 6; ++call)
    EXPECT(!offloads(a, 30e3));
}

TEST_CASE(start_up_begins_early_and_the_program_may_end_meanwhile) {
  expect_success("ends_before_the_device_pays", "", "true");
}

SCENARIO(one_call_that_nearly_pays) {
  std::vector<double> a(n);
  EXPECT(!offloads(a, 250e3));
  EXPECT(!offloads(a, 1e3));
}

TEST_CASE(one_long_call_does_not_begin_start_up) {
  expect_success("one_call_that_nearly_pays", "", "false");
}

SCENARIO(long_time_loop) {
  std::vector<double> a(n);
  cuport::region gpu;
  for (int step = 0; step < cuport::progress(step, 40); ++step)
    EXPECT(offloads(a, 10e3) == (step >= 2));
}

SCENARIO(few_long_steps) {
  std::vector<double> a(n);
  cuport::region gpu;
  for (int step = 0; step < cuport::progress(step, 6); ++step)
    EXPECT(offloads(a, 60e3) == (step >= 1));
}

SCENARIO(time_loop_that_wakes) {
  std::vector<double> a(n);
  cuport::region gpu;
  for (int step = 0; step < cuport::progress(step, 100); ++step)
    EXPECT(offloads(a, step < 10 ? 1 : 10e3) == (step >= 13));
}

SCENARIO(short_time_loop) {
  std::vector<double> a(n);
  cuport::region gpu;
  for (int step = 0; step < cuport::progress(step, 25); ++step)
    EXPECT(!offloads(a, 10e3));
  EXPECT(!offloads(a, 10e3));
}

SCENARIO(work_in_few_steps) {
  std::vector<double> a(n);
  cuport::region gpu;
  for (int step = 0; step < cuport::progress(step, 1000); ++step)
    EXPECT(step % 500 != 1 || !offloads(a, 10e3));
}

TEST_CASE(a_time_loop_counts_the_steps_to_come) {
  expect_success("long_time_loop", "", "true");
  expect_success("few_long_steps", "", "true");
  expect_success("time_loop_that_wakes", "", "true");
  expect_success("short_time_loop", "", "false");
  expect_success("work_in_few_steps", "", "false");
}

SCENARIO(walk_of_small_loops) {
  std::vector<double> a(n);
  cuport::region gpu;
  EXPECT(offloads(a, 1e4));
  int on_device = 0;
  for (long first = 0; first < n; first += 100)
    on_device += test::add(a.data(), first, first + 100, 1) ? 1 : 0;
  EXPECT(on_device < 20);
  EXPECT(gpu.host_read(a[0]) == 2 && gpu.host_read(a[n - 1]) == 2);
}

TEST_CASE(small_loops_that_walk_along_an_array_fetch_it_in_few_copies) {
  const test::outcome run = test::run("walk_of_small_loops", "CUPORT_INIT=eager CUPORT_LOG=1");
  EXPECT(run.status == 0);
  int copies = 0;
  for (std::size_t at = 0; (at = run.output.find("to the host", at + 1)) != std::string::npos;)
    ++copies;
  EXPECT(copies > 0 && copies < 40);
}

SCENARIO(time_loop) {
  std::vector<double> a(n);
  cuport::region gpu;
  for (int step = 1; step <= 6; ++step)
    EXPECT(offloads(a, 60) == (step >= 4));

  // A small loop stays with its data, but not for ever.
  EXPECT(test::add(a.data(), 0, 10, 1));
  int on_device = 0;
  for (int step = 0; step < 100; ++step)
    on_device += test::add(a.data(), 0, 10, 1) ? 1 : 0;
  EXPECT(on_device < 10);
  EXPECT(gpu.host_read(a[0]) == 107 && gpu.host_read(a[n - 1]) == 6);
}

TEST_CASE(copies_wait_for_savings_within_a_region) {
  expect_success("time_loop", "CUPORT_INIT=eager", "true");
}

SCENARIO(bouncing_row) {
  std::vector<double> a(n), edge(200 * 100);
  cuport::region gpu;
  int on_device = 0;
  for (int step = 0; step < 20; ++step) {
    offloads(a, 1e4);
    // The host's copy of `edge` is current, and each step on the host sends a piece of `a` both
    // ways.
    if (auto d =
            gpu.acquire("edge", cuport::shape(10), cuport::update(a, 0, 10), cuport::read(edge)))
      ++on_device;
  }
  EXPECT(on_device > 12 && on_device < 20);
}

TEST_CASE(a_small_loop_joins_the_kernels_around_it) {
  expect_success("bouncing_row", "CUPORT_INIT=eager", "true");
}

SCENARIO(many_tiny_loops_after_a_kernel) {
  std::vector<double> a(n);
  cuport::region gpu;
  EXPECT(offloads(a, 1e4));
  for (int call = 0; call < 20000; ++call)
    test::add(a.data(), 0, 10, 1);
  EXPECT(!cuport::detail::this_thread.resident && a[0] == 20001 && a[n - 1] == 1);
  EXPECT(offloads(a, 1e4) && gpu.host_read(a[n - 1]) == 2);
}

TEST_CASE(tiny_loops_do_not_pay_for_resident_data_for_ever) {
  expect_success("many_tiny_loops_after_a_kernel", "CUPORT_INIT=eager", "true");
}

SCENARIO(small_loops_with_indices) {
  const std::vector<int> indices(100 * n);
  cuport::region gpu;
  for (const long count : {10L, 10L, n / 10, n}) {
    const cuport::indices_for nest{cuport::shape(count).work(10)};
    const bool known = nest.values(indices).known;
    EXPECT(known == (count == n));
    EXPECT(!gpu.acquire("gather", nest.shape, cuport::read(indices), cuport::require(known)));
  }
}

TEST_CASE(indices_are_not_looked_through_for_a_far_smaller_loop) {
  expect_success("small_loops_with_indices", "", "false");
}

SCENARIO(small_teams) {
  cuport::region gpu;
  for (int step = 0; step < cuport::progress(step, 200000); ++step)
    EXPECT(!gpu.acquire("rows", cuport::shape(50).work(2500).teams(50)));
}

TEST_CASE(a_launch_of_teams_costs_more) { expect_success("small_teams", "", "false"); }

SCENARIO(one_heavy_thread) {
  double a = 0;
  EXPECT(!test::add(&a, 0, 1, 1, 1, 1e12));
}

TEST_CASE(narrow_work_stays_on_the_host) { expect_success("one_heavy_thread", "", "false"); }

} // namespace cost_suite
