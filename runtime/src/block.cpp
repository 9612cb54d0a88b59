#include "block.h"

#include "failure.h"

#include <cstring>
#include <vector>

namespace cuport::detail {
namespace {

/// What CUDA gives an allocation, and what lets a warp's accesses fill whole transactions.
constexpr address allocation_alignment = 256;
/// Host and device addresses agree modulo this, so every element keeps its own alignment.
constexpr address element_alignment = 16;

} // namespace

std::optional<block> block::create(queue &transfers, host_range used, host_range capacity,
                                   address anchor) {
  capacity.first -= (capacity.first - (anchor - anchor % element_alignment)) % allocation_alignment;
  block made(transfers);
  made.anchor_ = anchor;
  made.used_ = used;
  made.capacity_ = capacity;
  made.data_ = allocate_on_device(capacity.size(), transfers.stream());
  if (!made.data_)
    return std::nullopt;
  made.use(true);
  return made;
}

block::~block() {
  if (!data_)
    return;
  use(true);
  data_.get_deleter().stream = twin_.get_deleter().stream = transfers_->stream();
}

bool block::grow_in_place(host_range wanted) {
  if (!capacity_.contains(wanted))
    return false;
  used_ = used_.joined(wanted);
  return true;
}

bool block::add_twin() {
  if (!twin_) {
    twin_ = allocate_on_device(capacity_.size(), transfers_->stream());
    use(true);
  }
  return has_twin();
}

void block::absorb(const block &other) {
  other.use(false);
  use(true);
  const address first = other.used_.first;
  transfers_->copy_on_device(on_device(first), other.on_device(first), other.used_.size());
  if (other.has_twin())
    transfers_->copy_on_device(mirror(twin_, first), other.mirror(other.twin_, first),
                               other.used_.size());
  other.states_.for_each(other.used_,
                         [&](host_range piece, status state) { states_.assign(piece, state); });
}

bool block::owns(host_range object) const {
  const auto covers = [&](const interval_map &map) {
    const auto [range, state] = map.first_piece(object);
    return state.current == holder::device && range.end == object.end;
  };
  return covers(states_) || covers(lent_);
}

void block::to_device(host_range range) {
  states_.for_each(range, [&](host_range piece, status state) {
    if (state.current != holder::host)
      return;
    use(true);
    transfers_->upload(on_device(piece.first), bytes_at(piece.first), piece.size());
    states_.assign(piece, {holder::both});
  });
}

void block::to_host(host_range range) {
  lent_.assign(range, {});
  states_.for_each(range, [&](host_range piece, status state) {
    if (!state.newer_on_device())
      return;
    use(false);
    transfers_->download(newer(piece, state));
    states_.assign(piece, {holder::both});
  });
}

void block::own_to_host(host_range range) {
  states_.for_each(range, [&](host_range piece, status state) {
    if (!state.newer_on_device())
      return;
    std::vector<std::byte> bytes(piece.size());
    use(false);
    transfers_->download({bytes.data(), on_device(piece.first), nullptr, piece.size(), 1});
    // Other threads may be reading an object that did not change.
    if (std::memcmp(bytes.data(), bytes_at(piece.first), piece.size()) != 0)
      std::memcpy(bytes_at(piece.first), bytes.data(), piece.size());
    states_.assign(piece, {holder::both});
  });
}

void block::to_device_for_update(host_range range, std::uint8_t granule) {
  states_.for_each(range, [&](host_range piece, status state) {
    if (!state.newer_on_device() && owns(piece)) {
      to_device(piece);
      mark_overwritten(piece);
      lent_.assign(piece, {});
    } else if (!state.newer_on_device()) {
      use(true);
      transfers_->set_twins(on_device(piece.first), mirror(twin_, piece.first),
                            state.current == holder::host ? bytes_at(piece.first) : nullptr,
                            piece.size());
      states_.assign(piece, {holder::device_in_part, granule});
    } else if (state.current == holder::device_in_part && granule < state.granule) {
      states_.assign(piece, {holder::device_in_part, granule});
    }
  });
}

void block::restore(host_range range, status state, const std::byte *saved) {
  if (!transfers_->copy_on_device(on_device(range.first), saved, range.size()))
    stop_after_failure();
  states_.assign(range, state);
}

void block::poison_host(host_range range) {
  states_.for_each(range, [&](host_range piece, status state) {
    if (!state.newer_on_device())
      return;
    use(true);
    transfers_->poison(newer(piece, state));
  });
}

newer_data block::newer(host_range range, status state) const {
  // A view of another type can cut a range inside an element.
  const bool whole_elements = (range.first | range.end) % state.granule == 0;
  return {bytes_at(range.first), on_device(range.first),
          state.current == holder::device_in_part ? mirror(twin_, range.first) : nullptr,
          range.size(), whole_elements ? state.granule : 1U};
}

} // namespace cuport::detail
