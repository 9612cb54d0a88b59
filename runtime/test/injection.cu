// Makes each CUDA call of a program fail in turn. Every run has to print what the host alone does,
// or the start of that and then an error with a line.
#include "harness.h"
#include "loops.h"

#include "../emulate/sanitizers.h"
#include "copy_team.h"

#include <cuport/reduce.h>
#include <cuport/scan.h>
#include <cuport/team.h>

#include <cctype>
#include <cstdio>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <vector>

namespace injection_suite {

namespace {

constexpr int n = 40;
using vector = std::vector<int>;

void show(long value) { std::printf("= %ld\n", value); }

void show(const vector &values) {
  unsigned hash = 0;
  for (const int value : values)
    hash = hash * 31 + value;
  show(hash);
}

vector counting(int size, int first) {
  vector made(size);
  std::iota(made.begin(), made.end(), first);
  return made;
}

__host__ __device__ long sum_i(const int *a) {
  long partial = 0;
  for (int i : cuport::stride_x(0, n))
    partial += a[i];
  return partial;
}
__global__ void sum_kernel(const int *a, cuport::result<long> sum) { sum.add(sum_i(a)); }

/// One result comes back at once, and one stays on the device.
void reductions(const vector &a) {
  long sum = 1, later = 2;
  cuport::pending kept(later);
  cuport::region gpu;
  if (auto d = gpu.acquire("sum", cuport::shape(n), cuport::read(a), cuport::reduce(sum)))
    sum_kernel<<<d.grid, d.block, 0, d.stream>>>(d(a), d.result(sum));
  else
    sum += sum_i(a.data());
  if (auto d = gpu.acquire("kept", cuport::shape(n), cuport::read(a), cuport::reduce(kept)))
    sum_kernel<<<d.grid, d.block, 0, d.stream>>>(d(a), d.result(kept));
  else
    later += sum_i(a.data());
  show(sum);
  show(kept.get());
}

template <class Out> __host__ __device__ void keep_odd(int value, Out &out) {
  if (value % 2 != 0)
    out.push_back(value);
}
__global__ void filter_kernel(const int *a, cuport::appending<int> end) {
  const auto visit = [&](int i, auto &out) { keep_odd(a[i], out); };
  end.run(cuport::range<int>(0, n), visit, visit);
}

/// A scan, whose output the runtime adopts.
void filter(const vector &a, vector &odd) {
  cuport::region gpu;
  if (auto d = gpu.acquire("filter", cuport::shape(n), cuport::read(a), cuport::appended(odd, n, n),
                           cuport::grows(odd))) {
    filter_kernel<<<cuport::scan_grid<long>(n), cuport::scan_block, 0, d.stream>>>(
        d(a), cuport::end_of(d, odd));
    cuport::collect(d, odd);
  } else {
    for (const int value : a)
      keep_odd(value, odd);
  }
}

struct track {
  vector hits;
  int total;
};

struct weights {
  int of[600];
};

__host__ __device__ void gather_r(track *tracks, vector *rows, const weights &weight) {
  for (int r : cuport::grid_x(0, 3))
    for (int k = 0; k < 4; ++k)
      tracks[r].total += cuport::view(rows[r])[k] += weight.of[k] * cuport::view(tracks[r].hits)[k];
}
__global__ void gather_kernel(track *tracks, vector *rows,
                              const __grid_constant__ cuport::mirror<weights> weight) {
  gather_r(tracks, rows, *weight);
}

/// A table, a route, and a mirror too large to be a parameter.
void tables(std::vector<track> &tracks, std::vector<vector> &rows) {
  weights weight{{2, 3, 5, 7}};
  cuport::region gpu;
  if (auto d = gpu.acquire("gather", cuport::shape(3), cuport::update(tracks),
                           cuport::read(cuport::inside(tracks).member(CUPORT_MEMBER(hits))),
                           cuport::update(rows)))
    gather_kernel<<<d.grid, d.block, 0, d.stream>>>(d(tracks), d(rows), d.mirror(weight));
  else
    gather_r(tracks.data(), rows.data(), weight);
}

__host__ __device__ void ragged_r(int *a, const cuport::team &team) {
  for (int r : team.outer(0, 2)) {
    long sum = 0;
    for (int k : team.share(0, 3 + 1500 * r, cuport::fold::add(sum)))
      sum += k;
    if (!team.paused() && team.leads())
      a[r] += static_cast<int>(sum);
  }
}
__global__ void ragged_kernel(int *a, cuport::team team) {
  ragged_r(a, team);
  team.hand_over();
}

/// The second row is long enough to pause. The scratch space is allocated after the teams have been
/// planned.
void teams(vector &a) {
  cuport::region gpu;
  if (auto d = gpu.acquire("ragged", cuport::shape(2).teams(cuport::ragged).pauses(1, 1),
                           cuport::update(a), cuport::scratch(a.data(), 1))) {
    do
      ragged_kernel<<<d.grid, d.block, 0, d.stream>>>(d(a), cuport::team_of(d));
    while (d.next_pass());
  } else {
    ragged_r(a.data(), {});
  }
}

__global__ void failing_kernel(int *a, cuport::alarm alarm) {
  alarm.arm();
  for (int i : cuport::grid_x(0, n)) {
    a[i] *= 3;
    if (i == n / 2)
      CUPORT_FAIL();
  }
}

void undone(vector &a) {
  cuport::region gpu;
  if (auto d = gpu.acquire("failing", cuport::shape(n), cuport::update(a), cuport::may_fail)) {
    failing_kernel<<<d.grid, d.block, 0, d.stream>>>(d(a), d.alarm());
    EXPECT(!d.succeeded());
  }
  for (int i = 0; i <= n / 2; ++i)
    a[i] *= 3;
}

/// What one run printed of its results.
std::string results_of(const test::outcome &run) {
  std::string results;
  std::istringstream lines(run.output);
  for (std::string line; std::getline(lines, line);)
    if (line.rfind("= ", 0) == 0)
      results += line + '\n';
  return results;
}

/// Empty if the run made fewer calls.
std::string failed_call(const test::outcome &run) {
  const std::string before = "CUPORT_EMULATE_FAIL reaches ";
  const std::size_t at = run.output.find(before);
  if (at == std::string::npos)
    return "";
  const std::size_t first = at + before.size();
  return run.output.substr(first, run.output.find(" [", first) - first);
}

bool has_error_at_a_line(const test::outcome &run) {
  const std::size_t error = run.output.find(": error: ");
  return error != std::string::npos && std::isdigit(run.output[error - 1]) != 0 &&
         run.output.compare(run.output.rfind(':', error - 1) - 3, 3, ".cu") == 0;
}

const std::set<std::string> allocations_and_uploads = {
    "an upload",      "cudaEventCreateWithFlags", "cudaGraphInstantiate",     "cudaMallocAsync",
    "cudaMallocHost", "cudaStreamBeginCapture",   "cudaStreamCreateWithFlags"};

/// Returns the names of the calls.
std::set<std::string> fail_each_call(const std::string &scenario, const std::string &effect) {
  const std::string right = results_of(test::run(scenario, "CUPORT_OFFLOAD=never"));
  std::set<std::string> calls;
  int went_on = 0, stopped = 0, harmless = 0;
  for (int number = 1;; ++number) {
    const std::string variables =
        "TSAN_OPTIONS=atexit_sleep_ms=0 CUPORT_OFFLOAD=always CUPORT_EMULATE_FAIL=" +
        std::to_string(number) + effect;
    const test::outcome run = test::run(scenario, variables);
    const std::string call = failed_call(run), results = results_of(run);
    const bool is_right = run.status == 0 && results == right;
    const bool stops = run.status == 1 && has_error_at_a_line(run) && right.rfind(results, 0) == 0;
    const bool must_go_on = call.empty() || effect == ",full" ||
                            (effect.empty() && allocations_and_uploads.count(call) != 0);
    test::expect((is_right || (stops && !must_go_on)) && run.occurrences("[cuport-memory]") <= 1 &&
                     run.occurrences("warning: ported loops") <= 1,
                 __FILE__, __LINE__, "better of " + variables + " than:\n" + run.output);
    if (call.empty())
      break;
    calls.insert(call);
    ++(is_right ? went_on : stopped);
    harmless += must_go_on;
  }
  std::printf("  %s, N%s: %d calls; %d runs were right, of which %d had to be, and %d stopped\n",
              scenario.c_str(), effect.c_str(), went_on + stopped, went_on, harmless, stopped);
  EXPECT(!right.empty() && went_on != 0);
  return calls;
}

} // namespace

SCENARIO(some_of_everything) {
  vector a = counting(n, 1), b(n, -1), c = counting(n, 7), odd{9};
  std::vector<track> tracks(3, {counting(4, 1), 0});
  std::vector<vector> rows(3, counting(4, 2));
  {
    cuport::region gpu;
    // Two blocks that merge, and two streams that meet.
    test::add(a.data(), 0, n / 4, 1);
    test::add(a.data() + n / 2, 0, n / 4, 2);
    test::add(c.data(), 0, n, 3);
    test::add(a.data(), 0, n, 4, 3);
    test::copy(b.data(), a.data(), n);
    test::copy(c.data() + 1, b.data(), n / 2);
    gpu.wait();
    show(gpu.host_read(b[3]));
    gpu.host_write(a[5]) += 100;
    reductions(a);
    filter(c, odd);
    tables(tracks, rows);
    for (int round = 0; round < 3; ++round)
      teams(b);
    undone(b);
    gpu.sync();
    show(b);
    // Enough for a third graph, which updates the first.
    for (int step = 0; step < 85; ++step) {
      test::copy(c.data(), a.data(), n);
      test::add(c.data(), 0, n, step);
      a.swap(c);
    }
  }
  for (const vector &each : {a, b, c, odd, rows[0], rows[1], rows[2]})
    show(each);
  for (const track &each : tracks)
    show(each.total);
  test::add(a.data(), 0, n, 1);
  show(a);
}

SCENARIO(large_copies) {
  constexpr int staged = 20 << 10, shared = 300 << 10;
  vector a = counting(staged, 1), b = counting(shared, 2);
  {
    cuport::region gpu;
    if (test::add(a.data(), 0, staged, 1, 1000))
      cuport::detail::copy_team::start();
    test::add(b.data(), 0, shared, 1, 1000);
  }
  show(a);
  show(b);
}

// One host thread gives ThreadSanitizer nothing to find, and its fibers make each run slow.
#ifndef CUPORT_THREAD_SANITIZER

TEST_CASE(each_call_fails_once) {
  std::set<std::string> calls = fail_each_call("some_of_everything", "");
  for (const std::string &call : allocations_and_uploads)
    EXPECT(calls.count(call) == 1);
  EXPECT(calls.count("cudaStreamWaitEvent") == 1 && calls.count("cudaGraphExecUpdate") == 1);
}

TEST_CASE(the_device_breaks_at_each_call) { fail_each_call("some_of_everything", ",sticky"); }

TEST_CASE(the_device_fills_up_at_each_call) { fail_each_call("some_of_everything", ",full"); }

#endif

TEST_CASE(each_call_of_a_shared_copy_fails) {
  for (const char *effect : {"", ",sticky", ",full"})
    EXPECT(fail_each_call("large_copies", effect).count("cudaEventRecord") == 1);
}

SCENARIO(two_loops_worth_the_device) {
  constexpr long wide = 1000;
  vector a(wide, 1);
  test::add(a.data(), 0, wide, 1, 1, 1e12);
  test::add(a.data(), 0, wide, 1, 1, 1e12);
  EXPECT(a == vector(wide, 3));
}

TEST_CASE(a_failure_before_the_first_launch_is_said_once) {
  int number = 1;
  for (;; ++number) {
    const test::outcome run = test::run(
        "two_loops_worth_the_device", "CUPORT_EMULATE_FAIL=" + std::to_string(number) + ",sticky");
    if (failed_call(run) == "a launch" || failed_call(run).empty())
      break;
    EXPECT_STATUS(run, 0);
    EXPECT(run.occurrences("warning: ported loops run on the host") == 1);
    EXPECT_OUTPUT(run, R"("launches": {}, "fallbacks": {"add": 2})");
  }
  EXPECT(number > 10);
}

TEST_CASE(a_bad_plan_stops_the_program) {
  for (const std::string bad : {"0", "first", "3,", "3,twice"}) {
    const test::outcome run = test::run("two_loops_worth_the_device", "CUPORT_EMULATE_FAIL=" + bad);
    EXPECT_STATUS(run, 1);
    EXPECT_OUTPUT(run, "CUPORT_EMULATE_FAIL must be");
  }
}

} // namespace injection_suite
