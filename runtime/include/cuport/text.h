// Strings that a kernel compares, or passes on as views.
#pragma once

#include <cuport/alarm.h>
#include <cuport/cuport.h>

#include <string_view>

namespace cuport {

/// A std::string_view of a string, a view or a literal, which either side can make, search and
/// compare.
class text : public std::string_view {
public:
  template <class Holder>
  CUPORT_INLINE explicit text(const Holder &holder)
      : std::string_view(view(holder).data(), view(holder).size()) {}
  template <detail::size_type Size>
  CUPORT_INLINE explicit text(const char (&literal)[Size])
      : std::string_view(literal, length_of(literal)) {}

  CUPORT_INLINE size_type find(char wanted, size_type from = 0) const {
    for (; from < size(); ++from)
      if ((*this)[from] == wanted)
        return from;
    return npos;
  }

  CUPORT_INLINE std::string_view substr(size_type from = 0, size_type count = npos) const {
    if (from > size())
      CUPORT_FAIL(return std::string_view::substr(from, count));
    return {data() + from, count < size() - from ? count : size() - from};
  }

  CUPORT_INLINE friend bool operator==(text a, text b) {
    return a.size() == b.size() && order(a, b) == 0;
  }
  CUPORT_INLINE friend bool operator!=(text a, text b) { return !(a == b); }
  CUPORT_INLINE friend bool operator<(text a, text b) { return order(a, b) < 0; }
  CUPORT_INLINE friend bool operator>(text a, text b) { return b < a; }
  CUPORT_INLINE friend bool operator<=(text a, text b) { return !(b < a); }
  CUPORT_INLINE friend bool operator>=(text a, text b) { return !(a < b); }

private:
  CUPORT_INLINE static size_type length_of(const char *literal) {
    size_type length = 0;
    while (literal[length] != 0)
      ++length;
    return length;
  }

  CUPORT_INLINE static long order(text a, text b) {
    for (size_type index = 0; index < a.size() && index < b.size(); ++index)
      if (a[index] != b[index])
        return static_cast<unsigned char>(a[index]) - static_cast<unsigned char>(b[index]);
    return static_cast<long>(a.size()) - static_cast<long>(b.size());
  }
};

} // namespace cuport
