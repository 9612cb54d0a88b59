// Neighbouring loops share a kernel if an iteration needs only the same iteration of those before.

// RUN: cuport %s -o %t.cu -- >/dev/null 2>&1 && grep -v CHECK %t.cu | FileCheck %s
// RUN: %check %s
// RUN: cuport verify --target=emulate %s --

#include <exercise.h>
#include <vector>

constexpr int half = 4096;

// The headers stay, so that the host runs the same text.
// CHECK-LABEL: // From in_turn: a thread takes the same i in each of 2 loops. Called on the host
void in_turn(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = 2 * b[i];
  for (int i = 0; i < n; ++i) // EXPECT parallel
    b[i] += a[i];
}

// CHECK-LABEL: // From needs_neighbour: the threads share
// CHECK: // From needs_neighbour: the threads share
void needs_neighbour(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = 2 * b[i];
  for (int i = 0; i < n; ++i) // EXPECT parallel
    b[i] += a[i + 1];
}

// CHECK-LABEL: // From other_range: the threads share
// CHECK: // From other_range: the threads share
void other_range(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = 2 * b[i];
  for (int i = 1; i < n; ++i) // EXPECT parallel
    b[i] += a[i];
}

// CHECK-LABEL: // From into_sum: a thread takes the same (i, j) in each of 2 loops.
// CHECK: cuport::one_element<int> gap;
// CHECK: gap[i * n + j] = a[i * n + j] - b[j * n + i];
// CHECK: // Only the total is wanted.
// CHECK: total += gap[i * n + j] * gap[i * n + j];
// CHECK: void into_sum(
// CHECK: long total = 5; // a head start
// CHECK-NEXT: acquire(
// CHECK-NOT: (gap
// CHECK: } else {
void into_sum(int *a, int *b, int n) {
  std::vector<int> gap(n * n);
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j < n; ++j)
      gap[i * n + j] = a[i * n + j] - b[j * n + i];
  long total = 5; // a head start
  // Only the total is wanted.
  for (int i = 0; i < n; ++i) // EXPECT parallel
    for (int j = 0; j < n; ++j)
      total += gap[i * n + j] * gap[i * n + j];
  a[half] = total % 1000003;
}

// CHECK-LABEL: // From read_later: a thread takes the same i
// CHECK-NOT: one_element
void read_later(int *a, int *b, int n) {
  std::vector<int> gap(n + 1);
  int total;
  for (int i = 0; i < n; ++i) // EXPECT parallel
    gap[i] = a[i] - b[i];
  total = 0;
  for (int i = 0; i < n; ++i) // EXPECT parallel
    total += gap[i];
  a[half] = total + gap[n / 2];
}

// CHECK-LABEL: // From partly_written: a thread takes the same i
// CHECK-NOT: one_element
void partly_written(int *a, int *b, int n) {
  std::vector<int> gap(n, 7);
  for (int i = 0; i < n; ++i) // EXPECT parallel
    if (a[i] > 0)
      gap[i] = a[i];
  for (int i = 0; i < n; ++i) // EXPECT parallel
    b[i] += gap[i];
}

// CHECK-LABEL: // From needs_total: the threads share
// CHECK: // From needs_total: the threads share
void needs_total(int *a, int *b, int n) {
  int total = 0;
  for (int i = 0; i < n; ++i) // EXPECT parallel
    total += a[i];
  for (int i = 0; i < n; ++i) // EXPECT parallel
    b[i] = a[i] - total;
}

// The first loop reads the value that the statement between them replaces.
// CHECK-LABEL: // From reused: the threads share
// CHECK: // From reused: the threads share
void reused(int *a, int *b, int n) {
  int scale = 3;
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] *= scale;
  scale = 5;
  for (int i = 0; i < n; ++i) // EXPECT parallel
    b[i] = a[i] * scale;
}

// One kernel could not take `from` and `to` as the same array.
// CHECK-LABEL: // From through: the threads share
// CHECK: // From through: the threads share
void through(const int *from, int *between, int *to, int n) {
  for (int i = 0; i < n; ++i) // EXPECT parallel
    between[i] = from[i + 1];
  for (int i = 0; i < n; ++i) // EXPECT parallel
    to[i] = between[i];
}
void shift(int *a, int *b, int n) { through(a, b, a, n); }

// CHECK-LABEL: // From no_comment: a thread takes the same i
// CHECK-NOT: = 10;
// CHECK: // of the first
// CHECK-NOT: = 10;
// CHECK: void no_comment(
void no_comment(int *a, int *, int n) {
  int odd;
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    a[i] += 1;
  } // of the first
  odd = 10;
  int total = 10;
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    total += a[i];
    odd += a[i] & 1;
  }
  a[half] = total * odd;
}

// Moved up, the variable would hide the member.
struct Shifter {
  int shift = 4;
  // CHECK-LABEL: // From apply: the threads share
  void apply(int *a, int n) const {
    for (int i = 0; i < n; ++i) // EXPECT parallel
      a[i] += shift;
    int shift = 0;
    for (int i = 0; i < n; ++i) // EXPECT parallel
      shift += a[i];
    a[half] = shift;
  }
};
void hidden(int *a, int *, int n) { Shifter().apply(a, n); }

// With such a vector the file is planned more than once.
void flags(int *a, int *b, int n) {
  std::vector<bool> large(n + 1);
  for (int i = 0; i < n; ++i) // EXPECT parallel
    large[i] = b[i] > 9;
  a[0] = large[n / 2] ? 1 : 2;
}

int main(int argc, char **argv) {
  exercise(argc, argv, in_turn, needs_neighbour, other_range, into_sum, read_later, partly_written,
           needs_total, reused, shift, no_comment, hidden, flags);
}
