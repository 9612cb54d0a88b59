// The functions of <cctype>, which the device lacks. There they follow the "C" locale.
#pragma once

#include <cuport/utility.h>

#include <cctype>

#ifdef __CUDA_ARCH__
#define CUPORT_EITHER(name, in_c_locale) return in_c_locale
#else
#define CUPORT_EITHER(name, in_c_locale) return detail::on_device() ? (in_c_locale) : (std::name)(c)
#endif

namespace cuport {

CUPORT_INLINE bool isupper(int c) { CUPORT_EITHER(isupper, c >= 'A' && c <= 'Z'); }
CUPORT_INLINE bool islower(int c) { CUPORT_EITHER(islower, c >= 'a' && c <= 'z'); }
CUPORT_INLINE bool isdigit(int c) { CUPORT_EITHER(isdigit, c >= '0' && c <= '9'); }
CUPORT_INLINE bool isalpha(int c) { CUPORT_EITHER(isalpha, isupper(c) || islower(c)); }
CUPORT_INLINE bool isalnum(int c) { CUPORT_EITHER(isalnum, isalpha(c) || isdigit(c)); }
CUPORT_INLINE bool isspace(int c) { CUPORT_EITHER(isspace, c == ' ' || (c >= '\t' && c <= '\r')); }
CUPORT_INLINE bool ispunct(int c) { CUPORT_EITHER(ispunct, c > ' ' && c <= '~' && !isalnum(c)); }

namespace detail {

/// glibc takes a negative `char` for the same byte, unless it is EOF.
CUPORT_INLINE int as_byte(int c) { return c >= -128 && c < -1 ? c + 256 : c; }

} // namespace detail

CUPORT_INLINE int toupper(int c) {
  CUPORT_EITHER(toupper, islower(c) ? c - 32 : detail::as_byte(c));
}
CUPORT_INLINE int tolower(int c) {
  CUPORT_EITHER(tolower, isupper(c) ? c + 32 : detail::as_byte(c));
}

} // namespace cuport

#undef CUPORT_EITHER
