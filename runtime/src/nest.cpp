#include "nest.h"

#include "device.h"
#include "geometry.h"
#include "report.h"
#include "settings.h"
#include "stats.h"

#include <utility>

namespace cuport::detail {
namespace {

/// Stands for an array of which the nest touches nothing: not null, and not mapped.
constexpr address untouched_array = 256;

} // namespace

nest::nest(context &own, const kernel_name &name, const nest_shape &shape, footprint touched)
    : own_(own), name_(name), touched_(std::move(touched)), profiled_(name.text), launched_(name) {
  set_shape(name, shape);
}

void *nest::device_pointer(address host) const {
  host_range range = touched_.hull(host);
  bool listed = false;
  for (const operand &each : touched_.operands) {
    if (!each.is_array())
      continue;
    listed |= each.base == host;
    if (range.empty() && each.bytes.contains({host, host + 1}))
      range = each.bytes;
  }
  if (range.empty() && !listed)
    fail("misuse", "%s is given an array that its acquire does not list", name_.text);
  void *pointer =
      range.empty() ? bytes_at(untouched_array) : own_.table.block_of(range).on_device(host);
  note_device_pointer(pointer);
  return pointer;
}

result_slot nest::slot_of(address variable) const {
  const std::optional<result_slot> slot = own_.results.find(touched_, variable);
  if (!slot)
    fail("misuse", "%s is given a result that its acquire does not list", name_.text);
  return *slot;
}

void *nest::workspace(address key) const {
  std::byte *memory = own_.temporary.find(key);
  if (memory == nullptr)
    fail("misuse", "%s is given a workspace that its acquire does not list", name_.text);
  return memory;
}

void nest::fetch(host_range to, const void *device) {
  forget(to);
  if (!to.empty())
    own_.transfers.download(
        {bytes_at(to.first), static_cast<const std::byte *>(device), nullptr, to.size(), 1});
}

void nest::forget(host_range range) {
  end_launches();
  own_.table.to_host(range, true);
}

bool nest::next_kernel(const kernel_name &name, const nest_shape &shape) {
  announces_launches_ = true;
  end_launch();
  if (shape.empty())
    return false;
  user_call::line = name.where;
  set_shape(name, shape);
  begin_launch(name);
  return true;
}

void nest::next_wave(bool launches) {
  announces_launches_ = true;
  end_launch();
  if (launches)
    begin_launch(name_);
}

void nest::end_launches() {
  if (!std::exchange(announces_launches_, true))
    begin_launch(name_);
  end_launch();
  user_call::line = name_.where;
}

void nest::close() {
  end_launches();
  own_.temporary.clear();
  own_.results.collect(touched_);
  own_.table.note_launch();
  if (!settings().check)
    return;
  for (const operand &each : touched_.operands)
    if (each.is_array() && each.is_written() && !each.bytes.empty())
      own_.table.block_of(each.bytes).poison_host(each.bytes);
}

void nest::set_shape(const kernel_name &name, const nest_shape &shape) {
  const std::optional<geometry> chosen =
      choose_geometry(shape, touched_.strided, device::multiprocessors());
  if (!chosen)
    fail("shape", "no grid covers the shape of %s", name.text);
  geometry_ = *chosen;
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
