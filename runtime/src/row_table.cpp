#include "row_table.h"

#include "links.h"

#include "copy_team.h"
#include "readable.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace cuport::detail {
namespace {

/// A gap this small is always worth carrying.
constexpr std::size_t small_gap = 256;
/// Up to this many runs are not worth the memory and the bytes that wider gaps take.
constexpr std::size_t few_runs = 16;
/// Copying this much takes about as long as starting another copy.
constexpr std::size_t worth_a_copy = std::size_t(64) << 10;

/// A container travels whole where that costs little, so that its neighbours can travel with it.
host_range carried_part(const located_row &row) {
  const host_range whole = row.listed.joined(row.all);
  return whole.size() - row.listed.size() <= worth_a_copy ? whole : row.listed;
}

address on_device(residency &resident, address host) {
  return address_of(resident.block_of({host, host + 1}).on_device(host));
}

/// A gap of less than a page shares its pages with the rows beside it, so it can be read.
range_list runs_of(const range_list &rows) {
  std::vector<host_range> runs;
  std::size_t size_before = 0;
  for (const host_range row : rows) {
    const std::size_t gap = runs.empty() ? smallest_page : row.first - runs.back().end;
    if (gap < smallest_page && gap <= std::max({small_gap, row.size(), size_before}))
      runs.back().end = row.end;
    else
      runs.push_back(row);
    size_before = row.size();
  }
  return range_list(std::move(runs));
}

bool is_unchanged(host_range top, const image &copy) {
  if (!copy_team::wants(top.size()))
    return copy.matches(0, top);
  std::atomic<bool> same = true;
  constexpr std::size_t piece_size = std::size_t(256) << 10;
  copy_team::share(top.size(), piece_size, [&](std::size_t offset, std::size_t size) {
    if (!copy.matches(offset, {top.first + offset, top.first + offset + size}))
      same = false;
  });
  return same;
}

} // namespace

std::shared_ptr<row_table> row_table::find(const table_shape &shape, bool may_widen,
                                           residency &resident, recent<row_table> &known) {
  // To compare a table of one level is quicker than to read it again.
  if (shape.levels() == 1 && !shape.linked && !shape.top.empty())
    if (std::shared_ptr<row_table> found = known.find([&](row_table &each) {
          return (each.shape_ == shape || (may_widen && each.can_stand_for(shape))) &&
                 each.catch_up(resident);
        }))
      return found;
  std::optional<table_reading> reading = read_table(shape, resident);
  if (!reading)
    return nullptr;
  const auto reads_the_same = [&](const row_table &each) {
    return each.shape_ == shape && each.reading_.segments == reading->segments &&
           each.reading_.copy == reading->copy &&
           each.reading_.shares_holders == reading->shares_holders;
  };
  if (std::shared_ptr<row_table> found = known.find(reads_the_same))
    return found;

  auto made = std::make_shared<row_table>();
  made->shape_ = shape;
  made->reading_ = std::move(*reading);
  if (!made->locate_rows())
    return nullptr;
  if (made->runs_.size() > few_runs)
    made->join_runs(resident);
  known.thin_out([&](const row_table &each) { return each.shape_ == shape; });
  known.add(made, made->reading_.copy.size() + made->row_count() * 2 * sizeof(row_pointer));
  return made;
}

bool row_table::can_stand_for(const table_shape &part) const {
  constexpr std::size_t fewest_rows = 64;
  const row_level &own = shape_.inner[0], &wanted = part.inner[0];
  if (!shape_.is_same_table(part) || row_count() < fewest_rows || !shape_.top.contains(part.top) ||
      shape_.top.size() > 2 * part.top.size() || own.first > wanted.first || own.end < wanted.end)
    return false;
  // The rest of each row would travel as a gap anyway.
  const double more = static_cast<double>(own.end) - static_cast<double>(wanted.end) +
                      static_cast<double>(wanted.first) - static_cast<double>(own.first);
  return more * static_cast<double>(own.type->element_size) <= widest_gap;
}

bool row_table::catch_up(residency &resident) {
  if (!shape_.bounded && !is_readable(shape_.top))
    return false;
  resident.to_host(shape_.top, false);
  return is_unchanged(shape_.top, reading_.copy) || follow_swaps();
}

bool row_table::follow_swaps() {
  constexpr std::size_t most_moved = 8;
  const auto was_at = [&](std::size_t before, std::size_t now) {
    const address holder = shape_.top.first + now * shape_.row_size;
    return reading_.copy.matches(before * shape_.row_size, {holder, holder + shape_.row_size});
  };
  std::vector<std::size_t> moved;
  for (std::size_t row = 0; row < row_count() && moved.size() <= most_moved; ++row)
    if (!was_at(row, row))
      moved.push_back(row);
  if (moved.size() > most_moved)
    return false;

  std::vector<std::size_t> left = moved;
  std::vector<located_row> rows;
  for (const std::size_t now : moved) {
    const auto source = std::find_if(left.begin(), left.end(),
                                     [&](std::size_t before) { return was_at(before, now); });
    if (source == left.end())
      return false;
    rows.push_back(pointers_[*source].row);
    left.erase(source);
  }
  for (std::size_t each = 0; each < moved.size(); ++each)
    pointers_[moved[each]].row = rows[each];
  reading_.copy = {};
  reading_.copy.append(shape_.top);
  placed_ = nullptr;
  return true;
}

