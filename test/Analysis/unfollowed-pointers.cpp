// A pointer or iterator that the loop never follows may stand at the end of readable memory.

// RUN: %check %s
// RUN: cuport verify --target=emulate %s
// RUN: cuport build --target=emulate -o %t %s
// RUN: env CUPORT_OFFLOAD=always CUPORT_LOG=1 %t 2>&1 | FileCheck %s

// CHECK: launch last_large_i
// CHECK: launch tally_i
// CHECK: launch lift_i
// CHECK: launch lift_owned_i

#include <cerrno>
#include <exercise.h>
#include <memory>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

struct Stats {
  int count, sum;
};

struct Offset {
  int by;
  std::vector<int> history;
};

void last_large(const int *a, int n, int limit, int *where) {
  for (int i = 0; i < n; i++)
    if (a[i] > limit)
      *where = i;
}

void tally(const int *a, int n, int limit, std::vector<Stats>::iterator stats) {
  for (int i = 0; i < n; i++) // EXPECT parallel
    if (a[i] > limit) {
      stats->count++;
      stats->sum += a[i];
    }
}

void lift(int *a, int n, int limit, const Offset *offset) {
  for (int i = 0; i < n; i++) // EXPECT parallel
    if (a[i] > limit)
      a[i] += offset->by;
}

void lift_owned(int *a, int n, int limit, const std::unique_ptr<Offset> &offset) {
  for (int i = 0; i < n; i++) // EXPECT parallel
    if (a[i] > limit)
      a[i] += offset->by;
}

void at_edges(int *a, int *b, int n) {
  const long page = getpagesize(), count = page / sizeof(int);
  int *first = static_cast<int *>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  int *end = first + count;
  mprotect(end, page, PROT_NONE);
  errno = 0;
  last_large(a, n, 1000, end);
  b[2] = errno;
  lift(a, n, 1000, reinterpret_cast<Offset *>(end));
  last_large(a, n, 0, first);
  last_large(a, n, 3, end - 1);
  b[0] = first[0];
  b[1] = end[-1];
  munmap(first, 2 * page);
}

void wrapped(int *a, int *b, int n) {
  std::vector<Stats> none, some(2);
  tally(a, n, 1000, none.end());
  tally(a, n, 0, some.begin());
  b[0] = some[0].count;
  b[1] = some[0].sum;
  std::unique_ptr<Offset> offset;
  lift_owned(a, n, 1000, offset);
  offset = std::make_unique<Offset>();
  offset->by = 7;
  lift(a, n, 0, offset.get());
  lift_owned(a, n, 0, offset);
}

int main(int argc, char **argv) { exercise(argc, argv, at_edges, wrapped); }
