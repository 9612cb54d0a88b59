// Updates of an element that other threads may update too.
//
//   ++bins[x[i]];     becomes   ++cuport::atomic(bins[x[i]]);
//   seen[x[i]] = 1;   becomes   cuport::marked(seen[x[i]]) = 1;
#pragma once

#include <cuport/cuport.h>
#include <cuport/threads.h>

#include <array>
#include <type_traits>

#if defined(__CUDA_ARCH__) || defined(CUPORT_EMULATE)
#define CUPORT_IF_CONTENDED(...)                                                                   \
  if (detail::on_device() && !__isLocal(element_))                                                 \
  return __VA_ARGS__
#else
#define CUPORT_IF_CONTENDED(...) static_cast<void>(0)
#endif

namespace cuport {
namespace detail {

/// The type that CUDA's atomic comparisons take in place of an element's.
template <class Element>
using ordered_word =
    std::conditional_t<std::is_signed_v<Element>, std::make_signed_t<unsigned_word<Element>>,
                       unsigned_word<Element>>;

/// Replaces an element by `change(element)`, for what the hardware has no instruction.
template <class Element, class Change>
__device__ __forceinline__ void change_element(Element *element, Change change) {
  using word = unsigned_word<Element>;
  auto *address = reinterpret_cast<word *>(element);
  for (word seen = load_relaxed(address);;) {
    const word expected = seen;
    const auto wanted = same_bits<word>(change(same_bits<Element>(expected)));
    if (wanted == expected || (seen = atomicCAS(address, expected, wanted)) == expected)
      return;
  }
}

__device__ __forceinline__ void add_to_word(unsigned *word, unsigned amount) {
  atomicAdd(word, amount);
}

/// Shared memory adds only 32 bits at a time, and CUDA would loop until no other thread interferes.
__device__ __forceinline__ void add_to_word(unsigned long long *word, unsigned long long amount) {
  if (!__isShared(word)) {
    atomicAdd(word, amount);
    return;
  }
  auto *halves = reinterpret_cast<unsigned *>(word);
  const auto low = static_cast<unsigned>(amount);
  const bool carries = atomicAdd(halves, low) + low < low;
  if (const unsigned high = static_cast<unsigned>(amount >> 32) + (carries ? 1 : 0); high != 0)
    atomicAdd(halves + 1, high);
}

template <class Element> class atomic_element {
  static_assert(std::is_arithmetic_v<Element> && !std::is_const_v<Element> &&
                    (sizeof(Element) == 4 || sizeof(Element) == 8),
                "an atomic element is a float, a double, or an integer of 32 or 64 bits");

  using word = unsigned_word<Element>;

public:
  CUPORT_INLINE explicit atomic_element(Element &element) : element_(&element) {}

  template <class Operand> CUPORT_INLINE void operator+=(Operand operand) const {
    CUPORT_IF_CONTENDED(add<1>(operand));
    *element_ = static_cast<Element>(common<Operand>(*element_) + common<Operand>(operand));
  }
  template <class Operand> CUPORT_INLINE void operator-=(Operand operand) const {
    CUPORT_IF_CONTENDED(add<-1>(operand));
    *element_ = static_cast<Element>(common<Operand>(*element_) - common<Operand>(operand));
  }
  CUPORT_INLINE void operator++() const { *this += 1; }
  CUPORT_INLINE void operator--() const { *this -= 1; }
  CUPORT_INLINE void operator++(int) const { *this += 1; }
  CUPORT_INLINE void operator--(int) const { *this -= 1; }

  template <class Operand> CUPORT_INLINE void operator|=(Operand operand) const {
    CUPORT_IF_CONTENDED(static_cast<void>(atomicOr(as<word>(), static_cast<word>(operand))));
    *element_ |= static_cast<Element>(operand);
  }
  template <class Operand> CUPORT_INLINE void operator&=(Operand operand) const {
    CUPORT_IF_CONTENDED(static_cast<void>(atomicAnd(as<word>(), static_cast<word>(operand))));
    *element_ &= static_cast<Element>(operand);
  }
  template <class Operand> CUPORT_INLINE void operator^=(Operand operand) const {
    CUPORT_IF_CONTENDED(static_cast<void>(atomicXor(as<word>(), static_cast<word>(operand))));
    *element_ ^= static_cast<Element>(operand);
  }

  /// As `if (operand < element) element = operand`.
  template <class Operand> CUPORT_INLINE void minimum(Operand operand) const {
    CUPORT_IF_CONTENDED(keep_extreme<true>(operand));
    if (beats<true>(operand, *element_))
      *element_ = static_cast<Element>(operand);
  }
  template <class Operand> CUPORT_INLINE void maximum(Operand operand) const {
    CUPORT_IF_CONTENDED(keep_extreme<false>(operand));
    if (beats<false>(operand, *element_))
      *element_ = static_cast<Element>(operand);
  }

private:
  /// The type in which the plain statement computes.
  template <class Operand> using common = decltype(Element() + std::declval<Operand>());

  template <class Word> CUPORT_INLINE Word *as() const {
    return reinterpret_cast<Word *>(element_);
  }

  template <bool Least, class Operand>
  CUPORT_INLINE static bool beats(Operand operand, Element element) {
    return Least ? common<Operand>(operand) < common<Operand>(element)
                 : common<Operand>(element) < common<Operand>(operand);
  }

  template <int Sign, class Operand> __device__ __forceinline__ void add(Operand operand) const {
    using wide = common<Operand>;
    if constexpr (std::is_floating_point_v<Element>)
      atomicAdd(element_, Sign * static_cast<Element>(operand));
    else if constexpr (std::is_integral_v<wide>)
      add_to_word(as<word>(), static_cast<word>(Sign) * static_cast<word>(operand));
    else // it is the sum that is truncated, not the operand
      change_element(element_, [=](Element before) {
        return static_cast<Element>(wide(before) + Sign * wide(operand));
      });
  }

  template <bool Least, class Operand>
  __device__ __forceinline__ void keep_extreme(Operand operand) const {
    using ordered = ordered_word<Element>;
    if constexpr (std::is_floating_point_v<Element> || !std::is_same_v<common<Operand>, Element>)
      change_element(element_, [=](Element before) {
        return beats<Least>(operand, before) ? static_cast<Element>(operand) : before;
      });
    else if constexpr (Least)
      atomicMin(as<ordered>(), static_cast<ordered>(operand));
    else
      atomicMax(as<ordered>(), static_cast<ordered>(operand));
  }

  Element *element_;
};

template <class Element> class marked_element {
  static_assert(std::is_scalar_v<Element> && !std::is_const_v<Element> && sizeof(Element) <= 8,
                "a marked element is a number or an enumeration of at most 64 bits");

public:
  CUPORT_INLINE explicit marked_element(Element &element) : element_(&element) {}

  // NOLINTNEXTLINE(misc-unconventional-assign-operator): as for `atomic`, there is no value
  CUPORT_INLINE void operator=(Element value) const {
    CUPORT_IF_CONTENDED(store_relaxed(element_, value));
    *element_ = value;
  }

private:
  Element *element_;
};

/// What the private copies of one block may take. Any more, and fewer blocks would be resident than
/// a strided grid has.
constexpr long shared_bytes_for_copies = 24 << 10;

/// The numbers of which an element is an array, or an array of arrays.
template <class Element> struct scalar_of {
  using type = Element;
};
template <class Element, size_type Count> struct scalar_of<Element[Count]> : scalar_of<Element> {};
template <class Element, size_type Count>
struct scalar_of<std::array<Element, Count>> : scalar_of<Element> {};

template <class Element> CUPORT_INLINE Element *start_of(Element *array) { return array; }
template <class Element> CUPORT_INLINE Element *start_of(span<Element> array) {
  return array.data();
}

template <class Element> CUPORT_INLINE Element *moved_to(Element * /*array*/, Element *start) {
  return start;
}
template <class Element> CUPORT_INLINE span<Element> moved_to(span<Element> array, Element *start) {
  return {start, array.size()};
}

} // namespace detail

/// `element`, for one update. On the host, and in a thread's local memory, that is a plain one.
template <class Element> CUPORT_INLINE detail::atomic_element<Element> atomic(Element &element) {
  return detail::atomic_element<Element>(element);
}

/// `element`, for one assignment of a value that other threads may assign to it too.
template <class Element> CUPORT_INLINE detail::marked_element<Element> marked(Element &element) {
  return detail::marked_element<Element>(element);
}

/// Calls `body(array)`, which only adds to the elements [first, end). If they fit, it gets a zeroed
/// copy that is the block's own, and that is then added to the array. Every thread calls this.
/// `Arrays` is the number of such calls in the kernel.
template <int Arrays = 1, class Array, class First, class End, class Body>
__device__ __forceinline__ void in_shared_memory(Array array, First first, End end, Body body) {
  using element = std::remove_pointer_t<decltype(detail::start_of(array))>;
  using scalar = typename detail::scalar_of<element>::type;
  constexpr long room = detail::shared_bytes_for_copies / Arrays / long(sizeof(scalar));
  constexpr long per_element = sizeof(element) / sizeof(scalar);
  __shared__ scalar copy[room];

  const long elements = trips(first, end);
  if (elements > room / per_element || detail::start_of(array) == nullptr) {
    body(array);
    return;
  }
  const auto scalars = static_cast<unsigned>(elements * per_element);
  // Where there is room, the lanes of a warp get different copies, in different banks. Only the
  // addition of 32-bit integers is as quick where they collide.
  const unsigned apart = scalars | 1;
  unsigned copies = std::is_integral_v<scalar> && sizeof(scalar) == 4 ? 1 : detail::lanes_in_warp;
  while (copies > 1 && copies * apart > room)
    copies /= 2;
  const unsigned thread = detail::thread_in_block();
  for (unsigned at = thread; at < (copies - 1) * apart + scalars; at += detail::threads_in_block())
    copy[at] = 0;
  __syncthreads();
  scalar *own = copy + (thread & (copies - 1)) * apart;
  body(detail::moved_to(array, reinterpret_cast<element *>(own) - static_cast<long>(first)));
  __syncthreads();
  auto *whole = reinterpret_cast<scalar *>(detail::start_of(array) + static_cast<long>(first));
  for (unsigned at = thread; at < scalars; at += detail::threads_in_block()) {
    // Integers wrap, as the atomics did.
    std::conditional_t<std::is_integral_v<scalar>, detail::unsigned_word<scalar>, scalar> total = 0;
    for (unsigned each = 0; each < copies; ++each)
      total += static_cast<decltype(total)>(copy[each * apart + at]);
    if (total != 0)
      atomic(whole[at]) += total;
  }
}

} // namespace cuport

#undef CUPORT_IF_CONTENDED
