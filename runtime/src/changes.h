// Finding what kernels changed, and writing only that to the host. The rest of an `update` range
// may belong to another thread or object.
//
// A range's twin is a second device copy that holds what the host holds. The mask has a bit for
// each element of `granule` bytes (1, 2, 4 or 8), set where the data differs from the twin.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

namespace cuport::detail {

/// What CUPORT_CHECK fills stale host data with: a NaN in either floating-point type.
constexpr unsigned char poison_byte = 0xff;

using mask_word = std::uint64_t;
constexpr std::size_t bits_per_word = 64;

constexpr std::size_t mask_words(std::size_t elements) {
  return (elements + bits_per_word - 1) / bits_per_word;
}

struct comparison {
  const std::byte *data;
  std::byte *twin;
  std::size_t elements;
  unsigned granule;
  /// Poisons the twin where it differs, in step with a host that is about to be poisoned.
  bool poison;
};

/// Enqueues the kernel that fills `mask`, which is pinned memory.
void find_changes(const comparison &job, mask_word *mask, cudaStream_t stream);

/// Copies the elements whose bits are set in the mask's `words` words.
void merge_changes(std::byte *host, const std::byte *data, const mask_word *mask, std::size_t words,
                   unsigned granule);

} // namespace cuport::detail
