#include "result_store.h"

#include "device.h"
#include "geometry.h"
#include "report.h"
#include "stats.h"

#include <algorithm>
#include <cstring>

namespace cuport::detail {
namespace {

constexpr std::size_t fewest_slots = 8;
constexpr std::size_t value_alignment = 64;
constexpr std::size_t largest_arithmetic_type = 16;

/// The count of finished blocks, then a partial result for each block.
std::size_t scratch_size() {
  const auto blocks = static_cast<std::size_t>(resident_blocks(device::multiprocessors()));
  return (1 + blocks) * largest_arithmetic_type;
}

template <class Visit> void for_each_result(const footprint &touched, Visit visit) {
  std::size_t index = 0;
  for (const operand &each : touched.operands)
    if (each.is_result())
      visit(each.bytes, index++);
}

} // namespace

bool result_store::reserve(std::size_t count, std::size_t size) {
  if (count <= slots_ && size <= value_size_)
    return true;
  count = std::max({count, slots_, fewest_slots});
  size = std::max(value_size_, (size + value_alignment - 1) / value_alignment * value_alignment);
  pinned_memory values = allocate_pinned(count * size);
  device_memory scratch = allocate_on_device(count * scratch_size(), transfers_.stream());
  if (!values || !scratch)
    return false;
  check(cudaMemsetAsync(scratch.get(), 0, count * scratch_size(), transfers_.stream()),
        "clear the memory for reductions");
  values_ = std::move(values);
  scratch_ = std::move(scratch);
  slots_ = count;
  value_size_ = size;
  return true;
}

bool result_store::prepare(const footprint &touched) {
  std::size_t count = 0;
  std::size_t size = 0;
  for_each_result(touched, [&](host_range variable, std::size_t /*index*/) {
    ++count;
    size = std::max(size, variable.size());
  });
  if (!reserve(count, size))
    return false;
  for_each_result(touched, [&](host_range variable, std::size_t index) {
    std::memcpy(slot(index).value, bytes_at(variable.first), variable.size());
  });
  return true;
}

std::optional<result_slot> result_store::find(const footprint &touched, address variable) const {
  std::optional<result_slot> found;
  for_each_result(touched, [&](host_range bytes, std::size_t index) {
    if (bytes.first == variable)
      found = slot(index);
  });
  return found;
}

void result_store::collect(const footprint &touched) {
  for_each_result(touched, [&](host_range variable, std::size_t index) {
    transfers_.wait();
    log_event("copy", "copy a result of %zu bytes to the host", variable.size());
    stats::bytes_to_host += variable.size();
    // A variable that no thread set must not be written.
    if (std::memcmp(bytes_at(variable.first), slot(index).value, variable.size()) != 0)
      std::memcpy(bytes_at(variable.first), slot(index).value, variable.size());
  });
}

result_slot result_store::slot(std::size_t index) const {
  std::byte *scratch = scratch_.get() + index * scratch_size();
  return {values_.get() + index * value_size_, scratch + largest_arithmetic_type,
          reinterpret_cast<unsigned *>(scratch)};
}

} // namespace cuport::detail
