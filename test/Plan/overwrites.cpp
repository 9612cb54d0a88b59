// An array is not uploaded if the nest writes all of it before it reads any.

// RUN: cuport %s -o - -- | grep -v CHECK | FileCheck %s
// RUN: %check %s

#include <exercise.h>

// CHECK-LABEL: void cleared_first(
// CHECK: cuport::write(a, 0, long(n) * n)
void cleared_first(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      a[i * n + j] = 0;
      for (int k = 0; k < n; ++k) a[i * n + j] += b[i * n + k] * b[k * n + j];
    }
}

// CHECK-LABEL: void cleared_sometimes(
// CHECK: cuport::update(a,
void cleared_sometimes(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      if (b[j] > 9) a[i * n + j] = 0;
      for (int k = 0; k < n; ++k) a[i * n + j] += b[i * n + k];
    }
}

// CHECK-LABEL: void reads_ahead(
// CHECK: cuport::update(a,
void reads_ahead(int *a, int *, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) a[i * n + j] = j + 1 < n ? a[i * n + j + 1] : i;
}

// CHECK-LABEL: void fill_pitched(
// CHECK: cuport::write_if({{n == pitch|pitch == n}}, a,
void fill_pitched(int *a, int n, int pitch) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) a[i * pitch + j] = i - j;
}

// CHECK-LABEL: void fill_rows(
// CHECK: cuport::write_if(n >= 37, a, 0, n)
void fill_rows(int (*a)[37], int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) a[i][j] = i * j;
}

// CHECK-LABEL: void skip_first_column(
// CHECK: cuport::update(a, 0, n)
void skip_first_column(int (*a)[37], int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 1; j < n; ++j) a[i][j] = i * j;
}

struct Base {
  int x;
};
struct Derived : Base {
  int y;
};

// CHECK-LABEL: void set_bases(
// CHECK: cuport::update(all, 0, n)
void set_bases(Derived *all, int n) {
  for (int i = 0; i < n; ++i) static_cast<Base &>(all[i]) = Base{i};
}

// CHECK-LABEL: void set_whole(
// CHECK: cuport::write(all, 0, n)
void set_whole(Derived *all, int n) {
  for (int i = 0; i < n; ++i) all[i] = Derived{{i}, 2};
}

void records(int *a, int *b, int n) {
  Derived all[40], spare[2];
  set_whole(all, n);
  set_bases(all, n);
  spare[0] = spare[1] = {{3}, 4};
  for (int i = 0; i < n; ++i) {
    static_cast<Base &>(spare[0]) = all[i];
    a[i] = spare[0].x + spare[0].y;
  }
  for (int i = 0; i < n; ++i) b[i] = all[i].y;
}

void pitches(int *a, int *b, int n) {
  fill_pitched(a, n, n);
  fill_pitched(b, n, n + 1);
}

void rows(int *a, int *b, int n) {
  fill_rows(reinterpret_cast<int(*)[37]>(a), n);
  skip_first_column(reinterpret_cast<int(*)[37]>(b), n);
}

int main(int argc, char **argv) {
  exercise(argc, argv, cleared_first, cleared_sometimes, reads_ahead, pitches, rows, records);
}
