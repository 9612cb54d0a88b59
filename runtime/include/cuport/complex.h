// A stand-in for std::complex, whose arithmetic nvcc silently drops from a kernel. On the host
// every operation that can round is std::complex's own; on the device it is a formula below.
#pragma once

#include <cuport/utility.h>

#include <cmath>
#include <complex>
#include <type_traits>

#ifdef __CUDA_ARCH__
#define CUPORT_HOST_RETURNS(...) static_cast<void>(0)
#else
#define CUPORT_HOST_RETURNS(...)                                                                   \
  if (formulas::runs_on_host())                                                                    \
  return __VA_ARGS__
#endif

// A namespace of its own, so that argument-dependent lookup cannot find `cuport::update` or
// `cuport::swap` for a call that the user meant for another function.
namespace cuport::complex_numbers {

template <class Real> class complex;

namespace formulas {

CUPORT_INLINE constexpr bool runs_on_host() {
  return !__builtin_is_constant_evaluated() && !detail::on_device();
}

template <class Real> CUPORT_INLINE constexpr complex<Real> product(complex<Real>, complex<Real>);
template <class Real> CUPORT_INLINE constexpr complex<Real> quotient(complex<Real>, complex<Real>);

} // namespace formulas

template <class Real> class complex {
  template <class Other> using if_narrower = std::enable_if_t<(sizeof(Other) < sizeof(Real)), int>;
  template <class Other> using if_wider = std::enable_if_t<(sizeof(Other) > sizeof(Real)), long>;

public:
  using value_type = Real;

  CUPORT_INLINE constexpr complex(Real re = Real(), Real im = Real()) : re_(re), im_(im) {}
  template <class Other, if_narrower<Other> = 0>
  CUPORT_INLINE constexpr complex(const complex<Other> &z) : re_(z.real()), im_(z.imag()) {}
  template <class Other, if_wider<Other> = 0>
  CUPORT_INLINE constexpr explicit complex(const complex<Other> &z)
      : re_(static_cast<Real>(z.real())), im_(static_cast<Real>(z.imag())) {}

  // Not constexpr, so that nvcc refuses these in a kernel.
  complex(const std::complex<Real> &z) : re_(z.real()), im_(z.imag()) {}
  template <class Other, if_narrower<Other> = 0>
  complex(const std::complex<Other> &z) : complex(std::complex<Real>(z)) {}
  template <class Other, if_wider<Other> = 0>
  explicit complex(const std::complex<Other> &z) : complex(std::complex<Real>(z)) {}
  operator std::complex<Real>() const { return {re_, im_}; }

  CUPORT_INLINE constexpr Real real() const { return re_; }
  CUPORT_INLINE constexpr Real imag() const { return im_; }
  CUPORT_INLINE constexpr void real(Real re) { re_ = re; }
  CUPORT_INLINE constexpr void imag(Real im) { im_ = im; }

  template <class Other> CUPORT_INLINE constexpr complex &operator=(const complex<Other> &z) {
    return *this = complex(z);
  }

  CUPORT_INLINE constexpr complex &operator+=(Real x) { return *this = *this + x; }
  CUPORT_INLINE constexpr complex &operator-=(Real x) { return *this = *this - x; }
  CUPORT_INLINE constexpr complex &operator*=(Real x) { return *this = *this * x; }
  CUPORT_INLINE constexpr complex &operator/=(Real x) { return *this = *this / x; }

  template <class Other> CUPORT_INLINE constexpr complex &operator+=(const complex<Other> &z) {
    return *this = {static_cast<Real>(re_ + z.real()), static_cast<Real>(im_ + z.imag())};
  }
  template <class Other> CUPORT_INLINE constexpr complex &operator-=(const complex<Other> &z) {
    return *this = {static_cast<Real>(re_ - z.real()), static_cast<Real>(im_ - z.imag())};
  }
  template <class Other> CUPORT_INLINE constexpr complex &operator*=(const complex<Other> &z) {
    return *this = *this * complex(z);
  }
  template <class Other> CUPORT_INLINE constexpr complex &operator/=(const complex<Other> &z) {
    return *this = *this / complex(z);
  }

  template <class Other> complex &operator+=(const std::complex<Other> &z) {
    return *this += complex<Other>(z);
  }
  template <class Other> complex &operator-=(const std::complex<Other> &z) {
    return *this -= complex<Other>(z);
  }
  template <class Other> complex &operator*=(const std::complex<Other> &z) {
    return *this *= complex<Other>(z);
  }
  template <class Other> complex &operator/=(const std::complex<Other> &z) {
    return *this /= complex<Other>(z);
  }

  // Friends and not templates, so that either operand may be a std::complex.
  friend CUPORT_INLINE constexpr complex operator+(complex z) { return z; }
  friend CUPORT_INLINE constexpr complex operator-(complex z) { return {-z.re_, -z.im_}; }

  friend CUPORT_INLINE constexpr complex operator+(complex z, complex w) { return z += w; }
  friend CUPORT_INLINE constexpr complex operator+(complex z, Real x) { return {z.re_ + x, z.im_}; }
  friend CUPORT_INLINE constexpr complex operator+(Real x, complex z) { return z + x; }

  friend CUPORT_INLINE constexpr complex operator-(complex z, complex w) { return z -= w; }
  friend CUPORT_INLINE constexpr complex operator-(complex z, Real x) { return {z.re_ - x, z.im_}; }
  friend CUPORT_INLINE constexpr complex operator-(Real x, complex z) { return -z + x; }

  friend CUPORT_INLINE constexpr complex operator*(complex z, complex w) {
    return formulas::product(z, w);
  }
  friend CUPORT_INLINE constexpr complex operator*(complex z, Real x) {
    return {z.re_ * x, z.im_ * x};
  }
  friend CUPORT_INLINE constexpr complex operator*(Real x, complex z) { return z * x; }

  friend CUPORT_INLINE constexpr complex operator/(complex z, complex w) {
    return formulas::quotient(z, w);
  }
  friend CUPORT_INLINE constexpr complex operator/(complex z, Real x) {
    return {z.re_ / x, z.im_ / x};
  }
  friend CUPORT_INLINE constexpr complex operator/(Real x, complex z) { return complex(x) / z; }

  friend CUPORT_INLINE constexpr bool operator==(complex z, complex w) {
    return z.re_ == w.re_ && z.im_ == w.im_;
  }
  friend CUPORT_INLINE constexpr bool operator!=(complex z, complex w) { return !(z == w); }

  friend CUPORT_INLINE constexpr void swap(complex &z, complex &w) noexcept {
    const complex saved = z;
    z = w;
    w = saved;
  }

private:
  Real re_;
  Real im_;
};

template <class Real> complex(const std::complex<Real> &) -> complex<Real>;

template <class Real, class Letter, class Traits>
std::basic_ostream<Letter, Traits> &operator<<(std::basic_ostream<Letter, Traits> &stream,
                                               const complex<Real> &z) {
  return stream << std::complex<Real>(z.real(), z.imag());
}

template <class Real, class Letter, class Traits>
std::basic_istream<Letter, Traits> &operator>>(std::basic_istream<Letter, Traits> &stream,
                                               complex<Real> &z) {
  std::complex<Real> read = z;
  stream >> read;
  z = read;
  return stream;
}

namespace formulas {

template <class Real> std::complex<Real> standard(complex<Real> z) { return z; }
template <class Real> Real standard(Real x) { return x; }

template <class Real> CUPORT_INLINE constexpr bool has_no_number(complex<Real> z) {
  return z.real() != z.real() && z.imag() != z.imag();
}

template <class Real> CUPORT_INLINE bool is_infinite(complex<Real> z) {
  return std::isinf(z.real()) || std::isinf(z.imag());
}

template <class Real> CUPORT_INLINE constexpr complex<Real> times_i(complex<Real> z) {
  return {-z.imag(), z.real()};
}

template <class Real> CUPORT_INLINE constexpr complex<Real> over_i(complex<Real> z) {
  return {z.imag(), -z.real()};
}

template <class Real>
CUPORT_INLINE constexpr complex<Real> plain_product(complex<Real> z, complex<Real> w) {
  return {z.real() * w.real() - z.imag() * w.imag(), z.real() * w.imag() + z.imag() * w.real()};
}

/// Where an infinite number points. Of any other number, its parts that are not NaN.
template <class Real> CUPORT_INLINE complex<Real> direction(complex<Real> z) {
  const auto part = [infinite = is_infinite(z)](Real x) {
    return infinite || std::isnan(x) ? std::copysign(Real(std::isinf(x) ? 1 : 0), x) : x;
  };
  return {part(z.real()), part(z.imag())};
}

/// As in C's Annex G, an infinite operand gives an infinite result, so that a sequence which has
/// overflowed still compares as large.
template <class Real>
CUPORT_INLINE constexpr complex<Real> product(complex<Real> z, complex<Real> w) {
  CUPORT_HOST_RETURNS(standard(z) * standard(w));
  const complex<Real> plain = plain_product(z, w);
  if (__builtin_expect(has_no_number(plain), 0) && (is_infinite(z) || is_infinite(w)))
    return plain_product(direction(z), direction(w)) * Real(INFINITY);
  return plain;
}

/// Smith's method, which does not square the divisor.
template <class Real>
CUPORT_INLINE constexpr complex<Real> plain_quotient(complex<Real> z, complex<Real> w) {
  const auto size = [](Real x) { return x < 0 ? -x : x; };
  if (size(w.real()) < size(w.imag())) {
    z = over_i(z);
    w = over_i(w);
  }
  const Real ratio = w.imag() / w.real();
  return complex<Real>(z.real() + z.imag() * ratio, z.imag() - z.real() * ratio) /
         (w.real() + w.imag() * ratio);
}

template <class Real>
CUPORT_INLINE constexpr complex<Real> quotient(complex<Real> z, complex<Real> w) {
  CUPORT_HOST_RETURNS(standard(z) / standard(w));
  const complex<Real> plain = plain_quotient(z, w);
  if (__builtin_expect(!has_no_number(plain), 1))
    return plain;
  if (w == complex<Real>())
    return z / w.real();
  if (is_infinite(z) == is_infinite(w))
    return plain;
  return is_infinite(z) ? plain_quotient(direction(z), w) * Real(INFINITY)
                        : plain_quotient(z, direction(w)) * Real(0);
}

/// `factor * part`, but an exact zero stays one even if the factor has overflowed.
template <class Real> CUPORT_INLINE Real scaled(Real factor, Real part) {
  return part == 0 ? std::copysign(Real(1), factor) * part : factor * part;
}

template <class Number> using if_real = std::enable_if_t<std::is_arithmetic_v<Number>>;

/// What the standard's functions compute a real argument in.
template <class Number, class = if_real<Number>>
using floating = std::conditional_t<std::is_integral_v<Number>, double, Number>;

template <class Number> struct own {
  using type = Number;
};
template <class Real> struct own<std::complex<Real>> {
  using type = complex<Real>;
};

template <class Base, class Exponent>
using power = typename own<decltype(std::pow(standard(std::declval<Base>()),
                                             standard(std::declval<Exponent>())))>::type;

} // namespace formulas

template <class Real> CUPORT_INLINE constexpr Real real(const complex<Real> &z) { return z.real(); }
template <class Real> CUPORT_INLINE constexpr Real imag(const complex<Real> &z) { return z.imag(); }

template <class Real> CUPORT_INLINE constexpr complex<Real> conj(const complex<Real> &z) {
  return {z.real(), -z.imag()};
}

template <class Real> CUPORT_INLINE constexpr Real norm(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::norm(formulas::standard(z)));
  return z.real() * z.real() + z.imag() * z.imag();
}

