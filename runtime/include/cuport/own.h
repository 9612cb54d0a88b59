// Vectors, and objects with vectors in them, that an iteration copies, passes and returns by value:
//
//   auto x = solve(a, b);   ->   auto&& x = CUPORT_OWN(solve(cuport::copied(a),
//   cuport::copied(b)));
//
// The device can move a std::vector, and destroy an empty one. So every copy is made here, in the
// thread's local memory, and every value is emptied before it ends. On the host these do no more
// than the original. A class lists its members in a function:
//
//   auto members_for_gpu() { return cuport::members(cells); }
#pragma once

#include <cuport/local.h>

#include <utility>

/// The value, as a temporary that frees its vectors. A reference to it keeps it alive.
#define CUPORT_OWN(...) ::cuport::detail::own(__VA_ARGS__).value

/// Opens a function that takes `name` by value.
#define CUPORT_OWN_PARAMETER(name)                                                                 \
  const ::cuport::detail::parameter_guard<std::remove_const_t<decltype(name)>>                     \
      cuport_owner_of_##name {                                                                     \
    const_cast<std::remove_const_t<decltype(name)> &>(name)                                        \
  }

namespace cuport {
namespace detail {

template <class Value> constexpr bool is_own_vector = is_vector<Value> && !is_string<Value>;

/// Calls `visit` with the image of each vector in `value`.
template <class Value, class Visit> CUPORT_INLINE void for_each_vector(Value &value, Visit visit) {
  if constexpr (is_own_vector<Value>)
    visit(vector_image<element_of<Value>>::of(value));
  else if constexpr (has<members_member, Value>)
    value.members_for_gpu()([&](auto &member) { for_each_vector(member, visit); });
}

template <class Value> CUPORT_INLINE void empty_out(Value &value) {
  for_each_vector(value, [](auto &image) {
    image.release();
    image = {};
  });
}

template <class Value> struct owned {
  CUPORT_INLINE owned() {} // NOLINT(modernize-use-equals-default): that would be deleted
  CUPORT_INLINE explicit owned(Value &&given) : value(std::move(given)) {}
  owned(const owned &) = delete;
  owned &operator=(const owned &) = delete;
  CUPORT_INLINE ~owned() {
#ifndef __CUDA_ARCH__
    if (!on_device()) {
      value.~Value();
      return;
    }
#endif
    empty_out(value);
  }

  union {
    Value value;
  };
};

/// In a template, another instantiation may give it a plain lvalue.
template <class Value, class Held = std::decay_t<Value>>
CUPORT_INLINE owned<Held> own(Value &&value) {
  if constexpr (std::is_same_v<Value, Held>)
    return owned<Held>(static_cast<Value &&>(value));
  else
    return owned<Held>(Held(value));
}

template <class Value> struct parameter_guard {
  Value &value;

  CUPORT_INLINE ~parameter_guard() {
    if (on_device())
      empty_out(value);
  }
};

template <class Value> struct replacement {
  Value &target;

  CUPORT_INLINE Value &operator=(Value &&given) const { // NOLINT
#ifndef __CUDA_ARCH__
    if (!on_device())
      return target = std::move(given);
#endif
    empty_out(target);
    if (__builtin_addressof(target) != __builtin_addressof(given))
      ::new (__builtin_addressof(target)) Value(std::move(given));
    return target;
  }
};

} // namespace detail

template <class Value> CUPORT_INLINE Value copied(const Value &value) {
#ifndef __CUDA_ARCH__
  if (!detail::on_device())
    return value;
#endif
  detail::owned<Value> made;
  __builtin_memcpy(static_cast<void *>(__builtin_addressof(made.value)),
                   static_cast<const void *>(__builtin_addressof(value)), sizeof value);
  detail::for_each_vector(made.value, [](auto &image) {
    const auto shared = image;
    image = {};
    image.assign(shared.first, shared.end);
  });
  return std::move(made.value);
}

/// A vector from outside the loop is a span in its kernel.
template <class Element> CUPORT_INLINE auto copied(span<Element> elements) {
  using vector = std::vector<std::remove_const_t<Element>>;
  return vector(local<vector>(elements).vector);
}

/// The left side of an assignment from a temporary, a `copied` value or `std::move`.
template <class Value> CUPORT_INLINE detail::replacement<Value> replacing(Value &target) {
  return {target};
}

} // namespace cuport
