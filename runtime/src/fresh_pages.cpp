#include "fresh_pages.h"

#include "copy_team.h"

#include <sys/mman.h>
#include <unistd.h>

namespace cuport::detail {

void populate_if_fresh(host_range range) {
  constexpr address huge_page = address(2) << 20;
  constexpr int populate_write = 23; // MADV_POPULATE_WRITE, which older C libraries lack
  const host_range whole{(range.first + huge_page - 1) / huge_page * huge_page,
                         range.end / huge_page * huge_page};
  if (whole.empty())
    return;
  const address middle = whole.first + whole.size() / huge_page / 2 * huge_page;
  if (unsigned char state = 0;
      mincore(bytes_at(middle), static_cast<std::size_t>(getpagesize()), &state) != 0 ||
      (state & 1) != 0)
    return;
  // Both are only advice: where they fail, the copy's own faults do the work.
  madvise(bytes_at(whole.first), whole.size(), MADV_HUGEPAGE);
  copy_team::share(whole.size(), huge_page, [&](std::size_t offset, std::size_t size) {
    madvise(bytes_at(whole.first + offset), size, populate_write);
  });
}

} // namespace cuport::detail
