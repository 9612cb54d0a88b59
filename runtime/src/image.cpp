#include "image.h"

#include "failure.h"
#include "platform.h"
#include "readable.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace cuport::detail {
namespace {

constexpr std::size_t word_size = sizeof(address);

std::size_t words_for(std::size_t bytes) { return (bytes + word_size - 1) / word_size; }

} // namespace

std::size_t image::append(host_range object, std::size_t alignment) {
  // The host's words must be the image's too.
  const std::size_t offset = size() + (object.first - size()) % std::max(alignment, word_size);
  words_.resize(words_for(offset + object.size()));
  is_link_.resize(words_.size());
  if (!object.empty())
    read_host(reinterpret_cast<std::byte *>(words_.data()) + offset, bytes_at(object.first),
              object.size());
  return offset;
}

bool image::matches(std::size_t offset, host_range object) const {
  return same_on_host(reinterpret_cast<const std::byte *>(words_.data()) + offset,
                      bytes_at(object.first), object.size());
}

void image::redirect(const image &original, std::size_t offset, std::size_t size,
                     host_range elements, target to) {
  if (elements.first == 0)
    return;
  for (std::size_t word = words_for(offset); word < (offset + size) / word_size; ++word) {
    const address before = original.words_[word];
    if (before == elements.first || before == elements.end) {
      words_[word] = to.value + (before - elements.first);
      is_link_[word] = to.is_link;
    }
  }
}

void image::paste(std::size_t offset, const image &from, address base, std::size_t size) {
  from.read(0, size, base, words_.data() + offset / word_size);
  std::fill_n(is_link_.data() + offset / word_size, size / word_size, 0);
}

bool image::links_below(std::size_t size) const {
  for (std::size_t word = 0; word < words_.size(); ++word)
    if (is_link_[word] != 0 && words_[word] < size)
      return true;
  return false;
}

void image::blank(std::size_t size) {
  std::fill_n(words_.data(), words_for(size), 0);
  std::fill_n(is_link_.data(), words_for(size), 0);
}

void image::read(std::size_t offset, std::size_t size, address base, void *to) const {
  auto *bytes = static_cast<std::byte *>(to);
  std::memcpy(bytes, reinterpret_cast<const std::byte *>(words_.data()) + offset, size);
  for (std::size_t word = words_for(offset); word < (offset + size) / word_size; ++word) {
    const address linked = base + words_[word];
    if (is_link_[word] != 0)
      std::memcpy(bytes + word * word_size - offset, &linked, word_size);
  }
}

std::shared_ptr<const device_image> image_store::place(image wanted) {
  if (auto found = placed_.find([&](const device_image &each) { return each.source == wanted; }))
    return found;
  const std::size_t size = wanted.size();
  device_memory memory = allocate_on_device(size, transfers_.stream());
  if (!memory)
    return nullptr;
  std::vector<std::byte> bytes(size);
  wanted.read(0, size, address_of(memory.get()), bytes.data());
  transfers_.upload(memory.get(), bytes.data(), size);
  if (device_has_failed())
    return nullptr;
  auto made = std::make_shared<device_image>(device_image{std::move(wanted), std::move(memory)});
  if (size > smallest_page)
    placed_.thin_out([&](const device_image &each) { return each.source.size() == size; });
  placed_.add(made, size);
  return made;
}

std::shared_ptr<const device_image> image_store::pin(image wanted) {
  pinned_memory memory = allocate_pinned(wanted.size());
  if (!memory)
    return nullptr;
  wanted.read(0, wanted.size(), address_of(memory.get()), memory.get());
  return std::make_shared<device_image>(
      device_image{std::move(wanted), nullptr, std::move(memory)});
}

} // namespace cuport::detail
