#include "fresh_pages.h"

#include "copy_team.h"
#include "quiet_thread.h"

#include <algorithm>
#include <sys/mman.h>
#include <unistd.h>

namespace cuport::detail {
namespace {

constexpr address huge_page = address(2) << 20;

host_range aligned_part(host_range range, address size) {
  return {(range.first + size - 1) / size * size, range.end / size * size};
}

/// The whole pages of a range that holds a huge one, if it seems never to have been touched.
host_range fresh_pages_of(host_range range) {
  const auto page = static_cast<address>(getpagesize());
  const host_range huge = aligned_part(range, huge_page);
  if (huge.empty())
    return {};
  const address middle = huge.first + huge.size() / huge_page / 2 * huge_page;
  if (unsigned char state = 0; mincore(bytes_at(middle), page, &state) != 0 || (state & 1) != 0)
    return {};
  madvise(bytes_at(huge.first), huge.size(), MADV_HUGEPAGE);
  return aligned_part(range, page);
}

/// It is only advice, and changes no byte. Where it fails, the copy's own faults do the work.
bool populate(host_range pages) {
  constexpr int populate_write = 23; // MADV_POPULATE_WRITE, which older C libraries lack
  return pages.empty() || madvise(bytes_at(pages.first), pages.size(), populate_write) == 0;
}

} // namespace

void populate_if_fresh(host_range range) {
  constexpr address piece_of_end = address(128) << 10;
  // The test of whether a short range can be read has made it seem touched.
  if (range.size() <= 2 * huge_page) {
    populate(aligned_part(range, static_cast<address>(getpagesize())));
    return;
  }
  const host_range pages = fresh_pages_of(range);
  if (pages.empty())
    return;
  const host_range huge = aligned_part(range, huge_page);
  // One thread takes each huge page. The small pages at either end are slower, and are shared out.
  const address start = pages.first / huge_page * huge_page;
  copy_team::share(pages.end - start, piece_of_end, [&](std::size_t offset, std::size_t size) {
    const address first = start + offset;
    if (first < huge.first || first >= huge.end)
      populate({std::max(first, pages.first), first + size});
    else if (first % huge_page == 0)
      populate({first, first + huge_page});
  });
}

void populate_meanwhile(host_range range) {
  const host_range pages = fresh_pages_of(range);
  if (pages.empty())
    return;
  std::thread worker = quiet_thread([pages] {
    for (address first = pages.first;
         first < pages.end && populate(pages.within({first, first + huge_page}));)
      first += huge_page;
  });
  if (worker.joinable())
    worker.detach();
}

} // namespace cuport::detail
