// What index arrays hold, and how long the answers are kept.
#include "harness.h"
#include "loops.h"
#include "probe.h"

#include <cuport/cuport.h>

#include <climits>
#include <sys/mman.h>
#include <vector>

namespace indices_suite {

namespace {

bool is(cuport::value_range range, long least, long most) {
  return range.known && range.least == least && range.most == most;
}

} // namespace

TEST_CASE(answers_for_each_type) {
  enum class colour : short { red = -3, blue = 4 };
  const colour colours[] = {colour::blue, colour::red};
  const std::vector<unsigned char> bytes{1, 200, 200};
  const long wide[] = {LONG_MAX, 0, LONG_MIN, 0};
  const unsigned long huge[] = {ULONG_MAX, 1};
  EXPECT(is(cuport::values(colours), -3, 4) && is(cuport::values(bytes, -5, 9), 1, 200));
  EXPECT(is(cuport::values(wide), LONG_MIN, LONG_MAX) && is(cuport::values(wide, 2, 2), 0, -1));
  EXPECT(cuport::rising(bytes) && cuport::rising(wide, 1, 1) && !cuport::rising(huge));
  EXPECT(cuport::distinct(bytes, 0, 2) && !cuport::distinct(bytes) && cuport::distinct(huge));
  EXPECT(cuport::distinct(wide, 0, 3) && !cuport::distinct(wide));
  EXPECT(is(cuport::values(cuport::sized(bytes).data()), 1, 200));
}

TEST_CASE(only_absent_entries_may_repeat) {
  const int map[] = {-1, -1, 3, -2, -1, 0, -2};
  const std::vector<unsigned short> narrow{USHRT_MAX, 255, USHRT_MAX, 255};
  EXPECT(cuport::distinct_or_absent(map, 0, 2) && cuport::distinct_or_absent(map, 0, 6));
  EXPECT(!cuport::distinct_or_absent(map) && !cuport::distinct(map, 0, 6));
  EXPECT(cuport::distinct_or_absent(narrow, 0, 3) && !cuport::distinct_or_absent(narrow));
}

TEST_CASE(what_cannot_be_read_is_unknown) {
  void *page = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const int *none = nullptr;
  EXPECT(!cuport::values(static_cast<int *>(page), 0, 1).known && !cuport::rising(none, 0, 1));
  EXPECT(!cuport::distinct(static_cast<int *>(page)));
  munmap(page, 4096);
}

SCENARIO(changing_indices) {
  std::vector<int> index{1, 2, 3};
  cuport::region gpu;
  const auto most = [&] {
    const long found = cuport::values(index).most;
    test::launches(cuport::read(index));
    return found;
  };
  EXPECT(most() == 3 && most() == 3);
  test::add(index.data(), 2, 3, 1);
  EXPECT(most() == 4 && most() == 4);
  gpu.host_write(index[0]) = 5;
  EXPECT(most() == 5 && most() == 5);
  gpu.release();
  index[1] = 6;
  gpu.resume();
  EXPECT(most() == 6 && most() == 6);
}

TEST_CASE(an_answer_lasts_until_a_write) {
  const test::outcome logged = test::run("changing_indices", "CUPORT_OFFLOAD=always CUPORT_LOG=1");
  EXPECT(logged.status == 0 && logged.occurrences("[cuport-scan]") == 4);
}

SCENARIO(indices_of_a_nest_on_the_host) {
  int index[] = {1, 2};
  cuport::region gpu;
  EXPECT(!test::launches(cuport::read(index)));
  EXPECT(cuport::rising(index) && !test::launches(cuport::read(index)));
  index[0] = 3;
  EXPECT(test::launches(cuport::read(index), cuport::no_fallback) && !cuport::rising(index));
}

SCENARIO(indices_with_no_offloading) {
  const int index[] = {1, 2};
  EXPECT(!cuport::values(index).known && !cuport::rising(index) && !cuport::distinct(index));
}

TEST_CASE(the_host_keeps_no_answers) {
  EXPECT(test::run("indices_of_a_nest_on_the_host").status == 0);
  EXPECT(test::run("indices_with_no_offloading", "CUPORT_OFFLOAD=never").status == 0);
}

} // namespace indices_suite
