// A host thread's stream, and the copies that are ordered with the kernels in it.
#pragma once

#include "lane.h"

#include <cstddef>
#include <memory>

namespace cuport::detail {

class queue {
public:
  explicit queue(std::unique_ptr<lane> own) : lane_(std::move(own)) {}

  cudaStream_t stream() const { return lane_->stream(); }

  void note_launch();

  /// Waits for the kernels launched so far, if there are any.
  void wait();

  /// The host may change its bytes as soon as this returns.
  void upload(std::byte *device, const std::byte *host, std::size_t size);
  void download(const newer_data &data);
  void poison(const newer_data &data);
  void copy_on_device(std::byte *to, const std::byte *from, std::size_t size);

  /// Pays for the first use of the memory pool and of each kind of copy. Nothing is counted.
  void warm_up();

private:
  void note_wait();

  std::unique_ptr<lane> lane_;
  bool ever_launched_ = false;
  bool kernels_pending_ = false;
};

} // namespace cuport::detail
