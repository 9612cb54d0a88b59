// The runtime's own device code.
#include "changes.h"
#include "failure.h"
#include "links.h"
#include "patches.h"
#include "platform.h"
#include "report.h"
#include "startup.h"

#include <cuport/region.h>

namespace cuport::detail {
namespace {

/// A thread compares 64 bytes, and writes their part of the mask as one `Bits`. The twin is
/// aligned as the data is.
template <class Element, class Bits>
__global__ void compare_with_twin(const Element *data, Element *twin, std::size_t elements,
                                  Bits *mask, std::size_t parts, bool poison) {
  using word = std::uint64_t;
  constexpr unsigned per_part = 8 * sizeof(Bits);
  const std::size_t part = std::size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (part >= parts)
    return;
  const std::size_t first = part * per_part;
  mask_word bits = 0;
  if (first + per_part <= elements && reinterpret_cast<address>(data) % sizeof(word) == 0) {
    constexpr unsigned per_word = sizeof(word) / sizeof(Element);
    for (unsigned at = 0; at < per_part / per_word; ++at) {
      const word differs = reinterpret_cast<const word *>(data + first)[at] ^
                           reinterpret_cast<const word *>(twin + first)[at];
      for (unsigned each = 0; each < per_word; ++each)
        if (static_cast<Element>(differs >> (8 * sizeof(Element) * each)) != 0)
          bits |= mask_word(1) << (at * per_word + each);
    }
  } else {
    for (unsigned bit = 0; bit < per_part; ++bit)
      if (first + bit < elements && data[first + bit] != twin[first + bit])
        bits |= mask_word(1) << bit;
  }
  mask[part] = static_cast<Bits>(bits);
  for (unsigned bit = 0; poison && bit < per_part; ++bit)
    if ((bits >> bit & 1) != 0)
      twin[first + bit] = static_cast<Element>(0x0101010101010101UL * poison_byte);
}

template <class Element, class Bits>
void compare(const comparison &job, mask_word *mask, cudaStream_t stream) {
  constexpr unsigned block = 128;
  const std::size_t parts = mask_words(job.elements) * sizeof(mask_word) / sizeof(Bits);
  const auto grid = static_cast<unsigned>((parts + block - 1) / block);
  compare_with_twin<Element, Bits><<<grid, block, 0, stream>>>(
      reinterpret_cast<const Element *>(job.data), reinterpret_cast<Element *>(job.twin),
      job.elements, reinterpret_cast<Bits *>(mask), parts, job.poison);
}

__global__ void store_links(const link *links, std::size_t count, bool to_device) {
  const std::size_t index = std::size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (index < count) // NOLINTNEXTLINE(performance-no-int-to-ptr)
    *reinterpret_cast<address *>(links[index].word) =
        to_device ? links[index].to_device : links[index].to_host;
}

struct patch {
  std::byte bytes[longest_patch];
};

__global__ void store_patch(std::byte *data, std::byte *twin, const __grid_constant__ patch from) {
  data[threadIdx.x] = twin[threadIdx.x] = from.bytes[threadIdx.x];
}

__global__ void copy_bytes(std::byte *to, const std::byte *from) {
  to[threadIdx.x] = from[threadIdx.x];
}

} // namespace

void send_patch(std::byte *data, std::byte *twin, const std::byte *host, std::size_t size,
                cudaStream_t stream) {
  patch from{};
  read_host(from.bytes, host, size);
  store_patch<<<1, static_cast<unsigned>(size), 0, stream>>>(data, twin, from);
  attempt(cudaGetLastError(), "copy to the GPU");
}

void copy_patch(std::byte *twin, const std::byte *data, std::size_t size, cudaStream_t stream) {
  copy_bytes<<<1, static_cast<unsigned>(size), 0, stream>>>(twin, data);
  attempt(cudaGetLastError(), "copy on the GPU");
}

void set_links(const link *links, std::size_t count, bool to_device, cudaStream_t stream) {
  constexpr unsigned block = 256;
  const auto grid = static_cast<unsigned>((count + block - 1) / block);
  store_links<<<grid, block, 0, stream>>>(links, count, to_device);
  check(cudaGetLastError(), "translate the pointers in an array");
}

void find_changes(const comparison &job, mask_word *mask, cudaStream_t stream) {
  if (job.granule == 8)
    compare<std::uint64_t, std::uint8_t>(job, mask, stream);
  else if (job.granule == 4)
    compare<std::uint32_t, std::uint16_t>(job, mask, stream);
  else if (job.granule == 2)
    compare<std::uint16_t, std::uint32_t>(job, mask, stream);
  else
    compare<std::uint8_t, std::uint64_t>(job, mask, stream);
  check(cudaGetLastError(), "look for changed data");
}

// Here, because CUDA registers a file's kernels just ahead of that file's static constructors. The
// port's own kernels are registered by then too, as its objects come before this library.
const bool runtime_loaded = start_runtime();

} // namespace cuport::detail
