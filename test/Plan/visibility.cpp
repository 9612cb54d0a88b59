// A kernel stands before its function, so it can name only what is declared by then.

// RUN: cuport explain %s -- | FileCheck %s

struct Shared {
  int x;
};

void shared_type(int n) {
  Shared cells[100];
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i)
    cells[i].x = i;
}

void local_type(int n) {
  struct Local {
    int x;
  } cells[100];
  // CHECK: :[[@LINE+1]]:{{.*}} [not-visible]
  for (int i = 0; i < n; ++i)
    cells[i].x = i;
}
