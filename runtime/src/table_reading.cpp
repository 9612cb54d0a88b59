#include "table_reading.h"

#include "range_list.h"
#include "readable.h"

#include <algorithm>
#include <utility>

namespace cuport::detail {
namespace {

bool are_readable(std::vector<host_range> ranges) {
  host_range run;
  for (const host_range next : range_list(std::move(ranges))) {
    if (!run.empty() && next.first - run.end >= smallest_page &&
        !is_readable(std::exchange(run, {})))
      return false;
    run = run.joined(next);
  }
  return is_readable(run);
}

/// Appends the second of three levels.
bool read_middle_level(const table_shape &shape, residency &resident, table_reading &reading) {
  std::vector<located_row> rows;
  std::vector<host_range> unchecked;
  for (address at = shape.top.first; at < shape.top.end; at += shape.row_size) {
    const std::optional<located_row> row = locate(at, shape.inner[0]);
    if (!row)
      return false;
    rows.push_back(*row);
    if (!row->listed.empty() && !(shape.bounded && shape.inner[0].type->has_size))
      unchecked.push_back(row->listed);
  }
  if (!are_readable(std::move(unchecked)))
    return false;

  std::size_t offset = 0;
  for (const located_row &row : rows) {
    target to{untouched_array};
    if (!row.listed.empty()) {
      resident.to_host(row.listed, false);
      reading.segments.push_back({row.listed, reading.copy.append(row.listed)});
      to = {reading.segments.back().offset - (row.listed.first - row.all.first), true};
    }
    reading.copy.redirect(reading.copy, offset, shape.row_size, row.all, to);
    offset += shape.row_size;
  }
  return true;
}

/// The elements of the middle one of `rows`.
host_range sample(host_range rows, std::size_t row_size, bool bounded, const row_level &level) {
  const address middle = rows.first + rows.size() / row_size / 2 * row_size;
  if (rows.empty() || !(bounded || is_readable({middle, middle + row_size})))
    return {};
  return locate(middle, level).value_or(located_row{}).listed;
}

double count_of(host_range rows, std::size_t row_size) {
  return static_cast<double>(rows.size()) / static_cast<double>(row_size);
}

} // namespace

bool table_shape::is_same_table(const table_shape &other) const {
  return base == other.base && inner[0].type == other.inner[0].type &&
         inner[1].type == other.inner[1].type;
}

bool table_shape::operator==(const table_shape &other) const {
  const auto same_range = [](row_level a, row_level b) {
    return a.first == b.first && a.end == b.end;
  };
  return is_same_table(other) && top == other.top && bounded == other.bounded &&
         std::equal(std::begin(inner), std::end(inner), other.inner, same_range);
}

table_shape table_shape::joined(const table_shape &other) const {
  table_shape both = *this;
  both.top = top.joined(other.top);
  both.bounded &= other.bounded;
  for (int level = 0; level < most_row_levels; ++level) {
    both.inner[level].first = std::min(inner[level].first, other.inner[level].first);
    both.inner[level].end = std::max(inner[level].end, other.inner[level].end);
  }
  return both;
}

std::optional<located_row> locate(address row, const row_level &level) {
  const row_type &type = *level.type;
  const row_extent found = type.locate(bytes_at(row));
  if (!found.usual_layout)
    return std::nullopt;
  const address data = address_of(found.data);
  if (data == 0)
    return located_row{};
  const long first = type.has_size ? std::max(level.first, 0L) : level.first;
  const long end =
      type.has_size ? std::min(level.end, found.size + (type.terminated ? 1 : 0)) : level.end;
  const std::optional<host_range> listed = range_of_elements(data, first, end, type.element_size);
  if (!listed)
    return std::nullopt;
  return located_row{
      {data, data + static_cast<address>(found.size) * static_cast<address>(type.element_size)},
      *listed};
}

std::optional<table_reading> read_table(const table_shape &shape, residency &resident) {
  if (shape.top.first % sizeof(address) != 0 || !(shape.bounded || is_readable(shape.top)))
    return std::nullopt;
  resident.to_host(shape.top, false);
  table_reading reading;
  reading.copy.append(shape.top);
  if (!shape.has_three_levels())
    reading.segments.push_back({shape.top, 0});
  else if (!read_middle_level(shape, resident, reading))
    return std::nullopt;
  return reading;
}

table_size estimate_size(const table_shape &shape) {
  double rows = count_of(shape.top, shape.row_size);
  host_range row = sample(shape.top, shape.row_size, shape.bounded, shape.inner[0]);
  if (shape.has_three_levels()) {
    rows *= count_of(row, shape.last_row_size());
    row = sample(row, shape.last_row_size(), shape.bounded && shape.inner[0].type->has_size,
                 shape.inner[1]);
  }
  return {rows, rows * static_cast<double>(row.size())};
}

} // namespace cuport::detail
