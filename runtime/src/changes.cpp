#include "changes.h"

#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace cuport::detail {
namespace {

template <std::size_t Granule>
void merge(std::byte *host, const std::byte *data, const mask_word *mask, std::size_t words) {
  constexpr std::size_t word_bytes = bits_per_word * Granule;
  for (std::size_t word = 0; word < words;) {
    const std::size_t start = word * word_bytes;
    std::size_t full = 0;
    while (word + full < words && mask[word + full] == ~mask_word(0))
      ++full;
    if (full != 0) {
      std::memcpy(host + start, data + start, full * word_bytes);
      word += full;
      continue;
    }
    for (mask_word bits = mask[word++]; bits != 0; bits &= bits - 1) {
      const std::size_t at = start + static_cast<std::size_t>(__builtin_ctzll(bits)) * Granule;
      std::memcpy(host + at, data + at, Granule);
    }
  }
}

#ifdef __x86_64__
/// The mask of an array of structs is by bytes, and seldom full. Where stores take a mask, a word
/// of it costs one instruction.
[[gnu::target("avx512bw")]] void merge_bytes_at_once(std::byte *host, const std::byte *data,
                                                     const mask_word *mask, std::size_t words) {
  for (std::size_t word = 0; word < words; ++word)
    if (const std::size_t start = word * bits_per_word; mask[word] != 0)
      _mm512_mask_storeu_epi8(host + start, mask[word],
                              _mm512_maskz_loadu_epi8(mask[word], data + start));
}
#endif

} // namespace

void merge_changes(std::byte *host, const std::byte *data, const mask_word *mask, std::size_t words,
                   unsigned granule) {
#ifdef __x86_64__
  if (granule == 1 && __builtin_cpu_supports("avx512bw"))
    return merge_bytes_at_once(host, data, mask, words);
#endif
  constexpr decltype(&merge<1>) by_log2[] = {merge<1>, merge<2>, merge<4>, merge<8>};
  by_log2[__builtin_ctz(granule)](host, data, mask, words);
}

} // namespace cuport::detail
