// A thread takes several points where that spreads its set-up, or lets them share loads.

// RUN: cuport %s -o %t.cu -- >/dev/null 2>&1 && grep -v CHECK %t.cu | FileCheck %s
// RUN: %check %s
// RUN: cuport build --target=emulate --races -o %t %s && env CUPORT_OFFLOAD=always %t

#include <algorithm>
#include <exercise.h>
#include <vector>

// CHECK-LABEL: // From filter:
// CHECK: if (cuport::grid_x(0, width).empty()) return;
// CHECK-NEXT: CUPORT_UNROLL(8) for (int y : cuport::grid_y<8>(0, height))
// CHECK: CUPORT_UNROLL() for (int c = 0; c < channels; ++c)
// CHECK: cuport::specialise<2>(channels, [&](int channels) {
// CHECK-NEXT: cuport::specialise<1, 2>(radius, [&](int radius) {
void filter(int *out, const int *in, int width, int height, int channels, int radius) {
  for (int y = 0; y < height; ++y) // EXPECT parallel
    for (int x = 0; x < width; ++x)
      for (int c = 0; c < channels; ++c) {
        int sum = 0;
        for (int dy = -radius; dy <= radius; ++dy)
          for (int dx = -radius; dx <= radius; ++dx)
            sum += (dx + 3 * dy) * in[(std::clamp(y + dy, 0, height - 1) * width +
                                       std::clamp(x + dx, 0, width - 1)) * channels + c];
        out[(y * width + x) * channels + c] = sum;
      }
}

// The last call takes the general version.
void filters(int *a, int *b, int n) {
  filter(a, b, n, n + 2, 2, 1);
  filter(b, a, n + 1, n, 2, 2);
  filter(a, b, n, n, n % 2, n % 4 + 3);
}

// CHECK-LABEL: // From any_radius:
// CHECK-NOT: UNROLL
// CHECK-NOT: specialise
void any_radius(int *a, int *b, int n) {
  const int radius = n / 8;
  for (int y = radius; y < n - radius; ++y) // EXPECT parallel
    for (int x = 0; x < n; ++x)
      for (int dy = -radius; dy <= radius; ++dy)
        a[y * n + x] += b[(y + dy) * n + x];
}

// CHECK-LABEL: // From moving_sum: the threads share
void moving_sum(int *a, int *b, int n) {
  for (int i = n; i < 9 * n; ++i) // EXPECT parallel
    for (int k = -n; k <= n; ++k)
      a[i] += b[i + k];
}

// There may be few lags, each with a long sum.
// CHECK-LABEL: // From lags: a team
void lags(int *a, int *b, int n) {
  for (int lag = 0; lag < n; ++lag) // EXPECT parallel
    for (int k = 0; k < 9 * n; ++k) // EXPECT parallel
      a[lag] += b[k] * b[lag + k];
}

// CHECK-LABEL: // From planes:
// CHECK: cuport::march_z(1, 8 * n)
// CHECK-NEXT: cuport::plane_y(0, 65)
// CHECK: .marches()
void planes(int *a, int *, int n) {
  std::vector<int> from(8 * n * 65 * 2 + 1, 3), to(from.size());
  from[from.size() / 2] = 11;
  for (int z = 1; z < 8 * n; ++z) // EXPECT parallel
    for (int y = 0; y < 65; ++y)
      for (int x = 0; x < 2; ++x)
        to[(z * 65 + y) * 2 + x] += from[((z - 1) * 65 + y) * 2 + x] + z - y;
  for (std::size_t k = 0; k < to.size(); ++k)
    a[0] = (a[0] * 7 + to[k]) % 1000003;
}

// CHECK-LABEL: // From narrow:
// CHECK: cuport::stride_x(0, 1201 * n)
// CHECK: .strides()
void narrow(int *a, int *, int n) {
  std::vector<unsigned char> bytes(1201 * n, 1);
  for (int i = 0; i < 1201 * n; ++i) // EXPECT parallel
    bytes[i] += i % 251;
  for (const unsigned char each : bytes)
    a[0] = (a[0] * 7 + each) % 1000003;
}

// CHECK-LABEL: // From wide:
// CHECK: cuport::grid_x(0, n)
void wide(int *a, int *, int n) {
  std::vector<long> words(n + 1);
  for (int i = 0; i < n; ++i) // EXPECT parallel
    words[i] = i * 3;
  a[0] = words[n / 2];
}

// CHECK-LABEL: // From columns:
// CHECK: .uniform()
void columns(int *a, int *b, int n) {
  const int height = 2 * n + 7;
  int total = 0;
  for (int j = 0; j < n; ++j) { // EXPECT parallel
    int sum = j, top = -99;
    for (int i = 0; i < height; ++i) { // EXPECT parallel
      sum += a[i * n + j];
      top = std::max(top, a[i * n + j] * i);
    }
    b[j] += sum;
    total += top;
    for (int i = 0; i < height; ++i) // EXPECT parallel
      a[i * n + j] += b[j] % 5 + top;
  }
  b[n] = total;
}

// Some teams would skip a barrier.
// CHECK-LABEL: // From some_columns:
// CHECK-NOT: .uniform()
void some_columns(int *a, int *b, int n) {
  const int height = 2 * n + 7;
  for (int j = 0; j < n; ++j) { // EXPECT parallel
    if (j % 3 == 0)
      continue;
    int sum = 0;
    for (int i = 0; i < height; ++i) // EXPECT parallel
      sum += a[i * n + j];
    b[j] = sum;
  }
}

// CHECK-LABEL: // From two_passes:
// CHECK: __launch_bounds__(cuport::widest_team)
// CHECK: .along_rows().wide()
void two_passes(int *cells, int rows, int columns) {
  for (int r = 0; r < rows; ++r) { // EXPECT parallel
    int sum = 0;
    for (int c = 0; c < columns; ++c) // EXPECT parallel
      sum += cells[r * columns + c];
    for (int c = 0; c < columns; ++c) // EXPECT parallel
      cells[r * columns + c] += sum % 7 + r;
  }
}
void long_rows(int *a, int *, int n) {
  const int rows = 2 * n, columns = 12301;
  std::vector<int> cells(rows * columns, n);
  two_passes(cells.data(), rows, columns);
  for (const int each : cells)
    a[0] = (a[0] * 7 + each) % 1000003;
}

int main(int argc, char **argv) {
  exercise(argc, argv, filters, any_radius, moving_sum, lags, planes, narrow, wide, columns, some_columns, long_rows);
}
