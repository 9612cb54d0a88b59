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

long length_in(address holder, const row_level &level) {
  return level.length_of(bytes_at(holder) + level.length_offset);
}

/// Takes one step of a route.
std::optional<range_list> follow(const range_list &holders, const table_shape &shape, int level) {
  std::vector<host_range> rows;
  for (const host_range each : holders) {
    for (address at = each.first; at < each.end; at += shape.holder_size(level)) {
      const std::optional<located_row> row = locate(at, shape.inner[level]);
      if (!row)
        return std::nullopt;
      if (!row->listed.empty())
        rows.push_back(row->listed);
    }
  }
  if (!shape.is_bounded(level + 1) && !are_readable(rows))
    return std::nullopt;
  return range_list(std::move(rows));
}

/// Kernels change no pointer in an element, so the host's are current. They may change a length.
std::optional<table_reading> read_route(const table_shape &shape, residency &resident) {
  table_reading reading;
  std::optional<range_list> holders = shape.top.empty() ? range_list() : range_list({shape.top});
  for (int level = 0;; ++level) {
    for (const host_range each : *holders) {
      if ((each.first + static_cast<address>(shape.inner[level].offset)) % sizeof(address) != 0 ||
          shape.holder_size(level) % sizeof(address) != 0 ||
          each.size() % shape.holder_size(level) != 0)
        return std::nullopt;
      if (shape.inner[level].length_of != nullptr)
        resident.to_host(each, false);
    }
    if (level + 1 == shape.levels())
      break;
    if (holders = follow(*holders, shape, level); !holders)
      return std::nullopt;
    reading.shares_holders |= holders->had_overlap();
  }

  const row_level &last = shape.last_level();
  for (const host_range each : *holders) {
    reading.segments.push_back({each, reading.copy.size()});
    for (address at = each.first; at < each.end; at += shape.holder_size(shape.levels() - 1)) {
      const address row = at + static_cast<address>(last.offset);
      reading.copy.append({row, row + static_cast<address>(last.type->size)});
      if (last.length_of == nullptr)
        continue;
      const long length = length_in(at, last);
      reading.copy.append({address_of(&length), address_of(&length + 1)});
    }
  }
  return reading;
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
  const auto same_rows = [](const row_level &a, const row_level &b) {
    return a.type == b.type && a.offset == b.offset && a.length_offset == b.length_offset &&
           a.length_of == b.length_of;
  };
  return base == other.base && row_size == other.row_size && linked == other.linked &&
         skips_inline_rows == other.skips_inline_rows &&
         std::equal(std::begin(inner), std::end(inner), other.inner, same_rows);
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

std::optional<located_row> locate(address holder, const row_level &level) {
  const row_type &type = *level.type;
  const row_extent found = type.locate(bytes_at(holder) + level.offset);
  if (!found.usual_layout)
    return std::nullopt;
  const address data = address_of(found.data);
  if (data == 0)
    return located_row{};
  const long first = type.has_size ? std::max(level.first, 0L) : level.first;
  const long wanted = level.length_of != nullptr ? length_in(holder, level) : level.end;
  const long end =
      type.has_size ? std::min(wanted, found.size + (type.terminated ? 1 : 0)) : wanted;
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
  if (shape.linked)
    return read_route(shape, resident);
  resident.to_host(shape.top, false);
  table_reading reading;
  reading.copy.append(shape.top);
  if (shape.levels() == 1)
    reading.segments.push_back({shape.top, 0});
  else if (!read_middle_level(shape, resident, reading))
    return std::nullopt;
  return reading;
}

table_size estimate_size(const table_shape &shape) {
  double rows = 1;
  host_range row = shape.top;
  for (int level = 0; level < shape.levels(); ++level) {
    rows *= count_of(row, shape.holder_size(level));
    row = sample(row, shape.holder_size(level), shape.is_bounded(level), shape.inner[level]);
  }
  return {rows, rows * static_cast<double>(row.size())};
}

} // namespace cuport::detail
