// Small parts of the standard library that the bodies of loops use.

// RUN: %check %s
// RUN: cuport explain %s -- | FileCheck %s

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <exercise.h>
#include <ranges>
#include <stdexcept>
#include <string>

#include <string_view>
#include <vector>

struct Dual {
  double value{1}, slope{};
};

std::array<int, 2> halves(int x) { return {x / 2, x - x / 2}; }

void arrays(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    std::array<Dual, 3> seeds;
    seeds[i % 3].slope = b[i];
    const auto [low, high] = halves(b[i]);
    a[i] = seeds[0].slope + seeds[1].value + 10 * low + 100 * high;
  }
}

const int primes[] = {2, 3, 5, 7};

int largest_factor(int x) {
  int found = 1;
  for (const int *p = std::begin(primes); p != std::end(primes); ++p)
    found = x % *p == 0 ? *p : found;
  return found + std::size(primes);
}

void edges(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    const int costs[3] = {b[i], 9, i};
    a[i] = *std::min_element(std::begin(costs), std::end(costs));
    a[i] += 100 * largest_factor(b[i]);
  }
}

void parts_of_numbers(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    double whole;
    const double fraction = std::modf(b[i] / 4.0, &whole);
    std::complex<double> z(whole, 0);
    z.imag(8 * std::frexp(fraction + 1, &a[i]));
    a[i] += 10 * std::norm(z);
  }
}

void backwards(int *a, int *b, int n) {
  const std::vector<int> factors = {1, 2, 3};
  std::vector<int> row(b, b + n);
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (auto each = factors.rbegin(); each != factors.rend(); ++each)
      a[i] = a[i] * b[i] + *each;
  int k = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} stays on the host
  for (auto each = row.rbegin(); each != row.rend(); ++each)
    b[k++] = *each;
}

int vowels(std::string_view word) {
  int count = 0;
  for (const char c : word)
    count += std::string_view("aeiou").find(c) != std::string_view::npos;
  return count;
}

void words(int *a, int *b, int n) {
  const std::vector<std::string> all = {"", "ab", "abc", "b\xff", "a sentence of some length"};
  const std::string key = "abc";
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    const std::string &word = all[i % 5];
    a[i] = (word == key) + 2 * (word != "ab") + 4 * (word < all[b[i] % 5]) + 8 * ("ba" >= word) +
           16 * vowels(word) + 1000 * int(word.find('e', 4));
  }
}

int letters(std::string_view word) {
  int sum = 0;
  for (const char c : word)
    sum = (sum * 31 + c) % 10007;
  return sum;
}

int shingles(std::string_view page, int skipped) {
  int sum = letters(page.substr(skipped)) + int(page.substr(0, std::string_view::npos).size());
  for (std::size_t at = 0; at < page.size(); ++at)
    sum += letters(page.substr(at, 3));
  return sum;
}

void parts_of_words(int *a, int *b, int n) {
  const std::vector<std::string> all = {"ab", "abc", "a sentence of some length"};
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = shingles(all[i % 3], i % 3) + std::ssize(all[i % 3]) - 2 * std::size(all[0]);
  try {
    // CHECK: :[[@LINE+1]]:{{.*}} runs in parallel
    for (int i = 0; i < n; ++i)
      b[i] = shingles(all[i % 3], i == 21 ? 3 : 1);
  } catch (const std::out_of_range &) {
    b[0] = -1;
  }
  // CHECK: :[[@LINE+1]]:{{.*}} stays on the host: a temporary with a destructor
  for (int i = 0; i < n; ++i)
    a[i] += letters(all[i % 3].substr(1));
}

void ranges(int *a, int *b, int n) {
  std::vector<int> row(b, b + n + 1), doubled(n + 1);
  std::ranges::transform(row, doubled.begin(), [](int x) { return 2 * x; }); // EXPECT parallel
  b[0] = std::ranges::count_if(doubled, [](int x) { return x > 9; });        // EXPECT parallel
  b[1] = std::ranges::max(doubled);
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    if (std::ranges::any_of(row, [&](int x) { return x == 3 * i; }))
      continue;
    if (std::none_of(row.begin(), row.end(), [&](int x) { return x == i; }))
      a[i] = i;
  }
  // CHECK: :[[@LINE+1]]:{{.*}} [algorithm]
  b[2] = std::ranges::count(row, -3, [](int x) { return -x; });
}

void in_conditions(int *a, int *b, int n) {
  for (int pass = 0; pass < 3; ++pass) {
    for (int i = 0; i < n; ++i) // EXPECT parallel
      a[i] += b[i];
    if (std::any_of(a, a + n, [](int x) { return std::printf("%d", x > 25) && x > 25; }))
      a[0] = 0;
    if (std::count(a, a + n, 9) > 0)
      a[1] += 1;
  }
}

int main(int argc, char **argv) {
  exercise(argc, argv, arrays, edges, parts_of_numbers, backwards, words, parts_of_words, ranges, in_conditions);
}
