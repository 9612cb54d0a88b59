#include "queue.h"

#include "conveyor.h"
#include "failure.h"
#include "fresh_pages.h"
#include "patches.h"
#include "platform.h"
#include "report.h"
#include "stats.h"

#include <utility>

namespace cuport::detail {
namespace {

/// The driver puts a copy this small straight into the stream, with no buffer to wait for.
constexpr std::size_t direct_upload_up_to = std::size_t(64) << 10;

/// The driver reads pageable memory before an asynchronous copy returns, but pinned memory later.
bool is_pageable(const std::byte *host) {
  cudaPointerAttributes attributes{};
  return attempt(cudaPointerGetAttributes(&attributes, host), "examine a host pointer") &&
         attributes.type == cudaMemoryTypeUnregistered;
}

void note_upload(std::size_t size) {
  log_event("copy", "copy %zu bytes to the GPU", size);
  stats::bytes_to_device += size;
}

void upload_alone(lane &own, std::byte *device, const std::byte *host, std::size_t size) {
  if (size <= direct_upload_up_to && is_pageable(host)) {
    attempt(cudaMemcpyAsync(device, host, size, cudaMemcpyHostToDevice, own.stream()),
            "copy to the GPU");
    return;
  }
  own.upload(device, host, size);
}

void download_chunks(lane &own, const newer_data &data) {
  if (conveyor::takes(data.size)) {
    stats::bytes_to_host += conveyor::download(data, own.stream());
    return;
  }
  for (std::size_t offset = 0; offset < data.size; offset += lane::chunk_size)
    stats::bytes_to_host += own.download(data.part(offset, lane::chunk_size));
}

} // namespace

void queue::note_launch() {
  if (order_.note_launch())
    ++stats::streams;
  kernels_pending_ = true;
}

void queue::note_wait() {
  if (std::exchange(kernels_pending_, false))
    ++stats::host_waits;
}

lane &queue::route() {
  lane_->borrow(stream());
  return *lane_;
}

void queue::wait() {
  if (!order_.finish_current() || order_.is_broken())
    stop_after_failure();
  note_wait();
}

bool queue::wait_for_all() {
  note_wait();
  return order_.finish_all();
}

void queue::upload(std::byte *device, const std::byte *host, std::size_t size, bool comes_back) {
  const profiler_range range("cuport: to device");
  note_upload(size);
  if (!conveyor::takes(size)) {
    if (comes_back && size > direct_upload_up_to)
      populate_if_fresh({address_of(host), address_of(host) + size});
    upload_alone(route(), device, host, size);
    return;
  }
  if (kernels_pending_) // so that the copying threads do not wait for them too
    drain();
  note_wait();
  conveyor::upload(device, host, size, comes_back, stream());
}

void queue::set_twins(std::byte *device, std::byte *twin, const std::byte *host, std::size_t size) {
  if (size > longest_patch) {
    if (host != nullptr)
      upload(device, host, size, true);
    copy_on_device(twin, device, size);
  } else if (host != nullptr) {
    note_upload(size);
    send_patch(device, twin, host, size, stream());
  } else {
    copy_patch(twin, device, size, stream());
  }
}

void queue::download(const newer_data &data) {
  const profiler_range range("cuport: to host");
  if (order_.is_broken())
    stop_after_failure();
  log_event("copy", "copy %s%zu bytes to the host", data.twin != nullptr ? "the changes in " : "",
            data.size);
  note_wait();
  const std::size_t longest =
      data.twin != nullptr ? lane::longest_comparison(data.granule) : data.size;
  for (std::size_t offset = 0; offset < data.size; offset += longest) {
    const newer_data part = data.part(offset, longest);
    download_chunks(route(), data.twin != nullptr ? route().compare(part) : part);
  }
  order_.note_finished();
}

void queue::poison(const newer_data &data) {
  for (std::size_t offset = 0; offset < data.size; offset += lane::chunk_size)
    route().poison(data.part(offset, lane::chunk_size));
}

bool queue::copy_on_device(std::byte *to, const std::byte *from, std::size_t size) {
  return attempt(cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream()),
                 "copy on the GPU");
}

bool queue::zero(void *device, std::size_t size) {
  return attempt(cudaMemsetAsync(device, 0, size, stream()), "clear device memory");
}

void queue::warm_up() {
  std::byte host[8] = {};
  const device_memory memory = allocate_on_device(2 * sizeof host, stream());
  if (!memory)
    return;
  std::byte *twin = memory.get() + sizeof host;
  upload_alone(route(), memory.get(), host, sizeof host);
  copy_on_device(twin, memory.get(), sizeof host);
  if (!device_has_failed())
    lane_->download(lane_->compare({host, memory.get(), twin, sizeof host, sizeof host}));
}

} // namespace cuport::detail
