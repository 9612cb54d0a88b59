// The main function of the tests that `%check` runs against their originals.
#include <cstdio>
#include <cstdlib>

// Calls each function as f(a, b, n) on fresh arrays, and prints a checksum of both. n is 37 unless
// the program has an argument, which also brings in the sizes 0, 1 and 2.
template <class... Functions> void exercise(int argc, char **argv, Functions... functions) {
  constexpr int length = 8192;
  static int a[length], b[length];
  const int sizes[] = {0, 1, 2, argc > 1 ? std::atoi(argv[1]) : 37};
  for (int size = argc > 1 ? 0 : 3; size < 4; ++size) {
    const auto run = [&](auto function) {
      for (int i = 0; i < length; ++i) {
        a[i] = i * 7 % 23 - 9;
        b[i] = i * 5 % 19 + 1;
      }
      function(a, b, sizes[size]);
      unsigned long sum = 0;
      for (int i = 0; i < length; ++i)
        sum = (sum * 31 + a[i]) * 31 + b[i];
      std::printf("%lu\n", sum);
    };
    (run(functions), ...);
  }
}
