// Tables of rows: vectors of vectors, and arrays of pointers.
#include "harness.h"
#include "loops.h"
#include "probe.h"

#include <cuport/cuport.h>

#include <memory>
#include <string>
#include <sys/mman.h>
#include <vector>

namespace tables_suite {

namespace {

using matrix = std::vector<std::vector<int>>;

__global__ void add_rows_kernel(cuport::span<std::vector<int>> to, const std::vector<int> *from) {
  for (long row : cuport::grid_x(0, to.size()))
    for (unsigned i = 0; i < cuport::view(to[row]).size(); ++i)
      cuport::view(to[row])[i] += cuport::view(from[row])[i];
}

bool add_rows(matrix &to, const matrix &from) {
  cuport::region gpu;
  auto d =
      gpu.acquire("add_rows", cuport::shape(to.size()), cuport::update(to), cuport::read(from));
  if (d)
    add_rows_kernel<<<d.grid, d.block, 0, d.stream>>>(d.view(to), d(from));
  return static_cast<bool>(d);
}

template <class Row> __global__ void eliminate_kernel(Row *z, int pivot, int n) {
  for (int row : cuport::grid_y(pivot + 1, n))
    for (int i : cuport::grid_x(pivot + 1, n))
      cuport::view(z[row])[i] += cuport::view(z[pivot])[i] + cuport::view(z[row])[pivot];
}

/// Lists three parts of one table, which shrink at each step.
template <class Table> void check_elimination(Table &z, int n) {
  using row_type = std::remove_pointer_t<decltype(cuport::data(z))>;
  matrix expected(n, std::vector<int>(n));
  for (int row = 0; row < n; ++row)
    for (int i = 0; i < n; ++i)
      expected[row][i] = z[row][i] = row - 2 * i;
  {
    cuport::region gpu;
    for (int k = 0; k + 1 < n; ++k) {
      auto d = gpu.acquire("eliminate", cuport::shape(n - k - 1, n - k - 1),
                           cuport::read(z, k, k + 1, k + 1, n), cuport::read(z, k + 1, n, k, k + 1),
                           cuport::update(z, k + 1, n, k + 1, n), cuport::no_fallback);
      eliminate_kernel<row_type><<<d.grid, d.block, 0, d.stream>>>(d(z), k, n);
      for (int row = k + 1; row < n; ++row)
        for (int i = k + 1; i < n; ++i)
          expected[row][i] += expected[k][i] + expected[row][k];
    }
  }
  for (int row = 0; row < n; ++row)
    EXPECT(std::equal(expected[row].begin(), expected[row].end(), &z[row][0]));
}

template <class Plane> __global__ void cube_kernel(Plane *w, int n) {
  for (int a : cuport::grid_z(1, n))
    for (int b : cuport::grid_y(1, n))
      for (int c : cuport::grid_x(1, n))
        cuport::view(cuport::view(w[a])[b])[c] += 100 * a + 10 * b + c;
}

template <class Table> void add_to_cube(Table &w, int n) {
  using row_type = std::remove_pointer_t<decltype(cuport::data(w))>;
  cuport::region gpu;
  if (auto d = gpu.acquire("cube", cuport::shape(n - 1, n - 1, n - 1),
                           cuport::update(w, 1, n, 1, n, 1, n)))
    cube_kernel<row_type><<<d.grid, d.block, 0, d.stream>>>(d(w), n);
}

__global__ void lengths_kernel(int *lengths, const std::string *words, int n) {
  for (int i : cuport::grid_x(0, n))
    lengths[i] = static_cast<int>(cuport::view(words[i]).size()) + cuport::view(words[i])[0];
}

__global__ void increment_kernel(int **rows, int n) {
  for (int row : cuport::grid_x(0, n))
    ++rows[row][0];
}

__global__ void column_kernel(int **to, int **from, int n, int column) {
  for (int row : cuport::grid_x(0, n))
    to[row][column] += from[row][column];
}

bool add_column(int **to, int **from, int n, int column, double work = 1) {
  cuport::region gpu;
  auto d = gpu.acquire("add_column", cuport::shape(n).work(work),
                       cuport::update(to, 0, n, column, column + 1),
                       cuport::read(from, 0, n, column, column + 1));
  if (d)
    column_kernel<<<d.grid, d.block, 0, d.stream>>>(d(to), d(from), n, column);
  return static_cast<bool>(d);
}

/// The rows of two tables, taking turns.
struct interleaved {
  interleaved(int n, int width) : pool(2UL * n * width, 1) {
    for (long row = 0; row < n; ++row) {
      a.push_back(&pool[2 * row * width]);
      b.push_back(a.back() + width);
    }
  }

