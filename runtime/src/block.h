// One device allocation that mirrors a stretch of host memory, byte for byte.
#pragma once

#include "host_range.h"
#include "interval_map.h"
#include "queue.h"
#include "resources.h"

#include <optional>

namespace cuport::detail {

class block {
public:
  /// A block for `used` with room to grow to `capacity`; nothing if the device is full. The array
  /// that starts at `anchor` is aligned for coalescing.
  static std::optional<block> create(queue &transfers, host_range used, host_range capacity,
                                     address anchor);

  block(block &&) = default;
  block &operator=(block &&) = delete;
  /// Frees the memory once all work on it is done.
  ~block();

  /// Orders the current stream after what it must follow to use this memory, and notes that use.
  void use(bool writes) const { transfers_->order().use(uses_, writes); }
  const last_use &uses() const { return uses_; }

  /// The number of the latest nest that listed it.
  unsigned long latest_nest() const { return latest_nest_; }
  void note_nest(unsigned long number) { latest_nest_ = number; }

  address anchor() const { return anchor_; }
  /// The device memory that it holds.
  std::size_t size() const { return capacity_.size() * (has_twin() ? 2 : 1); }
  host_range used() const { return used_; }
  const interval_map &states() const { return states_; }

  /// False if `wanted` is beyond the capacity.
  bool grow_in_place(host_range wanted);

  /// Where a host address falls, inside the block or not.
  std::byte *on_device(address host) const { return mirror(data_, host); }

  bool has_twin() const { return twin_ != nullptr; }
  /// False if the device is full.
  bool add_twin();

  /// Takes over the contents of a block within this one's range. If that has a twin, so must this.
  void absorb(const block &other);

  void to_device(host_range range);
  /// The same, when a kernel is about to write some of the range. Bytes that are not yet newer on
  /// the device need the twin.
  void to_device_for_update(host_range range, std::uint8_t granule);
  void to_host(host_range range);
  /// The same for bytes that no other thread may be writing, which so need no twin to tell what
  /// changed.
  void own_to_host(host_range range);
  /// Follows `to_host`, when the host is about to write.
  void mark_stale(host_range range) {
    states_.assign(range, {});
    lent_.assign(range, {});
  }
  /// Whether kernels have written all of an object, which so is no other thread's.
  bool owns(host_range object) const;
  /// Follows the host's access to such an object. It can go back to the kernels with no twin, and
  /// so does not split the range around it for good.
  void note_lent(host_range object) { lent_.assign(object, {holder::device}); }
  /// For when a kernel is about to write all of the range.
  void mark_overwritten(host_range range) { states_.assign(range, {holder::device}); }
  /// Puts back what the range held, from a copy on the device, with the status that it had.
  void restore(host_range range, status state, const std::byte *saved);
  void poison_host(host_range range);

private:
  explicit block(queue &transfers) : transfers_(&transfers) {}

  std::byte *mirror(const device_memory &memory, address host) const {
    return bytes_at(address_of(memory.get()) + (host - capacity_.first));
  }
  newer_data newer(host_range range, status state) const;

  queue *transfers_;
  address anchor_ = 0;
  host_range used_;
  /// What the allocation mirrors. Unlike `used_`, it may overlap other blocks.
  host_range capacity_;
  device_memory data_;
  device_memory twin_;
  interval_map states_;
  interval_map lent_;
  mutable last_use uses_;
  unsigned long latest_nest_ = 0;
};

} // namespace cuport::detail
