// A filter keeps its order, as long as the loop does not look at what it has kept.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <vector>

void appends(int *a, int *b, int n) {
  std::vector<int> kept{9};
  // CHECK: :[[@LINE+1]]:{{.*}} 'kept'{{.*}} [scan]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    if (b[i] % 3 == 0)
      kept.push_back(i);
  std::copy(kept.begin(), kept.end(), a);
}

void appends_to_two(int *a, int *b, int n) {
  std::vector<int> even{9}, odd{9};
  // CHECK: :[[@LINE+1]]:{{.*}} [append]
  for (int i = 0; i < n; ++i)
    if (b[i] % 2 == 0)
      even.push_back(i);
    else
      odd.push_back(i);
  a[0] = even.back() * 100 + odd.back();
}

void compacts(int *a, int *b, int n) {
  std::vector<int> kept(n + 1);
  int count = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} 'count'{{.*}} [scan]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    if (b[i] % 3 == 0)
      kept[count++] = i;
  std::copy(kept.begin(), kept.begin() + count, a);
}

int main(int argc, char **argv) { exercise(argc, argv, appends, appends_to_two, compacts); }
