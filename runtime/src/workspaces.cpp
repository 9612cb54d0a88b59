#include "workspaces.h"

#include "report.h"

#include <algorithm>
#include <utility>

namespace cuport::detail {

bool workspaces::prepare(const footprint &touched) {
  clear();
  for (const workspace_request &wanted : touched.workspaces) {
    device_memory memory =
        allocate_on_device(std::max<std::size_t>(wanted.size, 1), transfers_.stream());
    if (!memory) {
      clear();
      return false;
    }
    if (wanted.zeroed != 0)
      check(cudaMemsetAsync(memory.get(), 0, wanted.zeroed, transfers_.stream()),
            "clear a workspace");
    held_.push_back({wanted.key, std::move(memory)});
  }
  return true;
}

std::byte *workspaces::find(address key) const {
  for (const allocation &each : held_)
    if (each.key == key)
      return each.memory.get();
  return nullptr;
}

} // namespace cuport::detail
