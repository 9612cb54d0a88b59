#include "fresh_pages.h"

#include "copy_team.h"
#include "quiet_thread.h"

#include <sys/mman.h>
#include <unistd.h>

namespace cuport::detail {
namespace {

constexpr address huge_page = address(2) << 20;

/// The huge pages within a range, if it seems never to have been touched.
host_range fresh_part(host_range range) {
  const host_range whole{(range.first + huge_page - 1) / huge_page * huge_page,
                         range.end / huge_page * huge_page};
  if (whole.empty())
    return {};
  const address middle = whole.first + whole.size() / huge_page / 2 * huge_page;
  if (unsigned char state = 0;
      mincore(bytes_at(middle), static_cast<std::size_t>(getpagesize()), &state) != 0 ||
      (state & 1) != 0)
    return {};
  madvise(bytes_at(whole.first), whole.size(), MADV_HUGEPAGE);
  return whole;
}

/// It is only advice, and changes no byte. Where it fails, the copy's own faults do the work.
bool populate(address page) {
  constexpr int populate_write = 23; // MADV_POPULATE_WRITE, which older C libraries lack
  return madvise(bytes_at(page), huge_page, populate_write) == 0;
}

} // namespace

void populate_if_fresh(host_range range) {
  if (const host_range whole = fresh_part(range); !whole.empty())
    copy_team::share(whole.size(), huge_page, [&](std::size_t offset, std::size_t /*size*/) {
      populate(whole.first + offset);
    });
}

void populate_meanwhile(host_range range) {
  const host_range whole = fresh_part(range);
  if (whole.empty())
    return;
  std::thread worker = quiet_thread([whole] {
    for (address page = whole.first; page < whole.end && populate(page);)
      page += huge_page;
  });
  if (worker.joinable())
    worker.detach();
}

} // namespace cuport::detail
