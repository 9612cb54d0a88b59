// Tells the runtime that memory is about to be freed, so that the device's copy is
// dropped and not brought back.
#pragma once

#include <cuport/region.h>

#include <initializer_list>

namespace cuport {
namespace detail {

/// For a vector or plain variable whose memory is new. The device may hold what lay there before,
/// as part of a range that reached past the end of its array.
template <class Value> void claim(const Value &value) {
  if (!this_thread.resident)
    return;
  if constexpr (std::is_trivially_copyable_v<Value>)
    claim_range(&value, sizeof value);
  else
    for_each_container(value, [](auto &each) {
      claim_range(each.data(), each.capacity() * sizeof(*each.data()));
    });
}

} // namespace detail

/// For a vector, an object of such or a plain variable that nothing will read again, as before `v =
/// std::move(other)`.
template <class Value> Value &discard(Value &value, detail::site where = detail::site::here()) {
  if (!detail::this_thread.resident)
    return value;
  if constexpr (std::is_trivially_copyable_v<Value>)
    detail::discard_range(&value, sizeof value, where);
  else
    detail::for_each_container(value, [&](auto &each) {
      detail::discard_range(each.data(), each.capacity() * sizeof(*each.data()), where);
    });
  return value;
}

/// For the argument of `free`, or of `delete[]` of numbers.
template <class Element>
Element *freeing(Element *memory, detail::site where = detail::site::here()) {
  if (detail::this_thread.resident)
    detail::discard_allocation(memory, where);
  return memory;
}

/// Stands for a vector in a call that may move its elements, which first come back to the host.
template <class Vector> class reallocating {
  using size_type = typename Vector::size_type;
  using value_type = typename Vector::value_type;

public:
  explicit reallocating(Vector &vector, detail::site where = detail::site::here())
      : vector_(vector), where_(where), before_(vector.data()) {}
  reallocating(const reallocating &) = delete;
  reallocating &operator=(const reallocating &) = delete;
  ~reallocating() {
    if (vector_.data() != before_)
      detail::claim(vector_);
  }

  void resize(size_type size) const {
    if (size != vector_.size())
      fetched().resize(size);
  }
  void resize(size_type size, const value_type &value) const {
    if (size != vector_.size())
      fetched().resize(size, value);
  }
  void assign(size_type size, const value_type &value) const {
    discard(vector_, where_).assign(size, value);
  }
  void assign(std::initializer_list<value_type> values) const {
    discard(vector_, where_).assign(values);
  }
  void reserve(size_type size) const {
    if (size > vector_.capacity())
      fetched().reserve(size);
  }
  void pop_back() const { fetched().pop_back(); }
  void push_back(const value_type &value) const { fetched().push_back(value); }
  template <class... Arguments> decltype(auto) emplace_back(Arguments &&...arguments) const {
    return fetched().emplace_back(static_cast<Arguments &&>(arguments)...);
  }

private:
  Vector &fetched() const {
    if (detail::this_thread.resident)
      detail::fetch_range(vector_.data(), vector_.size() * sizeof(value_type), true, where_);
    return discard(vector_, where_);
  }

  Vector &vector_;
  detail::site where_;
  const value_type *before_;
};

/// Discards what its vectors hold when it ends. Declare it after them, and after the region.
template <class... Vectors> class expiring {
public:
  void keep() {}
};

template <class Vector, class... Others> class expiring<Vector, Others...> {
public:
  explicit expiring(Vector &&vector, Others &&...others)
      : vector_(vector), others_(static_cast<Others &&>(others)...) {
    detail::claim(vector_);
  }
  expiring(const expiring &) = delete;
  expiring &operator=(const expiring &) = delete;
  ~expiring() {
    if (!kept_)
      discard(vector_, {nullptr, 0});
  }

  /// Comes before `return vector`, which may make the variable the caller's.
  void keep() {
    kept_ = true;
    others_.keep();
  }

  /// Hands on a temporary, which outlasts this object.
  Vector &&get() const { return static_cast<Vector &&>(vector_); }

private:
  Vector &vector_;
  expiring<Others...> others_;
  bool kept_ = false;
};

template <class... Vectors> expiring(Vectors &&...) -> expiring<Vectors...>;

} // namespace cuport