template <class Real> CUPORT_INLINE Real abs(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::abs(formulas::standard(z)));
  return std::hypot(z.real(), z.imag());
}

template <class Real> CUPORT_INLINE Real arg(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::arg(formulas::standard(z)));
  return std::atan2(z.imag(), z.real());
}

template <class Real> CUPORT_INLINE complex<Real> proj(const complex<Real> &z) {
  return formulas::is_infinite(z) ? complex<Real>(INFINITY, std::copysign(Real(0), z.imag())) : z;
}

template <class Real>
CUPORT_INLINE complex<Real> polar(const Real &length, const Real &angle = Real()) {
  CUPORT_HOST_RETURNS(std::polar(length, angle));
  return {length * std::cos(angle), length * std::sin(angle)};
}

template <class Real> __host__ __device__ complex<Real> exp(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::exp(formulas::standard(z)));
  const Real length = std::exp(z.real());
  if (length == 0 && !std::isfinite(z.imag()))
    return {};
  return {length * std::cos(z.imag()), formulas::scaled(length, std::sin(z.imag()))};
}

template <class Real> __host__ __device__ complex<Real> log(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::log(formulas::standard(z)));
  const Real length = abs(z);
  if (!(length > Real(0.75) && length < Real(1.25)))
    return {std::log(length), arg(z)};
  const Real longer = std::fmax(std::fabs(z.real()), std::fabs(z.imag()));
  const Real shorter = std::fmin(std::fabs(z.real()), std::fabs(z.imag()));
  return {std::log1p((longer - 1) * (longer + 1) + shorter * shorter) / 2, arg(z)};
}

