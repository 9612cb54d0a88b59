#include "footprint.h"

#include <algorithm>
#include <optional>

namespace cuport::detail {
namespace {

bool coincide(const operand &a, const operand &b) {
  return a.in_step && b.in_step && a.base == b.base && a.element_size == b.element_size;
}

bool clash(const operand &a, const operand &b) {
  return !coincide(a, b) && (a.is_written() || b.is_written()) && a.bytes.overlaps(b.bytes);
}

bool clash(const table_operand &table, const operand &other) {
  return ((table.is_written() || other.is_written()) &&
          table.found->rows().overlaps(other.bytes)) ||
         (other.is_written() && table.found->directory().overlaps(other.bytes));
}

/// Whether the first writes what the second, which may be the same, reads or writes.
bool disturbs(const table_operand &written, const table_operand &other) {
  const range_list &rows = written.found->rows();
  return written.is_written() && ((&written == &other ? written.found->shares_rows()
                                                      : rows.overlaps(other.found->rows())) ||
                                  rows.overlaps(other.found->directory()));
}

bool is_guarded(const table_operand &table) { return table.found && !table.is_hull; }

} // namespace

footprint::footprint(const table_argument *arguments, int count) {
  operands.reserve(static_cast<std::size_t>(count));
  std::for_each(arguments, arguments + count, [&](const table_argument &given) { add(given); });
  for (operand &each : operands)
    if (each.use == role::write && each.in_step &&
        std::count_if(operands.begin(), operands.end(),
                      [&](const operand &other) { return coincide(each, other); }) > 1)
      each.use = role::update;
  strided |= has(role::reduce) || !scratch.empty();
  join_tables();
}

void footprint::add(const table_argument &given) {
  const long count = std::max(given.end, 0L);
  switch (given.use) {
  case role::guard:
    guards_hold &= given.routine;
    break;
  case role::no_fallback:
    has_fallback = false;
    break;
  case role::strided:
    strided = true;
    break;
  case role::may_fail:
    may_fail = true;
    break;
  case role::follows:
    follows = true;
    break;
  case role::stack:
    stack_size = static_cast<std::size_t>(count);
    break;
  case role::workspace:
    own_blocks = std::max(own_blocks, given.element_size);
    workspaces.push_back({address_of(given.base), static_cast<std::size_t>(count),
                          static_cast<std::size_t>(std::clamp(given.first, 0L, count))});
    break;
  case role::scratch:
    scratch.push_back({address_of(given.base), count,
                       capped_product(static_cast<std::size_t>(count),
                                      static_cast<std::size_t>(given.element_size))});
    break;
  default:
    add_range(given);
  }
}

void footprint::add_range(const table_argument &given) {
  const address base = address_of(given.base);
  // The loop cannot touch a null array. One that it is sure to write is a fault for the host to
  // meet.
  const bool is_absent = base == 0 && (given.use == role::read || given.use == role::update);
  const std::optional<host_range> bytes =
      is_absent ? host_range{}
                : range_of_elements(base, given.first, given.end, given.element_size);
  const auto element_size = static_cast<std::size_t>(given.element_size);
  if (!bytes)
    addressable = false;
  else if (is_absent || given.inner[0].type == nullptr)
    operands.push_back({given.use, given.bounded, given.granule, base, *bytes, element_size,
                        given.stays, given.in_step});
  else
    tables.push_back({given.use,
                      {base,
                       *bytes,
                       element_size,
                       given.bounded,
                       {given.inner[0], given.inner[1], given.inner[2], given.inner[3]},
                       given.linked,
                       given.linked && given.use == role::read}});
}

void footprint::join_tables() {
  const std::size_t given = tables.size();
  for (std::size_t index = 0; index < given; ++index) {
    table_shape hull = tables[index].shape;
    if (hull.linked ||
        (table_at(hull.base)->is_hull && table_at(hull.base)->shape.is_same_table(hull)))
      continue;
    bool has_others = false;
    for (std::size_t other = index + 1; other < given; ++other) {
      if (!hull.is_same_table(tables[other].shape))
        continue;
      hull = hull.joined(tables[other].shape);
      has_others = true;
    }
    if (has_others)
      tables.push_back({role::read, hull, true});
  }
}

bool footprint::has(role use) const {
  return std::any_of(operands.begin(), operands.end(),
                     [&](const operand &each) { return each.use == use; });
}

bool footprint::has_conflict() const {
  for (auto one = operands.begin(); one != operands.end(); ++one)
    if (std::any_of(one + 1, operands.end(),
                    [&](const operand &other) { return clash(*one, other); }))
      return true;
  for (const table_operand &table : tables) {
    if (!is_guarded(table))
      continue;
    for (const operand &other : operands)
      if (clash(table, other))
        return true;
    for (const table_operand &other : tables)
      if (is_guarded(other) && disturbs(table, other))
        return true;
  }
  return false;
}

host_range footprint::hull(address base) const {
  host_range all;
  for (const operand &each : operands)
    if (each.is_array() && each.base == base)
      all = all.joined(each.bytes);
  return all;
}

const table_operand *footprint::table_at(address pointer) const {
  const table_operand *around = nullptr;
  for (auto each = tables.rbegin(); each != tables.rend(); ++each) { // hulls come last
    if (each->shape.linked)
      continue;
    if (each->shape.base == pointer)
      return &*each;
    if (around == nullptr && each->shape.top.contains({pointer, pointer + 1}))
      around = &*each;
  }
  return around != nullptr ? table_at(around->shape.base) : nullptr;
}

interval_map footprint::written_within(host_range range) const {
  interval_map written;
  const auto mark = [&](host_range part) { written.assign(part.within(range), {holder::device}); };
  for (const operand &each : operands)
    if (each.is_array() && each.is_written())
      mark(each.bytes);
  for (const table_operand &table : tables)
    if (table.is_written())
      table.found->rows().for_each(range, mark);
  return written;
}

} // namespace cuport::detail
