// A small cache that drops what was used longest ago. A user's share keeps an entry alive.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace cuport::detail {

template <class Entry> class recent {
public:
  /// Null if none matches.
  template <class Matches> std::shared_ptr<Entry> find(Matches matches) {
    const auto found = std::find_if(slots_.begin(), slots_.end(),
                                    [&](const slot &each) { return matches(*each.entry); });
    if (found == slots_.end())
      return nullptr;
    std::rotate(slots_.begin(), found, found + 1);
    return slots_.front().entry;
  }

  void add(std::shared_ptr<Entry> entry, std::size_t bytes) {
    slots_.insert(slots_.begin(), {std::move(entry), bytes});
    std::size_t kept = 0;
    for (std::size_t total = 0; kept < std::min(slots_.size(), most_entries); ++kept)
      if ((total += slots_[kept].bytes) > most_bytes && kept >= fewest_entries)
        break;
    slots_.resize(kept);
  }

  /// Drops all but the latest few of the entries that are `alike`, each of which takes long to tell
  /// from the next.
  template <class Alike> void thin_out(Alike alike) {
    std::size_t kept = 0, seen = 0;
    for (slot &each : slots_)
      if (!alike(*each.entry) || ++seen <= most_alike)
        std::swap(slots_[kept++], each);
    slots_.resize(kept);
  }

  void clear() { slots_.clear(); }

private:
  static constexpr std::size_t most_alike = 3;
  static constexpr std::size_t fewest_entries = 8;
  static constexpr std::size_t most_entries = 64;
  static constexpr std::size_t most_bytes = std::size_t(32) << 20;

  struct slot {
    std::shared_ptr<Entry> entry;
    std::size_t bytes;
  };

  std::vector<slot> slots_;
};

} // namespace cuport::detail
