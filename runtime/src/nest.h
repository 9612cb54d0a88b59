// A nest that runs on the device, from its `acquire` to the end of its `launch` object.
#pragma once

#include "context.h"
#include "footprint.h"
#include "platform.h"

#include <cuport/launch.h>

#include <memory>
#include <optional>
#include <vector>

namespace cuport::detail {

class nest {
public:
  /// The data must have been placed on the device.
  nest(context &own, const kernel_name &name, const nest_shape &shape, footprint touched);

  site where() const { return name_.where; }
  geometry shape() const { return geometry_; }
  cudaStream_t stream() const { return own_.transfers.order().for_launches(); }

  void *device_pointer(address host) const;
  result_slot slot_of(address variable) const;
  void *workspace(address key) const;
  scratch_memory scratch(address key) const;
  void mirror(const mirrored_part *parts, int count, bool by_value, void *to);
  unsigned *alarm() const;

  /// These follow a launch.
  void fetch(host_range to, const void *device);
  void adopt(host_range to, const void *device);
  void forget(host_range range);
  bool succeeded();
  bool gave_up() const { return succeeded_ == false; }

  /// Each of these ends the launch before it, if any, and announces another. With neither, the nest
  /// has made one launch by the time it closes.
  bool next_kernel(const kernel_name &name, const nest_shape &shape);
  void next_wave(bool launches);

  /// True if a library makes the launch that is due.
  bool offer(const product &wanted);

  /// The same for the passes of teams.
  bool next_pass();
  team_plan teams() const;
  void close();

private:
  void set_shape(const kernel_name &name, const nest_shape &shape);
  void expect_launch(const kernel_name &name);
  void begin_launch(const kernel_name &name);
  void end_launch();
  void end_launches();
  void point_routes(bool to_device);

  context_lock lock_;
  context &own_;
  kernel_name name_;
  footprint touched_;
  profiler_range profiled_;
  geometry geometry_;
  /// The latest launch, and whether its errors have yet to be looked at.
  kernel_name launched_;
  bool unchecked_ = false;
  bool announces_launches_ = false;
  long waves_ = 0;
  /// Whether its kernels take less time than a launch does.
  bool is_small_;
  bool has_teams_;
  /// Whether its teams may need several launches, which all add to its results.
  bool takes_passes_;
  bool routes_lead_to_device_ = false;
  /// Nothing until the alarm has been looked at.
  std::optional<bool> succeeded_;
  last_use image_uses_;
  /// What its mirrors point to.
  std::vector<std::shared_ptr<const device_image>> images_;
};

} // namespace cuport::detail
