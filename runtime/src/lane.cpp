#include "lane.h"

#include "failure.h"
#include "platform.h"
#include "report.h"

#include <algorithm>
#include <climits>
#include <cstring>

namespace cuport::detail {
namespace {

/// Up to this size, fetching everything is quicker than waiting to learn what changed.
constexpr std::size_t fetch_blindly_up_to = std::size_t(64) << 10;
constexpr std::size_t mask_size = std::size_t(2) << 20;

} // namespace

newer_data newer_data::part(std::size_t offset, std::size_t limit) const {
  return {host + offset,
          device + offset,
          twin != nullptr ? twin + offset : nullptr,
          std::min(limit, size - offset),
          granule,
          changes != nullptr ? changes + offset / granule / bits_per_word : nullptr,
          is_blind};
}

std::size_t newer_data::mask_bytes() const {
  return twin != nullptr ? mask_words(size / granule) * sizeof(mask_word) : 0;
}

std::pair<std::size_t, std::size_t> newer_data::needed() const {
  if (twin == nullptr || is_blind)
    return {0, size};
  std::size_t first = 0;
  std::size_t end = mask_words(size / granule);
  while (first < end && changes[first] == 0)
    ++first;
  while (first < end && changes[end - 1] == 0)
    --end;
  const std::size_t word_bytes = bits_per_word * granule;
  return {first * word_bytes,
          first < end ? std::min(end * word_bytes, size) - first * word_bytes : 0};
}

void newer_data::store(const std::byte *fetched) const {
  if (twin == nullptr)
    std::memcpy(host, fetched, size);
  else
    merge_changes(host, fetched, changes, mask_words(size / granule), granule);
}

std::unique_ptr<lane> lane::create() {
  auto made = std::make_unique<lane>();
  made->stream_ = make_stream();
  made->buffer_ = allocate_pinned(chunk_size + mask_size);
  for (unique_event &event : made->half_read_)
    event = make_event();
  if (!made->stream_ || !made->buffer_ || !made->half_read_[0] || !made->half_read_[1])
    return nullptr;
  return made;
}

void lane::wait() { check(cudaStreamSynchronize(stream()), "finish the work on the GPU"); }

void lane::drain() { attempt(cudaStreamSynchronize(stream()), "finish the work on the GPU"); }

void lane::upload(std::byte *device, const std::byte *host, std::size_t size) {
  constexpr std::size_t half_size = chunk_size / 2;
  constexpr const char *action = "copy to the GPU";
  has_uploads_ = true;
  for (std::size_t offset = 0; offset < size; offset += half_size, next_half_ ^= 1) {
    const std::size_t part = std::min(half_size, size - offset);
    std::byte *half = buffer_.get() + next_half_ * half_size;
    cudaEvent_t was_read = half_read_[next_half_].get();
    if (!attempt(cudaEventSynchronize(was_read), action))
      return;
    read_host(half, host + offset, part);
    if (!attempt(cudaMemcpyAsync(device + offset, half, part, cudaMemcpyHostToDevice, stream()),
                 action) ||
        !attempt(cudaEventRecord(was_read, stream()), action))
      return;
  }
}

void lane::finish_uploads() {
  if (!std::exchange(has_uploads_, false))
    return;
  for (const unique_event &was_read : half_read_)
    check(cudaEventSynchronize(was_read.get()), "copy from the GPU");
}

void lane::fetch(const std::byte *device, std::size_t offset, std::size_t size) {
  finish_uploads();
  check(cudaMemcpyAsync(buffer_.get() + offset, device + offset, size, cudaMemcpyDeviceToHost,
                        stream()),
        "copy from the GPU");
  wait();
}

mask_word *lane::mask() const { return reinterpret_cast<mask_word *>(buffer_.get() + chunk_size); }

std::size_t lane::longest_comparison(unsigned granule) { return mask_size * CHAR_BIT * granule; }

newer_data lane::compare(newer_data data) {
  find_changes({data.device, data.twin, data.size / data.granule, data.granule, false}, mask(),
               stream());
  if (data.size > fetch_blindly_up_to)
    wait();
  data.changes = mask();
  data.is_blind = data.size <= fetch_blindly_up_to;
  return data;
}

std::size_t lane::download(const newer_data &data) {
  const auto [first, size] = data.needed();
  if (size != 0) {
    fetch(data.device, first, size);
    data.store(buffer_.get());
  }
  return size + data.mask_bytes();
}

void lane::poison(const newer_data &data) {
  if (data.twin == nullptr) {
    std::memset(data.host, poison_byte, data.size);
    return;
  }
  const std::size_t elements = data.size / data.granule;
  find_changes({data.device, data.twin, elements, data.granule, true}, mask(), stream());
  wait();
  finish_uploads();
  std::memset(buffer_.get(), poison_byte, data.size);
  merge_changes(data.host, buffer_.get(), mask(), mask_words(elements), data.granule);
}

} // namespace cuport::detail
