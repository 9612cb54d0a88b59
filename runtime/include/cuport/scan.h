// Loops that carry a running value, and loops that append to a vector, in one pass.
//
// A block takes a tile of consecutive iterations. It collects what each contributes, learns the
// running value at the tile's start from earlier blocks, and then runs each iteration with its own.
// Every warp but one takes rows of 32 iterations, so that their accesses coalesce. The remaining
// warp talks to the other blocks. It runs none of the user's code, so it cannot end early and leave
// them waiting.
#pragma once

#include <cuport/cuport.h>
#include <cuport/look_back.h>
#include <cuport/threads.h>

#include <cub/warp/warp_scan.cuh>

#include <limits>
#include <new>
#include <type_traits>

namespace cuport {

// The operations. Each is an enumerator of its own type, since a kernel can name no host object.
enum sum_operation : unsigned char { sum };
enum product_operation : unsigned char { product };
enum minimum_operation : unsigned char { minimum_of };
enum maximum_operation : unsigned char { maximum_of };

namespace detail {

template <class Operation, class Value> struct scanning;

template <class Value> struct scanning<sum_operation, Value> {
  /// In floating point, only -0 leaves every number as it is.
  __device__ static Value identity() { return static_cast<Value>(-Value()); }
  __device__ Value operator()(Value a, Value b) const { return static_cast<Value>(a + b); }
};

template <class Value> struct scanning<product_operation, Value> {
  __device__ static Value identity() { return Value(1); }
  __device__ Value operator()(Value a, Value b) const { return static_cast<Value>(a * b); }
};

template <class Value> struct scanning<minimum_operation, Value> {
  using limits = std::numeric_limits<Value>;
  __device__ static Value identity() {
    return limits::has_infinity ? limits::infinity() : limits::max();
  }
  __device__ Value operator()(Value a, Value b) const { return b < a ? b : a; }
};

template <class Value> struct scanning<maximum_operation, Value> {
  using limits = std::numeric_limits<Value>;
  __device__ static Value identity() {
    return limits::has_infinity ? static_cast<Value>(-limits::infinity()) : limits::lowest();
  }
  __device__ Value operator()(Value a, Value b) const { return a < b ? b : a; }
};

constexpr unsigned working_warps = scan_block / lanes_in_warp - 1;
constexpr unsigned workers = working_warps * lanes_in_warp;

/// The iterations of a thread in a full tile: the fastest on an H100. An odd number, so that lanes
/// which read adjacent values use different banks.
template <class Value>
constexpr unsigned full_rows = sizeof(Value) <= 4   ? 15
                               : sizeof(Value) <= 8 ? 7
                                                    : 5;

/// A loop that full tiles would leave on a few multiprocessors gets tiles of at most these rows.
constexpr unsigned few_rows = 4;

template <class Value> constexpr long tiles_for(long iterations) {
  constexpr long enough_tiles = 256;
  const long spread = (most(iterations, 1) - 1) / (workers * enough_tiles) + 1;
  const long rows = spread <= few_rows ? spread : full_rows<Value>;
  return (most(iterations, 1) - 1) / (workers * rows) + 1;
}

/// The start of a scan's workspace. The mailboxes follow, and then any appended elements.
struct alignas(256) scan_header {
  unsigned tiles_begun;
  long appended;
  const void *elements;
};

template <class Value> CUPORT_INLINE constexpr long scan_bytes(long tiles) {
  constexpr long unit = sizeof(scan_header);
  return unit + (look_back<Value>::bytes_for(tiles) + unit - 1) / unit * unit;
}

/// Its address names the workspace of a scan.
template <class Value> inline constexpr char scan_key = 0;

template <class Value> struct scan_storage {
  static_assert(sizeof(Value) <= 16, "this is too large for a running value");

  typename cub::WarpScan<Value>::TempStorage scan[working_warps + 1];
  /// Each iteration's contribution, and later what its warp's earlier ones add up to.
  raw_array<Value, workers * full_rows<Value>> values;
  /// Each warp's total, and later the running value at its first iteration.
  raw_array<Value, working_warps> of_warp;
};

/// No block may wait for one that is not running. A GPU starts them in order, which CUB's scans
/// rely on too. The emulation shuffles them, so there they draw numbers.
__device__ __forceinline__ unsigned own_tile([[maybe_unused]] scan_header &header) {
#ifdef CUPORT_EMULATE
  __shared__ unsigned tile;
  if (threadIdx.x == 0)
    tile = atomicAdd(&header.tiles_begun, 1U);
  __syncthreads();
  return tile;
#else
  return blockIdx.x;
#endif
}

/// The part of the warp that talks to other blocks. It has the same barriers as `scan_rows`.
template <class Value, class Combine>
__device__ __forceinline__ void join_tiles(scan_storage<Value> &shared, scan_header *header,
                                           unsigned tile, Value start, Combine combine,
                                           Value *grand_total) {
  const unsigned lane = threadIdx.x % lanes_in_warp;
  auto &storage = shared.scan[working_warps];
  bool sound = __syncthreads_count(1) == scan_block;
  const Value own = lane < working_warps ? shared.of_warp[lane] : Combine::identity();
  Value in_tile;
  Value total;
  cub::WarpScan<Value>(storage).ExclusiveScan(own, in_tile, Combine::identity(), combine, total);
  const Value before =
      look_back<Value>(header + 1, tile, storage).value_before(total, start, combine, sound);
  if (lane < working_warps)
    shared.of_warp[lane] = combine(before, in_tile);
  if (lane == 0 && sound && tile == gridDim.x - 1 && grand_total != nullptr)
    *grand_total = combine(before, total);
  __syncthreads_or(!sound);
}

/// The part of a working warp, which takes `count` iterations; this lane's first is `first`. `Full`
/// says that they fill every row. Only then is the user's code unrolled.
template <bool Full, class Value, class Combine, class Counter, class Contribute, class Finish>
__device__ __forceinline__ void scan_rows(scan_storage<Value> &shared, Combine combine,
                                          const range<Counter> &loop, long first, unsigned count,
                                          Contribute &contribute, Finish &finish) {
  // The first loop keeps many loads in flight. Unrolling the others as far would cost registers,
  // and with them the resident blocks that hide the wait for earlier tiles.
  [[maybe_unused]] constexpr int wholly = Full ? full_rows<Value> : 1;
  [[maybe_unused]] constexpr int partly = Full ? 4 : 1;
  const unsigned warp = threadIdx.x / lanes_in_warp;
  const unsigned lane = threadIdx.x % lanes_in_warp;
  const unsigned rows = Full ? full_rows<Value> : (count + lanes_in_warp - 1) / lanes_in_warp;
  const auto exists = [&](unsigned row) { return Full || row * lanes_in_warp + lane < count; };
  const auto counter = [&](unsigned row) {
    // In the counter's own type where that is safe, which makes addresses cheaper.
    if (Full && loop.step == 1)
      return static_cast<Counter>(static_cast<Counter>(loop.first + first) +
                                  Counter(row * lanes_in_warp));
    return static_cast<Counter>(advanced(loop.first, first + row * lanes_in_warp, loop.step));
  };

  Value *values = &shared.values[warp * lanes_in_warp * full_rows<Value>];
  CUPORT_UNROLL(wholly)
  for (unsigned row = 0; row < rows; ++row) {
    Value contribution = Combine::identity();
    if (exists(row))
      contribute(counter(row), contribution);
    values[row * lanes_in_warp + lane] = contribution;
  }
  __syncwarp();

  // A lane now takes adjacent values, so the warp needs one scan and not one a row.
  Value *adjacent = values + lane * rows;
  Value carried = Combine::identity();
  CUPORT_UNROLL(partly)
  for (unsigned index = 0; index < rows; ++index)
    carried = combine(carried, adjacent[index]);
  Value total;
  cub::WarpScan<Value>(shared.scan[warp])
      .ExclusiveScan(carried, carried, Combine::identity(), combine, total);
  if (lane == 0)
    shared.of_warp[warp] = total;
  __syncthreads_count(1);

  // While the other warp waits for earlier tiles, each contribution becomes what precedes it here.
  CUPORT_UNROLL(partly)
  for (unsigned index = 0; index < rows; ++index) {
    const Value contribution = adjacent[index];
    adjacent[index] = carried;
    carried = combine(carried, contribution);
  }
  if (__syncthreads_or(false))
    return; // a wrong running value could send a store anywhere

  const Value before = shared.of_warp[warp];
  CUPORT_UNROLL(partly)
  for (unsigned row = 0; row < rows; ++row) {
    Value running = combine(before, values[row * lanes_in_warp + lane]);
    if (exists(row))
      finish(counter(row), running);
  }
}

template <class Value, class Combine, class Counter, class Contribute, class Finish>
__device__ __forceinline__ void scan_tile(scan_header *header, Value *grand_total, Combine combine,
                                          Value start, const range<Counter> &loop,
                                          Contribute contribute, Finish finish) {
  __shared__ scan_storage<Value> shared;
  const unsigned tile = own_tile(*header);
  const unsigned warp = threadIdx.x / lanes_in_warp;
  if (warp == working_warps)
    return join_tiles(shared, header, tile, start, combine, grand_total);

  const long in_one_row = static_cast<long>(gridDim.x) * workers;
  unsigned rows = 1;
  while (rows <= few_rows && rows * in_one_row < loop.count)
    ++rows;
  const long share = (rows <= few_rows ? rows : full_rows<Value>)*lanes_in_warp;
  const long first = (static_cast<long>(tile) * working_warps + warp) * share;
  const auto count = static_cast<unsigned>(most(0, least(share, loop.count - first)));
  const long own = first + threadIdx.x % lanes_in_warp;
  if (count == full_rows<Value> * lanes_in_warp)
    scan_rows<true>(shared, combine, loop, own, count, contribute, finish);
  else
    scan_rows<false>(shared, combine, loop, own, count, contribute, finish);
}

/// Stands for the vector while an iteration's elements are counted.
template <class Element> struct counting_end {
  __device__ void push_back(const Element & /*element*/) const { ++count; }
  template <class... Arguments> __device__ void emplace_back(Arguments &&.../*arguments*/) const {
    ++count;
  }

  long &count;
};

/// Stands for the vector while they are stored.
template <class Element> struct storing_end {
  __device__ void push_back(const Element &element) { ::new (next++) Element(element); }
  template <class... Arguments> __device__ void emplace_back(Arguments &&...arguments) {
    if constexpr (std::is_constructible_v<Element, Arguments...>)
      ::new (next++) Element(static_cast<Arguments &&>(arguments)...);
    else
      ::new (next++) Element{static_cast<Arguments &&>(arguments)...};
  }

  Element *next;
};

} // namespace detail

/// The kernel parameter of a loop that carries a running value.
template <class Value> struct scan {
  /// The variable's value before the launch.
  Value initial;
  /// Where the final value goes, if anywhere.
  Value *total;
  detail::scan_header *header;

  /// Every thread calls it, once. `contribute(i, running)` gets the operation's identity and leaves
  /// what iteration i contributes. `finish(i, running)` then gets the value before iteration i.
  template <class Operation, class Counter, class Contribute, class Finish>
  __device__ __forceinline__ void run(Operation /*operation*/, Value start, range<Counter> loop,
                                      Contribute contribute, Finish finish) const {
    detail::scan_tile(header, total, detail::scanning<Operation, Value>(), start, loop, contribute,
                      finish);
  }
};

/// The argument of `acquire` for one scan of at most this many iterations.
template <class Value, class Count> detail::argument scanned(Count iterations) {
  const long tiles = detail::tiles_for<Value>(static_cast<long>(iterations));
  const long bytes = detail::scan_bytes<Value>(tiles);
  return detail::workspace(&detail::scan_key<Value>, bytes, bytes, tiles);
}

/// The grid for that scan, in blocks of `scan_block` threads.
template <class Value, class Count> dim3 scan_grid(Count iterations) {
  return {static_cast<unsigned>(detail::tiles_for<Value>(static_cast<long>(iterations)))};
}

/// The kernel's parameter for a scan whose final value is not wanted.
template <class Value> scan<Value> scan_of(const launch &active) {
  return {Value(), nullptr,
          static_cast<detail::scan_header *>(active.workspace(&detail::scan_key<Value>))};
}

/// The kernel's parameter for a scan that ends in `variable`, a `reduce` argument.
template <class Value> scan<Value> scan_of(const launch &active, Value &variable) {
  return {variable, static_cast<Value *>(active.result(variable).slot.value),
          scan_of<Value>(active).header};
}

/// The kernel parameter of a loop that appends to a vector.
template <class Element> struct appending {
  detail::scan_header *header;

  /// Every thread calls it, once. `count(i, end)` and then `store(i, end)` make iteration i's calls
  /// of `push_back` and `emplace_back` on `end`, the same number each.
  template <class Counter, class Count, class Store>
  __device__ __forceinline__ void run(range<Counter> loop, Count count, Store store) const {
    auto *elements = reinterpret_cast<Element *>(reinterpret_cast<char *>(header) +
                                                 detail::scan_bytes<long>(gridDim.x));
    if (blockIdx.x == 0 && threadIdx.x == 0)
      header->elements = elements;
    scan<long>{0, &header->appended, header}.run(
        sum, 0, loop,
        [&](Counter counter, long &counted) {
          detail::counting_end<Element> end{counted};
          count(counter, end);
        },
        [&](Counter counter, long before) {
          detail::storing_end<Element> end{elements + before};
          store(counter, end);
        });
  }

  /// In place of `run`, where an iteration appends at most `Most` elements. `body(i, end)` runs
  /// once, so it may have other effects, and the thread keeps the elements until their places are
  /// known.
  template <unsigned Most, class Counter, class Body>
  __device__ __forceinline__ void run_once(range<Counter> loop, Body body) const {
    constexpr unsigned rows = detail::full_rows<long>;
    detail::raw_array<Element, rows * Most> kept;
    unsigned counts[rows];
    unsigned made = 0;
    unsigned stored = 0;
    run(
        loop,
        [&](Counter counter, detail::counting_end<Element> &counted) {
          detail::storing_end<Element> end{&kept[made * Most]};
          body(counter, end);
          counted.count = counts[made] = static_cast<unsigned>(end.next - &kept[made * Most]);
          ++made;
        },
        [&](Counter /*counter*/, detail::storing_end<Element> &end) {
          for (unsigned index = 0; index < counts[stored]; ++index)
            end.push_back(kept[stored * Most + index]);
          ++stored;
        });
  }
};

/// The argument of `acquire` for a loop that appends at most `limit` elements in all.
template <class Vector, class Count, class Limit>
detail::argument appended(Vector &vector, Count iterations, Limit limit) {
  using element = typename Vector::value_type;
  static_assert(std::is_trivially_copy_constructible_v<element> &&
                    std::is_trivially_destructible_v<element>,
                "appended elements come back as bytes");
  constexpr long beyond_any_device = (1L << 56) / long(sizeof(element));
  const long tiles = detail::tiles_for<long>(static_cast<long>(iterations));
  const long bytes = detail::scan_bytes<long>(tiles);
  const long room = least(most(limit, 0), beyond_any_device) * long(sizeof(element));
  return detail::workspace(__builtin_addressof(vector), bytes + room, bytes, tiles);
}

/// Goes with `appended`: the vector's elements so far, which the host may have to move.
template <class Vector> detail::container_argument grows(Vector &vector) {
  return {detail::elements(detail::role::grown, vector.data(), 0, static_cast<long>(vector.size()),
                           true),
          __builtin_addressof(vector), &detail::row_type_of<Vector>};
}

/// The kernel's parameter for an `appended` argument.
template <class Vector>
appending<typename Vector::value_type> end_of(const launch &active, Vector &vector) {
  return {static_cast<detail::scan_header *>(active.workspace(__builtin_addressof(vector)))};
}

/// Follows the launch: waits for it, and appends its elements to `vector`. Like any array that a
/// kernel wrote, they reach the host when it needs them.
template <class Vector> void collect(const launch &active, Vector &vector) {
  using element = typename Vector::value_type;
  detail::scan_header header{};
  active.fetch(&header, cuport::end_of(active, vector).header, sizeof header);
  if (header.appended == 0)
    return;
  const auto count = static_cast<detail::size_type>(header.appended);
  const long bytes = header.appended * long(sizeof(element));
  active.forget(vector.data(), static_cast<long>(vector.capacity() * sizeof(element)));

  // An element need not have a default constructor, so the first one fills the new places.
  alignas(element) unsigned char first[sizeof(element)];
  active.fetch(first, header.elements, sizeof first);
  const auto size = vector.size();
  vector.resize(size + count, *std::launder(reinterpret_cast<element *>(first)));
  active.adopt(vector.data() + size, header.elements, bytes);
}

} // namespace cuport
