// A null pointer that the loop does not follow sends nothing to the host.

// RUN: %check %s
// RUN: cuport build --target=emulate -o %t %s
// RUN: env CUPORT_OFFLOAD=always CUPORT_LOG=1 %t 2>&1 | FileCheck %s --implicit-check-not="falls back"
// RUN: cuport verify --target=emulate %s

// CHECK-COUNT-3: launch layer_i
// CHECK-COUNT-2: launch apply_i

#include <exercise.h>
#include <memory>
#include <vector>

void layer(const int *in, const int *bias, int *out, int *mask, int n) {
  for (int i = 0; i < n; i++) { // EXPECT parallel
    out[i] = in[i] + (bias ? bias[i] : 0);
    if (mask != nullptr)
      mask[i] = out[i] > 0;
  }
}

void layers(int *a, int *b, int n) {
  layer(b, nullptr, a, nullptr, n);
  layer(b, b + 100, a + 100, nullptr, n);
  layer(b, nullptr, a + 200, a + 300, n);
}

struct Scale {
  bool weighted;
  const int *weights;

  void apply(int *values, int n) const {
    for (int i = 0; i < n; i++) // EXPECT parallel
      values[i] *= weighted ? weights[i] : 2;
  }
};

void members(int *a, int *b, int n) {
  Scale{false, nullptr}.apply(a, n);
  Scale{true, b}.apply(a, n);
}

// A block's copy of the bins would not be null.
void count(const int *in, int *out, int *bins, int n) {
  for (int i = 0; i < n; i++) { // EXPECT parallel
    out[i] = 2 * in[i];
    if (bins)
      bins[(in[i] * 5) & 63]++;
  }
}

void histograms(int *a, int *b, int n) {
  count(b, a, nullptr, n);
  count(b, a + 100, a + 200, n);
}

void weigh(int *values, int n, const std::vector<int> *weights) {
  for (int i = 0; i < n; i++) // EXPECT parallel
    values[i] *= weights ? (*weights)[i] : 3;
}

// Only a caller can say how long this window is.
void taper(std::vector<std::vector<int>> &rows, const int *window) {
  for (std::size_t r = 0; r < rows.size(); r++) // EXPECT parallel
    for (std::size_t k = 0; k < rows[r].size(); k++)
      rows[r][k] *= window ? window[k] : 2;
}

void vectors(int *a, int *b, int n) {
  const std::vector<int> weights(b, b + n + 1);
  weigh(a, n, nullptr);
  weigh(a, n, &weights);
  std::vector<std::vector<int>> rows(n + 1, weights), none;
  taper(rows, nullptr);
  taper(rows, weights.data());
  taper(none, nullptr);
  b[0] = rows[n][n];
}

struct Layer {
  std::unique_ptr<int[]> bias;

  int biased(int value, int i) const { return bias ? value + bias[i] : value; }
  void shift(int *values, int n) const {
    for (int i = 0; i < n; i++) // EXPECT parallel
      if (!bias || bias[i] > 3)
        values[i] += 5;
  }
};

void owned(int *a, int *b, int n) {
  Layer layers[2] = {{}, {std::make_unique<int[]>(n)}};
  for (int i = 0; i < n; i++)
    layers[1].bias[i] = b[i];
  for (const Layer &layer : layers) {
    layer.shift(a, n);
    std::printf("%d\n", a[0]);
    for (int i = 0; i < n; i++) // EXPECT parallel
      a[i] = layer.biased(a[i], i);
  }
}

int main(int argc, char **argv) { exercise(argc, argv, layers, members, histograms, vectors, owned); }
