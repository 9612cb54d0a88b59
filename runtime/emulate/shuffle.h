// The seeded source of the order in which blocks and threads run.
#pragma once

#include <cstdint>

namespace cuport::emulate {

/// A pseudo-random number below `limit`, from the sequence that CUPORT_EMULATE_SEED selects.
std::uint64_t random_below(std::uint64_t limit);

/// The numbers below `count`, once each, without storing them: a random start, and a random stride
/// that shares no factor with the count.
class shuffled_numbers {
public:
  explicit shuffled_numbers(std::uint64_t count);

  std::uint64_t next() {
    at_ = (at_ + stride_) % count_;
    return at_;
  }

private:
  std::uint64_t count_;
  std::uint64_t at_;
  std::uint64_t stride_;
};

} // namespace cuport::emulate
