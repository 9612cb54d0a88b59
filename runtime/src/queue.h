// A host thread's streams, and the copies that are ordered with the kernels in them.
#pragma once

#include "lane.h"
#include "streams.h"

#include <cstddef>
#include <memory>

namespace cuport::detail {

class queue {
public:
  explicit queue(std::unique_ptr<lane> own) : lane_(std::move(own)), order_(lane_->stream()) {}

  streams &order() { return order_; }
  cudaStream_t stream() { return order_.current(); }

  void note_launch();

  // The host needs what these give it, so a failure stops the program.

  /// Waits for the kernels in the current stream, if there are any.
  void wait();
  void download(const newer_data &data);
  void poison(const newer_data &data);

  // A failure of these gives up the device, and makes a result false.

  /// Waits for the kernels in every stream.
  bool wait_for_all();
  /// Waits for all that is in the current stream, so that the memory freed there can be had again.
  void drain() { route().drain(); }
  /// The host may change its bytes as soon as this returns. `comes_back` says that a download will
  /// write them.
  void upload(std::byte *device, const std::byte *host, std::size_t size, bool comes_back = false);
  /// The same for bytes that a kernel may change. If `host` is null, they are on the device
  /// already.
  void set_twins(std::byte *device, std::byte *twin, const std::byte *host, std::size_t size);
  bool copy_on_device(std::byte *to, const std::byte *from, std::size_t size);
  bool zero(void *device, std::size_t size);

  /// Pays for the first use of the memory pool and of each kind of copy. Nothing is counted.
  void warm_up();

private:
  void note_wait();
  /// The lane, in the current stream.
  lane &route();

  std::unique_ptr<lane> lane_;
  streams order_;
  bool kernels_pending_ = false;
};

} // namespace cuport::detail
