#include "startup.h"

#include "context.h"
#include "conveyor.h"
#include "cost.h"
#include "device.h"
#include "products.h"
#include "readable.h"
#include "report.h"
#include "settings.h"

#include <cstdlib>

namespace cuport::detail {
namespace {

/// CUDA loads each kernel at its first launch, unless this variable says otherwise as it starts.
bool start_with_all_kernels() {
  const char *const variable = "CUDA_MODULE_LOADING";
  const bool ours = std::getenv(variable) == nullptr && setenv(variable, "EAGER", 0) == 0;
  const bool started = device::start() == nullptr;
  if (ours)
    unsetenv(variable);
  return started;
}

} // namespace

bool start_runtime() noexcept {
  const user_call call({nullptr, 0});
  device::open();
  update_shortcut(); // so that the first tiny nest need not page the runtime in
  if (!settings().eager || settings().offload == offload_mode::never || !start_with_all_kernels())
    return true;
  const context_lock lock;
  if (context *own = context::attach()) {
    own->transfers.warm_up();
    own->results.reserve(1, 1);
  }
  conveyor::start();
  device::memory_size();
  read_mappings_early();
  start_library_early();
  return true;
}

} // namespace cuport::detail
