// Describes to the runtime an object that refers to elements stored elsewhere: a row of a table, or
// a member of a mirrored object.
#pragma once

#include <cuport/arrays.h>

#include <type_traits>

namespace cuport::detail {

template <class Type>
constexpr bool is_row =
    std::is_pointer_v<Type> || is_vector<Type> || is_span<Type> || is_owner<Type>;

/// The bytes that a store is known to cover: a scalar element's size, else 1.
template <class Element> constexpr unsigned char granule_of() {
  using scalar = std::remove_all_extents_t<Element>;
  return std::is_scalar_v<scalar> && sizeof(scalar) <= 8 ? sizeof(scalar) : 1;
}

struct row_extent {
  const volatile void *data;
  /// 0 for a pointer.
  long size;
  /// Whether `view` on the device would find the same.
  bool usual_layout;
};

struct row_type {
  row_extent (*locate)(const void *row);
  long size;
  long element_size;
  unsigned char granule;
  bool has_size;
  /// Whether one more element, a string's terminator, can be read.
  bool terminated;
};

template <class Row> row_extent locate_row(const void *object) {
  const Row &row = *static_cast<const Row *>(object);
  row_extent found{detail::data_of(row), 0, true};
  if constexpr (is_container<Row>)
    found.size = static_cast<long>(row.size());
  if constexpr (is_owner<Row>)
    found.usual_layout = view_of_words(row) == row.get();
  else if constexpr (is_vector<Row>)
    found.usual_layout =
        view_of_words(row).data() == row.data() && view_of_words(row).size() == row.size();
  return found;
}

template <class Row>
inline constexpr row_type row_type_of{locate_row<Row>,         sizeof(Row),
                                      sizeof(element_of<Row>), granule_of<element_of<Row>>(),
                                      is_container<Row>,       is_string<Row>};

/// The elements [first, end) of each row at one level of a table, cut down to a container's size.
struct row_level {
  const row_type *type = nullptr;
  long first = 0;
  long end = __LONG_MAX__;
  /// Where the row lies in an element of the level above.
  long offset = 0;
  /// If that element says where the range ends: where it does, and how to read that.
  long length_offset = 0;
  long (*length_of)(const void *count) = nullptr;
};

/// The levels below its first that a route has at most, and that a table has.
constexpr int most_row_levels = 4;
constexpr int most_table_levels = 2;

/// Fills in the levels from `Level` down, below elements of type `Row`. Pointers for which no range
/// is given are plain values.
template <class Row, int Level> void describe_rows([[maybe_unused]] row_level *levels) {
  static_assert(!is_owner<Row>, "a smart pointer has no size: give the range of each row too");
  if constexpr (is_vector<Row> || is_span<Row>) {
    static_assert(Level < most_table_levels, "a table has at most three levels");
    levels[Level].type = &row_type_of<std::remove_cv_t<Row>>;
    if constexpr (Level < most_table_levels)
      describe_rows<element_of<Row>, Level + 1>(levels);
  }
}

template <class Row, int Level, class First, class End, class... Bounds>
void describe_rows(row_level *levels, First first, End end, Bounds... inner) {
  static_assert(is_row<Row>, "there are more ranges than the table has levels");
  static_assert(Level < most_table_levels, "a table has at most three levels");
  levels[Level] = {&row_type_of<std::remove_cv_t<Row>>, static_cast<long>(first),
                   static_cast<long>(end)};
  describe_rows<element_of<Row>, Level + 1>(levels, inner...);
}

/// The mean length of a few rows that lie `Depth` subscripts down.
template <int Depth, class Table> double sample_length(const Table &table) {
  if constexpr (Depth == 0) {
    return static_cast<double>(table.size());
  } else {
    constexpr size_type samples = 4;
    double sum = 0;
    for (size_type each = 0; each < samples && table.size() != 0; ++each)
      sum += sample_length<Depth - 1>(table.data()[table.size() * (2 * each + 1) / (2 * samples)]);
    return sum / samples;
  }
}

} // namespace cuport::detail

namespace cuport {

/// For a shape's `work`: about how long the rows of a table are. Short rows count as 32, since each
/// costs the host a cache miss.
template <int Depth = 1, class Table> double row_length(const Table &table) {
  constexpr double shortest = 32;
  const double length = detail::sample_length<Depth>(table);
  return length > shortest ? length : shortest;
}

} // namespace cuport
