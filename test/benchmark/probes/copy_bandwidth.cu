// Prints the device's name and its copy bandwidth in bytes a second, read plus written.

#include "device.cuh"

#include <algorithm>
#include <array>

int main() {
  using tuned::check;
  constexpr size_t bytes = size_t(1) << 30;
  char *from = tuned::allocate<char>(bytes), *to = tuned::allocate<char>(bytes);
  check(cudaMemset(from, 0x5a, bytes));
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));

  constexpr int batch = 5;
  std::array<float, 9> milliseconds;
  for (float &elapsed : milliseconds) {
    check(cudaEventRecord(start));
    for (int copy = 0; copy < batch; ++copy)
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice));
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&elapsed, start, stop));
  }
  std::sort(milliseconds.begin(), milliseconds.end());

  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  std::printf("%s\n%.0f\n", device.name,
              2e3 * batch * bytes / milliseconds[milliseconds.size() / 2]);
}
