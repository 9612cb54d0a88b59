// Copies and fills of whole arrays between kernels. Where the data is on the device, so is the
// work; elsewhere each does what the original did.
//
//   old = u;   becomes   cuport::assigning(old) = u;
#pragma once

#include <cuport/expiring.h>

namespace cuport {
namespace detail {

/// Whether most of these bytes are on the device, and whether most are newer there.
bool is_on_device(const void *first, size_type size) noexcept;
bool is_newer_on_device(const void *first, size_type size) noexcept;
/// Whether the device is running, and this many bytes are worth a call of the system.
bool leaves_untouched(size_type bytes) noexcept;

/// Only with `may_stay` may the copy be left on the device.
void copy_range(void *to, const void *from, size_type size, bool may_stay, site where) noexcept;
/// The same for memory that has just been allocated.
void copy_to_new(void *to, const void *from, size_type size, site where) noexcept;
/// False if the host has to do it. The bytes' old value is dropped either way.
bool fill_range(void *to, size_type size, const void *value, size_type value_size,
                site where) noexcept;
/// Launches the copy between two tables of vectors, in words of this many bytes.
void copy_rows(const launch &active, void *to, const void *from, long rows, long most_words,
               size_type word) noexcept;

#if defined(__GLIBCXX__) && !defined(_GLIBCXX_DEBUG) && !defined(_GLIBCXX_SANITIZE_VECTOR)
constexpr bool can_leave_unfilled = true;
#else
constexpr bool can_leave_unfilled = false;
#endif

/// A vector whose elements have not been written.
template <class Vector> struct unfilled : Vector {
  explicit unfilled(size_type count) {
    this->reserve(count);
    this->_M_impl._M_finish += count;
  }
};

template <class Vector> size_type bytes_in(const Vector &vector) {
  return vector.size() * sizeof(*vector.data());
}

template <class Type, class = void> constexpr bool is_flat_vector = false;
template <class Type>
constexpr bool is_flat_vector<Type, std::enable_if_t<is_vector<Type> && !is_string<Type>>> =
    std::is_trivially_copyable_v<typename Type::value_type>;

template <class Type, class = void> constexpr bool is_vector_of_rows = false;
template <class Type>
constexpr bool is_vector_of_rows<Type, std::enable_if_t<is_vector<Type>>> =
    is_flat_vector<typename Type::value_type>;

template <class Type>
using assign_member = decltype(std::declval<Type &>().assign_for_gpu(std::declval<Type &>()));

} // namespace detail

inline void *memcpy(void *to, const void *from, detail::size_type size,
                    detail::site where = detail::site::here()) {
  if (!detail::this_thread.resident)
    return __builtin_memcpy(to, from, size);
  detail::copy_range(to, from, size, detail::is_on_device(to, size), where);
  return to;
}

inline void *memset(void *to, int value, detail::size_type size,
                    detail::site where = detail::site::here()) {
  const auto byte = static_cast<unsigned char>(value);
  return detail::this_thread.resident && detail::fill_range(to, size, &byte, 1, where)
             ? to
             : __builtin_memset(to, value, size);
}

/// Initialises a vector that is `expiring`.
template <class Vector>
Vector copy_of(const Vector &source, detail::site where = detail::site::here()) {
  const detail::size_type size = detail::bytes_in(source);
  if constexpr (detail::can_leave_unfilled) {
    if (detail::this_thread.resident || detail::leaves_untouched(size)) {
      detail::unfilled<Vector> copy(source.size());
      detail::claim(static_cast<Vector &>(copy));
      detail::copy_to_new(copy.data(), source.data(), size, where);
      return static_cast<Vector &&>(copy);
    }
  } else if (detail::this_thread.resident) {
    detail::fetch_range(source.data(), size, false, where);
  }
  return source;
}

namespace detail {

template <class Value> class assignment {
public:
  assignment(Value &&target, site where) : target_(target), where_(where) {}

  // NOLINTNEXTLINE(misc-unconventional-assign-operator): it stands for the target's
  template <class Source> decltype(auto) operator=(Source &&source) const {
    if constexpr (!std::is_same_v<const plain, const std::remove_reference_t<Source>>) {
      return static_cast<Value &&>(target_) = static_cast<Source &&>(source);
    } else if constexpr (std::is_array_v<plain>) {
      fetch(source);
      __builtin_memmove(&target_, &source, sizeof target_);
    } else {
      if (!this_thread.resident || !assigns(source))
        target_ = static_cast<Source &&>(source);
      return (target_);
    }
  }

  template <class Vector = std::remove_reference_t<Value>>
  void assign(size_type count, typename Vector::value_type value) const {
    if constexpr (!is_flat_vector<Vector>)
      target_.assign(count, value);
    else if (!this_thread.resident || count != target_.size() ||
             !fill_range(target_.data(), bytes_in(target_), &value, sizeof value, where_))
      reallocating(target_, where_).assign(count, value);
  }

private:
  using plain = std::remove_reference_t<Value>;

  /// False if the plain assignment is still to be made.
  bool assigns(const plain &source) const {
    if (__builtin_addressof(source) == __builtin_addressof(target_))
      return false;
    if constexpr (is_flat_vector<plain>) {
      if (source.size() == target_.size()) {
        cuport::memcpy(target_.data(), source.data(), bytes_in(source), where_);
      } else {
        fetch_range(source.data(), bytes_in(source), false, where_);
        claim(discard(target_, where_) = source);
      }
      return true;
    } else if constexpr (has<assign_member, plain>) {
      target_.assign_for_gpu(source);
      return true;
    } else if constexpr (std::is_trivially_copyable_v<plain>) {
      fetch(source);
      return false;
    } else {
      if constexpr (is_vector_of_rows<plain>)
        if (copies_rows(source))
          return true;
      release_device(where_);
      return false;
    }
  }

  void fetch(const plain &source) const {
    if (!this_thread.resident)
      return;
    fetch_range(__builtin_addressof(source), sizeof source, false, where_);
    fetch_range(__builtin_addressof(target_), sizeof source, true, where_);
  }

  bool copies_rows(const plain &source) const {
    const size_type rows = source.size();
    const size_type middle = rows / 2;
    if (rows == 0 || rows != target_.size() ||
        !is_newer_on_device(source[middle].data(), bytes_in(source[middle])) ||
        !is_on_device(target_[middle].data(), bytes_in(target_[middle])))
      return false;
    constexpr size_type alignment = alignof(typename plain::value_type::value_type);
    constexpr size_type word = alignment == 2 ? 1 : least(alignment, sizeof(long));
    long words = 0;
    for (size_type row = 0; row < rows; ++row) {
      if (source[row].size() != target_[row].size())
        return false;
      words = most(words, bytes_in(source[row]) / word);
    }
    region gpu(where_.file, where_.line);
    const launch d = gpu.acquire({"cuport::copy", where_.file, where_.line},
                                 shape<4>(words, rows).work(2), read(source), update(target_));
    if (d)
      copy_rows(d, d(target_), d(source), static_cast<long>(rows), words, word);
    return static_cast<bool>(d);
  }

  plain &target_;
  site where_;
};

} // namespace detail

/// Stands for a vector, or an object that holds some, that is given new contents.
template <class Value>
detail::assignment<Value> assigning(Value &&target, detail::site where = detail::site::here()) {
  return {static_cast<Value &&>(target), where};
}

} // namespace cuport