  std::vector<int> pool;
  std::vector<int *> a, b;
};

bool increment(int **rows, int n, double work = 1) {
  cuport::region gpu;
  auto d = gpu.acquire("increment", cuport::shape(n).work(work), cuport::update(rows, 0, n, 0, 1));
  if (d)
    increment_kernel<<<d.grid, d.block, 0, d.stream>>>(d(rows), n);
  return static_cast<bool>(d);
}

} // namespace

SCENARIO(interleaved_ragged_rows) {
  constexpr int n = 3000;
  matrix a(n), b(n);
  for (int row = 0; row < n; ++row) {
    a[row].assign(row % 7, row);
    b[row].assign(row % 7, 1);
  }
  {
    cuport::region gpu;
    EXPECT(add_rows(a, b));
    const test::counts counted;
    EXPECT(add_rows(b, a) && add_rows(a, b));
    EXPECT(counted["bytes_to_device"] == 0 && counted["bytes_to_host"] == 0);
  }
  for (int row = 0; row < n; ++row)
    EXPECT(a[row] == std::vector(row % 7, 2 * row + 3) && b[row] == std::vector(row % 7, row + 2));
}

TEST_CASE(many_rows_travel_in_a_few_copies) {
  const test::outcome logged =
      test::run("interleaved_ragged_rows", "CUPORT_OFFLOAD=always CUPORT_LOG=1 CUPORT_CHECK=1");
  EXPECT(logged.status == 0 && logged.occurrences("[cuport-copy]") < 30);
}

TEST_CASE(every_kind_of_row) {
  constexpr int n = 9;
  matrix vectors(n, std::vector<int>(n));
  check_elimination(vectors, n);
  std::vector<std::unique_ptr<int[]>> owners;
  std::vector<cuport::span<int>> spans;
  int *backwards[n];
  for (int row = 0; row < n; ++row) {
    owners.push_back(std::make_unique<int[]>(n + row % 2 * 5000));
    spans.emplace_back(vectors[row]);
    backwards[n - 1 - row] = owners[row].get();
  }
  int **pointer = backwards;
  check_elimination(owners, n);
  check_elimination(spans, n);
  check_elimination(backwards, n);
  check_elimination(pointer, n);
}

TEST_CASE(strings_short_and_long) {
  const std::vector<std::string> words{"", "ab", std::string(40, 'c')};
  int lengths[3] = {};
  {
    cuport::region gpu;
    if (auto d =
            gpu.acquire("lengths", cuport::shape(3), cuport::write(lengths), cuport::read(words)))
      lengths_kernel<<<d.grid, d.block, 0, d.stream>>>(d(lengths), d(words), 3);
  }
  EXPECT(lengths[0] == 0 && lengths[1] == 2 + 'a' && lengths[2] == 40 + 'c');
}

TEST_CASE(three_levels) {
  constexpr int n = 5;
  std::vector<matrix> w(n, matrix(n, std::vector<int>(n)));
  int *rows[n][n];
  int **planes[n];
  for (int a = 0; a < n; ++a) {
    planes[a] = rows[a];
    for (int b = 0; b < n; ++b)
      rows[a][b] = w[a][b].data();
  }
  int ***pointer = planes;
  {
    cuport::region gpu;
    add_to_cube(w, n);
    add_to_cube(pointer, n);
    const test::counts counted;
    add_to_cube(w, n);
    EXPECT(counted["bytes_to_device"] == 0 && counted["bytes_to_host"] == 0);
    EXPECT(test::launches(cuport::read(w)));
  }
  EXPECT(w[1][2][3] == 3 * 123 && w[4][4][4] == 3 * 444 &&
         w[0][1][1] + w[1][0][1] + w[1][1][0] == 0);
}

TEST_CASE(swapped_rows_are_noticed) {
  int a = 0, b = 10, c = 20;
  int *rows[] = {&a, &b, &c};
  {
    cuport::region gpu;
    EXPECT(increment(rows, 2));
    std::swap(rows[0], rows[2]);
    EXPECT(increment(rows, 2));
  }
  EXPECT(a == 1 && b == 12 && c == 21);
}

TEST_CASE(a_shrinking_range_keeps_its_table_while_rows_swap) {
  constexpr int n = 100;
  interleaved rows(n, n), expected(n, n);
  cuport::region gpu;
  EXPECT(test::launches(cuport::update(rows.a.data(), 0, n, 0, n)));
  for (int k = 0; k < 15; ++k) {
    if (k % 2 == 0)
      for (interleaved *each : {&rows, &expected})
        std::swap(each->a[k], each->a[n - 1 - k / 2]);
    const test::counts counted;
    if (auto d = gpu.acquire("eliminate", cuport::shape(n - k - 1, n - k - 1),
                             cuport::update(rows.a.data(), k, n, k, n)))
      eliminate_kernel<int *><<<d.grid, d.block, 0, d.stream>>>(d(rows.a.data()), k, n);
    EXPECT(counted["bytes_to_device"] == (k % 2 == 0 ? n * long(sizeof(int *)) : 0));
    for (int row = k + 1; row < n; ++row)
      for (int i = k + 1; i < n; ++i)
        expected.a[row][i] += expected.a[k][i] + expected.a[row][k];
  }
  // The wider range would meet this row.
  EXPECT(test::launches(cuport::update(rows.a.data(), 1, n, 0, n), cuport::read(rows.a[0], 0, n)));
  gpu.release();
  EXPECT(rows.pool == expected.pool);
}

TEST_CASE(the_host_may_change_a_gap_without_saying_so) {
  int pool[6] = {};
  int *outer[] = {pool, pool + 5};
  int *inner[] = {pool + 2, pool + 3};
  {
    cuport::region gpu;
    EXPECT(increment(outer, 2));
    pool[1] = pool[2] = pool[3] = pool[4] = 7;
    EXPECT(test::add(pool, 1, 2, 1) && increment(inner, 2) && increment(outer, 2));
  }
  EXPECT(std::vector(pool, pool + 6) == std::vector{2, 8, 8, 8, 7, 2});
}

SCENARIO(column_by_column) {
  constexpr int n = 100, width = 2000;
  interleaved rows(n, width);
  {
    cuport::region gpu;
    for (int column = 0; column < 20; ++column) {
      EXPECT(add_column(rows.a.data(), rows.b.data(), n, column));
      gpu.host_write(rows.b[column][column + 1]) = 5;
    }
  }
  for (int row = 0; row < n; ++row)
    for (int column = 0; column < width; ++column)
      EXPECT(rows.a[row][column] == (column >= 20 ? 1 : column == row + 1 ? 6 : 2));
}

TEST_CASE(long_raw_rows_travel_once_however_the_range_moves) {
  const test::outcome logged =
      test::run("column_by_column", "CUPORT_OFFLOAD=always CUPORT_LOG=1 CUPORT_CHECK=1");
  EXPECT(logged.status == 0 && logged.occurrences("[cuport-copy]") < 100);
  EXPECT(logged.occurrences("to the host") < 10);
}

TEST_CASE(all_of_a_row_that_was_a_gap_travels_again) {
  constexpr int n = 40, width = 2000;
  interleaved rows(n, width);
  {
    cuport::region gpu;
    EXPECT(increment(rows.a.data(), n));
    rows.b[1][0] = rows.b[1][width - 1] = 7;
    for (const int column : {1, 0, width - 1})
      EXPECT(add_column(&rows.a[1], &rows.b[1], 1, column));
  }
  EXPECT(rows.a[1][0] == 9 && rows.a[1][1] == 2 && rows.a[1][width - 1] == 8);
}

TEST_CASE(rows_go_round_memory_that_cannot_be_read) {
  constexpr long n = 40, page = 4096, ints = page / sizeof(int);
  auto *pages = static_cast<int *>(
      mmap(nullptr, 2 * n * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  int *rows[n];
  for (long row = 0; row < n; ++row)
    rows[row] = pages + 2 * row * ints;
  mprotect(rows[n / 2] + ints, page, PROT_NONE);
  EXPECT(increment(rows, n) && *rows[0] == 1 && *rows[n - 1] == 1);
  munmap(pages, 2 * n * page);
}

SCENARIO(moving_range_of_short_rows) {
  constexpr int n = 5000, width = 50;
  interleaved rows(n, width);
  cuport::region gpu;
  // A row is 80 ns of work, which is less than reading the two tables again takes.
  for (int column = 0; column < width; ++column)
    EXPECT(!add_column(rows.a.data(), rows.b.data(), n, column, 400));
  int on_device = 0;
  for (int step = 0; step < 20; ++step)
    on_device += add_column(rows.a.data(), rows.b.data(), n, 0, 400) ? 1 : 0;
  EXPECT(on_device > 10);
}

TEST_CASE(a_range_that_moves_counts_its_rows_at_every_step) {
  EXPECT(test::run("moving_range_of_short_rows", "CUPORT_INIT=eager").status == 0);
}

TEST_CASE(the_length_of_rows_is_sampled) {
  EXPECT(cuport::row_length(matrix()) == 32);
  EXPECT(cuport::row_length(matrix(9, std::vector<int>(3))) == 32);
  const matrix uneven{std::vector<int>(100), std::vector<int>(300)};
  EXPECT(cuport::row_length(uneven) == 200);
  EXPECT(cuport::row_length<2>(std::vector<matrix>(1, uneven)) == 200);
}

TEST_CASE(overlapping_rows_fall_back) {
  int pool[8] = {};
  int *even[] = {pool, pool + 4};
  int *odd[] = {pool + 2, pool + 6};
  int *twice[] = {pool, pool};
  EXPECT(test::launches(cuport::update(even, 0, 2, 0, 2), cuport::update(odd, 0, 2, 0, 2)));
  EXPECT(test::launches(cuport::update(even, 0, 2, 0, 2), cuport::reduce(pool[3])));
  EXPECT(test::launches(cuport::read(twice, 0, 2, 0, 2)));
  EXPECT(!test::launches(cuport::update(twice, 0, 2, 0, 2)));
  EXPECT(!test::launches(cuport::update(even, 0, 2, 0, 3), cuport::read(odd, 0, 2, 0, 1)));
  EXPECT(!test::launches(cuport::read(even, 0, 2, 0, 2), cuport::update(pool, 5, 6)));
  EXPECT(!test::launches(cuport::update(even, 0, 2, 0, 2), cuport::constant(pool[4])));
  EXPECT(!test::launches(cuport::read(even, 0, 2, 0, 2), cuport::update(even, 1, 2)));

  cuport::region gpu;
  EXPECT(increment(even, 2) && !increment(twice, 2) && pool[0] == 1);
}

TEST_CASE(unreadable_tables_and_rows_fall_back) {
  void *page = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int value = 0;
  int *rows[] = {&value, nullptr, static_cast<int *>(page)};
  int **planes[] = {rows, static_cast<int **>(page)};
  EXPECT(test::launches(cuport::read(rows, 0, 2, 0, 1), cuport::read(planes, 0, 1, 0, 1, 0, 1)));
  EXPECT(!test::launches(cuport::read(rows, 0, 3, 0, 1)));
  EXPECT(!test::launches(cuport::read(planes, 0, 2, 0, 1, 0, 1)));
  {
    cuport::region gpu;
    EXPECT(increment(rows, 1) && !increment(planes[1], 1) && value == 1);
  }
  munmap(page, 4096);
}

SCENARIO(a_table_that_stays_on_the_host) {
  int value = 0;
  std::vector<int *> rows(1000, &value);
  EXPECT(!increment(rows.data(), 1000, 1000));
}

TEST_CASE(rows_are_not_examined_for_the_host) {
  // Examining them would find the overlap.
  EXPECT_OUTPUT(test::run("a_table_that_stays_on_the_host"), R"("fallbacks": {})");
}

} // namespace tables_suite