template <class Real> __host__ __device__ complex<Real> log10(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::log10(formulas::standard(z)));
  return log(z) / Real(2.302585092994045684);
}

template <class Real> __host__ __device__ complex<Real> sqrt(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::sqrt(formulas::standard(z)));
  if (std::isinf(z.imag()))
    return {INFINITY, z.imag()};
  const Real longer = std::sqrt(abs(z) / 2 + std::fabs(z.real()) / 2);
  const Real shorter = longer == 0 ? 0 : std::fabs(z.imag()) / (2 * longer);
  return z.real() < 0 ? complex<Real>(shorter, std::copysign(longer, z.imag()))
                      : complex<Real>(longer, std::copysign(shorter, z.imag()));
}

template <class Real> __host__ __device__ complex<Real> sinh(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::sinh(formulas::standard(z)));
  return {std::sinh(z.real()) * std::cos(z.imag()),
          formulas::scaled(std::cosh(z.real()), std::sin(z.imag()))};
}

template <class Real> __host__ __device__ complex<Real> cosh(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::cosh(formulas::standard(z)));
  return {std::cosh(z.real()) * std::cos(z.imag()),
          formulas::scaled(std::sinh(z.real()), std::sin(z.imag()))};
}

template <class Real> __host__ __device__ complex<Real> tanh(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::tanh(formulas::standard(z)));
  const Real sine = std::sin(z.imag());
  const Real cosine = std::cos(z.imag());
  if (std::fabs(z.real()) > 22) // the real part rounds to 1, and the square below could overflow
    return {std::copysign(Real(1), z.real()),
            4 * sine * cosine * std::exp(-2 * std::fabs(z.real()))};
  const Real grown = std::sinh(z.real());
  return complex<Real>(grown * std::cosh(z.real()), sine * cosine) /
         (grown * grown + cosine * cosine);
}

