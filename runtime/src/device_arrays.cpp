#include "device_arrays.h"

namespace cuport::detail {

std::optional<address> device_address(const footprint &touched, residency &table, address host,
                                      std::size_t element_size) {
  const auto counts = [&](std::size_t size) { return element_size == 0 || size == element_size; };
  if (const table_operand *rows = touched.table_at(host);
      rows != nullptr && counts(rows->shape.row_size))
    return rows->shape.top.empty() ? untouched_array
                                   : rows->found->placed().base() + (host - rows->shape.top.first);

  bool listed = false;
  host_range around;
  for (const operand &each : touched.operands) {
    if (!each.is_array() || !counts(each.element_size))
      continue;
    listed |= each.base == host;
    if (around.empty() && each.bytes.contains({host, host + 1}))
      around = each.bytes;
  }
  if (const host_range hull = touched.hull(host); listed && !hull.empty())
    around = hull;
  for (const table_operand &each : touched.tables)
    if (!listed && around.empty() && each.found->rows().contains({host, host + 1}) &&
        counts(static_cast<std::size_t>(each.shape.last_level().type->element_size)))
      around = {host, host + 1};
  if (!around.empty())
    return address_of(table.block_of(around).on_device(host));
  return listed ? std::optional(untouched_array) : std::nullopt;
}

} // namespace cuport::detail
