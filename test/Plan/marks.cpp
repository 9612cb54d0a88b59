// Iterations may meet on an element where all store the same value.

// RUN: %check %s
// RUN: cuport build --target=emulate --races -o %t %s
// RUN: env CUPORT_OFFLOAD=always CUPORT_LOG=1 %t 2>&1 | FileCheck %s --check-prefix=LOG --implicit-check-not="falls back" --implicit-check-not=race
// RUN: cuport %s -o - | grep -v '^ *//' | FileCheck %s

// LOG: launch present_i

#include <exercise.h>
#include <vector>

// CHECK: cuport::marked(seen[values[i] + 9]) = 1;
void present(int *values, int *seen, int n) {
  for (int i = 0; i < n; i++) // EXPECT parallel
    seen[values[i] + 9] = 1;
}

void narrow(int *a, int *b, int n) {
  std::vector<char> used(40);
  std::vector<bool> spare(40, true);
  std::vector<float> level(40, 2);
  for (int i = 0; i < n; i++) { // EXPECT parallel
    used[b[i]] = 'x';
    spare[b[i] + 1] = false;
    level[b[i] * 2] = -0.5f;
    level[b[i] + 3] = -0.5f;
  }
  for (int i = 0; i < 40; i++)
    a[i] = used[i] + 2 * spare[i] + int(level[i] * 8);
}

struct Pixel {
  short ink, depth;
  int count;
};

void plot(std::vector<Pixel> &image, int at) { image[at].depth = 7; }

struct Pen {
  short colour;

  void draw(std::vector<Pixel> &image, const int *x, const int *y, int n, int width) const {
    for (int i = 0; i < n; i++) { // EXPECT parallel
      if (x[i] < 0 || x[i] >= width || image[i].count < 0)
        continue;
      image[y[i] / 4 * width + x[i] / 2].ink = colour + 1;
      plot(image, y[i]);
    }
  }
};

void fields(int *a, int *b, int n) {
  std::vector<Pixel> image(4000);
  Pen{5}.draw(image, a, b, n, 10);
  for (int i = 0; i < 100; i++)
    a[i] = image[i].ink * 10 + image[i].depth;
}

// Each edge marks both its ends, in a table of rows.
void adjacency(int *a, int *b, int n) {
  std::vector<std::vector<int>> linked(20, std::vector<int>(20));
  for (int e = 0; e < n; e++) { // EXPECT parallel
    linked[b[e]][b[e + 1]] = n;
    linked[b[e + 1]][b[e]] = n;
  }
  for (int i = 0; i < 400; i++)
    a[i] = linked[i / 20][i % 20];
}

void neighbours(int *a, int *b, int n) {
  const std::vector<int> to(b, b + n + 20);
  std::vector<char> next(20);
  for (int v = 0; v < n; v++) // EXPECT parallel
    if (a[v] > 0)
      for (int k = 0; k < to[v]; k++)
        next[to[v + k]] = 1;
  for (int i = 0; i < 20; i++)
    a[i] = next[i];
}

// In the rest, the order of the stores shows.
void two_values(int *a, int *b, int n) {
  std::vector<float> out(40);
  for (int i = 0; i < n; i++) { // EXPECT host
    out[b[i] / 2] = 0.0f;
    out[b[i] / 3] = 0.5f;
  }
  for (int i = 0; i < 40; i++)
    a[i] = int(out[i] * 2);
}

void set(std::vector<int> &out, int at, int value) { out[at] = value; }

void varying(int *a, int *b, int n) {
  std::vector<int> out(200);
  int i, stamp = 0;
  for (i = 0; i < n; i++) // EXPECT host
    out[b[i] / 2] = i;
  for (int k = 0; k < n; k++) { // EXPECT host
    stamp += 2;
    out[20 + b[k] / 2] = stamp;
  }
  for (int k = 0; k < n; k++) // EXPECT host
    set(out, 40 + b[k] / 2, k);
  for (int k = 0; k < n; k++) { // EXPECT host
    const int &value = a[k];
    out[60 + b[k] / 2] = value;
  }
  for (int k = 0; k < n; k++) { // EXPECT host
    b[k] = out[80 + b[k] / 2];
    out[80 + a[k] / 2] = 1;
  }
  for (int k = 0; k < 200; k++)
    a[k] = out[k];
}

void bits(int *a, int *b, int n) {
  struct Flags {
    unsigned seen : 1, rest : 7;
  };
  std::vector<Flags> flags(20);
  for (int i = 0; i < n; i++) // EXPECT host
    flags[b[i] / 2].seen = 1;
  a[0] = flags[3].seen;
}

int main(int argc, char **argv) {
  exercise(argc, argv, present, narrow, fields, adjacency, neighbours, two_values, varying, bits);
}
