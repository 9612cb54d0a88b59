// A loop whose length is data counts for no more iterations than the fixed array that it walks.

// RUN: cuport %s -o - -- -std=c++20 | grep -v '^ *//' | FileCheck %s

struct Few {
  int count, items[4];
};
struct Many {
  int count, items[400];
};

// CHECK-LABEL: void few(
// CHECK: .work(10)
void few(const Few *lists, int *out, int n) {
  for (int i = 0; i < n; ++i) {
    int hash = 0;
    for (int k = 0; k < lists[i].count; ++k)
      hash = hash * 3 ^ lists[i].items[k];
    out[i] = hash;
  }
}

// CHECK-LABEL: void many(
// CHECK: .work(66)
void many(const Many *lists, int *out, int n) {
  for (int i = 0; i < n; ++i) {
    int hash = 0;
    for (int k = 0; k < lists[i].count; ++k)
      hash = hash * 3 ^ lists[i].items[k];
    out[i] = hash;
  }
}

// No array limits this one, so it is taken to be long.
// CHECK-LABEL: void computed(
// CHECK: .work(514)
void computed(const Few *lists, int *out, int n) {
  for (int i = 0; i < n; ++i) {
    int hash = 0;
    for (int k = 0; k < lists[i].count; ++k)
      hash = hash * 3 ^ lists[i].items[0];
    out[i] = hash;
  }
}

// CHECK-LABEL: void local(
// CHECK: .work({{[0-9][0-9]?}})
void local(const Few *lists, int *out, int n) {
  for (int i = 0; i < n; ++i) {
    const int own[4] = {i, 1, 2, 3};
    int hash = 0;
    for (int k = 0; k < lists[i].count; ++k)
      hash = hash * 3 ^ own[k];
    out[i] = hash;
  }
}
