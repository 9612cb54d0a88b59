// One host thread's route to and from the device: a stream and a pinned buffer.
#pragma once

#include "changes.h"
#include "resources.h"

#include <cstddef>
#include <memory>
#include <utility>

namespace cuport::detail {

/// Device bytes that are newer than the host's.
struct newer_data {
  std::byte *host;
  const std::byte *device;
  /// Null if all of them come back; else only those that differ from it (see changes.h).
  std::byte *twin;
  std::size_t size;
  unsigned granule;
  /// With a twin, the mask that `lane::compare` makes, and whether that is still on its way.
  const mask_word *changes = nullptr;
  bool is_blind = false;

  /// The part that starts at `offset`, of at most `limit` bytes. It starts at a word of the mask.
  newer_data part(std::size_t offset, std::size_t limit) const;
  std::size_t mask_bytes() const;
  /// The offset and size of the stretch that has to be fetched.
  std::pair<std::size_t, std::size_t> needed() const;
  /// Makes the host current from a buffer that holds that stretch, at its offset.
  void store(const std::byte *fetched) const;
};

class lane {
public:
  /// The most that one call takes. Pinning costs about 0.6 ms a MiB.
  static constexpr std::size_t chunk_size = std::size_t(2) << 20;

  /// Null if there is no room.
  static std::unique_ptr<lane> create();

  cudaStream_t stream() const { return borrowed_ != nullptr ? borrowed_ : stream_.get(); }
  /// Makes later calls use this stream.
  void borrow(cudaStream_t stream) { borrowed_ = stream; }
  /// A failure gives up the device.
  void drain();

  /// Returns once the host's bytes have been read; they arrive in the stream's order. A failure
  /// gives up the device.
  void upload(std::byte *device, const std::byte *host, std::size_t size);

  /// The most bytes that `compare` takes.
  static std::size_t longest_comparison(unsigned granule);
  /// Gives data that has a twin its mask, which lasts until the next call.
  newer_data compare(newer_data data);
  /// Returns the bytes that crossed, once the host is current. Data with a twin needs its mask.
  std::size_t download(const newer_data &data);

  /// Overwrites the host bytes that `download` would.
  void poison(const newer_data &data);

private:
  mask_word *mask() const;
  void wait();
  /// An upload in another stream may still be reading the buffer.
  void finish_uploads();
  void fetch(const std::byte *device, std::size_t offset, std::size_t size);

  unique_stream stream_;
  cudaStream_t borrowed_ = nullptr;
  /// A chunk, then a mask.
  pinned_memory buffer_;
  /// An upload fills one half of the buffer while the device reads the other.
  unique_event half_read_[2];
  unsigned next_half_ = 0;
  bool has_uploads_ = false;
};

} // namespace cuport::detail
