// Only a known part of an array can be copied.

// RUN: cuport explain %s -- | FileCheck %s

void bounded(int *length, const char *text, int n, int size) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) {
    int run = 0;
    for (int k = i; k < size; ++k)
      run += text[k] != 0;
    length[i] = run;
  }
}

void until_sentinel(int *length, const char *text, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} how much of 'text' is reached by 'text[k]'{{.*}} [unknown-extent]
  for (int i = 0; i < n; ++i) {
    int k = i;
    while (text[k] != 0)
      ++k;
    length[i] = k - i;
  }
}