template <class Real> __host__ __device__ complex<Real> sin(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::sin(formulas::standard(z)));
  return formulas::over_i(sinh(formulas::times_i(z)));
}

template <class Real> __host__ __device__ complex<Real> cos(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::cos(formulas::standard(z)));
  return cosh(formulas::times_i(z));
}

template <class Real> __host__ __device__ complex<Real> tan(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::tan(formulas::standard(z)));
  return formulas::over_i(tanh(formulas::times_i(z)));
}

// The inverse functions are products of square roots, which neither cancel near 0 nor lose the side
// of a branch cut.

template <class Real> __host__ __device__ complex<Real> asin(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::asin(formulas::standard(z)));
  const complex<Real> below = sqrt(Real(1) - z);
  const complex<Real> above = sqrt(Real(1) + z);
  return {std::atan2(z.real(), formulas::plain_product(below, above).real()),
          std::asinh(formulas::plain_product(conj(below), above).imag())};
}

template <class Real> __host__ __device__ complex<Real> acos(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::acos(formulas::standard(z)));
  const complex<Real> below = sqrt(Real(1) - z);
  const complex<Real> above = sqrt(Real(1) + z);
  return {2 * std::atan2(below.real(), above.real()),
          std::asinh(formulas::plain_product(conj(above), below).imag())};
}

