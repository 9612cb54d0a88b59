// An iteration may make, grow and free memory of its own.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <exercise.h>
#include <vector>

void grows(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    std::vector<int> kept;
    for (int k = 0; k < n; ++k)
      if (b[i + k] % 3 == 0)
        kept.push_back(k);
    if (kept.size() > 2)
      kept.pop_back();
    a[i] = kept.empty() ? -1 : kept.back() + 100 * kept.size();
  }
}

// One iteration needs more than a thread has to spare, so the host runs the loop again.
void outgrows(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) {
    std::vector<int> kept;
    for (int k = 0; k < (i == 5 ? b[i] * 40000 : 3); ++k)
      kept.push_back(k % 7);
    a[i] += kept.back() + kept.size();
  }
}

static int distance(const int *x, const int *y, int length) {
  std::vector<int> before(length + 1), now(length + 1);
  for (int j = 0; j <= length; ++j)
    before[j] = j;
  for (int i = 1; i <= length; ++i) {
    now[0] = i;
    for (int j = 1; j <= length; ++j)
      now[j] = std::min({before[j] + 1, now[j - 1] + 1, before[j - 1] + (x[i - 1] != y[j - 1])});
    std::swap(before, now);
  }
  return before[length];
}

void in_callee(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    a[i] = distance(b + i, b + 2 * i, 9);
}

void table(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    std::vector<std::vector<int>> paths(5, std::vector<int>(4, b[i]));
    for (int r = 1; r < 5; ++r)
      for (int c = 1; c < 4; ++c)
        paths[r][c] = paths[r - 1][c] + paths[r][c - 1];
    a[i] = paths[4][3];
  }
}

void renewed(int *a, int *b, int n) {
  std::vector<int> buffer;
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    buffer.clear();
    for (int k = 0; k < b[i]; ++k)
      buffer.push_back(i * k);
    a[i] = buffer[buffer.size() / 2];
  }
}

void sometimes_renewed(int *a, int *b, int n) {
  std::vector<int> buffer;
  // CHECK: :[[@LINE+1]]:{{.*}} stays on the host{{.*}}'buffer'
  for (int i = 0; i < n; ++i) {
    if (b[i] > 9)
      buffer.clear();
    buffer.push_back(i);
    a[i] = buffer.size();
  }
}

void allocates(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    int *counts = new int[n]();
    int *copy = (int *)std::malloc(n * sizeof(int));
    std::memcpy(copy, b + i, n * sizeof(int));
    for (int k = 0; k < n; ++k)
      counts[copy[k] % n] += k;
    a[i] = counts[i];
    delete[] counts;
    std::free(copy);
  }
}

void frees_others(int *a, int *b, int n) {
  std::vector<int *> rows(n);
  for (int *&row : rows)
    row = new int[1]{*b};
  // CHECK: :[[@LINE+1]]:{{.*}} freeing memory that the iteration did not allocate
  for (int i = 0; i < n; ++i) {
    a[i] = rows[i][0];
    delete[] rows[i];
  }
}

void cleared_by_memset(int *a, int *b, int n) {
  int counts[20];
  // CHECK: :[[@LINE+1]]:{{.*}} [scratch]
  for (int i = 0; i < n; ++i) { // EXPECT parallel
    std::memset(counts, 0, sizeof counts);
    for (int k = 0; k < n; ++k)
      ++counts[b[i + k]];
    a[i] = counts[b[i]];
  }
}

void half_cleared(int *a, int *b, int n) {
  int counts[20] = {};
  // CHECK: :[[@LINE+1]]:{{.*}} [dependence]
  for (int i = 0; i < n; ++i) {
    std::memset(counts, 0, sizeof counts - 2);
    for (int k = 0; k < n; ++k)
      counts[b[i + k]] += 70000;
    a[i] = counts[b[i]];
  }
}

// The bytes that travel are exactly the frames', so they do not reach into the next array.
void frames(int *a, int *b, int n) {
  static unsigned char before[64], wire[64 * 64], after[64];
  const unsigned char *last = wire + 64 * n;
  unsigned char *frame = wire;
  int number = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  while (number < n) { // EXPECT parallel
    std::memcpy(frame + 60, &number, sizeof number);
    frame[4] = before[number] + after[number] + b[number];
    for (int k = 0; k < 60; ++k)
      a[number] += frame[k];
    frame += 64;
    ++number;
  }
  // CHECK: :[[@LINE+1]]:{{.*}} [reduction]
  for (const unsigned char *byte = wire; byte != last; ++byte) // EXPECT parallel
    number += *byte;
  b[0] = number;
}

int main(int argc, char **argv) {
  exercise(argc, argv, grows, outgrows, in_callee, table, renewed, sometimes_renewed, allocates,
           frees_others, cleared_by_memset, half_cleared, frames);
}
