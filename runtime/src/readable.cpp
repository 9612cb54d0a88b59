#include "readable.h"

#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <string>
#include <sys/mman.h>
#include <unistd.h>

namespace cuport::detail {
namespace {

/// Asking about pages costs time for each page; reading the list of mappings, for each mapping.
constexpr std::size_t ask_about_pages_up_to = std::size_t(4) << 20;

/// Fails on memory that would fault, and on kernels before Linux 5.14.
bool pages_can_be_read(host_range range) {
  constexpr int populate_read = 22; // MADV_POPULATE_READ, which older C libraries lack
  const address first = range.first - range.first % static_cast<address>(getpagesize());
  return madvise(bytes_at(first), range.end - first, populate_read) == 0;
}

/// Mapped for reading, yet a read may fault or reach a device's registers.
bool is_special(const std::string &mapping) {
  return mapping.find(" [v") != std::string::npos ||
         mapping.find(" /dev/nvidia") != std::string::npos;
}

bool mappings_cover(host_range range) {
  std::ifstream mappings("/proc/self/maps");
  for (std::string line; !range.empty() && std::getline(mappings, line);) {
    host_range mapped;
    char permission = '-';
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): addresses fit their type.
    if (std::sscanf(line.c_str(), "%" SCNxPTR "-%" SCNxPTR " %c", &mapped.first, &mapped.end,
                    &permission) != 3)
      return false;
    if (mapped.end <= range.first)
      continue;
    if (mapped.first > range.first || permission != 'r' || is_special(line))
      return false;
    range.first = mapped.end;
  }
  return range.empty();
}

} // namespace

void read_mappings_early() {
  mappings_cover({address_of(&ask_about_pages_up_to), address_of(&ask_about_pages_up_to + 1)});
}

bool is_readable(host_range range) {
  return range.empty() || (range.size() <= ask_about_pages_up_to && pages_can_be_read(range)) ||
         mappings_cover(range);
}

} // namespace cuport::detail
