// Host code in which a mark or a guard would come at the wrong time, or cannot be written.

// RUN: %check %s

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <type_traits>
#include <vector>

using Vec = std::vector<int>;

int bump(Vec &a) {
  for (std::size_t i = 0; i < a.size(); ++i) // EXPECT parallel
    a[i] += i;
  return 3;
}

// One argument is bound before the other launches, and used after.
void bound_early(Vec &a) {
  bump(a);
  std::swap(a[1], a[bump(a)]);
  std::swap(a[bump(a)], a[2]);
  std::printf("%d %d\n", std::max(bump(a), a[5]), std::max(a[5], bump(a)));
  bump(a);
}

struct Printer {
  const Vec *watched;
  void operator()(const int * /*owned*/) const { std::printf("%d\n", (*watched)[7]); }
};

void read_by_deleter() {
  Vec a(50, 1);
  const std::unique_ptr<int, Printer> closing(a.data(), Printer{&a});
  bump(a);
  bump(a);
}

struct Reporter {
  const Vec *watched;
  ~Reporter() { std::printf("%d\n", (*watched)[7]); }
};

void read_by_temporary() {
  Vec a(50, 1);
  const struct {
    const Reporter &kept;
  } holder{Reporter{&a}};
  bump(a);
  bump(a);
}

Vec returned_from_search(const Vec &from) {
  Vec a = from;
  bump(a);
  for (std::size_t i = 0; i < a.size(); ++i)
    if (a[i] > 50) return a;
  bump(a);
  return a;
}

constexpr int sizes[] = {2, 3};

void captures_and_constants(Vec &a) {
  bump(a);
  const int &element = a[4];
  const auto copy = [element] { return element; };
  constexpr int size = sizes[1];
  bump(a);
  std::printf("%d %zu\n", copy(), std::array<char, size>().size());
}

template <class T> T passed_through(Vec &a, const T &x) {
  bump(a);
  return x;
}

template <class Flags> int second_flag(Vec &a, Flags &flags) {
  bump(a);
  const int flag = flags[1];
  return flag + bump(a);
}

template <class T> int bump_if_vector(T &x) {
  if constexpr (std::is_same_v<T, Vec>)
    return bump(x);
  else
    return x;
}

int main() {
  Vec a(50, 1);
  std::vector<bool> flags(2, true);
  int number = 4;
  bound_early(a);
  read_by_deleter();
  read_by_temporary();
  a = returned_from_search(a);
  captures_and_constants(a);
  number += passed_through(a, a)[3];
  number += passed_through(a, number);
  number += second_flag(a, a);
  number += second_flag(a, flags);
  number += bump_if_vector(a);
  number += bump_if_vector(number);
  std::printf("%d %d %d %d\n", number, a[1], a[2], a[3]);
}
