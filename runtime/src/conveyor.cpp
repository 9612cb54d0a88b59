#include "conveyor.h"

#include "copy_team.h"
#include "failure.h"
#include "fresh_pages.h"
#include "platform.h"
#include "report.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

namespace cuport::detail::conveyor {
namespace {

constexpr std::size_t piece_size = std::size_t(128) << 10;
constexpr std::size_t pieces_in_batch = 8;
constexpr std::size_t batch_size = piece_size * pieces_in_batch;
constexpr std::size_t slots = 16;
/// The batches that wait for the bus, behind the one that the caller waits for.
constexpr std::size_t in_flight = 4;

struct ring {
  std::mutex one_copy_at_a_time;
  pinned_memory memory;
  unique_event crossed[slots];
  /// The batches of all uploads so far. The last `in_flight` may still be on their way.
  std::size_t sent = 0;

  std::byte *at(std::size_t offset) const { return memory.get() + offset % (slots * batch_size); }
  cudaEvent_t event_of(std::size_t batch) const { return crossed[batch % slots].get(); }
};

/// Null if there is no room. Never destroyed, since CUDA may be gone by then.
ring *the_ring() {
  static ring *const instance = []() -> ring * {
    auto made = std::make_unique<ring>();
    if (!(made->memory = allocate_pinned(slots * batch_size)))
      return nullptr;
    for (unique_event &event : made->crossed)
      if (!(event = make_event()))
        return nullptr;
    return made.release();
  }();
  return instance;
}

/// The host's half of one copy. Any thread may take the next piece, among the batches that are
/// open.
class pieces {
public:
  pieces(std::size_t size, std::function<void(std::size_t, std::size_t)> copy)
      : size_(size), count_((size + piece_size - 1) / piece_size), copy_(std::move(copy)) {}

  std::size_t batches() const { return (count_ + pieces_in_batch - 1) / pieces_in_batch; }
  void open_until(std::size_t batch) { open_ = std::min(batch * pieces_in_batch, count_); }

  /// Works until a batch that is open is done, and its slot free for another.
  void finish(std::size_t batch) {
    while (done_[batch % slots] != std::min(pieces_in_batch, count_ - batch * pieces_in_batch))
      take_one();
    done_[batch % slots] = 0;
  }

  void help() {
    while (next_ != count_)
      take_one();
  }

private:
  void take_one() {
    std::size_t piece = next_;
    if (piece >= open_)
      return std::this_thread::yield();
    if (!next_.compare_exchange_weak(piece, piece + 1))
      return;
    copy_(piece * piece_size, std::min(piece_size, size_ - piece * piece_size));
    ++done_[piece / pieces_in_batch % slots];
  }

  const std::size_t size_;
  const std::size_t count_;
  const std::function<void(std::size_t, std::size_t)> copy_;
  std::atomic<std::size_t> open_{0};
  std::atomic<std::size_t> next_{0};
  std::atomic<std::size_t> done_[slots] = {};
};

} // namespace

void start() {
  copy_team::start();
  the_ring();
}

bool takes(std::size_t size) { return copy_team::wants(size) && the_ring() != nullptr; }

void upload(std::byte *device, const std::byte *host, std::size_t size, bool comes_back,
            cudaStream_t stream) {
  constexpr const char *action = "copy to the GPU";
  if (comes_back)
    populate_if_fresh({address_of(host), address_of(host) + size});
  ring &staging = *the_ring();
  const std::lock_guard turn(staging.one_copy_at_a_time);
  // It goes on round the ring, so that it is staged while the one before still crosses the bus.
  const std::size_t before = staging.sent;
  const auto slot_at = [&](std::size_t offset) { return staging.at(before * batch_size + offset); };
  pieces work(size, [&](std::size_t offset, std::size_t part) {
    read_host(slot_at(offset), host + offset, part);
  });
  staging.sent += work.batches();
  const auto send = [&](std::size_t batch) {
    const std::size_t offset = batch * batch_size;
    return attempt(cudaMemcpyAsync(device + offset, slot_at(offset),
                                   std::min(batch_size, size - offset), cudaMemcpyHostToDevice,
                                   stream),
                   action) &&
           attempt(cudaEventRecord(staging.event_of(before + batch), stream), action);
  };
  const auto lead = [&] {
    bool works = true;
    for (std::size_t batch = 0; batch < work.batches(); ++batch) {
      work.open_until(batch + slots - in_flight);
      work.finish(batch);
      works = works && send(batch);
      works &= attempt(cudaEventSynchronize(staging.event_of(before + batch + slots - in_flight)),
                       action);
    }
    if (!works) // no event says when the ring is free again
      attempt(cudaStreamSynchronize(stream), action);
  };
  copy_team::run(lead, [&] { work.help(); });
}

std::size_t download(const newer_data &data, cudaStream_t stream) {
  constexpr const char *action = "copy from the GPU";
  if (data.twin == nullptr)
    populate_if_fresh({address_of(data.host), address_of(data.host) + data.size});
  check(cudaStreamSynchronize(stream), "finish the work on the GPU");
  ring &staging = *the_ring();
  const std::lock_guard turn(staging.one_copy_at_a_time);
  for (std::size_t back = 1; back <= in_flight; ++back)
    check(cudaEventSynchronize(staging.event_of(staging.sent + slots - back)), action);
  pieces work(data.size, [&](std::size_t offset, std::size_t part) {
    data.part(offset, part).store(staging.at(offset));
  });
  std::size_t crossed = data.mask_bytes();
  const auto fetch = [&](std::size_t batch) {
    const std::size_t offset = batch * batch_size;
    const auto [first, size] = data.part(offset, batch_size).needed();
    if (size != 0)
      check(cudaMemcpyAsync(staging.at(offset) + first, data.device + offset + first, size,
                            cudaMemcpyDeviceToHost, stream),
            action);
    check(cudaEventRecord(staging.event_of(batch), stream), action);
    crossed += size;
  };
  // A batch is fetched, then waited for, and finished only when its slot is wanted again.
  const auto lead = [&] {
    for (std::size_t step = 0; step < work.batches() + slots; ++step) {
      if (step >= slots)
        work.finish(step - slots);
      if (step < work.batches())
        fetch(step);
      if (step >= in_flight && step - in_flight < work.batches()) {
        check(cudaEventSynchronize(staging.event_of(step - in_flight)), action);
        work.open_until(step - in_flight + 1);
      }
    }
  };
  copy_team::run(lead, [&] { work.help(); });
  return crossed;
}

} // namespace cuport::detail::conveyor
