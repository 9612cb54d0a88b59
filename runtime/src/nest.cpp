#include "nest.h"

#include "cost.h"
#include "device.h"
#include "device_arrays.h"
#include "geometry.h"
#include "mirroring.h"
#include "placement.h"
#include "preparation.h"
#include "products.h"
#include "report.h"
#include "settings.h"
#include "stats.h"

#include <algorithm>
#include <utility>

namespace cuport::detail {

nest::nest(context &own, const kernel_name &name, const nest_shape &shape, footprint touched)
    : own_(own), name_(name), touched_(std::move(touched)), profiled_(name.text), launched_(name),
      is_small_(!outlasts_a_launch(shape) && !shape.inner.by_children),
      has_teams_(shape.inner.shared),
      takes_passes_(shape.inner.pauses != 0 || shape.inner.forks != 0) {
  set_shape(name, shape);
  point_routes(true);
  expect_launch(name);
}

void nest::point_routes(bool to_device) {
  if (std::exchange(routes_lead_to_device_, to_device) != to_device)
    for (const table_operand &each : touched_.tables)
      each.found->point(to_device, own_.transfers.stream());
}

void *nest::device_pointer(address host) const {
  const std::optional<address> found = device_address(touched_, own_.table, host);
  if (!found)
    fail("misuse", "%s is given an array that its acquire does not list", name_.text);
  void *pointer = bytes_at(*found);
  note_device_pointer(pointer);
  return pointer;
}

result_slot nest::slot_of(address variable) const {
  std::optional<result_slot> slot = own_.results.find(touched_, variable);
  if (!slot)
    fail("misuse", "%s is given a result that its acquire does not list", name_.text);
  slot->is_first |= !takes_passes_ && (!announces_launches_ || waves_ == 1);
  return *slot;
}

void *nest::workspace(address key) const {
  std::byte *memory = own_.temporary.find(role::workspace, key);
  if (memory == nullptr)
    fail("misuse", "%s is given a workspace that its acquire does not list", name_.text);
  return memory;
}

scratch_memory nest::scratch(address key) const {
  for (const scratch_request &each : touched_.scratch)
    if (each.key == key)
      return {own_.temporary.find(role::scratch, key), each.count};
  fail("misuse", "%s is given scratch space that its acquire does not list", name_.text);
}

void nest::mirror(const mirrored_part *parts, int count, bool by_value, void *to) {
  // A part may be an element that has to come back, which must not bring the device's pointers.
  if (std::any_of(parts, parts + count, [&](const mirrored_part &part) {
        const address first = address_of(part.object);
        return !touched_.tables.empty() &&
               own_.table.count({first, first + static_cast<address>(part.size)}).on_device != 0;
      }))
    point_routes(false);
  // Images are made and freed in the first stream.
  streams &order = own_.transfers.order();
  const std::size_t own_stream = order.current_index();
  order.select(0);
  std::shared_ptr<const device_image> placed =
      mirror_parts(own_, touched_, parts, count, by_value, to);
  if (placed)
    order.use(image_uses_, true);
  order.select(own_stream);
  order.follow(image_uses_.written);
  point_routes(true);
  if (placed && std::find(images_.begin(), images_.end(), placed) == images_.end())
    images_.push_back(std::move(placed));
}

unsigned *nest::alarm() const {
  if (!touched_.may_fail)
    fail("misuse", "%s is given an alarm, but its acquire does not list may_fail", name_.text);
  return own_.undo.alarm();
}

bool nest::succeeded() {
  end_launches();
  if (!succeeded_) {
    succeeded_ = !touched_.may_fail || !own_.undo.alarm_raised();
    if (!*succeeded_)
      fall_back_after_alarm(name_.text, own_, touched_);
  }
  return *succeeded_;
}

void nest::fetch(host_range to, const void *device) {
  forget(to);
  if (!to.empty())
    own_.transfers.download(
        {bytes_at(to.first), static_cast<const std::byte *>(device), nullptr, to.size(), 1});
}

void nest::adopt(host_range to, const void *device) {
  forget(to);
  if (!own_.table.cover(to, to.first))
    return fetch(to, device);
  own_.table.admit(to);
  block &holder = own_.table.block_of(to);
  holder.use(true);
  if (!own_.transfers.copy_on_device(holder.on_device(to.first),
                                     static_cast<const std::byte *>(device), to.size()))
    return fetch(to, device);
  holder.mark_overwritten(to);
}

void nest::forget(host_range range) {
  end_launches();
  own_.table.forget(range);
}

bool nest::next_kernel(const kernel_name &name, const nest_shape &shape) {
  announces_launches_ = true;
  end_launch();
  if (shape.empty())
    return false;
  user_call::line = name.where;
  has_teams_ = shape.inner.shared;
  if (has_teams_ && shape.inner.pauses != 0)
    fail("misuse", "%s is one of several kernels, and cannot pause", name.text);
  if (has_teams_)
    own_.teams.prepare(shape, touched_);
  set_shape(name, shape);
  expect_launch(name);
  begin_launch(name);
  return true;
}

void nest::next_wave(bool launches) {
  announces_launches_ = true;
  end_launch();
  if (!launches)
    return;
  ++waves_;
  expect_launch(name_);
  begin_launch(name_);
}

bool nest::offer(const product &wanted) {
  // A small nest may be in the middle of a graph, which takes only kernels.
  return !is_small_ && multiply_in_library(wanted, stream());
}

team_plan nest::teams() const {
  if (!has_teams_)
    fail("misuse", "%s is given a team, but its shape has none", name_.text);
  return own_.teams.plan();
}

bool nest::next_pass() {
  if (!std::exchange(announces_launches_, true))
    begin_launch(name_);
  end_launch();
  if (!has_teams_ || !own_.teams.advance())
    return false;
  geometry_ = own_.teams.shape();
  expect_launch(name_);
  begin_launch(name_);
  return true;
}

void nest::end_launches() {
  if (!std::exchange(announces_launches_, true))
    begin_launch(name_);
  end_launch();
  user_call::line = name_.where;
  point_routes(false);
}

void nest::close() {
  end_launches();
  if (touched_.may_fail && !succeeded_ && own_.undo.alarm_raised())
    fail("misuse", "%s raised its alarm, and nothing asked whether it succeeded", name_.text);
  if (std::any_of(images_.begin(), images_.end(),
                  [](const auto &each) { return each->on_host != nullptr; }))
    own_.transfers.wait();
  use_blocks(own_.table, touched_);
  if (streams &order = own_.transfers.order(); !images_.empty() && order.current_index() != 0) {
    order.use(image_uses_, false);
    order.select(0);
    order.follow(image_uses_.used);
  }
  own_.end_nest();
  own_.table.note_launch();
  if (!succeeded_.value_or(true))
    return;
  for (const operand &each : touched_.operands)
    if (each.is_result())
      own_.table.to_host(each.bytes, true); // it may have been uploaded again, between rows
  own_.results.collect(touched_);
  if (!settings().check)
    return;
  touched_.for_each_array([&](const operand &array) {
    if (array.is_written())
      own_.table.block_of(array.bytes).poison_host(array.bytes);
  });
}

void nest::set_shape(const kernel_name &name, const nest_shape &shape) {
  const std::optional<geometry> chosen =
      has_teams_ ? own_.teams.shape()
                 : choose_geometry(shape, touched_.strided, device::multiprocessors(),
                                   own_.temporary.most_threads());
  if (!chosen)
    fail("shape", "no grid covers the shape of %s", name.text);
  geometry_ = *chosen;
}

void nest::expect_launch(const kernel_name &name) {
  own_.transfers.order().batches().expect(stream(), name.text, is_small_);
}

void nest::begin_launch(const kernel_name &name) {
  launched_ = name;
  unchecked_ = true;
  own_.transfers.note_launch();
  stats::count_launch(name.text);
  user_call::line = name.where;
  const auto &[grid, block] = geometry_;
  log_event("launch", "launch %s with %ux%ux%u blocks of %ux%ux%u threads", name.text, grid.x,
            grid.y, grid.z, block.x, block.y, block.z);
}

void nest::end_launch() {
  if (!std::exchange(unchecked_, false))
    return;
  user_call::line = launched_.where;
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess)
    fail("cuda", "could not launch %s: %s (%s)", launched_.text, cudaGetErrorString(error),
         cudaGetErrorName(error));
  if (settings().check)
    own_.transfers.wait();
}

} // namespace cuport::detail
