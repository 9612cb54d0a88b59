// Arrays may be C arrays of any rank, globals, containers, or arrays of structs.

// RUN: cuport explain %s -- | FileCheck %s
// RUN: %check %s

#include <exercise.h>
#include <string>
#include <vector>

int cube[5][6][7];

void global(int *a, int *b, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < 5; ++i) // EXPECT parallel
    for (int j = 0; j < 6; ++j)
      for (int k = 0; k < 7; ++k)
        cube[i][j][k] = b[i + j + k] * n;
  a[0] = cube[4][5][6] + cube[1][2][3];
}

void containers(int *a, int *b, int n) {
  std::string text(n, 'a');
  std::vector<int> codes(n, 1);
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (std::size_t i = 0; i < text.size(); ++i) { // EXPECT parallel
    text[i] += b[i];
    codes[i] += text[i];
  }
  a[0] = n ? codes.back() + text.front() : 0;
}

struct Particle {
  int x, v;
};

void fields(int *a, int *b, int n) {
  std::vector<Particle> p(n + 1, {1, 2});
  // CHECK: :[[@LINE+1]]:{{.*}} [independent]
  for (int i = 0; i < n; ++i) // EXPECT parallel
    p[i].x += p[i + 1].v * b[i];
  // CHECK: :[[@LINE+1]]:{{.*}} 'p[i + 1].x', read{{.*}} [dependence]
  for (int i = 0; i < n; ++i)
    p[i].x += p[i + 1].x * b[i];
  a[0] = p[n / 2].x;
}

int main(int argc, char **argv) { exercise(argc, argv, global, containers, fields); }
