// Register tiles, for nests like a matrix product. A thread takes 4 rows by 4 columns, and runs
// each step of the inner loop for all 16 points at once. A step stores nothing, so the compiler
// makes one load serve a whole row or column. Each point still sees its steps in their order.
//
//   auto tile = cuport::tile_of(rows, columns, [&](int i, int j) { return c[i*n + j]; });
//   for (int k : tile.steps(0, p))
//     tile.step([&](int i, int j, auto& c_ij) { c_ij += a[i*p + k] * b[k*n + j]; });
//   tile.finish([&](int i, int j, auto c_ij) { c[i*n + j] = c_ij; });
//
// With `shared_steps` in place of that loop, the whole block shares two of the loads.
// Where a few tiles add up many steps, each block along y takes a slice of them.
#pragma once

#include <cuport/cuport.h>
#include <cuport/operations.h>
#include <cuport/threads.h>

#include <type_traits>

namespace cuport {
namespace detail {

template <class Index> struct step_range {
  Index value;
  Index limit;

  __device__ step_range begin() const { return *this; }
  __device__ sentinel end() const { return {}; }
  __device__ Index operator*() const { return value; }
  __device__ bool operator!=(sentinel /*end*/) const { return value < limit; }
  __device__ void operator++() { ++value; }
};

/// What a thread's rows, or its columns, have at one step. It moves in as few words as it can.
template <class Value> struct alignas(least(16, tile_side * sizeof(Value))) line {
  Value values[tile_side];
};

/// By step, then by thread. The spare line keeps the stores of one warp in different banks.
template <class Value> using staged = line<Value>[widest_tile_block][widest_tile_block + 1];

/// Narrows the steps to the slice of this block.
template <class Index> __device__ __forceinline__ void take_slice(Index &first, Index &end) {
  if (gridDim.y == 1)
    return;
  const unsigned long trips = count_trips(first, end, Index(1)), length = trips / gridDim.y;
  first = advanced(first, length * blockIdx.y, Index(1));
  if (blockIdx.y + 1 != gridDim.y)
    end = advanced(first, length, Index(1));
}

} // namespace detail

/// Where the slices of a tile leave their sums.
struct slices {
  /// A count of finished slices for each tile, and after those the sums.
  unsigned *done;
};

/// The kernel's parameter, for a shape with `slices`.
inline slices slices_of(const launch &active) {
  return {active.grid.y == 1 ? nullptr : static_cast<unsigned *>(active.workspace(nullptr))};
}

/// The calling thread's points, each with the number that it keeps from step to step.
template <class Row, class Column, class Value> class tile {
public:
  template <class Exists, class Start>
  __device__ __forceinline__ tile(range<Row> rows, range<Column> columns, Exists exists,
                                  Start start) {
    // The blocks are numbered along x alone. A block's threads interleave, so that neighbours load
    // neighbours.
    const auto across = static_cast<unsigned>((columns.count - 1) / (side * blockDim.x) + 1);
    const long top = long{blockIdx.x / across} * side * blockDim.y + threadIdx.y;
    const long left = long{blockIdx.x % across} * side * blockDim.x + threadIdx.x;
    top_ = static_cast<Row>(rows.first + top);
    left_ = static_cast<Column>(columns.first + left);
    Row some_row{};
    Column some_column{};
    each([&](int r, int c) {
      const long row = top + r * long{blockDim.y}, column = left + c * long{blockDim.x};
      rows_[r] = static_cast<Row>(rows.first + row);
      columns_[c] = static_cast<Column>(columns.first + column);
      if (row >= rows.count || column >= columns.count || !exists(rows_[r], columns_[c]))
        return;
      present_ |= bit(r, c);
      some_row = rows_[r];
      some_column = columns_[c];
      values_[r][c] =
          blockIdx.y == 0 ? start(some_row, some_column) : static_cast<Value>(no_terms());
    });
    // A row or column with no point repeats one that has, so that a step needs no branch.
    each([&](int r, int c) {
      if ((present_ & first_row << r * side) == 0)
        rows_[r] = some_row;
      if ((present_ & first_column << c) == 0)
        columns_[c] = some_column;
    });
  }

  /// The inner loop, or nothing if the thread has no point.
  template <class First, class End> __device__ auto steps(First first, End end) const {
    using index = detail::index_for<First, End>;
    auto from = static_cast<index>(first), to = static_cast<index>(end);
    detail::take_slice(from, to);
    return detail::step_range<index>{from, present_ != 0 ? to : from};
  }

  /// Also runs `body` for points that do not exist, with the row of one that does and the column of
  /// one that does. So it may change nothing but its third argument.
  template <class Body> __device__ __forceinline__ void step(Body body) {
    each([&](int r, int c) { body(rows_[r], columns_[c], values_[r][c]); });
  }

  /// The whole inner loop. `of_row(row, step)` and `of_column(column, step)` are worked out once
  /// for the block, and kept in shared memory. `body(row, column, step, value, of_row, of_column)`
  /// runs as in `step`. Every thread of the block calls this.
  template <class First, class End, class OfRow, class OfColumn, class Body>
  __device__ __forceinline__ void shared_steps(First first, End end, OfRow of_row,
                                               OfColumn of_column, Body body) {
    using index = detail::index_for<First, End>;
    using row_value = decltype(of_row(Row(), index()));
    using column_value = decltype(of_column(Column(), index()));
    // Two sets take turns, so that one barrier a round is enough.
    __shared__ detail::staged<row_value> by_row[2];
    __shared__ detail::staged<column_value> by_column[2];
    if (!agree_on_points())
      return;

    // In a round, a thread loads one step of its own rows and one of its own columns.
    const unsigned round = blockDim.x;
    auto step = static_cast<index>(first), last = static_cast<index>(end);
    detail::take_slice(step, last);
    auto left = detail::count_trips(step, last, index(1));
    detail::line<row_value> next_rows{};
    detail::line<column_value> next_columns{};
    const auto load = [&](index from, decltype(left) count) {
      CUPORT_UNROLL(side)
      for (int at = 0; at < side; ++at) {
        if (threadIdx.x < count)
          next_rows.values[at] = of_row(rows_[at], static_cast<index>(from + threadIdx.x));
        if (threadIdx.y < count)
          next_columns.values[at] = of_column(columns_[at], static_cast<index>(from + threadIdx.y));
      }
    };
    load(step, left);
    for (unsigned set = 0; left != 0; set ^= 1) {
      by_row[set][threadIdx.x][threadIdx.y] = next_rows;
      by_column[set][threadIdx.y][threadIdx.x] = next_columns;
      __syncthreads();
      const auto now = static_cast<int>(left < round ? left : round);
      left -= static_cast<unsigned>(now);
      load(step + now, left);
      CUPORT_UNROLL(8)
      for (int at = 0; at < now; ++at, ++step) {
        const detail::line<row_value> own_rows = by_row[set][at][threadIdx.y];
        const detail::line<column_value> own_columns = by_column[set][at][threadIdx.x];
        each([&](int r, int c) {
          body(rows_[r], columns_[c], step, values_[r][c], own_rows.values[r],
               own_columns.values[c]);
        });
      }
    }
  }

  /// Follows the steps, in every thread. The slice that ends last adds up all of them, in their
  /// order, and only it keeps its points.
  __device__ __forceinline__ void add_slices(slices meeting) {
    if (gridDim.y == 1)
      return;
    const unsigned number = blockIdx.z * gridDim.x + blockIdx.x, threads = blockDim.x * blockDim.y;
    Value *const sums = reinterpret_cast<Value *>(meeting.done + detail::most_sliced_blocks) +
                        number * gridDim.y * side * side * threads + detail::thread_in_block();
    const auto sum = [&](unsigned slice, int r, int c) -> Value & {
      return sums[((slice * side + r) * side + c) * threads];
    };
    each([&](int r, int c) {
      sum(blockIdx.y, r, c) = values_[r][c];
      values_[r][c] = no_terms();
    });
    __syncthreads();
    if (!detail::finishes_last(meeting.done + number, gridDim.y)) {
      present_ = 0;
      return;
    }
    CUPORT_UNROLL(1)
    for (unsigned slice = 0; slice < gridDim.y; ++slice)
      each([&](int r, int c) { values_[r][c] += sum(slice, r, c); });
  }

  template <class Body> __device__ __forceinline__ void finish(Body body) const {
    each([&](int r, int c) {
      if ((present_ & bit(r, c)) != 0)
        body(rows_[r], columns_[c], values_[r][c]);
    });
  }

private:
  static constexpr int side = detail::tile_side;
  static constexpr unsigned first_row = (1U << side) - 1;
  static constexpr unsigned first_column = ((1U << side * side) - 1) / first_row;

  __device__ static unsigned bit(int r, int c) { return 1U << (r * side + c); }

  /// Makes all threads of the block repeat the same rows and columns, and only those in which none
  /// of them has a point. False if the block has no point at all.
  __device__ __forceinline__ bool agree_on_points() {
    __shared__ unsigned rows_used[detail::widest_tile_block],
        columns_used[detail::widest_tile_block];
    __syncthreads(); // the block may have had another tile of a batch
    if (threadIdx.y == 0)
      rows_used[threadIdx.x] = columns_used[threadIdx.x] = 0;
    if (__syncthreads_or(present_ != 0) == 0)
      return false;
    unsigned own_rows = 0, own_columns = 0;
    each([&](int r, int c) {
      own_rows |= (present_ & bit(r, c)) != 0 ? 1U << r : 0;
      own_columns |= (present_ & bit(r, c)) != 0 ? 1U << c : 0;
    });
    atomicOr(&rows_used[threadIdx.y], own_rows);
    atomicOr(&columns_used[threadIdx.x], own_columns);
    __syncthreads();
    place(rows_, top_, threadIdx.y, rows_used);
    place(columns_, left_, threadIdx.x, columns_used);
    return true;
  }

  /// `used` has the indices of each thread along this side, and the calling one's start at `first`.
  template <class Index>
  __device__ __forceinline__ static void place(Index (&indices)[side], Index first, unsigned thread,
                                               const unsigned *used) {
    long holder = 0, slot = 0;
    while (used[holder] == 0)
      ++holder;
    while ((used[holder] >> slot & 1) == 0)
      ++slot;
    CUPORT_UNROLL(side)
    for (long at = 0; at < side; ++at)
      indices[at] = detail::advanced(
          first,
          (used[thread] >> at & 1) != 0 ? at * blockDim.x : slot * blockDim.x + holder - thread,
          Index(1));
  }

  template <class Body> __device__ __forceinline__ static void each(Body body) {
    CUPORT_UNROLL(side)
    for (int r = 0; r < side; ++r) {
      CUPORT_UNROLL(side)
      for (int c = 0; c < side; ++c)
        body(r, c);
    }
  }

  Row top_;
  Column left_;
  Row rows_[side];
  Column columns_[side];
  Value values_[side][side] = {};
  unsigned present_ = 0;
};

/// The tile of the points for which `exists(row, column)` holds. `start(row, column)` runs once for
/// each, and returns its first value.
template <class Row, class Column, class Exists, class Start>
__device__ __forceinline__ auto tile_of(range<Row> rows, range<Column> columns, Exists exists,
                                        Start start) {
  return tile<Row, Column, std::decay_t<decltype(start(Row(), Column()))>>(rows, columns, exists,
                                                                           start);
}

template <class Row, class Column, class Start>
__device__ __forceinline__ auto tile_of(range<Row> rows, range<Column> columns, Start start) {
  return tile_of(rows, columns, [](Row, Column) { return true; }, start);
}

} // namespace cuport
