// What a host thread owns on the device. Threads share none of it, so it needs no locks.
#pragma once

#include "queue.h"
#include "residency.h"
#include "result_store.h"
#include "workspaces.h"

#include <memory>

namespace cuport::detail {

struct context {
  explicit context(std::unique_ptr<lane> own) : transfers(std::move(own)) {}

  /// The calling thread's, or null if it has not used the device.
  static context *current();

  /// The calling thread's, made if need be; null if there is no room. The device must be running.
  static context *attach();

  queue transfers;
  residency table{transfers};
  result_store results{transfers};
  workspaces temporary{transfers};
};

} // namespace cuport::detail
