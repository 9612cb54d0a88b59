#include "preparation.h"

#include "cost.h"
#include "device.h"
#include "failure.h"
#include "index_facts.h"
#include "settings.h"
#include "team_size.h"

#include <cuport/region.h>

#include <algorithm>
#include <vector>

namespace cuport::detail {
namespace {

template <class Test> bool for_all_arrays(const footprint &touched, Test test) {
  bool holds = true;
  touched.for_each_array([&](const operand &array) { holds = holds && test(array); });
  return holds;
}

/// A scalar travels by value, but it may be an element of an array that is on the device.
void fetch_scalars(residency &table, const footprint &touched) {
  for (const operand &each : touched.operands)
    if (!each.is_array())
      table.to_host(each.bytes, each.is_written());
}

bool give_blocks(residency &table, const footprint &touched) {
  const auto cover = [&](const operand &array) {
    return table.cover(array.is_run() ? array.bytes : touched.hull(array.base), array.base);
  };
  const auto add_twin = [&](const operand &array) {
    return array.use != role::update || table.block_of(array.bytes).add_twin();
  };
  // A later range can merge the blocks of earlier ones, so the twins come after all of them.
  return for_all_arrays(touched, cover) && for_all_arrays(touched, add_twin);
}

void admit(residency &table, const footprint &touched) {
  for (const operand &each : touched.operands)
    if (each.is_array())
      table.admit(each.bytes);
  for (const table_operand &each : touched.tables)
    each.found->admit(table);
}

bool place_tables(context &own, const footprint &touched) {
  return std::all_of(touched.tables.begin(), touched.tables.end(), [&](const table_operand &each) {
    return each.shape.top.empty() ||
           (!each.shape.linked && touched.table_at(each.shape.base) != &each) ||
           each.found->place(own.table, own.images);
  });
}

/// Device memory other than blocks is only ever used in the first stream.
void choose_stream(context &own, const nest_shape &shape, const footprint &touched) {
  streams &order = own.transfers.order();
  if ((shape.inner.shared &&
       size_teams(shape, true, device::multiprocessors()).longest_inline != 0) ||
      touched.follows || touched.may_fail || !touched.tables.empty() ||
      !touched.workspaces.empty() || !touched.scratch.empty() || touched.has(role::reduce) ||
      touched.has(role::last))
    return order.select(0);
  if ((settings().offload != offload_mode::always || order.batches().is_warm()) &&
      !outlasts_a_launch(shape))
    return;
  moment needed{};
  touched.for_each_array(
      [&](const operand &array) { own.table.add_needs(array.bytes, array.is_written(), needed); });
  order.select_for(needed);
}

bool allocate(context &own, const nest_shape &shape, const footprint &touched) {
  if (device::reserve_stack(touched.stack_size) && give_blocks(own.table, touched)) {
    admit(own.table, touched);
    use_blocks(own.table, touched);
    std::optional<long> teams;
    if (shape.inner.shared) {
      own.teams.prepare(shape, touched);
      teams = own.teams.scratch_copies();
    }
    if (place_tables(own, touched) && own.temporary.prepare(shape, touched, teams) &&
        (!touched.may_fail || own.undo.save(touched)) && own.results.prepare(touched))
      return true;
  }
  own.end_nest();
  own.teams.clear(); // its counts rely on each plan being launched
  return false;
}

/// Makes room, if need be, at the expense of what the nest does not use.
bool allocate_or_evict(context &own, const nest_shape &shape, const footprint &touched) {
  // Each round frees as much as all before it, so that there are few.
  for (std::size_t freed = 0; !allocate(own, shape, touched);) {
    if (device_has_failed())
      return false;
    touched.for_each_array([&](const operand &array) { own.table.retain(array.bytes); });
    const std::size_t more = own.table.evict(freed);
    if (more == 0) {
      own.clear(); // the nest's own blocks may be larger than it needs, and images take room too
      own.transfers.drain();
      return allocate(own, shape, touched);
    }
    freed += more;
  }
  return true;
}

/// Adds to `claimed` the bytes that it marks as newer on the device, and that the host still holds.
void upload(residency &table, const operand &array, std::vector<host_range> &claimed) {
  block &holder = table.block_of(array.bytes);
  if (array.is_written())
    holder.states().for_each(array.bytes, [&](host_range piece, status state) {
      if (!state.newer_on_device())
        claimed.push_back(piece);
    });
  if (array.use == role::write)
    holder.mark_overwritten(array.bytes);
  else if (array.use == role::update)
    holder.to_device_for_update(array.bytes, array.granule);
  else
    holder.to_device(array.bytes);
}

} // namespace

bool read_tables(context &own, footprint &touched) {
  const auto read_all = [&](bool may_widen) {
    return std::all_of(touched.tables.begin(), touched.tables.end(), [&](table_operand &each) {
      each.found = row_table::find(each.shape, may_widen, own.table, own.row_tables);
      return each.found != nullptr;
    });
  };
  const auto is_widened = [](const table_operand &each) {
    return !(each.found->shape() == each.shape);
  };
  // Several parts of one table would meet if they grew.
  if (!read_all(std::none_of(touched.tables.begin(), touched.tables.end(),
                             [](const table_operand &each) { return each.is_hull; })))
    return false;
  if (std::any_of(touched.tables.begin(), touched.tables.end(), is_widened) &&
      touched.has_conflict())
    return read_all(false);
  for (table_operand &each : touched.tables)
    each.shape = each.found->shape();
  return true;
}

bool uploads_are_readable(residency &table, const footprint &touched) {
  const auto can_upload = [&](const operand &each) {
    return each.bounded || each.use == role::write || table.can_upload(each.bytes);
  };
  return for_all_arrays(touched, can_upload) &&
         std::all_of(touched.operands.begin(), touched.operands.end(),
                     [&](const operand &each) { return each.is_array() || can_upload(each); });
}

void use_blocks(residency &table, const footprint &touched) {
  // A route's pointers are rewritten inside the arrays that hold them.
  touched.for_each_array([&](const operand &array) {
    table.use(array.bytes, array.is_written() || !touched.tables.empty());
  });
}

bool use_in_place(context &own, const nest_shape &shape, const footprint &touched) {
  const auto is_ready = [&](const operand &each) {
    return each.is_array() && !each.bytes.empty() &&
           own.table.is_ready(each.bytes, touched.hull(each.base), each.use, each.granule);
  };
  if (!this_thread.resident || shape.inner.shared || touched.may_fail || touched.stack_size != 0 ||
      !touched.tables.empty() || !touched.workspaces.empty() || !touched.scratch.empty() ||
      !std::all_of(touched.operands.begin(), touched.operands.end(), is_ready))
    return false;
  choose_stream(own, shape, touched);
  use_blocks(own.table, touched);
  index_facts::forget_written(touched);
  return true;
}

bool move_to_device(context &own, const nest_shape &shape, const footprint &touched) {
  this_thread.resident = true;
  fetch_scalars(own.table, touched);
  choose_stream(own, shape, touched);
  if (!allocate_or_evict(own, shape, touched))
    return false;
  std::vector<host_range> claimed;
  touched.for_each_array([&](const operand &array) { upload(own.table, array, claimed); });
  if (device_has_failed()) {
    for (const host_range piece : claimed)
      own.table.block_of(piece).mark_stale(piece);
    own.end_nest();
    return false;
  }
  index_facts::forget_written(touched);
  return true;
}

void move_to_host(residency &table, const footprint &touched) {
  fetch_scalars(table, touched);
  touched.for_each_array(
      [&](const operand &array) { table.to_host(array.bytes, array.is_written()); });
}

} // namespace cuport::detail
