#include "shuffle.h"

#include "device.h"

#include <charconv>
#include <cstdlib>
#include <cstring>
#include <numeric>

namespace cuport::emulate {
namespace {

std::uint64_t read_seed() {
  std::uint64_t seed = 1;
  const char *text = std::getenv("CUPORT_EMULATE_SEED");
  if (text == nullptr || text[0] == '\0')
    return seed;
  const char *end = text + std::strlen(text);
  const auto [rest, error] = std::from_chars(text, end, seed);
  if (error != std::errc() || rest != end)
    stop("CUPORT_EMULATE_SEED must be a whole number from 0 to 2^64 - 1");
  return seed;
}

} // namespace

// SplitMix64. Only the one running grid calls it.
std::uint64_t random_below(std::uint64_t limit) {
  static std::uint64_t state = read_seed();
  std::uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return static_cast<std::uint64_t>((static_cast<__uint128_t>(bits ^ (bits >> 31)) * limit) >> 64);
}

shuffled_numbers::shuffled_numbers(std::uint64_t count)
    : count_(count), at_(random_below(count)), stride_(random_below(count)) {
  while (std::gcd(stride_, count) != 1)
    ++stride_;
}

} // namespace cuport::emulate
