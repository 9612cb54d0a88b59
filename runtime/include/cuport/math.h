// Library functions that the device has only under another name. The library's own integer
// functions rest on builtins that nvcc drops from device code without a word.
#pragma once

#include <cuport/utility.h>

#include <bit>
#include <cmath>
#include <type_traits>

namespace cuport {

template <class First, class Second, class Third>
CUPORT_INLINE auto hypot(First x, Second y, Third z) {
  using value = decltype(std::hypot(x, y, z));
#ifdef __CUDA_ARCH__
  return static_cast<value>(::norm3d(x, y, z));
#else
  return static_cast<value>(std::hypot(x, y, z));
#endif
}

template <class Unsigned> CUPORT_INLINE int popcount(Unsigned value) {
#ifdef __CUDA_ARCH__
  return __popcll(value);
#else
  return __builtin_popcountll(value);
#endif
}

template <class Unsigned> CUPORT_INLINE bool has_single_bit(Unsigned value) {
  return cuport::popcount(value) == 1;
}

template <class Unsigned> CUPORT_INLINE int countl_zero(Unsigned value) {
  constexpr int unused = 64 - 8 * int(sizeof value);
#ifdef __CUDA_ARCH__
  return __clzll(static_cast<long long>(value)) - unused;
#else
  return (value == 0 ? 64 : __builtin_clzll(value)) - unused;
#endif
}

template <class Unsigned> CUPORT_INLINE int countr_zero(Unsigned value) {
  return cuport::popcount(static_cast<Unsigned>(~value & (value - 1)));
}

template <class Unsigned> CUPORT_INLINE int countl_one(Unsigned value) {
  return cuport::countl_zero(static_cast<Unsigned>(~value));
}

template <class Unsigned> CUPORT_INLINE int countr_one(Unsigned value) {
  return cuport::countr_zero(static_cast<Unsigned>(~value));
}

#if __cplusplus >= 202002L
template <class Unsigned> CUPORT_INLINE auto bit_width(Unsigned value) {
  return static_cast<decltype(std::bit_width(value))>(8 * int(sizeof value) -
                                                      cuport::countl_zero(value));
}
#endif

namespace detail {

template <class Common, class Integer> CUPORT_INLINE auto magnitude(Integer value) {
  using result = std::make_unsigned_t<Common>;
  return value > 0 ? static_cast<result>(value)
                   : static_cast<result>(0 - static_cast<result>(value));
}

} // namespace detail

template <class First, class Second> CUPORT_INLINE auto gcd(First first, Second second) {
  using common = std::common_type_t<First, Second>;
  auto a = detail::magnitude<common>(first), b = detail::magnitude<common>(second);
  while (b != 0) {
    const auto rest = static_cast<decltype(b)>(a % b);
    a = b;
    b = rest;
  }
  return static_cast<common>(a);
}

template <class First, class Second> CUPORT_INLINE auto lcm(First first, Second second) {
  using common = std::common_type_t<First, Second>;
  const auto a = detail::magnitude<common>(first), b = detail::magnitude<common>(second);
  return static_cast<common>(a == 0 ? 0 : a / cuport::gcd(a, b) * b);
}

} // namespace cuport
