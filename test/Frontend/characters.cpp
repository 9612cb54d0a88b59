// The classes of characters are those of the "C" locale, unless the file sets another.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s
// RUN: sed 's|^  // LOCALE-CALL|  std::setlocale(LC_ALL, "");|' %s > %t.cpp
// RUN: cuport explain %t.cpp -- | FileCheck %s --check-prefix=SET

#include <cctype>
#include <clocale>
#include <exercise.h>

void classes(int *a, int *, int) {
  // LOCALE-CALL
  // SET: :[[@LINE+1]]:{{.*}} [opaque-call]
  for (int c = 0; c < 256; ++c) // EXPECT parallel
    a[c] = std::toupper(c) + 300 * tolower(c) +
           100000 * (!std::isalpha(c) + 2 * !isdigit(c) + 4 * !isspace(c) + 8 * !isalnum(c) +
                     16 * !isupper(c) + 32 * !islower(c) + (ispunct(c) ? 64 : 0));
  // The library chooses the number that stands for true.
  // CHECK: :[[@LINE+1]]:{{.*}} 'isalpha'{{.*}} [opaque-call]
  for (int c = 0; c < 256; ++c)
    a[c] += std::isalpha(c) > 1;
}

int main(int argc, char **argv) { exercise(argc, argv, classes); }
