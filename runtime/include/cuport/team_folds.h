// The variables that a team's shared loop accumulates into.
//
// A fold has a `variable` that the team combines by its `operation`. It is told of each iteration's
// end, is packed before the team combines it, and is unpacked afterwards.
#pragma once

#include <cuport/operations.h>
#include <cuport/team_state.h>

#include <utility>

namespace cuport::detail {

/// A variable that each iteration combines with a value.
template <template <class> class Operation, class Value> struct folded {
  static constexpr unsigned words = 1;
  static_assert(words_of<Value> == words, "a team folds only numbers");

  Value &variable;
  Operation<Value> operation;

  __device__ __forceinline__ void end_iteration() {}
  __device__ __forceinline__ void pack(const loop_part & /*part*/) {}
  __device__ __forceinline__ void unpack() {}
};

template <class Key, unsigned Companions> struct chosen {
  Key key;
  /// The iteration that found it.
  unsigned long at;
  team_word companions[Companions];
};

/// A key that an iteration found is better than the initial one, so that needs no position.
template <class Value> struct keeping_first_best : idempotent<Value> {
  bool greatest;

  __device__ Value operator()(const Value &a, const Value &b) const {
    if (a.key < b.key || b.key < a.key)
      return (a.key < b.key) == greatest ? b : a;
    return b.at < a.at ? b : a;
  }
};

template <class... Values> struct references {
  CUPORT_INLINE void save(team_word * /*words*/) const {}
  CUPORT_INLINE void restore(const team_word * /*words*/) const {}
};

template <class Value, class... Others> struct references<Value, Others...> {
  static_assert(words_of<Value> == 1, "a team folds only numbers");

  CUPORT_INLINE explicit references(Value &own, Others &...rest) : value(own), others{rest...} {}

  CUPORT_INLINE void save(team_word *words) const {
    __builtin_memcpy(words, &value, sizeof value);
    others.save(words + 1);
  }
  CUPORT_INLINE void restore(const team_word *words) const {
    __builtin_memcpy(&value, words, sizeof value);
    others.restore(words + 1);
  }

  Value &value;
  references<Others...> others;
};

/// A key that an iteration replaces only by a better one, and the variables that it then sets too.
template <class Key, class... Companions> class folded_choice {
  using value = chosen<Key, sizeof...(Companions)>;

public:
  static constexpr unsigned words = words_of<value>;

  CUPORT_INLINE folded_choice(bool greatest, Key &key, Companions &...companions)
      : variable{key, 0, {}}, key_(key), companions_(companions...) {
    companions_.save(variable.companions);
    operation = {{variable}, greatest};
  }

  __device__ __forceinline__ void end_iteration() {
    if (variable.key < key_ || key_ < variable.key)
      found_in_ = turn_;
    variable.key = key_;
    ++turn_;
  }
  __device__ __forceinline__ void pack(const loop_part &part) {
    variable.at = part.first + found_in_ * part.groups;
    companions_.save(variable.companions);
  }
  __device__ __forceinline__ void unpack() {
    key_ = variable.key;
    companions_.restore(variable.companions);
  }

  value variable;
  keeping_first_best<value> operation;

private:
  Key &key_;
  references<Companions...> companions_;
  /// Among the thread's own iterations.
  unsigned long turn_ = 0;
  unsigned long found_in_ = 0;
};

/// Stands for the position of a thread that has found nothing better than the start.
constexpr unsigned long unchosen = ~0UL;

template <class Value> struct keeping_first_found : keeping_first_best<Value> {
  __device__ Value operator()(const Value &a, const Value &b) const {
    if (a.at == unchosen || b.at == unchosen)
      return a.at == unchosen ? b : a;
    return keeping_first_best<Value>::operator()(a, b);
  }
};

/// Variables that an iteration replaces only by some with a better key, which `key_of` works out.
/// It is called only after a replacement, since the start may be no element at all.
template <class KeyOf, class... Companions> class folded_position {
  using value = chosen<decltype(std::declval<KeyOf>()()), sizeof...(Companions)>;

public:
  static constexpr unsigned words = words_of<value>;

  CUPORT_INLINE folded_position(bool greatest, KeyOf key_of, Companions &...companions)
      : variable{{}, unchosen, {}}, key_of_(key_of), companions_(companions...) {
    companions_.save(variable.companions);
    operation = {{{variable}, greatest}};
  }

  __device__ __forceinline__ void end_iteration() {
    const value before = variable;
    companions_.save(variable.companions);
    for (unsigned each = 0; each < sizeof...(Companions); ++each)
      if (variable.companions[each] != before.companions[each])
        variable.at = turn_;
    ++turn_;
  }
  __device__ __forceinline__ void pack(const loop_part &part) {
    if (variable.at == unchosen)
      return;
    variable.at = part.first + variable.at * part.groups;
    variable.key = key_of_();
  }
  __device__ __forceinline__ void unpack() { companions_.restore(variable.companions); }

  value variable;
  keeping_first_found<value> operation;

private:
  KeyOf key_of_;
  references<Companions...> companions_;
  /// Among the thread's own iterations, as `variable.at` is until it is packed.
  unsigned long turn_ = 0;
};

template <class... Folds> struct fold_list {
  template <class Visit>
  __device__ __forceinline__ void each(Visit /*visit*/, unsigned /*position*/ = 0) {}
};

template <class Fold, class... Others> struct fold_list<Fold, Others...> {
  CUPORT_INLINE explicit fold_list(Fold own, Others... rest) : fold(own), others{rest...} {}

  /// Gives `visit` each fold, and the position of its first word.
  template <class Visit> __device__ __forceinline__ void each(Visit visit, unsigned position = 0) {
    visit(fold, position);
    others.each(visit, position + Fold::words);
  }

  Fold fold;
  fold_list<Others...> others;
};

} // namespace cuport::detail
