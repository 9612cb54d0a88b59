// Fetches what a recurrence will read some iterations from now. A thread that walks along a line
// otherwise waits for memory at every step, and a few such threads cannot hide that for each other.
//
//   for (int i = 1; i < n; ++i) {
//     cuport::ahead(i, n, 1, [&](int i, auto fetch) { fetch(lower[i], x[i]); });
//     x[i] -= lower[i] * x[i - 1];
//   }
#pragma once

#include <cuport/ranges.h>
#include <cuport/utility.h>

namespace cuport {

/// For `ahead`, in a loop that steps by one.
constexpr bool along_row = true;

#ifdef __CUDA_ARCH__
namespace detail {

/// In iterations. Further ahead, the lines of one multiprocessor's threads evict each other.
constexpr long near_fetch = 4;
constexpr long far_fetch = 16;
/// Along a row, so many iterations are fetched at once, and every so many of them starts a sector.
constexpr unsigned row_fetch = 16;
constexpr unsigned in_sector = 4;

struct into_second_level {
  template <class... Elements>
  __device__ __forceinline__ void operator()(const Elements &...elements) const {
    (one(__builtin_addressof(elements)), ...);
  }
  __device__ __forceinline__ static void one(const void *address) {
    asm volatile("prefetch.L2 [%0];" ::"l"(address));
  }
};

/// `prefetch.L1` gets no further than the second level. A copy to shared memory that nobody reads
/// does fill the first, and the thread does not wait for it.
struct into_first_level {
  template <class... Elements>
  __device__ __forceinline__ void operator()(const Elements &...elements) const {
    (one(__builtin_addressof(elements)), ...);
  }
  __device__ __forceinline__ static void one(const void *address) {
    __shared__ int unread[32];
    if (__isGlobal(address))
      asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(
                       static_cast<unsigned>(__cvta_generic_to_shared(unread + threadIdx.x))),
                   "l"(__cvta_generic_to_global(address) & ~3UL));
  }
};

} // namespace detail
#endif

/// Stands first in a loop that goes up to `end` by `step`, and never ends early. It calls
/// `elements(later, fetch)` only for iterations that will come, and only in blocks of one warp.
/// If `AlongRow`, the elements of successive iterations are neighbours.
template <bool AlongRow = false, class Counter, class End, class Elements>
CUPORT_INLINE void ahead([[maybe_unused]] Counter counter, [[maybe_unused]] End end,
                         [[maybe_unused]] long step, [[maybe_unused]] Elements elements) {
#if defined(__CUDA_ARCH__) || defined(CUPORT_EMULATE)
  using count = std::make_unsigned_t<detail::index_for<Counter, End>>;
  const count left = step > 0 ? count(end) - count(counter) : count(counter) - count(end);
  const auto comes = [&](long distance) {
    return left > count(distance * (step > 0 ? step : -step));
  };
#endif
#if defined(CUPORT_EMULATE)
  // It reads the elements, so that a sanitizer sees a wrong address.
  if (detail::on_device() && comes(1))
    elements(static_cast<Counter>(counter + step), [](const auto &...each) {
      (static_cast<void>(*reinterpret_cast<const volatile char *>(&each)), ...);
    });
#elif defined(__CUDA_ARCH__)
  if (blockDim.x > 32)
    return;
  if (AlongRow && left % detail::row_fetch != 0)
    return;
  if (AlongRow && comes(detail::far_fetch + detail::row_fetch - 1)) {
    CUPORT_UNROLL()
    for (unsigned later = 0; later < detail::row_fetch; later += detail::in_sector)
      elements(static_cast<Counter>(counter + (detail::far_fetch + later) * step),
               detail::into_first_level());
  } else if (!AlongRow && comes(detail::far_fetch)) {
    elements(static_cast<Counter>(counter + detail::far_fetch * step), detail::into_second_level());
    elements(static_cast<Counter>(counter + detail::near_fetch * step), detail::into_first_level());
  } else { // the block must not end with a copy under way
    asm volatile("cp.async.wait_all;");
  }
#endif
}

} // namespace cuport