template <class Real> __host__ __device__ complex<Real> asinh(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::asinh(formulas::standard(z)));
  return formulas::over_i(asin(formulas::times_i(z)));
}

template <class Real> __host__ __device__ complex<Real> acosh(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::acosh(formulas::standard(z)));
  const complex<Real> angle = acos(z);
  return {std::fabs(angle.imag()), std::copysign(angle.real(), z.imag())};
}

template <class Real> __host__ __device__ complex<Real> atanh(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::atanh(formulas::standard(z)));
  const Real x = std::fabs(z.real());
  const Real y = z.imag();
  const Real distance = std::hypot(1 - x, y);
  const Real re = distance < Real(0.5) ? (std::log(std::hypot(1 + x, y)) - std::log(distance)) / 2
                                       : std::log1p(4 * (x / distance) / distance) / 4;
  return {std::copysign(re, z.real()), std::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

template <class Real> __host__ __device__ complex<Real> atan(const complex<Real> &z) {
  CUPORT_HOST_RETURNS(std::atan(formulas::standard(z)));
  return formulas::over_i(atanh(formulas::times_i(z)));
}

template <class Real> __host__ __device__ complex<Real> pow(const complex<Real> &z, int exponent) {
  CUPORT_HOST_RETURNS(complex<Real>(std::pow(formulas::standard(z), exponent)));
  auto left = static_cast<unsigned>(exponent);
  left = exponent < 0 ? 0 - left : left;
  complex<Real> square = z;
  complex<Real> raised = left % 2 == 1 ? z : complex<Real>(1);
  while ((left /= 2) != 0) {
    square *= square;
    if (left % 2 == 1)
      raised *= square;
  }
  return exponent < 0 ? Real(1) / raised : raised;
}

template <class Real, class Other, class = formulas::if_real<Other>>
__host__ __device__ formulas::power<complex<Real>, Other> pow(const complex<Real> &z,
                                                              const Other &exponent) {
  CUPORT_HOST_RETURNS(std::pow(formulas::standard(z), exponent));
  using wide = typename formulas::power<complex<Real>, Other>::value_type;
  const auto by = static_cast<wide>(exponent);
  if (z.imag() == 0 && z.real() > 0)
    return std::pow(wide(z.real()), by);
  const complex<wide> logarithm = log(complex<wide>(z));
  return polar(std::exp(by * logarithm.real()), by * logarithm.imag());
}

template <class Real, class Other>
__host__ __device__ formulas::power<complex<Real>, complex<Other>>
pow(const complex<Real> &z, const complex<Other> &exponent) {
  CUPORT_HOST_RETURNS(std::pow(formulas::standard(z), formulas::standard(exponent)));
  using wide = formulas::power<complex<Real>, complex<Other>>;
  return exp(wide(exponent) * log(wide(z)));
}

template <class Other, class Real, class = formulas::if_real<Other>>
__host__ __device__ formulas::power<Other, complex<Real>> pow(const Other &x,
                                                              const complex<Real> &exponent) {
  CUPORT_HOST_RETURNS(std::pow(x, formulas::standard(exponent)));
  using wide = typename formulas::power<Other, complex<Real>>::value_type;
  const auto base = static_cast<wide>(x);
  if (base > 0)
    return polar(std::pow(base, wide(exponent.real())), exponent.imag() * std::log(base));
  return pow(complex<wide>(base), exponent);
}

// Real arguments, for a template that serves both kinds of number.

template <class Number> CUPORT_INLINE constexpr formulas::floating<Number> real(Number x) {
  return static_cast<formulas::floating<Number>>(x);
}
template <class Number> CUPORT_INLINE constexpr formulas::floating<Number> imag(Number /*x*/) {
  return 0;
}
template <class Number> CUPORT_INLINE constexpr formulas::floating<Number> norm(Number x) {
  return real(x) * real(x);
}
template <class Number> CUPORT_INLINE formulas::floating<Number> arg(Number x) {
  return std::signbit(real(x)) ? formulas::floating<Number>(3.14159265358979323846) : 0;
}
template <class Number> CUPORT_INLINE constexpr complex<formulas::floating<Number>> conj(Number x) {
  return {real(x), -imag(x)};
}
template <class Number> CUPORT_INLINE complex<formulas::floating<Number>> proj(Number x) {
  return proj(complex<formulas::floating<Number>>(real(x)));
}
template <class Number, class = formulas::if_real<Number>> CUPORT_INLINE auto abs(Number x) {
  return std::abs(x);
}
template <class Base, class Exponent, class = formulas::if_real<Base>,
          class = formulas::if_real<Exponent>>
CUPORT_INLINE auto pow(Base x, Exponent exponent) {
  using wide = decltype(real(x) * real(exponent));
  return std::pow(static_cast<wide>(x), static_cast<wide>(exponent));
}

#define CUPORT_FOR_REALS(name)                                                                     \
  template <class Number> CUPORT_INLINE formulas::floating<Number> name(Number x) {                \
    return std::name(real(x));                                                                     \
  }
CUPORT_FOR_REALS(exp)
CUPORT_FOR_REALS(log)
CUPORT_FOR_REALS(log10)
CUPORT_FOR_REALS(sqrt)
CUPORT_FOR_REALS(sin)
CUPORT_FOR_REALS(cos)
CUPORT_FOR_REALS(tan)
CUPORT_FOR_REALS(sinh)
CUPORT_FOR_REALS(cosh)
CUPORT_FOR_REALS(tanh)
CUPORT_FOR_REALS(asin)
CUPORT_FOR_REALS(acos)
CUPORT_FOR_REALS(atan)
CUPORT_FOR_REALS(asinh)
CUPORT_FOR_REALS(acosh)
CUPORT_FOR_REALS(atanh)
#undef CUPORT_FOR_REALS
#undef CUPORT_HOST_RETURNS

} // namespace cuport::complex_numbers

namespace cuport {

using namespace complex_numbers;

// The suffixes are reserved for the standard library, and the device has no `long double`.
#pragma GCC diagnostic push
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wuser-defined-literals"
#else
#pragma GCC diagnostic ignored "-Wliteral-suffix"
#endif
#ifdef __NVCC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 2506, 20208
#endif

namespace complex_literals {

CUPORT_INLINE constexpr complex<double> operator""i(long double im) {
  return {0, static_cast<double>(im)};
}
CUPORT_INLINE constexpr complex<double> operator""i(unsigned long long im) {
  return {0, static_cast<double>(im)};
}
CUPORT_INLINE constexpr complex<float> operator""if(long double im) {
  return {0, static_cast<float>(im)};
}
CUPORT_INLINE constexpr complex<float> operator""if(unsigned long long im) {
  return {0, static_cast<float>(im)};
}

} // namespace complex_literals

#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif
#pragma GCC diagnostic pop

} // namespace cuport