bool row_table::locate_rows() {
  const std::size_t row_size = shape_.holder_size(shape_.levels() - 1);
  const row_level &last = shape_.last_level();
  std::vector<host_range> rows;
  std::vector<host_range> carried;
  std::vector<host_range> directory;
  std::size_t count = 0;
  for (const table_reading::segment &segment : reading_.segments)
    count += segment.rows.size() / row_size;
  pointers_.reserve(count);
  rows.reserve(count);
  carried.reserve(count);
  if (!shape_.top.empty() && !shape_.linked)
    directory.push_back(shape_.top);
  for (const table_reading::segment &segment : reading_.segments) {
    if (shape_.levels() > 1 && !shape_.linked)
      directory.push_back(segment.rows);
    for (std::size_t at = 0; at < segment.rows.size(); at += row_size) {
      const std::optional<located_row> row = locate(segment.rows.first + at, last);
      if (!row)
        return false;
      pointers_.push_back({segment.offset + at / row_size * shape_.copied_size(), *row,
                           segment.rows.first + at + static_cast<address>(last.offset)});
      if (row->listed.empty() || is_inline(pointers_.back()))
        continue;
      rows.push_back(row->listed);
      carried.push_back(carried_part(*row));
    }
  }
  rows_ = range_list(std::move(rows));
  carried_ = range_list(std::move(carried));
  directory_ = range_list(std::move(directory));
  runs_ = runs_of(carried_);
  return true;
}

void row_table::join_runs(residency &resident) {
  std::vector<host_range> runs;
  for (const host_range wide : runs_.bridged(widest_gap)) {
    if (!runs_.contains(wide) && resident.can_upload(wide)) {
      has_wide_gaps_ = true;
      runs.push_back(wide);
    } else {
      runs_.for_each(wide, [&](host_range run) { runs.push_back(run); });
    }
  }
  runs_ = range_list(std::move(runs));
}

bool row_table::is_inline(const row_pointer &pointer) const {
  const host_range object{pointer.object,
                          pointer.object + static_cast<address>(shape_.last_level().type->size)};
  return shape_.skips_inline_rows && object.contains(pointer.row.listed);
}

void row_table::admit(residency &resident) {
  if (std::exchange(admitted_in_, resident.generation()) == resident.generation())
    return;
  std::vector<row_part> parts;
  parts.reserve(pointers_.size());
  for (const row_pointer &pointer : pointers_) {
    if (pointer.row.listed.empty() || is_inline(pointer))
      continue;
    const host_range all = pointer.row.all, part = carried_part(pointer.row);
    parts.push_back({part, !all.empty() && part.contains(all) ? 0 : all.first});
  }
  resident.admit(parts, carried_, runs_);
}

bool row_table::place(residency &resident, image_store &images) {
  std::vector<address> places;
  places.reserve(runs_.size());
  for (const host_range run : runs_)
    places.push_back(on_device(resident, run.first));
  for (const table_reading::segment &each : reading_.segments)
    if (shape_.linked)
      places.push_back(on_device(resident, each.rows.first));
  if (placed_ && places == run_places_)
    return true;

  image translated = reading_.copy;
  for (const row_pointer &pointer : pointers_) {
    const located_row &row = pointer.row;
    address to = untouched_array;
    if (is_inline(pointer)) {
      to = on_device(resident, row.all.first);
    } else if (!row.listed.empty()) {
      const auto run = runs_.first_after(row.listed.first);
      to = places[static_cast<std::size_t>(run - runs_.begin())] + (row.all.first - run->first);
    }
    translated.redirect(reading_.copy, pointer.offset,
                        static_cast<std::size_t>(shape_.last_level().type->size), row.all, {to});
  }
  run_places_ = std::move(places);
  placed_ = images.place(shape_.linked ? links_for(translated, resident) : std::move(translated));
  return placed_ != nullptr;
}

image row_table::links_for(const image &translated, residency &resident) {
  std::vector<link> links;
  for (const row_pointer &pointer : pointers_) {
    for (std::size_t at = 0; at < static_cast<std::size_t>(shape_.last_level().type->size);
         at += sizeof(address)) {
      link made{};
      translated.read(pointer.offset + at, sizeof(address), 0, &made.to_device);
      reading_.copy.read(pointer.offset + at, sizeof(address), 0, &made.to_host);
      made.word = on_device(resident, pointer.object) + at;
      if (made.to_device != made.to_host)
        links.push_back(made);
    }
  }
  link_count_ = links.size();
  links.emplace_back(); // an image is never empty
  image all;
  all.append({address_of(links.data()), address_of(links.data() + links.size())});
  return all;
}

void row_table::point(bool to_device, cudaStream_t stream) const {
  if (link_count_ != 0)
    set_links(reinterpret_cast<const link *>(placed_->memory.get()), link_count_, to_device,
              stream);
}

} // namespace cuport::detail
