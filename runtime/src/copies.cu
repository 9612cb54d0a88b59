// Copies and fills arrays where they are. Kernels do it, since those can be part of a graph.
#include "copy_team.h"
#include "fresh_pages.h"
#include "report.h"

#include <cuport/cuport.h>

#include <cstdint>
#include <cstring>

namespace cuport::detail {
namespace {

struct alignas(16) wide_word {
  std::uint64_t halves[2];
};

/// The image of a vector.
template <class Word> struct row_of {
  Word *first;
  Word *end;
  Word *limit;
};

template <class Word> __global__ void copy_words(Word *to, const Word *from, long count) {
  for (const long index : grid_x(0, count))
    to[index] = from[index];
}

template <class Word> __global__ void fill_words(Word *to, Word value, long count) {
  for (const long index : grid_x(0, count))
    to[index] = value;
}

template <class Word>
__global__ void copy_words_of_rows(const row_of<Word> *to, const row_of<Word> *from, long rows,
                                   long most_words) {
  for (const long row : grid_y<4>(0, rows))
    for (const long index : grid_x(0, most_words))
      if (index < from[row].end - from[row].first)
        to[row].first[index] = from[row].first[index];
}

/// Calls `use` with the widest word whose size divides `bits`.
template <class Use> auto with_word(std::uintptr_t bits, Use use) {
  return bits % 16 == 0  ? use(wide_word())
         : bits % 8 == 0 ? use(std::uint64_t())
         : bits % 4 == 0 ? use(std::uint32_t())
                         : use(std::uint8_t());
}

std::uintptr_t bits_of(const void *pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

struct copying {
  void *to;
  const void *from;
  size_type size;
  /// What the host would do for each byte.
  double operations;
  site where;

  template <class Word> bool operator()(Word /*kind*/) const {
    const span<Word> target(static_cast<Word *>(to), size / sizeof(Word));
    const span<const Word> source(static_cast<const Word *>(from), target.size());
    region gpu(where.file, where.line);
    const launch d = gpu.acquire({"cuport::copy", where.file, where.line},
                                 shape(target.size()).work(operations * sizeof(Word)), read(source),
                                 write(target));
    if (d)
      copy_words<Word><<<d.grid, d.block, 0, d.stream>>>(d(target), d(source), long(target.size()));
    return static_cast<bool>(d);
  }
};

struct filling {
  void *to;
  size_type size;
  const void *value;
  size_type value_size;
  site where;

  template <class Word> bool operator()(Word repeated) const {
    if (sizeof(Word) % value_size != 0)
      return false;
    for (size_type at = 0; at < sizeof(Word); at += value_size)
      std::memcpy(reinterpret_cast<char *>(&repeated) + at, value, value_size);
    const span<Word> target(static_cast<Word *>(to), size / sizeof(Word));
    region gpu(where.file, where.line);
    const launch d = gpu.acquire({"cuport::fill", where.file, where.line},
                                 shape(target.size()).work(sizeof(Word)), write(target));
    if (d)
      fill_words<Word><<<d.grid, d.block, 0, d.stream>>>(d(target), repeated, long(target.size()));
    return static_cast<bool>(d);
  }
};

struct copying_rows {
  const launch &d;
  void *to;
  const void *from;
  long rows;
  long most_words;

  template <class Word> bool operator()(Word /*kind*/) const {
    copy_words_of_rows<Word><<<d.grid, d.block, 0, d.stream>>>(
        static_cast<const row_of<Word> *>(to), static_cast<const row_of<Word> *>(from), rows,
        most_words);
    return true;
  }
};

void copy_on_host(char *to, const char *from, size_type size) {
  constexpr size_type piece = size_type(1) << 18;
  const user_call call({nullptr, 0});
  if (!copy_team::wants(size))
    return static_cast<void>(std::memmove(to, from, size));
  populate_if_fresh({bits_of(to), bits_of(to) + size});
  copy_team::share(size, piece, [&](size_type offset, size_type part) {
    std::memmove(to + offset, from + offset, part);
  });
}

} // namespace

void copy_range(void *to, const void *from, size_type size, bool may_stay, site where) noexcept {
  if (size == 0 || to == from)
    return;
  if (this_thread.resident) {
    if (may_stay && is_newer_on_device(from, size) &&
        with_word(bits_of(to) | bits_of(from) | size, copying{to, from, size, 1, where}))
      return;
    fetch_range(from, size, false, where);
    discard_range(to, size, where);
  }
  copy_on_host(static_cast<char *>(to), static_cast<const char *>(from), size);
}

void copy_to_new(void *to, const void *from, size_type size, site where) noexcept {
  // Touching a page for the first time costs more than uploading it. Another thread can do that
  // while kernels use the copy.
  constexpr double operations_with_faults = 4;
  if (this_thread.in_region && leaves_untouched(size) &&
      !(this_thread.resident && is_newer_on_device(from, size)) &&
      with_word(bits_of(to) | bits_of(from) | size,
                copying{to, from, size, operations_with_faults, where}))
    return populate_meanwhile({bits_of(to), bits_of(to) + size});
  copy_range(to, from, size, true, where);
}

bool fill_range(void *to, size_type size, const void *value, size_type value_size,
                site where) noexcept {
  if (is_newer_on_device(to, size) &&
      with_word(bits_of(to) | size, filling{to, size, value, value_size, where}))
    return true;
  discard_range(to, size, where);
  return false;
}

void copy_rows(const launch &active, void *to, const void *from, long rows, long most_words,
               size_type word) noexcept {
  with_word(word, copying_rows{active, to, from, rows, most_words});
}

} // namespace cuport::detail
